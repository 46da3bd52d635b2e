"""The simulator's hot loops as a record, and their NumPy form. `numba_loops.py` has the other."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from halfpoint.tournament.ranking.arithmetic import NUMPY_ARITHMETIC, Arithmetic
from halfpoint.tournament.simulation.tally import NumpyScorer, Scorer, TallyShape


@dataclass(frozen=True)
class Loops:
    # The way that each game ends (game, lane), from thresholds (game, way, draw) and each lane's draw.
    roll: Callable[[np.ndarray, np.ndarray, np.random.Generator], np.ndarray]
    # A card (player, slot, 1) with a lane for each tournament, and in each game's seats the value for its way.
    write: Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]
    arithmetic: Arithmetic
    scorer: Callable[[TallyShape], Scorer]


def _roll(thresholds: np.ndarray, draws: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    games, lanes = len(thresholds), len(draws)
    dice = rng.bit_generator.random_raw((games, (lanes + 1) // 2)).view(np.uint32)[:, :lanes]
    ways = np.zeros((games, lanes), np.int8)
    for way in range(thresholds.shape[1]):
        ways += dice > thresholds[:, way].take(draws, axis=1)
    return ways


def _write(card: np.ndarray, seats: np.ndarray, by_way: np.ndarray, ways: np.ndarray) -> np.ndarray:
    card = np.repeat(card, ways.shape[1], axis=2)
    for side in (0, 1):
        card.reshape(-1, ways.shape[1])[seats[:, side]] = by_way[side].take(ways)
    return card


NUMPY_LOOPS = Loops(_roll, _write, NUMPY_ARITHMETIC, NumpyScorer)
