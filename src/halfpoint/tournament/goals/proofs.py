"""Whether a chance that came out as 0 or 1 is proved to be so, or was merely never sampled otherwise."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from halfpoint.data.event import Event, with_games
from halfpoint.data.results import OUTCOMES, RESULTS
from halfpoint.tournament.formats.format import Stages
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.ranking.certainty import Race


@dataclass(frozen=True, eq=False)
class Proofs:
    """Each method takes the simulated chance `p`, and works only if that is 0 or 1. Tie-breaks prove nothing."""

    event: Event
    _given: dict[tuple[object, ...], "Proofs"] = field(default_factory=dict)

    def given(self, game: Mapping[str, Any], outcome: str) -> "Proofs":
        """With this result in the next game between its `white` and `black`."""
        if (key := (game["white"], game["black"], outcome)) not in self._given:
            games = self.event.games.copy()
            theirs = games[(games["status"] == "pending") & (games["white"] == key[0]) & (games["black"] == key[1])]
            row = theirs.sort_values("round", kind="stable").index[0]
            games.loc[row, ["result", "status"]] = [RESULTS[OUTCOMES.index(outcome)], "played"]
            self._given[key] = Proofs(with_games(self.event, games))
        return self._given[key]

    def within(
        self, p: float, name: str, top: int, points: float | None = None, passed_over: Collection[str] = ()
    ) -> bool:
        """A place among the first `top`, for a player who ends on any score or on these `points`."""
        if not _is_extreme(p):
            return False
        player, race = self.event.players.index(name), self.race
        if race is None:
            best, worst = self._stages.in_reach_without(passed_over)[name]
            return worst <= top if round(p) else best > top
        race = race.without(map(self.event.players.index, passed_over)) if passed_over else race
        score = None if points is None else self.event.rules.scoring.units(points)[0]
        possible = race.can_miss(player, top, score=score) if round(p) else race.can_reach(player, top, score=score)
        return self._is_over or not possible

    def first_on_points(self, p: float, name: str, alone: bool) -> bool:
        if not _is_extreme(p) or self.race is None:
            return False
        player = self.event.players.index(name)
        return not (self.race.can_miss(player, 1, alone) if round(p) else self.race.can_reach(player, 1, alone))

    def leaders(self, p: float) -> bool:
        """Who is first on points, alone or together."""
        return _is_extreme(p) and len(self._leaders or ()) == 1

    def playoff(self, p: float) -> bool:
        if not _is_extreme(p) or not self._leaders:
            return False
        rules, are_tied = self.event.rules, {len(group) > 1 for group in self._leaders}
        return are_tied == {True} and (rules.playoff_first or not rules.tiebreaks) if round(p) else are_tied == {False}

    def rank(self, p: float, name: str, rank: int) -> bool:
        if not _is_extreme(p):
            return False
        if round(p):
            return self.within(1, name, rank) and (rank == 1 or self.within(0, name, rank - 1))
        return self._is_over or self.within(0, name, rank) or (rank > 1 and self.within(1, name, rank - 1))

    def points(self, p: float, name: str | None, points: float) -> bool:
        """A player's final score, or with no name the winner's."""
        if not _is_extreme(p) or self.race is None:
            return False
        least, most = (
            each.max() if name is None else each[self.event.players.index(name)] for each in self.race.bounds()
        )
        return least == most or not least <= self.event.rules.scoring.units(points)[0] <= most

    @cached_property
    def race(self) -> Race | None:
        race = format_of(self.event).race
        return race(self.event) if race else None

    @cached_property
    def _leaders(self) -> set[tuple[int, ...]] | None:
        return self.race.possible_leaders() if self.race else None

    @cached_property
    def _stages(self) -> Stages:
        stages = format_of(self.event).stages
        assert stages, "a format ranks either on points or by stages"
        return stages(self.event)

    @property
    def _is_over(self) -> bool:
        return self.race is not None and self.race.waiting.empty and not self.race.unpaired.any()


def _is_extreme(p: float) -> bool:
    return round(p, 12) in (0, 1)
