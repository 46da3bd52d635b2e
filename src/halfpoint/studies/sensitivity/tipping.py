"""The width of a prior at which a conclusion tips: the favourite changes, or their odds cross a threshold.

The prior is scaled up a ladder from tight to flat. Between the two rungs that differ, nearest to the prior as it is,
the search halves the gap on a log scale. Fresh forecasts at that width then correct it, and give its error.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

LADDER = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)
HALVINGS = 5
REPEATS = 4
CLEAR = 3  # standard errors, beyond which a margin's sign is not in doubt

# Given factors, each with a number to add to the seed, it returns for each `p_win` and `p_win_se` by player.
type Forecasts = Callable[[Sequence[tuple[float, int]]], list[pd.DataFrame]]


@dataclass(frozen=True)
class Margin:
    """How far the favourite is above the threshold, or else above the nearest rival."""

    factor: float
    size: float
    error: float
    rival: str

    @property
    def is_clear(self) -> bool:
        return abs(self.size) > CLEAR * self.error


@dataclass(frozen=True)
class Tip:
    factor: float
    log_error: float  # the Monte Carlo error of its logarithm
    rival: str


class Search:
    def __init__(self, forecasts: Forecasts, threshold: float | None) -> None:
        self._forecasts, self._threshold = forecasts, threshold
        rungs = forecasts([(factor, 0) for factor in LADDER])
        self.favourite = str(rungs[LADDER.index(1)]["p_win"].idxmax())
        self.ladder = [self._margin(factor, odds) for factor, odds in zip(LADDER, rungs, strict=True)]

    @property
    def crossings(self) -> list[tuple[Margin, Margin]]:
        """The pairs of rungs on clearly opposite sides, nearest first."""
        clear = [margin for margin in self.ladder if margin.is_clear]
        pairs = [(low, high) for low, high in pairwise(clear) if low.size * high.size < 0]
        return sorted(pairs, key=lambda pair: abs(np.log(pair[0].factor * pair[1].factor)))

    def tip(self) -> Tip | None:
        if not self.crossings:
            return None
        low, high = self.crossings[0]
        rival = (low if low.size < 0 else high).rival
        for _ in range(HALVINGS):
            (middle,) = self._margins([(np.sqrt(low.factor * high.factor), 0)])
            if not middle.is_clear:
                break
            low, high = (middle, high) if middle.size * low.size > 0 else (low, middle)

        ends = np.log([low.factor, high.factor])
        slope = (high.size - low.size) / (ends[1] - ends[0])
        guess = middle.factor if not middle.is_clear else float(np.exp(ends[0] - low.size / slope))
        repeats = self._margins([(guess, turn) for turn in range(1, REPEATS + 1)])
        miss = np.mean([each.size for each in repeats])
        error = np.sqrt(np.mean([each.error**2 for each in repeats]) / REPEATS)
        corrected = np.clip(np.log(guess) - miss / slope, *ends)
        return Tip(float(np.exp(corrected)), float(error / abs(slope)), rival)

    def _margins(self, cells: Sequence[tuple[float, int]]) -> list[Margin]:
        return [self._margin(factor, odds) for (factor, _), odds in zip(cells, self._forecasts(cells), strict=True)]

    def _margin(self, factor: float, odds: pd.DataFrame) -> Margin:
        chance, error = odds["p_win"], odds["p_win_se"]
        rival = str(chance.drop(self.favourite).idxmax())
        if self._threshold is not None:
            return Margin(factor, chance[self.favourite] - self._threshold, error[self.favourite], rival)
        # What one gains the other loses, so their errors add.
        return Margin(factor, chance[self.favourite] - chance[rival], error[self.favourite] + error[rival], rival)
