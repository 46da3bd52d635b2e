"""The peak of a large posterior whose curvature is sparse."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from halfpoint.inference.density import Density
from halfpoint.inference.methods.approximations.mode import check_start
from halfpoint.inference.methods.approximations.sparsity import Curvature, NotSparse, Sparsity
from halfpoint.system.progress import progress

type Linear = Callable[[np.ndarray], np.ndarray]

MOST_STEPS, MOST_ITERATIONS = 40, 1000
SHARE_LEFT = 1e-8  # of a squared residual, at which a system counts as solved
CLOSE_ENOUGH = 1e-6  # twice the log density that is still to be gained


@dataclass(frozen=True, eq=False)
class SparseMode:
    sparsity: Sparsity
    point: np.ndarray
    curvature: Curvature


def sparse_mode(density: Density) -> SparseMode | None:
    """Newton's method. None if the model is not sparse, or this finds no peak."""
    check_start(density)
    try:
        with np.errstate(all="ignore"):
            return _climbed(density, Sparsity(density))
    except (NotSparse, linalg.LinAlgError):
        return None


def _climbed(density: Density, sparsity: Sparsity) -> SparseMode | None:
    point, first_gain = density.guess[0], None
    logp, gradient = density.at(point)
    with progress("Finding the mode", 100) as advance:
        for _ in range(MOST_STEPS):
            curvature = sparsity.curvature_at(point, gradient)
            step = sparsity.to_coordinates @ _solved(curvature, sparsity.to_coordinates.T @ gradient)
            if 0 <= (gain := gradient @ step) < CLOSE_ENOUGH:
                return SparseMode(sparsity, point + step, curvature)
            for length in np.sign(gain) * 0.5 ** np.arange(30):
                if logp < (trial := density.at(point + length * step))[0] < np.inf:
                    point, (logp, gradient) = point + length * step, trial
                    break
            else:  # rounding hides any further gain
                return SparseMode(sparsity, point, curvature) if 0 <= gain < 1e-3 else None
            first_gain = first_gain or abs(gain) + 1
            advance(int(100 * np.sqrt(max(np.log(first_gain / abs(gain)), 0) / np.log(first_gain / CLOSE_ENOUGH))))
    return None


def _solved(curvature: Curvature, slopes: np.ndarray) -> np.ndarray:
    by_player, corner = player_by_player(curvature), np.linalg.pinv(curvature.corner)

    def roughly_solved(columns: np.ndarray) -> np.ndarray:
        long, rest = np.split(columns, [len(curvature.border)])
        return np.concatenate([by_player(long), corner @ rest])

    return conjugate_gradients(curvature.__matmul__, roughly_solved, slopes[:, None])[:, 0]


def player_by_player(curvature: Curvature) -> Linear:
    """Solve `inner` as if each player's values had no link to another's, which is quick."""
    diagonal = np.maximum(curvature.inner.diagonal(), curvature.of_prior.diagonal())
    factor = linalg.cholesky_banded([np.append(0, curvature.of_prior.diagonal(1)), diagonal], check_finite=False)
    return lambda columns: linalg.cho_solve_banded((factor, False), columns, check_finite=False)


def conjugate_gradients(times: Linear, roughly_solved: Linear, columns: np.ndarray) -> np.ndarray:
    """Solve for many columns at once, which SciPy's can't."""

    def dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.einsum("ij,ij->j", first, second) + 1e-300

    solution, residual, direction = np.zeros(columns.shape), columns.copy(), roughly_solved(columns)
    left = first = dot(residual, direction)
    for _ in range(MOST_ITERATIONS):
        moved = times(direction)
        length = left / dot(direction, moved)
        solution += length * direction
        residual -= length * moved
        before, left = left, dot(residual, guide := roughly_solved(residual))
        if not (abs(left) > SHARE_LEFT * abs(first) + 1e-290).any():
            break
        direction = guide + left / before * direction
    return solution
