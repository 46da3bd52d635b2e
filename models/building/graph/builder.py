"""The one place where a declaration becomes a `pymc.Model`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from halfpoint.models.building.categories import are_numbers, as_numbers
from halfpoint.models.building.design import Design
from halfpoint.models.building.earlier_games import EARLIER_GAMES, earlier_games_data, has_earlier_games
from halfpoint.models.building.graph.axis_columns import check_indices, give_own_values
from halfpoint.models.building.graph.body import (
    BodyVariables,
    Column,
    GameColumns,
    OpenModel,
    blaming_the_body,
    log_weights_of,
)
from halfpoint.models.building.graph.either_colour import under_either_colour, with_swaps
from halfpoint.models.building.graph.learner import Learner
from halfpoint.models.building.graph.variables import Argument, Variables
from halfpoint.models.building.model import Model, closed_axes, repeated_axes
from halfpoint.models.priors.by_pymc import Tensor
from halfpoint.system.errors import InputError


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
    """Add the named priors, whatever the body declares, and a categorical likelihood with a term for each game."""
    with OpenModel(model=None) as built:
        _add_axes(built, model, design, len(observed))
        lengths = list(built.dim_lengths.values())
        variables, games = Variables(built, design.labels, argument), GameColumns(built, column)
        named = _add_named_priors(model, variables)
        built.body = body = BodyVariables(model, variables)
        built.learner = learner = Learner(model, design, variables, games.columns_read)
        with learner.answering_eval():
            weights = returned = log_weights_of(model, games, named, built.dim_lengths["game"])
        built.body = built.learner = None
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


def _add_named_priors(model: Model, variables: Variables) -> dict[str, Tensor]:
    named = {}
    for name, prior in model.priors.items():
        shape = [variables.built.dim_lengths[axis] for axis in prior.dims]
        named[name] = variables.add(name, prior, model.by_label.get(name, ()), prior.dims, shape)
    return named


def _give_own_values(
    model: Model, design: Design, variables: Variables, columns: Mapping[str, Tensor], weights: Tensor
) -> None:
    """Let each column of numbers that is also an axis count by its values, wherever it is no index."""

    def values_of(positions: Tensor, axis: str) -> Tensor:
        return variables.number(f"{axis}.labels", as_numbers(design.labels[axis]))[positions]

    built, of_numbers = variables.built, {}
    outputs = [weights, *built.basic_RVs, *built.deterministics, *built.potentials]
    with blaming_the_body(model):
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
    built, numbers = variables.built, earlier_games_data(model, design, list(columns))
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
