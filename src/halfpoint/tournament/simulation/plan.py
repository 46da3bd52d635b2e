"""What the simulator needs in order to play one event's remainder. Each format draws up its own."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from halfpoint.tournament.simulation.loops import Loops
from halfpoint.tournament.simulation.pending import Pending
from halfpoint.tournament.simulation.tally import Finish

BATCHES, FEW_BATCHES = 40, 10
_NUMBERS_AT_ONCE = 2**20

type Play = Callable[[np.ndarray, np.random.Generator, Loops], Finish]  # given each lane's posterior draw


@dataclass(frozen=True)
class Plan:
    pending: Pending
    players: int
    draws: int  # how many posterior draws it can use
    most_points: int
    width: int  # roughly how many numbers one tournament takes to hold
    play: Play
    fixed_pairings: bool = True
    on_points: bool = True  # or else the winner alone counts as first
    play_by_game: Play | None = None  # a slower way, where `play` can't give the single games
    batches: int = BATCHES  # at most. Fewer suit a plan for which each start is slow

    def keeping_games(self) -> "Plan":
        return replace(self, play=self.play_by_game or self.play)

    @property
    def lanes(self) -> int:
        """How many tournaments to play at once. Pairing a round takes many short calls, so it needs more."""
        return max(_NUMBERS_AT_ONCE * (1 if self.fixed_pairings else 4) // self.width, 16)
