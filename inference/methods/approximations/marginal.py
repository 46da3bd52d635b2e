"""Laplace's method within Laplace's method, for a model that learns its own scales (Tierney and Kadane, 1986).

The joint peak of a scale and the effects under it lies far from the posterior's bulk. But for any value of the
scales, the rest is nearly normal and can be integrated out:

    log p(scales | games) ≈ log p(scales, peak of the rest | games) - ½ log det(curvature of the rest) + constant
"""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from halfpoint.inference.density import Density
from halfpoint.inference.methods.approximations.mode import NEWTON_SIZE, check_start, climb
from halfpoint.system.threads import on_one_thread

MOST_SCALES = 6
NODES_FOR_ONE, NODES_FOR_MORE = 32, 64
_STEP = 0.2  # of a scale's width, in the differences that give the curvature


@dataclass(frozen=True, eq=False)
class Slice:
    """The normal approximation to all other parameters, at one value of the scales."""

    point: np.ndarray  # the scales, and the peak of the rest
    root: np.ndarray  # (coordinate, others): its product with its transpose is the covariance
    log_marginal: float
    converged: bool


@dataclass(frozen=True, eq=False)
class Mixture:
    """Slices across the posterior of the scales, each with its share of it."""

    slices: list[Slice]
    weights: np.ndarray

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean, and a root of the covariance."""
        points = np.array([each.point for each in self.slices])
        mean = self.weights @ points
        between = (points - mean).T * self.weights @ (points - mean)
        within = sum(weight * each.root @ each.root.T for weight, each in zip(self.weights, self.slices, strict=True))
        values, vectors = np.linalg.eigh(between + within)
        return mean, vectors * np.sqrt(np.maximum(values, 1e-12 * values.max()))


def can_integrate(density: Density) -> bool:
    return 0 < len(density.scales) <= MOST_SCALES and density.size <= NEWTON_SIZE


class Marginal:
    """The approximate posterior of the scales, in the sampler's coordinates."""

    def __init__(self, density: Density, scales: np.ndarray | None = None) -> None:
        """`scales` are coordinates, by default those that the priors name as scales."""
        check_start(density)
        self._density, self._scales = density, density.scales if scales is None else scales
        self._rest = np.setdiff1d(np.arange(density.size), self._scales)
        centre, width = density.guess
        self._last, self._last_width = centre[self._rest], np.minimum(width[self._rest], 1) / 100

    @np.errstate(all="ignore")
    def at(self, scales: np.ndarray) -> Slice:
        given = _Given(self._density, self._rest, self._scales, scales)
        root = np.zeros((self._density.size, given.size))
        if not given.size or not np.isfinite(given.at(self._last)[0]):
            logp = given.at(self._last)[0]
            return Slice(given.whole(self._last), root, logp if np.isfinite(logp) else -np.inf, True)
        mode = climb(given, self._last, self._last_width)
        if mode.converged:  # the next slice is seldom far away
            self._last, self._last_width = mode.point, mode.width
        root[self._rest] = mode.root
        log_marginal = given.at(mode.point)[0] + np.linalg.slogdet(mode.root)[1]
        return Slice(given.whole(mode.point), root, log_marginal if mode.converged else -np.inf, mode.converged)

    @on_one_thread()
    def peak(self) -> Slice:
        from scipy.optimize import minimize

        centre, width = (each[self._scales] for each in self._density.guess)
        corners = np.vstack([np.zeros(len(centre)), -0.7 * np.eye(len(centre))])
        options = {"initial_simplex": corners, "xatol": 0.02, "fatol": 0.002}
        with np.errstate(all="ignore"):
            optimum = minimize(
                lambda x: -self.at(centre + width * x).log_marginal, corners[0], method="Nelder-Mead", options=options
            )
        peak = self.at(centre + width * optimum.x)
        return Slice(peak.point, peak.root, peak.log_marginal, bool(optimum.success and peak.converged))

    @on_one_thread()
    def mixture(self, peak: Slice, rng: np.random.Generator) -> Mixture:
        """Importance sampling, from a Latin hypercube of logistic quantiles, whose tails suit the log of a scale."""
        centre, count = (
            peak.point[self._scales],
            NODES_FOR_ONE if len(self._scales) == 1 else NODES_FOR_MORE,
        )
        shares = (np.array([rng.permutation(count) for _ in centre]).T + 0.5) / count
        shares = shares[shares[:, 0].argsort()]
        spread = self._spread(peak) * (1 if len(centre) == 1 else 0.75)
        slices = [self.at(centre + spread @ node) for node in np.log(shares / (1 - shares))]
        log_ratios = np.array([each.log_marginal for each in slices]) - np.log(shares * (1 - shares)).sum(axis=1)
        if not np.isfinite(log_ratios).any():
            return Mixture([peak], np.ones(1))
        weights = np.exp(log_ratios - log_ratios.max())
        return Mixture(slices, weights / weights.sum())

    def _spread(self, peak: Slice) -> np.ndarray:
        """A root of the covariance that the curvature at the peak implies, and no more than a few priors wide."""
        centre, width = peak.point[self._scales], self._density.guess[1][self._scales]
        steps, along = _STEP * np.diag(width), dict[tuple[int, int], float]()
        for i, j in combinations_with_replacement(range(len(centre)), 2):
            step = steps[i] if i == j else steps[i] + steps[j]
            ends = self.at(centre + step).log_marginal + self.at(centre - step).log_marginal
            along[i, j] = (2 * peak.log_marginal - ends) / _STEP**2
        curvature = np.zeros((len(centre), len(centre)))
        for (i, j), value in along.items():
            curvature[i, j] = curvature[j, i] = value if i == j else (value - along[i, i] - along[j, j]) / 2
        values, vectors = np.linalg.eigh(np.nan_to_num(curvature, posinf=1, neginf=0))
        return width[:, None] * vectors / np.sqrt(np.maximum(values, 0.1))


class _Given:
    """The density of the other coordinates, with the scales held still."""

    def __init__(self, density: Density, rest: np.ndarray, held: np.ndarray, scales: np.ndarray) -> None:
        self._density, self._rest, self._held, self._scales, self.size = density, rest, held, scales, len(rest)
        self.guess = density.guess[0][rest], density.guess[1][rest]

    def whole(self, points: np.ndarray) -> np.ndarray:
        whole = np.empty((self._density.size, *points.shape[1:]))
        whole[self._rest], whole.T[..., self._held] = points, self._scales
        return whole

    def at(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        logp, gradient = self._density.at(self.whole(point))
        return logp, gradient[self._rest]

    def gradient(self, points: np.ndarray) -> np.ndarray:
        return self._density.gradient(self.whole(points))[self._rest]
