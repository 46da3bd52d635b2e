"""Where a play-off stands after the games that have been played, in every format. The simulator only plays the rest."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import NamedTuple

import pandas as pd

from halfpoint.data.results import BLACK, DRAW, HALVES, PENDING, RESULTS, WHITE
from halfpoint.data.rules import Stage
from halfpoint.system.errors import plural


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
    matches: "tuple[Verdict, ...] | None" = None  # in a knockout, those under way. A match won is two half-points
    by_total: bool = False  # whether the rules' stages failed to explain the games

    @property
    def winner(self) -> str | None:
        return self.left[0] if len(self.left) == 1 else None


def playoff_games(games: pd.DataFrame) -> list[Game]:
    rows = games.loc[games["status"] == "playoff", ["white", "black", "result"]]
    return [Game(*row) for row in rows.itertuples(index=False)]


def half_points_in(games: Sequence[Game]) -> Counter[str]:
    half_points = Counter[str]()
    for game in games:
        if game.result != PENDING:
            half_points.update(dict(zip((game.white, game.black), HALVES[game.result], strict=True)))
    return half_points


def verdict_on(tied: Sequence[str], stages: Sequence[Stage], games: Sequence[Game]) -> Verdict:
    """Take the games, in the order of play, through the stages. If any is left over, the total of all decides."""
    listed = [game for game in games if game.players.intersection(tied) and game.result in (*RESULTS, PENDING)]
    unexplained = [game for game in listed if game.result != PENDING]
    verdict = Verdict(tuple(tied))
    for number, stage in enumerate(stages):
        if stage.is_knockout_of(len(verdict.left)):
            to_come = [game for game in listed if game.result == PENDING]
            if knockout := _knockout(verdict.left, tuple(stages[number:]), unexplained + to_come):
                return knockout
        take_stage = _decisive_stage if stage.decisive else _scored_stage
        verdict = take_stage(verdict.left, tuple(stages[number:]), unexplained)
        if verdict.winner or verdict.stages:
            break
    if len(tied) > 1 and (unexplained or (listed and not stages)):
        return replace(_as_matches(tuple(tied), tuple(stages), listed) or _by_total(tuple(tied), listed), by_total=True)
    return verdict


def total_notice(players: str, has_stages: bool, how: str) -> str:
    """Word the notice for a play-off that the rules' stages don't explain."""
    why = "don't fit the rules' stages" if has_stages else "have no stages in the rules"
    return f"The play-off games of {players} {why}, so {how}. Check --rules."


def how_decided(verdict: Verdict, games: Sequence[Game]) -> str:
    """For that notice, which must name any games that are supposed to follow those listed."""
    if verdict.matches is not None:
        return "they are read as matches whose losers drop out"
    to_come = sum(game.result == PENDING and game.players <= {*verdict.left} for game in games)
    if (unlisted := len(verdict.to_play) - to_come) <= 0:
        return "the total of those listed decides"
    how = f"their total decides, with {plural(unlisted, 'more game')} that the file doesn't list yet"
    return how + ". If one game decides, give rules with playoff = [{games = 1}]" * (len(verdict.left) == 2)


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


def _knockout(players: tuple[str, ...], stages: tuple[Stage, ...], listed: list[Game]) -> Verdict | None:
    """Each pair's games are a match, whose loser drops out. None if someone plays on who has not come through."""
    games_of: dict[frozenset[str], list[Game]] = {}
    for game in listed:
        games_of.setdefault(frozenset(game.players), []).append(game)
    left, half_points, under_way = players, Counter[str](), list[Verdict]()
    for pair, games in games_of.items():
        if pair.isdisjoint(left):  # the losers may play for third place
            continue
        if not pair.issubset(left) or any(pair.intersection(match.left) for match in under_way):
            return None
        match = verdict_on([name for name in left if name in pair], stages, games)
        if match.winner:
            half_points[match.winner] += 2
            left = tuple(name for name in left if name == match.winner or name not in pair)
        else:
            under_way.append(match)
    return Verdict(left, (stages or (Stage(),)) if len(left) > 1 else (), half_points, matches=tuple(under_way))


def _as_matches(players: tuple[str, ...], stages: tuple[Stage, ...], listed: list[Game]) -> Verdict | None:
    """Games that the rules don't explain are a knockout, if its first pair has met again and no loser plays on."""
    first_pair_meets = sum(game.players == listed[0].players for game in listed)
    if len(players) <= 2 or first_pair_meets == 1:
        return None
    return _knockout(players, stages, listed) or _knockout(players, (), listed)


def _by_total(players: tuple[str, ...], listed: list[Game]) -> Verdict:
    """All the listed games make one stage, in which every pair meets as often. Two players have two games at least."""
    played = [game for game in listed if game.result != PENDING]
    meetings = max(*Counter(frozenset(game.players) for game in listed).values(), 2 if len(listed) == 1 else 1)
    to_play = [
        pair for pair in combinations(players, 2) for _ in range(meetings - sum(g.players == {*pair} for g in played))
    ]
    return _standing(players, (Stage(),), played, to_play)


def _standing(
    players: tuple[str, ...], stages: tuple[Stage, ...], played: list[Game], to_play: list[tuple[str, str]]
) -> Verdict:
    """A stage is over when its games are, or when its leader can't be caught."""
    half_points = half_points_in(played)
    best = max(half_points[name] for name in players)
    in_reach = tuple(name for name in players if half_points[name] + 2 * sum(name in pair for pair in to_play) >= best)
    if not to_play or len(in_reach) == 1:
        return Verdict(in_reach)
    return Verdict(players, stages, half_points, tuple(to_play))
