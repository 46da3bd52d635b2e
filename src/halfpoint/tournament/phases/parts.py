"""One table's plan as a part of the whole event's, and the listed games of all the parts as one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.tournament.odds import Odds, thinned
from halfpoint.tournament.simulation.games import Games
from halfpoint.tournament.simulation.pending import Pending
from halfpoint.tournament.simulation.plan import Plan
from halfpoint.tournament.simulation.tally import Finish


@dataclass(frozen=True, eq=False)
class Played:
    """How a table ended in some tournaments."""

    finish: Finish  # by the table's own roster
    members: np.ndarray  # (seat, lane), or one lane for all: positions in the whole event's roster
    rounds_before: int

    def games(self) -> Iterator[Games]:
        """As the whole event numbers its players and rounds."""
        lanes = np.arange(self.members.shape[1])
        for games in self.finish.games():
            white, black = self.members[games.white, lanes], self.members[games.black, lanes]
            whole = replace(games, round=games.round + self.rounds_before, white=white, black=black)
            if games.white.shape[1] == white.shape[1]:
                yield whole
            else:  # the players now differ between tournaments, so nobody may have two games in one set
                yield from (Games(*(own[[at]] for own in vars(whole).values())) for at in range(len(white)))


def members_of(table: Event, event: Event) -> np.ndarray:
    return pd.Index(event.players).get_indexer(table.players)[:, None]


def thinned_for_all(odds: Odds, event: Event) -> Odds:
    """So that no table thins them again, and a draw's number means the same in each."""
    return thinned(odds, max(event.counts["pending"], 3 * len(event.players)))


class JoinedPending(Pending):
    """The listed games of several tables. Each table rolls its own."""

    def __init__(self, plans: Sequence[Plan], rounds_before: Sequence[int]) -> None:
        self._parts = [plan.pending for plan in plans]
        tables = [
            part.games.assign(round=part.games["round"] + at)
            for part, at in zip(self._parts, rounds_before, strict=True)
        ]
        self.games, self.mean = (
            pd.concat(tables, ignore_index=True),
            np.concatenate([part.mean for part in self._parts]),
        )
        self._starts = np.cumsum([0, *map(len, tables)])

        have_games = [at for at, part in enumerate(self._parts) if len(part.next)]
        self._due = [at for at in have_games if rounds_before[at] == rounds_before[have_games[0]]]
        self.next = np.concatenate([np.empty(0, int), *(self._starts[at] + self._parts[at].next for at in self._due)])

    def next_round_in(self, played: Sequence[Played]) -> np.ndarray:
        none = np.empty((0, len(played[0].finish.playoff)), np.int8)
        return np.concatenate([none, *(played[at].finish.next_round for at in self._due)])
