"""A model as it applies to one event: the labels of its axes, and the variables that its `pm.Model` has."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import outcomes, played
from halfpoint.data.so_far.columns import with_standings
from halfpoint.models.building.appearances import numbers_of_steps
from halfpoint.models.building.design import Design, NewAxes, is_over_time, numbers_of_design
from halfpoint.models.building.earlier_games import as_spelt_in, earlier_games_data
from halfpoint.models.building.event_defaults import with_event_defaults
from halfpoint.models.building.model import Model, Traced, in_zoo, stated_priors
from halfpoint.models.building.structure import Structure, Variable
from halfpoint.models.building.tracing import check_unchanged, sketched, template_of, trace
from halfpoint.models.priors.axes import APPEARANCE, Labels, as_text
from halfpoint.models.priors.by_label import found, numbers_of
from halfpoint.system import cache
from halfpoint.system.errors import InputError, unknown

if TYPE_CHECKING:
    from halfpoint.models.building.graph.builder import Built


@dataclass(frozen=True, eq=False)
class BoundModel:
    model: Model  # with the labels of its priors found
    design: Design
    structure: Structure

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The data that doesn't come from games, under the builder's names."""
        model, labels = self.model, self.design.labels
        whole, settings = model.whole_priors, numbers_of_design(model, self.design)
        settings |= numbers_of_steps(labels[APPEARANCE]) if APPEARANCE in labels else {}
        for name in {**whole, **model.by_label}:
            dims = self.structure.variables[name].dims
            settings |= numbers_of(name, whole.get(name), model.by_label.get(name, ()), dims, labels)
        return settings | earlier_games_data(model, self.design, self.structure.needs)

    @cached_property
    def digest(self) -> str:
        """A digest of the graph and the priors. It doesn't show the code of any Python function in the graph."""
        model = self.model
        carried = [value.tobytes() for value in earlier_games_data(model, self.design, self.structure.needs).values()]
        priors = stated_priors(model)
        return cache.digest(self.structure.key, model.name, priors, model.players, carried, self.design.learnt)

    @property
    def template(self) -> "Built":
        """The model on any games. A user's is the graph that was built when it was fitted."""
        return template_of(self.model, self.design)

    def played(self, event: Event) -> pd.DataFrame:
        """The games to be fitted, with all that the model reads of them."""
        return played(with_standings(event, self.structure.needs).games)

    def to_pymc(self, games: pd.DataFrame) -> Any:
        return self.on_columns(self.columns(games), outcomes(games))

    def on_columns(self, columns: Mapping[str, np.ndarray], observed: np.ndarray) -> Any:
        """A new `pm.Model`, as one would write it by hand."""
        from halfpoint.models.building.graph.builder import on_games

        check_unchanged(self.model)
        return on_games(self.model, self.design, columns, observed)

    @cached_property
    def labels(self) -> dict[str, tuple[str, ...]]:
        """Of each axis that has any, as text."""
        return {**self.design.labels, **as_text(self.structure.coords)}

    def columns(self, games: pd.DataFrame) -> dict[str, np.ndarray]:
        return self.design.arrays(self.model, self.structure.needs, games)

    def labels_along(self, name: str, shape: Sequence[int]) -> list[tuple[str, ...]]:
        """Of each axis of a variable. One that has no labels is numbered."""
        axes = zip(self.structure.variables[name].dims, shape, strict=True)
        return [self.labels[axis] if axis in self.labels else tuple(map(str, range(length))) for axis, length in axes]

    def check_shape(self, name: str, value: np.ndarray) -> None:
        for axis, length in zip(self.structure.variables[name].dims, value.shape, strict=False):
            if axis in self.labels and length != len(self.labels[axis]):
                raise InputError(
                    f"In {self.model.name}, '{name}' has {length:,} values along the axis '{axis}', "
                    f"which has {len(self.labels[axis]):,} labels here."
                )


def bind(model: Model, event: Event) -> BoundModel:
    """Apply a model to an event: set its default priors, find their labels, and trace its body."""
    model = _to_be_traced(as_spelt_in(with_event_defaults(model, event), event.players))
    unlabelled = replace(model, by_label={})
    design, structure = trace(unlabelled, lambda axes: Design.of(model, event, axes))
    if model.by_label:
        model = with_labels_found(model, structure, design.labels)
        _check_keep_constraints(model, structure, design.labels)
        design, structure = trace(model, lambda axes: design, structure.axes)
    if model.replaced and not in_zoo(model):
        _check_can_stand_in(model, design, structure.axes)
    return _remembered(BoundModel(model, replace(design, to_learn_from=None), structure))


def _to_be_traced(model: Model) -> Model:
    return model if model.traced or in_zoo(model) else replace(model, traced=Traced())


def _remembered(bound: BoundModel) -> BoundModel:
    if (traced := bound.model.traced) and not traced.first:
        traced.first = replace(bound.model, traced=None), bound.design, bound.structure
    return bound


