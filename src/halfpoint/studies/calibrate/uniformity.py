"""Whether ranks are uniform, by a band around their ECDF (Säilynoja, Bürkner and Vehtari, 2022).

At each point of a grid, the number of ranks below it is binomial. The statistic is the least of those counts' two-sided
p-values, and its own p-value is the chance that uniform ranks would stray as far anywhere.
"""

from functools import cache

import numpy as np
from scipy import signal, stats

GRID = np.linspace(0, 1, 21)
_TINY = 1e-9  # below which rounding would swamp the exact chance, and Bonferroni's bound is close to it


def counts_below(ranks: np.ndarray) -> np.ndarray:
    """An array (point, parameter), from ranks (run, parameter)."""
    return np.array([(ranks <= point).sum(axis=0) for point in GRID])


def p_values(ranks: np.ndarray) -> np.ndarray:
    pointwise = np.take_along_axis(_pointwise(len(ranks)), counts_below(ranks), axis=1)
    return np.array([_chance_of_straying(len(ranks), least) for least in pointwise.min(axis=0)])


def band(runs: int, p_value: float) -> tuple[np.ndarray, np.ndarray]:
    """At each point, the least and the greatest ECDF whose p-value is no less than this."""
    levels = np.unique(_pointwise(runs))
    levels = levels[(levels >= p_value / len(GRID)) & (levels <= p_value)]
    least = next((level for level in levels if _chance_of_straying(runs, level) >= p_value), p_value)
    is_inside = _pointwise(runs) >= least
    return is_inside.argmax(axis=1) / runs, 1 - is_inside[:, ::-1].argmax(axis=1) / runs


@cache
def _pointwise(runs: int) -> np.ndarray:
    """The p-value of each count at each point."""
    counts, binomial = np.arange(runs + 1), stats.binom(runs, GRID[:, None])
    return (2 * np.minimum(binomial.cdf(counts), binomial.sf(counts - 1))).clip(max=1)


@cache
def _chance_of_straying(runs: int, level: float) -> float:
    """The counts between neighbouring points are independent Poisson ones, given their total."""
    if level < _TINY:
        return level * len(GRID)
    between = stats.poisson(runs / (len(GRID) - 1)).pmf(np.arange(runs + 1))
    inside = np.eye(1, runs + 1)[0]
    for pointwise in _pointwise(runs)[1:]:
        inside = signal.convolve(inside, between)[: runs + 1] * (pointwise > level * (1 + 1e-9))
    return float(1 - inside[-1] / stats.poisson(runs).pmf(runs))
