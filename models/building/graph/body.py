"""Run a declaration's body in a `pm.Model`: hand it its columns, swap in replaced priors, and explain its errors."""

import ast
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import pymc as pm
import pytensor.tensor as pt
from pymc.util import UNSET
from pytensor.graph.utils import MissingInputError
from pytensor.tensor import TensorVariable

from halfpoint.data.so_far.names import SO_FAR
from halfpoint.models.building.design import NewAxes
from halfpoint.models.building.graph.learner import Learner
from halfpoint.models.building.graph.variables import Variables
from halfpoint.models.building.model import Model, closed_axes, source_file
from halfpoint.models.building.speeds import at_each_speed, faster_speeds
from halfpoint.models.priors.by_pymc import ONE_AT_A_TIME, Tensor
from halfpoint.models.priors.checks import checked_prior
from halfpoint.system.errors import InputError, unknown, with_line_of

type Column = Callable[[str], Tensor]

# How PyMC says that `dims` names an axis which the model lacks.
_UNKNOWN_AXES = re.compile(r"Dimensions (\{.*\}) are unknown|Dimension (.*) is not specified")


def log_weights_of(model: Model, games: "GameColumns", named: Mapping[str, Tensor], count: Tensor) -> Tensor:
    """Run the body, once for each speed."""
    try:
        return at_each_speed(model, games, named, lambda own: _run(model, games, own, count))
    except InputError as error:
        if faster_speeds(model) and "already exists" in str(error):
            raise InputError(
                f"{model.name} declares variables in its body, so it can't be run once for each speed. "
                "Name those priors in @model(...), or take out follows to use the same ones at every speed."
            ) from error
        raise


def _run(model: Model, games: "GameColumns", named: Mapping[str, Tensor], count: Tensor) -> Tensor:
    """Give what the body returns the shape (games, 3)."""
    with blaming_the_body(model):
        with _refusing_equals_in(source_file(model)):
            weights = model.log_weights(games, **named)
        if isinstance(weights, tuple | list):
            weights = pt.stack([pt.zeros(count) + weight for weight in weights], axis=1)
        weights = pt.as_tensor(0 if weights is None else weights).astype("float64")
        if weights.ndim not in (1, 2) or weights.type.shape[-1] not in (3, None):
            raise InputError("a model must return three log-weights: White wins, draw, Black wins.")
        return weights if weights.type.broadcastable == (False, False) else pt.zeros((count, 1)) + weights


@contextmanager
def blaming_the_body(model: Model) -> Iterator[None]:
    try:
        yield
    except NewAxes:
        raise
    except Exception as error:
        if missing := _UNKNOWN_AXES.search(str(error.args[0]) if error.args else ""):
            raise NewAxes(sorted(ast.literal_eval(missing[1]), key=str) if missing[1] else [missing[2]]) from error
        if isinstance(error, MissingInputError):
            error.args = ("a column has no values yet, since a model must serve any games. Use `hp.math` on it.",)
        if str(error).startswith("index must be integers"):
            error.args = ("to index by games.NAME, give the variable dims='NAME', or write games.NAME.astype(int).",)
        if not (file := source_file(model)):
            raise
        raise InputError(with_line_of(error, file)) from error


class GameColumns:
    """What a declaration receives as `games`. It remembers which columns were asked for."""

    def __init__(self, built: pm.Model, column: Column) -> None:
        self._built, self._column, self.columns_read = built, column, dict[str, Tensor]()

    def __getattr__(self, name: str) -> Tensor:
        if name.startswith("_"):
            raise AttributeError(name)
        if self._built.coords.get(name, ()) is None:  # an axis that PyMC took from a variable's `shape`
            raise NewAxes([name])
        if name not in self.columns_read:
            with self._built:  # the body may be inside a model of its own, which would add a prefix to the name
                self.columns_read[name] = self._column(name)
        return self.columns_read[name]

    __getitem__ = __getattr__

    @property
    def so_far(self) -> "SoFar":
        return SoFar(self.__getitem__)


class SoFar:
    """`games.so_far`: each player's state before the game."""

    def __init__(self, column: Column) -> None:
        self._column = column

    def __getattr__(self, name: str) -> Tensor:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in SO_FAR:
            raise unknown("column of games.so_far", name, SO_FAR)
        return self._column(SO_FAR[name])

    __getitem__ = __getattr__


class BodyVariables:
    """Takes each free variable that the body declares, and puts the user's prior in its place if there is one."""

    def __init__(self, model: Model, variables: Variables) -> None:
        self._model, self._variables = model, variables
        self.declared, self.constrained = dict[str, Tensor](), set[str]()

    def declare(self, variable: Tensor, name: str, options: Mapping[str, Any]) -> Tensor:
        built, dims = self._variables.built, tuple(options.get("dims") or ())
        prior, entries = self._model.replaced.get(name), self._model.by_label.get(name, ())
        self.declared[name] = variable
        if any(options.get(key, UNSET) is not UNSET for key in ("transform", "default_transform")):
            self.constrained.add(name)
        if prior:
            prior = checked_prior(name, prior.over(dims), closed_axes(self._model))
            shape: Sequence[Any] = [built.dim_lengths[axis] for axis in dims] or _shape_of(variable)
            return self._variables.add(name, prior, entries, dims, shape)
        if entries:
            pm.Model.register_rv(built, variable, f"{name}_default", **options)
            return self._variables.add_to_default(name, entries, dims)
        return pm.Model.register_rv(built, variable, name, **options)


def _shape_of(variable: Tensor) -> list[Any]:
    return [variable.shape[at] if length is None else length for at, length in enumerate(variable.type.shape)]


class _AskingForAxes(dict[str, Any]):
    def __missing__(self, axis: str) -> Any:
        raise NewAxes([axis])


class OpenModel(pm.Model):
    """A `pm.Model` that, while a body runs, asks for any axis that it lacks and lets priors be replaced."""

    body: BodyVariables | None = None
    learner: Learner | None = None

    @property
    def coords(self) -> dict[str, Any]:
        return _AskingForAxes(super().coords) if self.body else super().coords

    @property
    def dim_lengths(self) -> dict[str, Any]:
        return _AskingForAxes(super().dim_lengths) if self.body else super().dim_lengths

    def register_rv(self, rv_var: Tensor, name: str, **options: Any) -> Tensor:
        if self.body and options.get("observed") is None:
            return self.body.declare(rv_var, name, options)
        return super().register_rv(rv_var, name, **options)


@contextmanager
def _refusing_equals_in(file: str) -> Iterator[None]:
    """Make `==` between symbols an error, for code in that file alone.

    To PyTensor, `a == b` asks whether two symbols are the same object. So `games.round == 14` is quietly False.
    """

    def is_same(self: TensorVariable, other: object) -> bool:
        comparer = sys._getframe(2)  # noqa: SLF001 (the documented way)
        if comparer.f_code.co_filename == file and other is not None:
            raise InputError(
                "== and != don't compare the values of symbols. Write hp.math.eq(a, b), or hp.math.neq(a, b)."
            )
        return self is other

    with (
        ONE_AT_A_TIME,
        patch.object(TensorVariable, "__eq__", lambda self, other: is_same(self, other) or NotImplemented),
        patch.object(TensorVariable, "__ne__", lambda self, other: not is_same(self, other)),
    ):
        yield
