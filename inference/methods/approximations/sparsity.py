"""The curvature of a large posterior, most of which is zero.

A game reads only a few entries of a long variable, such as its two players'. So the games link each entry to few
others, and so does a random walk's prior. The few remaining parameters may be linked to everything, and form a border:

    minus the Hessian = [[inner, border], [borderᵀ, corner]]

That shape is a guess about the model, so each matrix is checked against the model's own gradient.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, combinations

import numpy as np
from scipy import sparse

from halfpoint.inference.density import Density, games_data
from halfpoint.models.building.appearances import steps_of
from halfpoint.models.priors.axes import APPEARANCE

LONG = 100  # entries, past which a variable is worth treating as sparse
MOST_IN_BORDER, MOST_BORDER_NUMBERS = 600, 30_000_000
_SLOPE_STEP, _BEND_STEP = 1e-6, 1e-3  # of a prior's width, in first and in second differences


class NotSparse(Exception):
    """The model hasn't that shape."""


@dataclass(frozen=True, eq=False)
class Curvature:
    """Along the long variables' own values, and then along the other coordinates."""

    prior_root: sparse.csr_array  # its transpose times itself is the prior's part of `inner`, which is tridiagonal
    by_game: np.ndarray  # (game, read, read): each game's part,
    entries: np.ndarray  # (game, read): and the entries that it reads
    border: np.ndarray
    corner: np.ndarray

    @cached_property
    def of_prior(self) -> sparse.csr_array:
        return (self.prior_root.T @ self.prior_root).tocsr()

    @cached_property
    def inner(self) -> sparse.csr_array:
        places = [each.ravel() for each in np.broadcast_arrays(self.entries[:, :, None], self.entries[:, None])]
        return self.of_prior + sparse.coo_array((self.by_game.ravel(), places), self.of_prior.shape).tocsr()

    def __matmul__(self, steps: np.ndarray) -> np.ndarray:
        long, rest = np.split(steps, [len(self.border)])
        return np.concatenate([self.inner @ long + self.border @ rest, self.border.T @ long + self.corner @ rest])


@dataclass(frozen=True, eq=False)
class _Long:
    """A long variable that the games read entry by entry."""

    name: str
    coordinates: slice
    to_coordinates: sparse.csr_array  # from its values: the identity, but for a walk, whose coordinates are its steps
    width: float
    columns: tuple[str, ...]  # that index it

    @property
    def length(self) -> int:
        return self.coordinates.stop - self.coordinates.start


