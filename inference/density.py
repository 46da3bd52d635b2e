"""A model's log posterior as a function of one unconstrained vector, and the routines that a backend gives for it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from math import prod
from typing import Any, Literal, Protocol

import numpy as np

from halfpoint.models.building.bound_model import BoundModel
from halfpoint.system.errors import InputError

type Run = Callable[..., list[np.ndarray]]
type Order = Literal["C", "F"]  # of arrays in memory

BLOCK = 32_768  # games in one call: enough to repay its overhead, and to let another thread run meanwhile
TOGETHER = 8192  # games times parameter values, so that the arrays stay in the processor's cache
CONSTRAINED_AT_ONCE = 2**20  # games times points, where a variable has a value for each game


class Routine(Protocol):
    """A function of named data and of parameters."""

    @property
    def data(self) -> Sequence[str]: ...

    @property
    def is_source(self) -> bool:
        """Whether it is NumPy source, and not PyTensor's."""

    def bind(self, data: Mapping[str, Any], example: Sequence[np.ndarray], order: Order = "C") -> Run:
        """Fix the data. The result takes and gives arrays whose last axis counts parameter values."""


@dataclass(frozen=True)
class Program:
    """The routines of one model, for any games and any arguments to its priors."""

    start: Routine  # nothing -> the initial point of each free variable, unconstrained; then its rough width
    logp: Routine  # unconstrained values -> log density
    gradient: Routine  # unconstrained values -> log density, and its gradient for each
    constrain: Routine  # unconstrained values -> each of the structure's variables
    log_prior: Routine  # the structure's inputs and free variables -> the log density of each of its `densities`
    log_chances: Routine  # the structure's inputs -> (games, 3)
    declined: str  # why any of them is PyTensor's
    # As `log_chances`, but the columns follow the inputs as parameters, so each draw has games of its own.
    log_chances_apart: Routine | None = None

    @property
    def is_source(self) -> bool:
        """Whether it is all text, and so can be kept."""
        routines = self.start, self.logp, self.gradient, self.constrain, self.log_prior, self.log_chances
        return all(routine.is_source for routine in routines)


def games_data(columns: Mapping[str, np.ndarray], games: int) -> dict[str, Any]:
    """Name some games' columns as the routines know them."""
    return {f"games.{name}": column for name, column in columns.items()} | {"game": games}


@contextmanager
def blaming(model: str) -> Iterator[None]:
    """An error that PyTensor raises as it evaluates a model is the model's."""
    try:
        yield
    except InputError:
        raise
    except (ArithmeticError, AssertionError, IndexError, TypeError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"PyTensor can't evaluate {model} on these games: {reason}") from error


