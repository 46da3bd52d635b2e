"""What the simulator asks of a format."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from halfpoint.tournament.pending import Pending


@dataclass(frozen=True)
class Finish:
    """How some simulated tournaments ended. Each has a lane, the last axis."""

    points: np.ndarray  # (player, lane), in half-points
    place: np.ndarray  # (player, lane): how many players finished strictly ahead


@dataclass(frozen=True)
class Plan:
    pending: Pending
    draws: int  # how many posterior draws it can use
    most_points: int
    width: int  # roughly how many numbers one tournament takes to hold
    play: Callable[[np.ndarray, np.random.Generator], Finish]  # given each lane's posterior draw
