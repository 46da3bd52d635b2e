"""The posterior's peak and its curvature there, from which every method starts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from halfpoint.inference.density import Density
from halfpoint.system.errors import InputError

PILOT = 30_000  # games
MOST_CURVED = 4000  # parameters, for a method that needs the whole matrix of curvature
NEWTON_SIZE = 600  # past this many parameters, a Hessian at every step costs more than it saves
NO_PEAK = (
    "The optimiser found no peak, so these estimates can't be trusted. The posterior may have none, as when a "
    "Dirichlet below 1 meets an outcome that never happened. Try a tighter prior, or --method nuts."
)


class Surface(Protocol):
    """A `Density`, or a slice through one."""

    @property
    def size(self) -> int: ...
    @property
    def guess(self) -> tuple[np.ndarray, np.ndarray]: ...
    def at(self, point: np.ndarray) -> tuple[float, np.ndarray]: ...
    def gradient(self, points: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class Mode:
    density: Surface
    point: np.ndarray
    width: np.ndarray  # a rough standard deviation for each coordinate
    converged: bool

    @cached_property
    def root(self) -> np.ndarray:
        """A matrix whose product with its transpose is the covariance of the normal approximation."""
        values, vectors, width = _curvature(self.density, self.point, self.width)
        return width[:, None] * vectors / np.sqrt(np.maximum(abs(values), 1e-12))


def check_start(density: Density) -> None:
    centre, name = density.guess[0][:, None], density.model.name
    if np.isfinite(density.logp(centre)[0]):
        return
    if impossible := density.without_prior_density(centre):
        raise InputError(
            f"In {name}, the prior of '{impossible[0]}' has no density where it starts. Look at its arguments: a "
            "scale must be above zero, so give one a positive prior, or fix it at 0.001 and not at 0."
        )
    raise InputError(
        f"{name} gives these games no probability at the centre of its priors. "
        "Look for the log of a number that can be zero or negative, or a division by zero."
    )


def find_mode(density: Density) -> Mode:
    check_start(density)
    point, width = density.guess
    with np.errstate(all="ignore"):
        if density.size > NEWTON_SIZE:
            return _quasi_newton(density, point, width)
        width = np.minimum(width, 1) / 100
        if (step := density.games // PILOT) < 4 or density.bound.structure.prior_reads_games:
            return climb(density, point, width)
        # A sample of the games gets close, and its curvature, scaled up, serves for the last few steps.
        pilot = climb(density.thinned(step), point, width)
        values, vectors, width = _curvature(pilot.density, pilot.point, pilot.width)
        return (
            climb(density, pilot.point, width / step**0.5, (values, vectors))
            if pilot.converged
            else climb(density, point, width)
        )


def check_gradient(density: Density) -> None:
    """Where no peak was found, see whether that is because there is no slope to follow."""
    centre, width = density.guess
    points = centre[:, None] + width[:, None] * np.random.default_rng(0).normal(0, 0.1, (density.size, 8))
    if not np.isfinite(density.gradient(points)).all(axis=0).any():
        raise InputError(
            f"The gradient of {density.model.name} is not a number on these games. Look for a square root, a power "
            "or a log of what can be zero, even in a branch that is not taken; or use --method metropolis."
        )


def climb(
    density: Surface, point: np.ndarray, width: np.ndarray, curvature: tuple[np.ndarray, np.ndarray] | None = None
) -> Mode:
    """Newton's method. A `curvature` that is given is kept for as long as it makes quick progress."""
    lengths, gain = 0.5 ** np.arange(40), np.inf
    logp, gradient = density.at(point)
    for _ in range(100):
        values, vectors, width = (*curvature, width) if curvature else _curvature(density, point, width)
        # Absolute eigenvalues keep the step uphill where the surface curves the wrong way.
        step = width * (vectors @ (vectors.T @ (width * gradient) / np.maximum(abs(values), 1e-12)))
        before, gain = gain, gradient @ step
        if gain < (1e-5 if curvature else 1e-9):
            return Mode(density, point + step, width, bool(values.min() > -1e-4))
        for length in lengths:
            if logp < (trial := density.at(point + length * step))[0] < np.inf:
                point, (logp, gradient) = point + length * step, trial
                break
        else:  # rounding hides any further gain
            return Mode(density, point, width, bool(gain < 1e-4 and values.min() > -1e-4))
        curvature = curvature if gain < before / 10 else None
    return Mode(density, point, width, False)


def _quasi_newton(density: Density, start: np.ndarray, width: np.ndarray) -> Mode:
    from scipy.optimize import minimize

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        logp, gradient = density.at(start + width * scaled)
        return -logp, -gradient * width

    options = {"maxiter": 5000, "ftol": 1e-14, "maxcor": 30}
    optimum = minimize(loss, np.zeros(density.size), jac=True, method="L-BFGS-B", options=options)
    return Mode(density, start + width * optimum.x, width, bool(optimum.success or abs(optimum.jac).max() < 1e-2))


def _curvature(density: Surface, point: np.ndarray, width: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Eigenvalues and vectors of minus the Hessian, scaled to a unit diagonal by the widths returned."""
    steps = 1e-5 * width
    gradients = density.gradient(point[:, None] + np.eye(density.size, density.size + 1) * steps[:, None])
    hessian = np.nan_to_num((gradients[:, -1:] - gradients[:, :-1]) / steps, posinf=0, neginf=0)
    diagonal = abs(hessian.diagonal())
    width = np.minimum(np.where(diagonal > 0, diagonal, 1.0) ** -0.5, 100 * density.guess[1])
    values, vectors = np.linalg.eigh((hessian + hessian.T) / 2 * width * width[:, None])
    return values, vectors, width
