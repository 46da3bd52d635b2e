"""The three sums in which ranking spends its time, as a record, so that the simulator can bring quicker ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from halfpoint.tournament.ranking.places import refine


def of_opponents(opponent: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each slot, the opponent's entry in `values` (player, lane). Zero where there is nobody."""
    padded = np.concatenate([values, np.zeros_like(values[:1])])
    if opponent.shape[2] == 1:
        return padded[opponent[..., 0]]
    return padded.ravel().take(opponent * padded.shape[1] + np.arange(padded.shape[1], dtype=np.int32))


@dataclass(frozen=True)
class Arithmetic:
    points: Callable[[np.ndarray], np.ndarray]  # from the scores on the cards
    against: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]  # scores, opponents, a value for each player
    refine: Callable[[np.ndarray, np.ndarray], np.ndarray]  # as `places.refine`


NUMPY_ARITHMETIC = Arithmetic(
    points=lambda score: score.sum(axis=1, dtype=np.int32),
    against=lambda score, opponent, values: (score * of_opponents(opponent, values)).sum(axis=1, dtype=np.int32),
    refine=refine,
)