def _check_can_stand_in(model: Model, design: Design, axes: tuple[str, ...]) -> None:
    """Check the replaced priors on the real labels, since a body may not run on stand-in ones."""
    _, structure = trace(replace(model, replaced={}, by_label={}), lambda _: design, axes)
    for name in model.replaced:
        check_replaceable(model, name, structure.variables[name])


def bind_to_labels(model: Model, design: Design, axes: tuple[str, ...]) -> BoundModel | None:
    """Apply a model to the labels of a saved fit. None if the model now has other axes."""

    def design_for(wanted: tuple[str, ...]) -> Design:
        if set(wanted) != set(axes):
            raise NewAxes(wanted)
        return design

    try:
        model = _to_be_traced(model)
        return _remembered(BoundModel(model, *trace(model, design_for, axes)))
    except NewAxes:
        return None


def with_labels_found(model: Model, structure: Structure, labels: Labels) -> Model:
    """Match each label of a prior, as it was typed, to the whole label on its axis."""
    by_label = {}
    for name, entries in model.by_label.items():
        if name not in structure.inputs:
            raise unknown(f"prior of {model.name}", name, structure.inputs)
        dims = structure.variables[name].dims
        if name in model.priors and model.priors[name].is_a_walk:
            raise InputError(f"'{name}' is a random walk, so one of its values can't have a prior of its own.")
        if unlabelled := [axis for axis in dims if axis not in labels]:
            raise InputError(f"'{name}' has no labels along {unlabelled[0]}. Name that axis, and give it `coords`.")
        by_label[name] = found(name, entries, dims, labels)
        for entry in by_label[name]:
            takes_a_row = entry.prior.joint or any(np.ndim(value) for value in entry.prior.values.values())
            if takes_a_row and len(entry.label) == len(dims):
                raise InputError(f"{entry.key(name)} is a single number, so its prior can't be {entry.prior}.")
    return replace(model, by_label={name: entries for name, entries in by_label.items() if entries})


def sketch(model: Model) -> Structure:
    """Find the structure on stand-in labels, for when there is no event."""
    unlabelled = replace(model, by_label={}, earlier_fit=None, traced=None)
    return sketched(unlabelled, lambda axes: Design.stand_in(model, axes))


def structure_on(model: Model, event: Event) -> Structure:
    """Find which columns and variables the model has on this event, for less than `bind` costs."""
    if in_zoo(model):
        return sketch(model)
    model = replace(as_spelt_in(model, event.players), by_label={})
    return sketched(model, lambda axes: Design.of(model, event, axes))


def reads_history(model: Model, event: Event) -> bool:
    """Whether it follows players over the years, and so can learn from earlier events."""
    return is_over_time(structure_on(model, event).needs)


def check_replaceable(model: Model, name: str, variable: Variable) -> None:
    """Refuse a prior from outside that would lose what the body says of a variable."""
    if not variable.replaceable:
        raise InputError(
            f"In {model.name}, '{name}' has a transform or a structure that another prior would lose. "
            "To change it from outside, give its arguments names, as in @model(spread=Fixed(0.5))."
        )


def _check_keep_constraints(model: Model, structure: Structure, labels: Labels) -> None:
    """Refuse a label's prior that breaks its variable's bounds or its sum."""
    for name, entries in model.by_label.items():
        variable, stated = structure.variables[name], [entry for entry in entries if not entry.inherited]
        if variable.text:
            check_replaceable(model, name, variable)
        least, most = _limits(model, name, variable)
        for entry in (each for each in stated if each.prior.limits[0] < least or each.prior.limits[1] > most):
            raise InputError(
                f"'{name}' lies between {least:g} and {most:g}, and {entry.key(name)}={entry.prior} does not. "
                "Choose a prior that does, as Truncated(PRIOR, lower, upper) makes one."
            )
        if variable.support == "simplex" and any(len(entry.label) == len(variable.dims) for entry in stated):
            raise InputError(f"'{name}' holds chances that sum to 1, so {stated[0].key(name)} can't be set by itself.")
        if variable.support == "zero-sum" and stated:
            in_each_row = Counter(entry.label[: len(variable.dims) - 1] for entry in entries)
            covers_a_row = any(len(entry.label) < len(variable.dims) for entry in entries)
            if covers_a_row or max(in_each_row.values()) == len(labels[variable.dims[-1]]) or variable.tied_axes > 1:
                raise InputError(
                    f"'{name}' sums to zero, which these labels' priors leave no way to do. Leave a label along "
                    f"{variable.dims[-1]} without one, or lift the constraint with a prior such as {name}=Normal(0, 1)."
                )


def _limits(model: Model, name: str, variable: Variable) -> tuple[float, ...]:
    if default := model.whole_priors.get(name):
        return (-inf, inf) if default.family == "Fixed" else default.limits
    return variable.bounds or {"positive": (0, inf), "unit": (0, 1)}.get(variable.support, (-inf, inf))
