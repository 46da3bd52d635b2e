"""A model as it applies to one event: the labels of its axes, and the variables that its `pm.Model` has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import YEAR, outcomes
from halfpoint.models.building.constraints import check_keep_constraints, check_replaceable
from halfpoint.models.building.design import Design, NewAxes, numbers_of_axes
from halfpoint.models.building.earlier_games import as_spelt_in, numbers_of_earlier
from halfpoint.models.building.event_defaults import with_event_defaults
from halfpoint.models.building.model import Model, Traced, in_zoo
from halfpoint.models.building.structure import Structure
from halfpoint.models.building.tracing import check_unchanged, template_of, trace
from halfpoint.models.priors.axes import Labels, as_text
from halfpoint.models.priors.by_label import found, numbers_of
from halfpoint.system.errors import InputError, unknown

if TYPE_CHECKING:
    from halfpoint.models.building.builder import Built


@dataclass(frozen=True, eq=False)
class BoundModel:
    model: Model  # with the labels of its priors found
    design: Design
    structure: Structure

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The data that doesn't come from games, under the builder's names."""
        model, labels = self.model, self.design.labels
        whole, settings = model.whole_priors, dict[str, Any](numbers_of_axes(model, labels))
        for name in {**whole, **model.by_label}:
            dims = self.structure.variables[name].dims
            settings |= numbers_of(name, whole.get(name), model.by_label.get(name, ()), dims, labels)
        return settings | numbers_of_earlier(model, self.design, self.structure.needs)

    @property
    def template(self) -> "Built":
        """The model on any games. A user's is the graph that was built when it was fitted."""
        return template_of(self.model, self.design)

    def to_pymc(self, games: pd.DataFrame) -> Any:
        return self.on_columns(self.columns(games), outcomes(games))

    def on_columns(self, columns: Mapping[str, np.ndarray], observed: np.ndarray) -> Any:
        """A new `pm.Model`, as one would write it by hand."""
        from halfpoint.models.building.builder import on_games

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
    model = _to_be_traced(as_spelt_in(with_event_defaults(model, event), event.players))
    unlabelled = replace(model, by_label={})
    design, structure = trace(unlabelled, lambda axes: Design.of(model, event, axes))
    if model.by_label:
        model = with_labels_found(model, structure, design.labels)
        check_keep_constraints(model, structure, design.labels)
        design, structure = trace(model, lambda axes: design, structure.axes)
    if model.replaced and not in_zoo(model):
        _check_can_stand_in(model, design, structure.axes)
    return _remembered(BoundModel(model, design, structure))


def _to_be_traced(model: Model) -> Model:
    return model if model.traced or in_zoo(model) else replace(model, traced=Traced())


def _remembered(bound: BoundModel) -> BoundModel:
    if (traced := bound.model.traced) and not traced.first:
        traced.first = replace(bound.model, traced=None), bound.design, bound.structure
    return bound


def _check_can_stand_in(model: Model, design: Design, axes: tuple[str, ...]) -> None:
    """A body that can't run on stand-in labels has not been asked before."""
    _, structure = trace(replace(model, replaced={}, by_label={}), lambda _: design, axes)
    for name in model.replaced:
        check_replaceable(model, name, structure.variables[name])


def bind_to_labels(model: Model, design: Design, axes: tuple[str, ...]) -> BoundModel | None:
    """On the labels of a saved fit. None if the model now has other axes."""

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
    by_label = {}
    for name, entries in model.by_label.items():
        if name not in structure.inputs:
            raise unknown(f"prior of {model.name}", name, structure.inputs)
        dims = structure.variables[name].dims
        if unlabelled := [axis for axis in dims if axis not in labels]:
            raise InputError(f"'{name}' has no labels along {unlabelled[0]}. Name that axis, and give it `coords`.")
        by_label[name] = found(name, entries, dims, labels)
        for entry in by_label[name]:
            takes_a_row = entry.prior.joint or any(np.ndim(value) for value in entry.prior.values.values())
            if takes_a_row and len(entry.label) == len(dims):
                raise InputError(f"{entry.key(name)} is a single number, so its prior can't be {entry.prior}.")
    return replace(model, by_label={name: entries for name, entries in by_label.items() if entries})


def sketch(model: Model) -> Structure:
    """The layout on stand-in labels, for when there is no event."""
    unlabelled = replace(model, by_label={}, earlier=None, traced=None)
    return trace(unlabelled, lambda axes: Design.stand_in(model, axes), with_key=False)[1]


def reads_history(model: Model, event: Event) -> bool:
    """Whether it follows players over the years, and so can learn from earlier events."""
    return YEAR in structure_on(model, event).needs


def structure_on(model: Model, event: Event) -> Structure:
    """Enough to tell which columns and variables the model has, for less than a blueprint costs."""
    if in_zoo(model):
        return sketch(model)
    model = replace(as_spelt_in(model, event.players), by_label={})
    return trace(model, lambda axes: Design.of(model, event, axes), with_key=False)[1]