class Sparsity:
    def __init__(self, density: Density) -> None:
        structure = density.bound.structure
        if structure.scales or structure.potentials or structure.prior_reads_games:
            raise NotSparse
        self._density, self._prior = density, density.of_the_prior()
        self._long = [long for name in structure.inputs if (long := _as_long(density, name))]
        everything = np.arange(density.size)
        self._inner = np.concatenate([everything[:0], *(everything[long.coordinates] for long in self._long)])
        self._rest = np.setdiff1d(everything, self._inner)
        if not self._long or len(self._rest) > min(MOST_IN_BORDER, MOST_BORDER_NUMBERS / density.size):
            raise NotSparse
        self._within = sparse.block_diag([long.to_coordinates for long in self._long], "csr")
        whole = sparse.block_diag([self._within, sparse.eye_array(len(self._rest))], "csr")
        # From a step in the order of a `Curvature`, the same step in the density's coordinates.
        self.to_coordinates = whole[np.concatenate([self._inner, self._rest]).argsort()]

    def curvature_at(self, point: np.ndarray, gradient: np.ndarray) -> Curvature:
        width = self._density.guess[1]
        by_rest = np.empty((len(self._rest), len(point)))
        for row, at in zip(by_rest, self._rest, strict=True):
            moved = point.copy()
            moved[at] += _SLOPE_STEP * width[at]
            row[:] = (gradient - self._density.at(moved)[1]) / (_SLOPE_STEP * width[at])
        corner, border = by_rest[:, self._rest], self._within.T @ by_rest[:, self._inner].T
        curvature = Curvature(self._prior_root(point), *self._by_game(point), border, (corner + corner.T) / 2)
        self._check(curvature, point, gradient)
        return curvature

    def _prior_root(self, point: np.ndarray) -> sparse.csr_array:
        """The coordinates are independent beforehand, so all can be moved at once."""
        step = np.zeros(len(point))
        step[self._inner] = _SLOPE_STEP * self._density.guess[1][self._inner]
        bends = (self._prior.at(point)[1] - self._prior.at(point + step)[1])[self._inner] / step[self._inner]
        return (sparse.diags_array(np.sqrt(bends)) @ self._within).tocsr()

    def _by_game(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Second differences of every game at once, in each pair of the entries that it reads; and those entries."""
        reads = [(long, column) for long in self._long for column in long.columns]
        log_chances, sizes = _ByRead(self._density, point, reads), [_BEND_STEP * long.width for long, _ in reads]
        steps, here = np.diag(sizes), log_chances(np.zeros(len(reads)))

        def bend(step: np.ndarray) -> np.ndarray:
            return 2 * here - log_chances(step) - log_chances(-step)

        bends = np.empty((len(reads), len(reads), len(here)))
        for at, step in enumerate(steps):
            bends[at, at] = bend(step)
        for i, j in combinations(range(len(reads)), 2):
            bends[i, j] = bends[j, i] = (bend(steps[i] + steps[j]) - bends[i, i] - bends[j, j]) / 2

        starts = dict(zip(self._long, accumulate((long.length for long in self._long), initial=0), strict=False))
        entries = np.column_stack([starts[long] + self._density.columns[column] for long, column in reads])
        return bends.T / np.outer(sizes, sizes), entries

    def _check(self, curvature: Curvature, point: np.ndarray, gradient: np.ndarray) -> None:
        """Along one random direction. The games' part is what could be wrong, so it is the yardstick."""
        widths = [np.full(long.length, long.width) for long in self._long]
        width = np.concatenate([*widths, np.zeros(len(self._rest))])
        direction = np.random.default_rng(0).normal(size=len(point)) * width
        moved = self._density.at(point + _SLOPE_STEP * (self.to_coordinates @ direction))[1]
        expected = self.to_coordinates.T @ (gradient - moved) / _SLOPE_STEP
        of_games = width[: len(self._inner)] * ((curvature.inner - curvature.of_prior) @ direction[: len(self._inner)])
        if not np.linalg.norm(width * (curvature @ direction - expected)) <= 1e-2 * (np.linalg.norm(of_games) + 1):
            raise NotSparse


class _ByRead:
    """Each game's log chance, with each read of a long variable moved by its own amount.

    The model is given a copy of the variable for each column that indexes it, end to end, and each column its own copy.
    """

    def __init__(self, density: Density, point: np.ndarray, reads: list[tuple[_Long, str]]) -> None:
        bound, values = density.bound, density.constrain(point[:, None])
        copies = {bound.design.axis_of(column): long.columns for long, column in reads}
        columns = dict(density.columns)
        for axis, own in copies.items():
            columns |= {name: columns[name] + at * len(bound.labels[str(axis)]) for at, name in enumerate(own)}
        self._values = {
            name: np.stack([values[name]] * len(copies[dims[0]])) if dims and dims[0] in copies else values[name][None]
            for name in bound.structure.inputs
            for dims in [bound.structure.variables[name].dims]
        }
        self._reads, self._observed = reads, density.observed
        data = bound.settings | games_data(columns, density.games)
        self._run = density.program.log_chances.bind(data, self._joined(self._values))

    def __call__(self, shifts: np.ndarray) -> np.ndarray:
        values = self._values | {long.name: self._values[long.name].copy() for long, _ in self._reads}
        for (long, column), shift in zip(self._reads, shifts, strict=True):
            values[long.name][long.columns.index(column)] += shift
        try:
            (log_chances,) = self._run(*self._joined(values))
        except (AssertionError, IndexError, ValueError) as error:
            raise NotSparse from error
        return log_chances[np.arange(len(self._observed)), self._observed, 0]

    @staticmethod
    def _joined(values: dict[str, np.ndarray]) -> list[np.ndarray]:
        return [copies[0] if len(copies) == 1 else np.concatenate(copies) for copies in values.values()]


def _as_long(density: Density, name: str) -> _Long | None:
    bound = density.bound
    variable, prior = bound.structure.variables[name], bound.model.whole_priors.get(name)
    columns = tuple(column for column in density.columns if (bound.design.axis_of(column),) == variable.dims)
    if not columns or (length := len(bound.labels[variable.dims[0]])) <= LONG:
        return None
    if prior and prior.is_a_walk:
        steps = steps_of(bound.labels[APPEARANCE])
        differences = sparse.diags_array([np.ones(length), steps.is_first[1:] - 1.0], offsets=[0, -1])
        to_offsets = (sparse.diags_array(1 / steps.widths(**prior.values)) @ differences).tocsr()
        return _Long(name, density.coordinates_of(f"{name}_offset"), to_offsets, float(prior.values["start"]), columns)
    if not variable.free or variable.support != "real":
        return None
    coordinates = density.coordinates_of(name)
    width = float(np.median(density.guess[1][coordinates]))
    return _Long(name, coordinates, sparse.eye_array(length, format="csr"), width, columns)
