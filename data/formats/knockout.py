"""A knockout: a round for each stage, in which a pair's classical games come before their play-off."""

import re
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import combinations

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.as_read import EventAsRead
from halfpoint.data.cleaning.repeats import several_games_a_round, without_repeats
from halfpoint.data.cleaning.roster import roster_of
from halfpoint.data.formats.bracket import seeding_of, with_games_due
from halfpoint.data.formats.format import Completed, Format, Notices, Reading, report_overdue, with_byes_to_come
from halfpoint.data.formats.match_lengths import stage_lengths
from halfpoint.data.formats.mini_matches import mini_matches
from halfpoint.data.formats.stage_names import stages_in_turn, with_stages_by_order, with_stages_numbered
from halfpoint.data.formats.withdrawals import forfeited
from halfpoint.data.games import PAIR, by_pair, half_points, players_in, playing_order, seats
from halfpoint.data.reading.columns import ISO_DATE
from halfpoint.data.shape import Shape
from halfpoint.system.errors import InputError, for_the_shell

_MOST_GAMES = 20 * limits.MOST_PLAYERS
_FEWEST_UNLABELLED = 8  # players; fewer may fall into a bracket by chance


def _recognise_untidied(games: pd.DataFrame, stated: Shape, reading: Reading) -> Shape | None:
    if stated.format:
        return None
    if len(games) <= _MOST_GAMES and games["round"].hasnans:
        games = with_stages_numbered(games)
        if len(players_in(games)) >= _FEWEST_UNLABELLED and _has_few_pairs(games):
            games = with_stages_by_order(games)
    if not _begins_like_one(games):
        if _has_few_pairs(games) and several_games_a_round(games):
            _refuse_two_spellings(games)
            reading.notices.append(
                "These are mini-matches, but they make no knockout, so the players are ranked on points. "
                "If it is one, give --format knockout."
            )
        return None
    try:
        mini_matches(*_as_stages(_numbered(games), stated, len(players_in(games)), []), reading.rules)
    except InputError as error:
        reading.notices.append(f"This begins like a knockout, but is ranked on points, since: {error}")
        return None
    reading.notices.append("Read as a knockout. If it is not, give --format.")
    return replace(stated, format="knockout")


def _has_few_pairs(games: pd.DataFrame) -> bool:
    """About one for each player who goes out."""
    pairs, players = (
        set(map(frozenset, zip(games["white"].tolist(), games["black"].tolist(), strict=True))),
        players_in(games),
    )
    return len(players) > 4 and len(players) / 2 < sum("" not in pair for pair in pairs) <= len(players) + 1


def _refuse_two_spellings(games: pd.DataFrame) -> None:
    """Two like names that have the same opponent in one round."""
    facing = seats(
        games.assign(white_other=games["black"], black_other=games["white"]), own=["other"], shared=["round"]
    )
    facing = facing[facing["name"] != ""].drop_duplicates(["round", "name", "other"])
    for others in (
        facing[facing.duplicated(["round", "name"], keep=False)].groupby(["round", "name"])["other"].agg(list)
    ):
        for one, other in combinations(others[:5], 2):
            if SequenceMatcher(None, one, other).ratio() > 0.85 and not re.search(r"\d", one):
                raise InputError(
                    f"'{one}' and '{other}' have the same opponent in one round of a knockout. "
                    f"If they are one player, add --alias {for_the_shell(f'{other}={one}')}."
                )


def _begins_like_one(games: pd.DataFrame) -> bool:
    """Whether the first stage leaves a power of two, and then losers drop out or pairs play mini-matches."""
    if games["round"].isna().any() or len(games) > _MOST_GAMES:
        return False
    players, games = len(players_in(games)), by_pair(games[games["black"] != ""])
    pairs = len(games.drop_duplicates(PAIR))
    if players <= 3 or not 1 < pairs <= players:
        return False
    stage = _stages(games)
    first, second = games[stage == stage.min()], games[stage == stage.min() + 1]
    lengths = first.groupby(PAIR).size()
    survivors = players - len(lengths)
    if survivors.bit_count() != 1 or len(players_in(first)) < 2 * len(lengths):
        return False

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


