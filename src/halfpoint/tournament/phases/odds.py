"""The whole event's odds, as one of its tables asks for them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import PHASE, PHASE_SPEED, SIDES
from halfpoint.data.phases.event import Phase
from halfpoint.data.so_far.standing import State
from halfpoint.tournament.board_odds import BoardOdds
from halfpoint.tournament.odds import Odds, OfListed, OfPairs, possible_games


def within(odds: Odds, rounds_before: int = 0, **columns: str) -> Odds:
    """For a table that counts its own rounds from 1, and whose games all have these columns."""
    if isinstance(odds, BoardOdds):
        return replace(odds, pregame=within(odds.pregame, rounds_before, **columns))
    return _Within(odds, rounds_before, columns)


def in_phase(odds: Odds, phase: Phase) -> Odds:
    return within(odds, phase.rounds_before, **{PHASE: phase.name, PHASE_SPEED: phase.speed})


@dataclass(frozen=True, eq=False)
class _Within:
    whole: Odds
    rounds_before: int
    columns: Mapping[str, Any]

    @property
    def size(self) -> int:
        return self.whole.size

    @property
    def columns_read(self) -> Sequence[str]:
        return self.whole.columns_read

    def take(self, draws: np.ndarray) -> Odds:
        return replace(self, whole=self.whole.take(draws))

    def chances(self, games: pd.DataFrame) -> np.ndarray:
        return self.whole.chances(self._in_the_whole(games))

    def of_listed(self, games: pd.DataFrame) -> OfListed:
        return self.whole.of_listed(self._in_the_whole(games))

    def of_pairs(self, seats: pd.DataFrame, rounds: Sequence[int]) -> OfPairs:
        of_pairs = self.whole.of_pairs(self._in_the_whole(seats), [number + self.rounds_before for number in rounds])
        return lambda white, black, draws, number, state=None: of_pairs(
            white, black, draws, number + self.rounds_before, state
        )

    def _in_the_whole(self, games: pd.DataFrame) -> pd.DataFrame:
        return games.assign(round=games["round"] + self.rounds_before, **self.columns)


def between_any_two(event: Event, odds: Odds, phase: Phase) -> OfPairs:
    """The chances in a phase whose players are not known, by position in the whole event's roster."""
    seats = possible_games(event, event.players, event.players, odds.columns_read)
    rounds = range(phase.rounds_before + 1, phase.rounds_before + phase.rounds + 1)
    return odds.of_pairs(seats.assign(status="pending", **{PHASE: phase.name, PHASE_SPEED: phase.speed}), rounds)


@dataclass(frozen=True, eq=False)
class Seated:
    """Odds between seats, which each tournament has filled with its own players. Each tournament counts as one draw."""

    by_phase: Mapping[str, tuple[Phase, OfPairs]]
    seats: pd.Index
    members: np.ndarray  # (seat, tournament): positions in the whole event's roster
    draws: np.ndarray  # (tournament,): of the posterior
    columns_read: Sequence[str] = ()

    @property
    def size(self) -> int:
        return len(self.draws)

    def take(self, draws: np.ndarray) -> Odds:
        return replace(self, members=self.members[:, draws], draws=self.draws[draws])

    def chances(self, games: pd.DataFrame) -> np.ndarray:
        chances = np.empty((len(games), 3, self.size))
        white, black = (self.members[self.seats.get_indexer(games[side])] for side in SIDES)
        for (name, number), rows in games.groupby([PHASE, games["round"].fillna(0)]).indices.items():
            phase, of_pairs = self.by_phase[name]
            number = int(np.clip(number, phase.rounds_before + 1, phase.rounds_before + phase.rounds))
            chances[rows] = of_pairs(white[rows], black[rows], self.draws, number)
        return chances

    def of_pairs(self, seats: pd.DataFrame, rounds: Sequence[int]) -> OfPairs:
        members, (_, of_pairs) = (
            self.members[self.seats.get_indexer(seats["white"])],
            self.by_phase[seats[PHASE].iloc[0]],
        )

        def chances(
            white: np.ndarray, black: np.ndarray, draws: np.ndarray, number: int, state: State | None = None
        ) -> np.ndarray:
            return of_pairs(members[white, draws], members[black, draws], self.draws[draws], number, state)

        return chances

    def of_listed(self, games: pd.DataFrame) -> OfListed:
        raise AssertionError("a model that reads the standings is refused for an event of phases")
