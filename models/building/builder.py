"""The one place where a declaration becomes a `pymc.Model`."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.util import UNSET
from pytensor.graph.utils import MissingInputError

from halfpoint.models.building.categories import are_numbers, as_numbers
from halfpoint.models.building.design import Design, NewAxes
from halfpoint.models.building.earlier_games import EARLIER_GAMES, has_earlier_games, numbers_of_earlier
from halfpoint.models.building.either_colour import under_either_colour, with_swaps
from halfpoint.models.building.equality import refusing_equals_in
from halfpoint.models.building.model import Model, closed_axes, repeated_axes, source_file
from halfpoint.models.building.own_values import check_indices, give_own_values
from halfpoint.models.building.variables import Argument, Variables
from halfpoint.models.priors.by_pymc import Tensor
from halfpoint.models.priors.checks import checked_prior
from halfpoint.system.errors import InputError, with_line_of

type Column = Callable[[str], Tensor]

# How PyMC says that `dims` names an axis which the model lacks.
_UNKNOWN_AXES = re.compile(r"Dimensions (\{.*\}) are unknown|Dimension (.*) is not specified")


@dataclass(frozen=True, eq=False)
class Built:
    """A `pm.Model`, and the parts of it that were put there by halfpoint."""

    pymc: pm.Model
    weights: Tensor  # (game, outcome)
    returned: Tensor  # the same, before any allowance for unknown colours
    columns: Mapping[str, Tensor]
    lengths: Sequence[Tensor]  # of the axes that the games give
    variables: Variables
    in_body: Mapping[str, Tensor]  # each free variable of the body, as the body declared it
    constrained: frozenset[str]  # those of them that were given a transform

    def is_setting(self, shared: Tensor) -> bool:
        """Whether it is a prior's number or an axis's length, or a copy of one, and not the body's own data."""
        settings = [*self.variables.data.values(), *self.lengths]
        return any(shared.container is getattr(each, "container", None) for each in settings)


def template(model: Model, design: Design) -> Built:
    """The model on any games. Its columns are free symbols and its priors' numbers are data."""

    def column(name: str) -> Tensor:
        return pt.vector(f"games.{name}", dtype="int64" if design.axis_of(name) else "float64")

    return _build(model, design, column, np.arange(3), argument=pm.Data)


def on_games(model: Model, design: Design, columns: Mapping[str, np.ndarray], observed: np.ndarray) -> pm.Model:
    """The model of these games, as one would write it by hand."""

    def column(name: str) -> Tensor:
        return pm.Data(f"games.{name}", columns[name], dims="game")

    return _build(model, design, column, observed, argument=lambda name, value: value).pymc


def _build(model: Model, design: Design, column: Column, observed: np.ndarray, argument: Argument) -> Built:
    """The named priors, whatever the body adds, and a categorical likelihood with a term for each game."""
    with _Workbench(model=None) as built:
        _add_axes(built, model, design, len(observed))
        lengths = list(built.dim_lengths.values())
        variables, games = Variables(built, design.labels, argument), _Games(built, column)
        named = {
            name: variables.add(
                name, prior, model.by_label.get(name, ()), prior.dims, [built.dim_lengths[axis] for axis in prior.dims]
            )
            for name, prior in model.priors.items()
        }
        built.body = body = _Body(model, variables)
        weights = returned = _log_weights(model, games, named, built.dim_lengths["game"])
        built.body = None
        _give_own_values(model, design, variables, games.columns_read, weights)
        if design.either_colour:
            weights = under_either_colour(weights, games.columns_read, games.__getitem__, built.free_RVs)
        if has_earlier_games(model):
            _add_earlier_games(model, design, variables, games.columns_read, weights)
        if "observed" in built.named_vars:
            raise InputError(f"{model.name} can't call a variable 'observed', which is the name of the results.")
        pm.Categorical("observed", logit_p=weights, observed=observed, dims="game")
    constrained = frozenset(body.constrained)
    return Built(built, weights, returned, games.columns_read, lengths, variables, body.declared, constrained)


