"""Run a declaration's body, to learn its variables. A fitted model keeps the graph that it gave."""

import json
import re
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from halfpoint.models.building.design import Design, NewAxes
from halfpoint.models.building.earlier_games import has_earlier_games
from halfpoint.models.building.model import Model, in_zoo, named_axes, stated_priors
from halfpoint.models.building.structure import Structure
from halfpoint.models.priors.by_label import fits_in, form_of
from halfpoint.system import cache
from halfpoint.system.errors import InputError, unknown

if TYPE_CHECKING:
    from halfpoint.models.building.builder import Built

type DesignFor = Callable[[tuple[str, ...]], Design]  # given the axes that the body names

_zoo_structures: dict[str, Structure] = {}


class ModelChanged(InputError):
    """A fitted model's body no longer gives the graph that it gave."""


def trace(
    model: Model, design_for: DesignFor, axes: tuple[str, ...] = (), with_key: bool = True
) -> tuple[Design, Structure]:
    """The zoo's layouts don't depend on the labels, and are kept, so that using one again needs no PyMC."""
    if (traced := model.traced) and traced.by_shape:
        design = design_for(axes := next(iter(traced.by_shape.values()))[1].axes)
        if kept := traced.by_shape.get(_shape(model, design)):
            return design, kept[1]
    if not in_zoo(model):
        check_unchanged(model)
        return _inspected(model, design_for, axes, None if with_key or traced else "")
    design, body = design_for(axes), model.log_weights
    key = cache.digest(body.__module__, body.__qualname__, _structure(model), design.either_colour)
    if key not in _zoo_structures and (kept := cache.fetch(key)):
        _zoo_structures[key] = Structure.from_json(json.loads(kept))
    if key not in _zoo_structures:
        _, _zoo_structures[key] = _inspected(model, design_for, axes, key)
        cache.keep(key, json.dumps(asdict(_zoo_structures[key])).encode())
    structure = _zoo_structures[key]
    return design if structure.axes == axes else design_for(structure.axes), structure


def _inspected(model: Model, design_for: DesignFor, axes: tuple[str, ...], key: str | None) -> tuple[Design, Structure]:
    """With no `key`, the model is known by its graph."""
    from halfpoint.models.building import inspection

    design, built, axes = _built(model, design_for, axes)
    text = inspection.graph_text(model, built) if key is None else ""
    structure = inspection.structure_of(
        model, design, built, key or (text and cache.digest(text, _structure(model))), axes
    )
    structure = replace(structure, check=text and cache.digest(re.sub(r"0x[0-9a-fA-F]+", "", text)))
    for name in {**model.replaced, **model.by_label}.keys() - model.priors.keys() - built.in_body.keys():
        raise unknown(f"prior of {model.name}", name, [*model.priors, *built.in_body])
    if model.traced:
        model.traced.by_shape[_shape(model, design)] = built, structure
    return design, structure


def _shape(model: Model, design: Design) -> str:
    """All that the body can see, besides what it reads from outside."""
    return cache.digest(design.labels, design.either_colour, stated_priors(model), _structure(model))


def _built(model: Model, design_for: DesignFor, axes: tuple[str, ...]) -> tuple[Design, "Built", tuple[str, ...]]:
    """A column is an index only if it is an axis, so the body starts again whenever it names a new one."""
    from halfpoint.models.building.builder import template

    while True:
        design = design_for(axes)
        try:
            return design, template(model, design), axes
        except NewAxes as missing:
            for axis in missing.axes:
                if not isinstance(axis, str) or axis in (*axes, *named_axes(model), "chain", "draw"):
                    raise InputError(f"{model.name} can't have an axis called {axis!r}.") from None
            axes = (*axes, *missing.axes)


def _structure(model: Model) -> list[Any]:
    """All that shapes the model's graph, besides its body."""
    whole = model.whole_priors
    labelled = [
        (name, fits_in(whole.get(name), entries), sorted({form_of(entry.prior) for entry in entries}))
        for name, entries in model.by_label.items()
    ]
    earlier = model.earlier and [has_earlier_games(model), sorted(model.earlier.overruled)]
    return [[(name, prior.kind) for name, prior in whole.items()], labelled, model.coords, earlier]


def check_unchanged(model: Model) -> None:
    """Before a fitted model's body runs on other labels, it must still give the graph that it gave."""
    if model.traced and model.traced.first:
        fitted, design, then = model.traced.first
        _, now = _inspected(fitted, lambda axes: design, then.axes, None)
        if now.check != then.check:
            raise ModelChanged(
                f"{model.name} is no longer the model that was fitted: something that its declaration reads, such as "
                "a global or a random number, has changed. Set it back, or fit the model again."
            )


def template_of(model: Model, design: Design) -> "Built":
    from halfpoint.models.building.builder import template

    if model.traced and (kept := model.traced.by_shape.get(_shape(model, design))):
        return kept[0]
    check_unchanged(model)
    return template(model, design)
