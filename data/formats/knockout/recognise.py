"""Whether games that state no format are a knockout's."""

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.cleaning.repeats import several_games_a_round
from halfpoint.data.formats.knockout.mini_matches import mini_matches
from halfpoint.data.formats.knockout.stages import (
    as_stages,
    refuse_two_spellings,
    stages_of,
    with_games_numbered,
    with_stages_by_order,
    with_stages_numbered,
)
from halfpoint.data.games import PAIR, by_pair, count_pairs, half_points, players_in
from halfpoint.data.reading.headers import SEMI_FINAL
from halfpoint.data.rules import Rules, Shape
from halfpoint.system.errors import InputError
from halfpoint.system.notices import collecting, notify

_MOST_GAMES = 20 * limits.MOST_PLAYERS
_FEWEST_UNLABELLED = 8  # players; fewer may fall into a bracket by chance


def is_knockout(games: pd.DataFrame, stated: Shape, rules: Rules) -> bool:
    """Try the games as a knockout, and say what came of it if they look like one at all."""
    if len(games) <= _MOST_GAMES and games["round"].hasnans:
        games = with_stages_numbered(games)
        if len(players_in(games)) >= _FEWEST_UNLABELLED and _has_few_pairs(games):
            games = with_stages_by_order(games)
    if not _begins_like_one(games):
        if _has_few_pairs(games) and several_games_a_round(games):
            refuse_two_spellings(games)
            notify(
                "format",
                "These are mini-matches, but they make no knockout, so the players are ranked on points. "
                "If it is one, give --format knockout.",
            )
        return False
    try:
        with collecting():  # only a trial: tidying says the same again
            mini_matches(*as_stages(with_games_numbered(games), stated, len(players_in(games))), rules)
    except InputError as error:
        notify("format", f"This begins like a knockout, but is ranked on points, since: {error}")
        return False
    notify("format", "Read as a knockout. If it is not, give --format.")
    return True


def _has_few_pairs(games: pd.DataFrame) -> bool:
    """Whether there is about one pair for each player who goes out."""
    players = len(players_in(games))
    return players > 4 and players / 2 < count_pairs(games) <= players + 1


def _begins_like_one(games: pd.DataFrame) -> bool:
    """Whether the first stage leaves a power of two, and then losers drop out or pairs play mini-matches."""
    if games["round"].isna().any() or len(games) > _MOST_GAMES:
        return False
    players, games = len(players_in(games)), by_pair(games[games["black"] != ""])
    pairs = len(games.drop_duplicates(PAIR))
    if players <= 3 or not 1 < pairs <= players:
        return False
    stage = stages_of(games)
    first, second = games[stage == stage.min()], games[stage == stage.min() + 1]
    lengths = first.groupby(PAIR).size()
    survivors = players - len(lengths)
    if survivors.bit_count() != 1 or len(players_in(first)) < 2 * len(lengths):
        return False

    is_semi_final = games["_label"].str.contains(SEMI_FINAL, case=False)
    if players == 4 and (is_semi_final == (stage == stage.min())).all():
        return True
    has_mini_matches = bool((lengths > 1).mean() > 0.5)
    if second.empty:
        return has_mini_matches and players > 4
    if players == 4:  # all four may play on, two of them for third place
        matches_differ = games[stage < stage.max()].groupby(PAIR).size().nunique() > 1
        longer_later = second.groupby(PAIR).size().max() > lengths.max()
        return has_mini_matches and (pairs == 3 or matches_differ or bool(longer_later))
    scores, playing_on = half_points(first), players_in(second)

    def only_the_better_plays_on(one: str, other: str) -> bool:
        through, out = (one, other) if one in playing_on else (other, one)
        return through in playing_on and out not in playing_on and scores[through] >= scores[out]

    return len(playing_on) == survivors and all(only_the_better_plays_on(*pair) for pair in lengths.index)