class Density:
    """The log posterior of a model on some games. Each method takes an array of shape (size, points)."""

    def __init__(
        self, bound: BoundModel, program: Program, columns: Mapping[str, np.ndarray], observed: np.ndarray
    ) -> None:
        self.bound, self.model, self.program = bound, bound.model, program
        self.columns, self.observed, self.games = columns, observed, len(observed)
        self._data = bound.settings | games_data(columns, self.games)
        with blaming(self.model.name), np.errstate(all="ignore"):
            start = [each[..., 0] for each in program.start.bind(self._data, [])()]
        centres, widths = start[: len(start) // 2], start[len(start) // 2 :]
        self._shapes = [centre.shape for centre in centres]
        # The prior's rough centre and width along each coordinate.
        self.guess = np.concatenate([[], *centres], axis=None), np.concatenate([[], *widths], axis=None)
        ends = list(accumulate(map(prod, self._shapes), initial=0))
        self._parts = [slice(*pair) for pair in pairwise(ends)]
        self.size = ends[-1]
        self._together = max(1, TOGETHER // max(self.games, self.size, 1))

    def logp(self, points: np.ndarray) -> np.ndarray:
        total = np.zeros(points.shape[1])
        with np.errstate(all="ignore"):
            for start in range(0, len(total), self._together):
                some = slice(start, start + self._together)
                values = self.split(points[:, some])
                for run in self._logp:
                    total[some] += run(*values)[0]
        return np.where(np.isnan(total), -np.inf, total)

    def gradient(self, points: np.ndarray) -> np.ndarray:
        total = np.zeros(points.shape)
        with np.errstate(all="ignore"):
            for start in range(0, points.shape[1], self._together):
                some = slice(start, start + self._together)
                values = self.split(points[:, some])
                for run in self.bound_gradient:
                    for part, slope in zip(self._parts, run(*values)[1:], strict=True):
                        total[part, some] += slope.reshape(part.stop - part.start, slope.shape[-1])
        return total

    def at(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        """The log density and its gradient at one point: a sampler's inner loop."""
        values = self.split(point[:, None])
        logp, *slopes = self.bound_gradient[0](*values)
        total, gradient = logp.item(), np.concatenate(slopes or [point], axis=None)
        for run in self.bound_gradient[1:]:
            logp, *slopes = run(*values)
            total, gradient = total + logp.item(), gradient + np.concatenate(slopes or [point], axis=None)
        return total, gradient

    def at_each(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As `logp` and `gradient`, but by way of `at`."""
        with np.errstate(all="ignore"):
            values, gradients = zip(*map(self.at, points.T), strict=True)
        return np.where(np.isnan(values), -np.inf, values), np.stack(gradients, axis=1)

    def constrain(self, points: np.ndarray) -> dict[str, np.ndarray]:
        """Each of the model's variables at each point, which the last axis counts."""
        count, blocks = points.shape[1], []
        at_once = max(CONSTRAINED_AT_ONCE // max(self.games, 1), 1) if self._derives_from_games else count
        with np.errstate(all="ignore"):
            run = self.program.constrain.bind(self._data, self.split(points))
            for start in range(0, count, at_once):
                some = points[:, start : start + at_once]
                blocks.append([np.broadcast_to(v, (*v.shape[:-1], some.shape[1])) for v in run(*self.split(some))])
        values = (
            blocks[0] if len(blocks) == 1 else [np.concatenate(each, axis=-1) for each in zip(*blocks, strict=True)]
        )
        return dict(zip(self.bound.structure.variables, values, strict=True))

    def evaluated(self, routine: Routine, points: np.ndarray) -> np.ndarray:
        """The first result of any routine that takes the sampler's coordinates."""
        with np.errstate(all="ignore"):
            return routine.bind(self._data, values := self.split(points))(*values)[0]

    def without_prior_density(self, point: np.ndarray) -> list[str]:
        """The parameters and potentials whose own term is not a finite number at one point (coordinate, 1)."""
        structure, values = self.bound.structure, self.constrain(point)
        given = [values[name] for name in structure.given]
        with np.errstate(all="ignore"):
            terms = self.program.log_prior.bind(self._data, given)(*given)
        return [name for name, term in zip(structure.densities, terms, strict=True) if not np.isfinite(term).all()]

    @cached_property
    def scales(self) -> np.ndarray:
        """The coordinates that set the spread of others."""
        structure = self.bound.structure
        parts = [part for name, part in zip(structure.free, self._parts, strict=True) if name in structure.scales]
        return np.array([at for part in parts for at in range(part.start, part.stop)], int)

    @property
    def _derives_from_games(self) -> bool:
        return any(name.startswith("games.") for name in self.program.constrain.data)

    def under(self, program: Program) -> "Density":
        """The same density, worked out by another program."""
        return Density(self.bound, program, self.columns, self.observed)

    def of_the_prior(self) -> "Density":
        return Density(
            self.bound, self.program, {name: own[:0] for name, own in self.columns.items()}, self.observed[:0]
        )

    def coordinates_of(self, name: str) -> slice:
        """Of a free variable."""
        return self._parts[self.bound.structure.free.index(name)]

    def thinned(self, step: int) -> "Density":
        """The same model on every `step`th game."""
        columns = {name: column[::step] for name, column in self.columns.items()}
        return Density(self.bound, self.program, columns, self.observed[::step])

    def split(self, points: np.ndarray) -> list[np.ndarray]:
        count = points.shape[1]
        return [points[part].reshape(*shape, count) for part, shape in zip(self._parts, self._shapes, strict=True)]

    @cached_property
    def _logp(self) -> list[Run]:
        return self._bind(self.program.logp)

    @cached_property
    def bound_gradient(self) -> list[Run]:
        return self._bind(self.program.gradient)

    def _bind(self, routine: Routine) -> list[Run]:
        """One function for each block of games. Each carries an equal share of the prior."""
        block = max(self.games, 1) if self.bound.structure.prior_reads_games else max(BLOCK, self.size)
        starts, example = range(0, max(self.games, 1), block), self.split(self.guess[0][:, None])
        runs = []
        for start in starts:
            observed = self.observed[start : start + block]
            data = games_data({name: each[start : start + block] for name, each in self.columns.items()}, len(observed))
            tally = np.asfortranarray(np.eye(3)[observed])
            data |= {"observed": observed, "tally": tally, "prior_share": 1 / len(starts)}
            runs.append(routine.bind(self.bound.settings | data, example, "F" if self.games > 128 else "C"))
        return runs
