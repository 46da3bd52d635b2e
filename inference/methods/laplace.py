"""Laplace's approximation: a normal at the mode, in the unconstrained space, checked by importance sampling."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from halfpoint.inference.density import Density
from halfpoint.inference.methods.approximations.importance import weighed
from halfpoint.inference.methods.approximations.marginal import Marginal, can_integrate
from halfpoint.inference.methods.approximations.mode import MOST_CURVED, NEWTON_SIZE, NO_PEAK, check_gradient, find_mode
from halfpoint.inference.methods.sample import Request, Sample
from halfpoint.inference.methods.table import Method
from halfpoint.system.errors import InputError

PLAYERS_A_PART = 100  # in the check of a large posterior
LEAST_SLICES = 6  # that must count, among those across the scales


class _Approximation(NamedTuple):
    points: np.ndarray  # (draw, coordinate)
    log_density: np.ndarray  # of each under the approximation, up to a constant
    converged: bool
    covers_scales: bool = True
    parts: float = 1


def laplace(density: Density, request: Request, rng: np.random.Generator) -> Sample:
    count, dense = request.chains * request.draws, _by_slices if can_integrate(density) else _at_the_mode
    approximation = _by_sparsity(density, count, rng) or dense(density, count, rng)
    if not approximation.converged:
        check_gradient(density)

    figures, complaint = weighed(
        density, approximation.points, approximation.log_density, "The normal approximation", approximation.parts
    )
    warnings = [*[NO_PEAK] * (not approximation.converged), *complaint]
    if not (complaint or approximation.covers_scales):
        warnings.append(
            "The approximation is poor for the learnt scales, so its intervals and odds may be off. Use --method nuts."
        )
    points = approximation.points.reshape(request.chains, request.draws, density.size)
    return Sample(points, figures=figures, warnings=tuple(warnings), chained=False)


def _by_sparsity(density: Density, count: int, rng: np.random.Generator) -> _Approximation | None:
    if density.size <= NEWTON_SIZE:
        return None
    from halfpoint.inference.methods.approximations.sparse_mode import sparse_mode  # SciPy is slow to load
    from halfpoint.inference.methods.approximations.sparse_normal import sparse_draws

    parts = max(len(density.bound.labels["player"]) / PLAYERS_A_PART, 1)
    with suppress(np.linalg.LinAlgError):
        if mode := sparse_mode(density):
            return _Approximation(*sparse_draws(density, mode, count, rng), converged=True, parts=parts)
    return None


def _at_the_mode(density: Density, count: int, rng: np.random.Generator) -> _Approximation:
    if density.size > MOST_CURVED:
        raise InputError(
            f"Laplace takes up to {MOST_CURVED:,} parameters, not {density.size:,}, unless each game reads few of them "
            "and no scale is learnt. Use --method nuts."
        )
    mode = find_mode(density)
    standard = rng.normal(size=(count, density.size))
    return _Approximation(mode.point + standard @ mode.root.T, -(standard**2).sum(axis=1) / 2, mode.converged)


def _by_slices(density: Density, count: int, rng: np.random.Generator) -> _Approximation:
    """Each draw takes one value of the scales, and the normal approximation that holds there."""
    marginal = Marginal(density)
    peak = marginal.peak()
    mixture = marginal.mixture(peak, rng)
    evenly = (np.arange(count) + 0.5) / count
    chosen = rng.permutation(np.searchsorted(mixture.weights.cumsum(), evenly))
    points, log_density = np.empty((count, density.size)), np.empty(count)
    for at in np.unique(chosen):
        own, each = chosen == at, mixture.slices[at]
        standard = rng.normal(size=(own.sum(), each.root.shape[1]))
        points[own] = each.point + standard @ each.root.T
        log_density[own] = density.logp(each.point[:, None])[0] - (standard**2).sum(axis=1) / 2
    return _Approximation(points, log_density, peak.converged, 1 / (mixture.weights**2).sum() >= LEAST_SLICES)


METHOD = Method(laplace)
