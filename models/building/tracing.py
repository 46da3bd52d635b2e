"""Run a declaration's body, to learn its variables. A fitted model keeps the graph that it gave."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from halfpoint.models.building.design import Design, NewAxes
from halfpoint.models.building.earlier_games import has_earlier_games
from halfpoint.models.building.model import Model, in_zoo, named_axes, stated_priors
from halfpoint.models.building.structure import Structure
from halfpoint.models.priors.by_label import fits_in, form_of
from halfpoint.system import cache
from halfpoint.system.errors import InputError, unknown

if TYPE_CHECKING:
    from halfpoint.models.building.graph.builder import Built

type DesignFor = Callable[[tuple[str, ...]], Design]  # given the axes that the body names

_ADDRESS = re.compile("0x[0-9a-fA-F]+")
_zoo_structures: dict[str, Structure] = {}


class ModelChanged(InputError):
    """A fitted model's body no longer gives the graph that it gave."""


def trace(model: Model, design_for: DesignFor, axes: tuple[str, ...] = ()) -> tuple[Design, Structure]:
    """Find the model's design and structure. `axes` are those that the body is already known to name."""
    if in_zoo(model):
        return _of_the_zoo(model, design_for, axes)
    kept = {shape: structure for shape, (_, structure) in model.traced.by_shape.items()} if model.traced else {}
    if found := _among(kept, model, design_for):
        return found
    check_unchanged(model)
    return _inspected(model, design_for, axes)


def sketched(model: Model, design_for: DesignFor) -> Structure:
    """Find the structure but for its key, which for a user's model costs more than all the rest."""
    if in_zoo(model) or model.traced:
        return trace(model, design_for)[1]
    kept = {} if model.sketches is None else model.sketches
    if found := _among(kept, model, design_for):
        return found[1]
    design, structure = _inspected(model, design_for, (), key="")
    kept[_shape(model, design)] = structure
    return structure


def check_unchanged(model: Model) -> None:
    """Before a fitted model's body runs on other labels, it must still give the graph that it gave."""
    if model.traced and model.traced.first:
        fitted, design, then = model.traced.first
        _, now = _inspected(fitted, lambda axes: design, then.axes)
        if not now.has_same_graph(then):
            raise ModelChanged(
                f"{model.name} is no longer the model that was fitted: something that its declaration reads, such as "
                "a global or a random number, has changed. Set it back, or fit the model again."
            )


def template_of(model: Model, design: Design) -> "Built":
    """Build the model for any games, unless it still has the graph from when it was fitted."""
    from halfpoint.models.building.graph.builder import template

    if model.traced and (kept := model.traced.by_shape.get(_shape(model, design))):
        return kept[0]
    check_unchanged(model)
    return template(model, design)


def _among(kept: Mapping[str, Structure], model: Model, design_for: DesignFor) -> tuple[Design, Structure] | None:
    """Look the model up among structures that are kept by their `_shape`."""
    if not kept:
        return None
    design = design_for(next(iter(kept.values())).axes)
    structure = kept.get(_shape(model, design))
    return (design, structure) if structure else None


def _of_the_zoo(model: Model, design_for: DesignFor, axes: tuple[str, ...]) -> tuple[Design, Structure]:
    """The zoo's structures don't depend on the labels, and are kept, so that using one again needs no PyMC."""
    design, body = design_for(axes), model.log_weights
    key = cache.digest(body.__module__, body.__qualname__, _forms_of_priors(model), design.either_colour)
    if key not in _zoo_structures and (kept := cache.fetch(key)):
        _zoo_structures[key] = Structure.from_json(json.loads(kept))
    if key not in _zoo_structures:
        _, _zoo_structures[key] = _inspected(model, design_for, axes, key)
        cache.keep(key, json.dumps(asdict(_zoo_structures[key])).encode())
    structure = _zoo_structures[key]
    design = design if structure.axes == axes else design_for(structure.axes)
    if structure.learns and not design.learnt and design.to_learn_from is not None:
        template_of(model, design)  # since only running the body shows what its transforms are given
    return design, structure


def _inspected(
    model: Model, design_for: DesignFor, axes: tuple[str, ...], key: str | None = None
) -> tuple[Design, Structure]:
    """Run the body, and read the structure off its graph. With no `key`, the model is known by that graph."""
    from halfpoint.models.building.graph import inspection

    design, built, axes = _built(model, design_for, axes)
    if key is None:
        text = inspection.graph_text(model, built)
        key = " ".join([cache.digest(_ADDRESS.sub("", text), _forms_of_priors(model)), *_ADDRESS.findall(text)])
    structure = inspection.structure_of(model, design, built, key, axes)
    for name in {**model.replaced, **model.by_label}.keys() - model.priors.keys() - built.in_body.keys():
        raise unknown(f"prior of {model.name}", name, [*model.priors, *built.in_body])
    if model.traced:
        model.traced.by_shape[_shape(model, design)] = built, structure
    return design, structure


def _shape(model: Model, design: Design) -> str:
    """A digest of all that the body can see, besides what it reads from outside."""
    return cache.digest(
        design.labels, design.either_colour, design.learnt, stated_priors(model), _forms_of_priors(model)
    )


def _built(model: Model, design_for: DesignFor, axes: tuple[str, ...]) -> tuple[Design, "Built", tuple[str, ...]]:
    """A column is an index only if it is an axis, so the body starts again whenever it names a new one."""
    from halfpoint.models.building.graph.builder import template

    while True:
        design = design_for(axes)
        try:
            return design, template(model, design), axes
        except NewAxes as missing:
            for axis in missing.axes:
                if not isinstance(axis, str) or axis in (*axes, *named_axes(model), "chain", "draw"):
                    raise InputError(f"{model.name} can't have an axis called {axis!r}.") from None
            axes = (*axes, *missing.axes)


def _forms_of_priors(model: Model) -> list[Any]:
    """All that shapes the model's graph, besides its body."""
    whole = model.whole_priors
    labelled = [
        (name, fits_in(whole.get(name), entries), sorted({form_of(entry.prior) for entry in entries}))
        for name, entries in model.by_label.items()
    ]
    carried = model.earlier_fit and [has_earlier_games(model), sorted(model.earlier_fit.overruled)]
    return [[(name, prior.kind) for name, prior in whole.items()], labelled, model.coords, carried]
