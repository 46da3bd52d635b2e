"""The one judge of play-off games that have been played, in every format. The simulator only plays the rest."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, groupby
from typing import NamedTuple

import pandas as pd

from halfpoint.data.results import BLACK, DRAW, HALVES, PENDING, RESULTS, WHITE
from halfpoint.data.rules import Stage


class Game(NamedTuple):
    white: str
    black: str
    result: str

    @property
    def players(self) -> set[str]:
        return {self.white, self.black}


@dataclass(frozen=True)
class Verdict:
    """Where a play-off stands. If one player is left, they have won it."""

    left: tuple[str, ...]
    stages: tuple[Stage, ...] = ()  # the one under way, and those after it
    half_points: Mapping[str, int] = field(default_factory=dict)  # in the stage under way
    to_play: tuple[tuple[str, str], ...] = ()  # likewise, unless it is a decisive one
    by_total: bool = False  # whether the rules' stages failed to explain the games
    as_ladder: bool = False  # and if so, whether they are matches whose losers dropped out

    @property
    def winner(self) -> str | None:
        return self.left[0] if len(self.left) == 1 else None


def playoff_games(games: pd.DataFrame) -> list[Game]:
    rows = games.loc[games["status"] == "playoff", ["white", "black", "result"]]
    return [Game(*row) for row in rows.itertuples(index=False)]


def judge(tied: Sequence[str], stages: Sequence[Stage], games: Sequence[Game]) -> Verdict:
    """Take the games, in the order of play, through the stages. If any is left over, the total of all decides."""
    listed = [game for game in games if game.players.intersection(tied) and game.result in (*RESULTS, PENDING)]
    unexplained = [game for game in listed if game.result != PENDING]
    verdict = Verdict(tuple(tied))
    for number, stage in enumerate(stages):
        take_stage = _decisive_stage if stage.decisive else _scored_stage
        verdict = take_stage(verdict.left, tuple(stages[number:]), unexplained)
        if verdict.winner or verdict.stages:
            break
    if len(tied) > 1 and (unexplained or (listed and not stages)):
        finalists, final = _after_any_ladder(tuple(tied), listed)
        return replace(_by_total(finalists, final), as_ladder=len(finalists) < len(tied))
    return verdict


def total_notice(players: str, has_stages: bool, as_ladder: bool = False) -> str:
    why = "don't fit the rules' stages" if has_stages else "have no stages in the rules"
    how = "they are read as matches whose losers drop out" if as_ladder else "the total of those listed decides"
    return f"The play-off games of {players} {why}, so {how}. Check --rules."


def _scored_stage(players: tuple[str, ...], stages: tuple[Stage, ...], unexplained: list[Game]) -> Verdict:
    """Two players have a short match, and more a round-robin. Its games are removed from `unexplained`."""
    meetings = stages[0].games if len(players) == 2 else stages[0].cycles
    played, to_play = [], []
    for pair in combinations(players, 2):
        theirs = [game for game in unexplained if game.players == set(pair)][:meetings]
        for game in theirs:
            unexplained.remove(game)
        played += theirs
        to_play += [pair] * (meetings - len(theirs))
    return _standing(players, stages, played, to_play)


def _decisive_stage(players: tuple[str, ...], stages: tuple[Stage, ...], unexplained: list[Game]) -> Verdict:
    """Each loser drops out. Its games are removed from `unexplained`."""
    left, half_points = list(players), Counter[str]()
    while unexplained and unexplained[0].players <= set(left):
        game = unexplained.pop(0)
        result = BLACK if game.result == DRAW and stages[0].decisive == "armageddon" else game.result
        if result != DRAW:
            winner, loser = (game.white, game.black) if result == WHITE else (game.black, game.white)
            half_points[winner] += 2
            left.remove(loser)
    return Verdict(tuple(left), stages if len(left) > 1 else (), half_points)


def _after_any_ladder(players: tuple[str, ...], listed: list[Game]) -> tuple[tuple[str, ...], list[Game]]:
    """The last two players and their games, if the others went out in matches before; or else all of them."""
    *earlier, final = (list(games) for _, games in groupby(listed, lambda game: game.players))
    left = players
    for match in earlier:
        pair = tuple(name for name in left if name in match[0].players)
        is_over = len(pair) == 2 and len(match) > 1 and all(game.result != PENDING for game in match)
        if not (is_over and (winner := _standing(pair, (), match, []).winner)):
            return players, listed
        left = tuple(name for name in left if name == winner or name not in pair)
    return (left, final) if set(left) == final[0].players else (players, listed)


def _by_total(players: tuple[str, ...], listed: list[Game]) -> Verdict:
    """All the listed games make one stage. A lone game is taken to be the first of a pair."""
    played = [game for game in listed if game.result != PENDING]
    to_come = listed if len(listed) == 1 else [game for game in listed if game.result == PENDING]
    to_play = [(game.white, game.black) for game in to_come if game.players <= set(players)]
    return replace(_standing(players, (Stage(),), played, to_play), by_total=True)


def _standing(
    players: tuple[str, ...], stages: tuple[Stage, ...], played: list[Game], to_play: list[tuple[str, str]]
) -> Verdict:
    """A stage is over when its games are, or when its leader can't be caught."""
    half_points = Counter[str]()
    for game in played:
        half_points.update(dict(zip((game.white, game.black), HALVES[game.result], strict=True)))
    best = max(half_points[name] for name in players)
    in_reach = tuple(name for name in players if half_points[name] + 2 * sum(name in pair for pair in to_play) >= best)
    if not to_play or len(in_reach) == 1:
        return Verdict(in_reach)
    return Verdict(players, stages, half_points, tuple(to_play))