def _tidy(games: pd.DataFrame, stated: Shape, reading: Reading) -> tuple[pd.DataFrame, Shape]:
    if games["round"].hasnans:
        games = with_stages_by_order(with_stages_numbered(games))
        reading.notices.append("The knockout's stages were numbered in order.")
    _refuse_two_spellings(games)
    games = without_repeats(_numbered(games), False, True, reading.notices)
    return _as_stages(games, stated, len(roster_of(games, reading.described)), reading.notices)


def _numbered(games: pd.DataFrame) -> pd.DataFrame:
    """Where the round gives only the stage, or the stage and a board, a pair's games are numbered by date."""
    if games["round"].isna().any():
        raise InputError(
            "Some games have no round, which a knockout needs: its stage, such as Final or 3, or 3.1 with the game."
        )
    games = by_pair(games)
    whites_of_one_part = games[games["_part"] != ""].groupby(["round", *PAIR, "_part"])["white"].nunique()
    if (whites_of_one_part > 1).any():  # so the part is a board
        games = games.assign(_part="")
    dated = "date" in games and games["date"].str.fullmatch(ISO_DATE).all()
    in_order = games.sort_values("date", kind="stable") if dated else games
    numbers = in_order.groupby(["round", *PAIR]).cumcount() + 1
    return games.assign(_part=games["_part"].mask(games["_part"] == "", numbers.astype("str")))


def _as_stages(games: pd.DataFrame, stated: Shape, players: int, notices: Notices) -> tuple[pd.DataFrame, Shape]:
    """The games, and the shape with the final's round and the length of a mini-match."""
    first = 1
    if len(games):
        games = _with_a_round_for_each_stage(games, notices)
        first = int(games["round"].min())
    final = first + (players - 1).bit_length() - 1
    if stated.rounds not in (None, final):
        raise InputError(
            f"A knockout of {players:,} players from round {first} ends in round {final}, not {stated.rounds}. "
            "If players with byes are missing, add them."
        )
    unlabelled = games[(games["status"] != "playoff") & (games["black"] != "")]
    if 0 < len(stated.stage_games) <= final - first:
        raise InputError(f"match_games gives {len(stated.stage_games)} lengths, for {final - first + 1} stages.")
    shape = replace(stated, rounds=final)
    if not stated.match_games and not stated.stage_games:
        known = unlabelled[unlabelled["round"] < final] if stated.final_games else unlabelled
        shape = replace(shape, stage_games=stage_lengths(known, range(first, final + 1), notices))

    after_the_classical = unlabelled.groupby(PAIR).cumcount() >= unlabelled["round"].map(shape.games_in)
    is_playoff = after_the_classical.reindex(games.index, fill_value=False)
    return games.assign(status=games["status"].mask(is_playoff, "playoff")), shape


def _with_a_round_for_each_stage(games: pd.DataFrame, notices: Notices) -> pd.DataFrame:
    games = games.iloc[playing_order(games)]
    repeated_bye = (games["black"] == "") & games.duplicated(["white", "black"])
    games = games[~repeated_bye]
    stages = _stages(games)
    if (stages != games["round"]).any():
        notices.append("The rounds were renumbered, so that each is one stage of the knockout.")
    return games.assign(round=stages, status=games["status"].replace("armageddon", "playoff"))


def _stages(games: pd.DataFrame) -> pd.Series:
    """Each game's stage: the one after its players' last.

    Some sources give each day of a match a round, and the match for third place one of its own.
    """
    first_rounds = games.groupby(PAIR)["round"].min().sort_values(kind="stable")
    without_gaps = first_rounds.rank(method="dense").astype(int) + int(first_rounds.min()) - 1
    return stages_in_turn(games, without_gaps.items())


def _complete(as_read: EventAsRead, games: pd.DataFrame, notices: Notices) -> Completed:
    decided = [match for match in mini_matches(games, as_read.shape, as_read.rules) if match.winner]
    games = games.drop([row for match in decided if not match.playoff for row in match.pending_rows])  # never needed
    games = with_byes_to_come(games, as_read.reached)
    games = with_games_due(games, as_read.shape, as_read.rules, as_read.seeding.bracket, notices)
    for name in as_read.withdrawals.named:
        notices.append(f"{name} withdrew, and forfeits every match to come.")
    games = forfeited(games, as_read.withdrawals.named)
    report_overdue(games, notices)
    return as_read.roster, games


KNOCKOUT = Format(
    recognise_untidied=_recognise_untidied,
    tidy=_tidy,
    seeding=seeding_of,
    complete=_complete,
    paired_by_results=True,
    playoffs_in_rounds=True,
)
