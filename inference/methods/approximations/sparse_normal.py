"""The normal approximation to a large posterior whose curvature is sparse.

The few parameters of the border are drawn first, and then the long variables given those.
"""

from functools import partial

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import splu, spsolve_triangular

from halfpoint.inference.density import Density
from halfpoint.inference.methods.approximations.sparse_mode import SparseMode, conjugate_gradients, player_by_player
from halfpoint.inference.methods.approximations.sparsity import Curvature
from halfpoint.system.progress import progress

MOST_TO_FACTOR = 3e9  # multiplications
NUMBERS_AT_ONCE = 4_000_000


def sparse_draws(
    density: Density, mode: SparseMode, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Points (draw, coordinate), and their log densities up to a constant. `LinAlgError` if the mode is no peak."""
    normal, points, log_density = _Normal(mode.curvature), np.empty((density.size, count)), np.empty(count)
    to_coordinates, at_once = mode.sparsity.to_coordinates, NUMBERS_AT_ONCE // density.size + 1
    with progress("Drawing", count) as advance:
        for start in range(0, count, at_once):
            some = slice(start, min(start + at_once, count))
            steps = normal.draws(some.stop - start, rng)
            points[:, some] = to_coordinates @ steps
            log_density[some] = -np.einsum("cd,cd->d", steps, mode.curvature @ steps) / 2
            advance(some.stop)
    to_the_mean = normal.solved(to_coordinates.T @ _mean_gradient(density, mode.point, points))
    points += mode.point[:, None] + to_coordinates @ to_the_mean
    return points.T, log_density


def _mean_gradient(density: Density, mode: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Over the normal. Over the posterior it is zero, so one Newton step against it leads from the mode to the mean.

    Each of thousands of parameters is a little skewed, which adds up. A step and its opposite cancel in all but that
    skew, so a few pairs are enough.
    """
    pairs = steps[:, : np.clip(10**6 // density.size, 25, 100)].T
    total = sum(density.gradient(np.column_stack([mode + step, mode - step])).mean(axis=1) for step in pairs)
    return np.nan_to_num(total / len(pairs), posinf=0, neginf=0)[:, None]


class _Normal:
    def __init__(self, curvature: Curvature) -> None:
        self._inner = (_Factored if _is_quick_to_factor(curvature.inner) else _Iterated)(curvature)
        self._pull = self._inner.solved(curvature.border) if curvature.border.size else curvature.border
        self._corner_root = linalg.cholesky(curvature.corner - curvature.border.T @ self._pull)

    def draws(self, count: int, rng: np.random.Generator) -> np.ndarray:
        rest = linalg.solve_triangular(self._corner_root, rng.standard_normal((len(self._corner_root), count)))
        return np.concatenate([self._inner.draws(count, rng) - self._pull @ rest, rest])

    def solved(self, columns: np.ndarray) -> np.ndarray:
        long, rest = np.split(columns, [len(self._pull)])
        rest = linalg.cho_solve((self._corner_root, False), rest - self._pull.T @ long)
        return np.concatenate([self._inner.solved(long) - self._pull @ rest, rest])


def _is_quick_to_factor(matrix: sparse.csr_array) -> bool:
    """It is where few players are active at a time, so that the matrix can be put in a narrow band."""
    order = reverse_cuthill_mckee(matrix, symmetric_mode=True)
    banded = matrix[order][:, order]
    widths = np.arange(len(order)) - np.minimum.reduceat(banded.indices, banded.indptr[:-1])
    return bool((widths.astype(float) ** 2).sum() <= MOST_TO_FACTOR)


class _Factored:
    """`inner` as L D Lᵀ."""

    def __init__(self, curvature: Curvature) -> None:
        factors = splu(curvature.inner.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
        self.solved, self._upper, self._pivots, self._order = (
            factors.solve,
            factors.L.T,
            factors.U.diagonal(),
            factors.perm_c,
        )
        if not (self._pivots > 0).all() or (factors.perm_r != factors.perm_c).any():
            raise linalg.LinAlgError

    def draws(self, count: int, rng: np.random.Generator) -> np.ndarray:
        scaled = rng.standard_normal((count, len(self._pivots))) / np.sqrt(self._pivots)
        return spsolve_triangular(self._upper, scaled.T, lower=False, unit_diagonal=True)[self._order]


class _Iterated:
    """Noise whose covariance is `inner` can be made game by game. Once solved, its covariance is the inverse."""

    def __init__(self, curvature: Curvature) -> None:
        self.solved = partial(conjugate_gradients, curvature.inner.__matmul__, player_by_player(curvature))
        values, vectors = np.linalg.eigh(curvature.by_game)
        if values.min(initial=0) < -1e-3 * values.max(initial=0):
            raise linalg.LinAlgError
        game, which = np.nonzero(values > 1e-5 * values.max(axis=1, keepdims=True).clip(min=0))
        terms = vectors[game, :, which] * np.sqrt(values[game, which, None])
        places = np.arange(len(game)).repeat(terms.shape[1]), curvature.entries[game].ravel()
        of_games = sparse.coo_array((terms.ravel(), places), (len(game), len(curvature.border)))
        self._root = sparse.vstack([curvature.prior_root, of_games]).T.tocsr()

    def draws(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return self.solved(self._root @ rng.standard_normal((self._root.shape[1], count)))