def _give_own_values(
    model: Model, design: Design, variables: Variables, columns: Mapping[str, Tensor], weights: Tensor
) -> None:
    """To each column of numbers that is also an axis."""

    def values_of(positions: Tensor, axis: str) -> Tensor:
        return variables.number(f"{axis}.labels", as_numbers(design.labels[axis]))[positions]

    built, of_numbers = variables.built, {}
    outputs = [weights, *built.basic_RVs, *built.deterministics, *built.potentials]
    with _blaming_the_body(model):
        for name, column in columns.items():
            if (axis := design.axis_of(name)) and axis != "player" and are_numbers(design.labels[axis]):
                along = [built[each] for each, dims in built.named_vars_to_dims.items() if axis in dims]
                check_indices(outputs, name, column, along)
                of_numbers[column] = partial(values_of, column, axis)
        if of_numbers:
            give_own_values(outputs, of_numbers)


def _add_earlier_games(
    model: Model, design: Design, variables: Variables, columns: Mapping[str, Tensor], weights: Tensor
) -> None:
    """The same log-weights on an earlier fit's games give their likelihood, which is a factor of the prior."""
    built, numbers = variables.built, numbers_of_earlier(model, design, list(columns))
    data = {key.removeprefix("earlier."): variables.number(key, value) for key, value in numbers.items()}
    swaps = {column: data[f"games.{name}"] for name, column in columns.items()}
    swaps[built.dim_lengths["game"]] = data["tally"].shape[0]
    for name in (name for name in built.named_vars if f"mean.{name}" in data):
        swaps[built[name]] = pt.switch(data[f"overruled.{name}"] > 0.5, data[f"mean.{name}"], built[name])
    typed = {own: own.type.filter_variable(other.astype(own.dtype)) for own, other in swaps.items()}
    log_chances = pt.special.log_softmax(with_swaps(weights, typed, built.free_RVs), axis=1)
    pm.Potential(EARLIER_GAMES, (data["tally"] * log_chances).sum())


def _add_axes(built: pm.Model, model: Model, design: Design, games: int) -> None:
    """The length of an axis that no game can lengthen is a constant, so that `a, b = pair` works."""
    closed, labels = closed_axes(model), {**design.labels, **model.coords}
    for name, axis in ({axis: axis for axis in labels} | repeated_axes(model)).items():
        length = pt.constant(len(labels[axis]), dtype="int64") if axis in closed else None
        built.add_coord(name, labels[axis], length=length)
    built.add_coord("game", range(games))


def _log_weights(model: Model, games: "_Games", named: Mapping[str, Tensor], count: Tensor) -> Tensor:
    """Run the body, and give what it returns the shape (games, 3)."""
    with _blaming_the_body(model):
        with refusing_equals_in(source_file(model)):
            weights = model.log_weights(games, **named)
        if isinstance(weights, tuple | list):
            weights = pt.stack([pt.zeros(count) + weight for weight in weights], axis=1)
        weights = pt.as_tensor(0 if weights is None else weights).astype("float64")
        if weights.ndim not in (1, 2) or weights.type.shape[-1] not in (3, None):
            raise InputError("a model must return three log-weights: White wins, draw, Black wins.")
        return weights if weights.type.broadcastable == (False, False) else pt.zeros((count, 1)) + weights


@contextmanager
def _blaming_the_body(model: Model) -> Iterator[None]:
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


class _Games:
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


class _Body:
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


class _Asking(dict[str, Any]):
    def __missing__(self, axis: str) -> Any:
        raise NewAxes([axis])


class _Workbench(pm.Model):
    """While a body runs, it asks for any axis that it lacks and lets priors be replaced. Then it is a plain model."""

    body: _Body | None = None

    @property
    def coords(self) -> dict[str, Any]:
        return _Asking(super().coords) if self.body else super().coords

    @property
    def dim_lengths(self) -> dict[str, Any]:
        return _Asking(super().dim_lengths) if self.body else super().dim_lengths

    def register_rv(self, rv_var: Tensor, name: str, **options: Any) -> Tensor:
        if self.body and options.get("observed") is None:
            return self.body.declare(rv_var, name, options)
        return super().register_rv(rv_var, name, **options)
