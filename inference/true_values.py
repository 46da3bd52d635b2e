"""One value for every variable of a model: those that were given, and draws from the prior for the rest."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.inference.density import blaming
from halfpoint.inference.methods.prior import prior_draws
from halfpoint.models.building.bound_model import BoundModel
from halfpoint.models.building.overrides import name_and_label, typed_label
from halfpoint.models.building.structure import Variable
from halfpoint.models.priors.by_label import position_of
from halfpoint.system.errors import InputError, unknown

type Given = list[tuple[str | None, Any]]  # for one variable: a label, or None for the whole, with its value


def true_values(
    bound: BoundModel, games: pd.DataFrame, given: Mapping[str, Any], rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """A variable that is not given is drawn under the values of those above it."""
    structure, by_name = bound.structure, _by_name(bound, given)
    drawn = prior_draws(bound, games, 1, rng)
    values = {name: np.array(drawn[name][0], float) for name in structure.reported}
    stands_alone = not (structure.in_body or structure.scales or structure.named("derived"))
    if stands_alone and not any(variable.parents for variable in structure.variables.values()):
        return values | {name: _with_given(bound, name, values[name], own) for name, own in by_name.items()}

    from halfpoint.models.building.graph.coordinates import among
    from halfpoint.models.priors import by_pymc

    built = bound.to_pymc(games)
    changed: list[str] = []

    def under_the_others(name: str) -> np.ndarray:
        others = {other: values[other][None] for other in structure.inputs if other != name}
        with blaming(bound.model.name):
            return by_pymc.evaluated(built, [built[name]], others, 1, rng)[0][0]

    for name in structure.inputs:
        is_whole = any(label is None for label, _ in by_name.get(name, ()))
        if not is_whole and (above := among([built[other] for other in changed], built[name].owner.inputs)):
            if structure.potentials or name in structure.constrained:
                raise InputError(f"'{name}' can't be drawn under a given {above[0].name}. Give it a value too.")
            values[name] = under_the_others(name)
            changed.append(name)
        if name in by_name:
            values[name] = _with_given(bound, name, values[name], by_name[name])
            changed.append(name)
    return values | {name: under_the_others(name) for name in structure.named("derived")}


def _by_name(bound: BoundModel, given: Mapping[str, Any]) -> dict[str, Given]:
    by_name: dict[str, Given] = {}
    for key, value in given.items():
        name, label = name_and_label(key)
        if name in bound.structure.named("derived"):
            raise InputError(f"'{name}' follows from the other parameters, so it can't be given a value.")
        if name not in bound.structure.inputs:
            raise unknown(f"parameter of {bound.model.name}", name, bound.structure.inputs)
        is_labelled = label is None and isinstance(value, pd.Series | Mapping)
        pairs = [(typed_label(own), each) for own, each in value.items()] if is_labelled else [(label, value)]
        by_name.setdefault(name, []).extend(pairs)
    return by_name


def _with_given(bound: BoundModel, name: str, drawn: np.ndarray, given: Given) -> np.ndarray:
    variable, value = bound.structure.variables[name], drawn.copy()
    labels = dict(zip(variable.dims, bound.labels_along(name, drawn.shape), strict=True))
    cells = [(() if label is None else position_of(name, label, variable.dims, labels), each) for label, each in given]
    if len({position for position, _ in cells}) < len(cells):
        raise InputError(f"Two of the values of '{name}' are for the same label. Give one.")
    is_given = np.zeros(drawn.shape, bool)
    for position, each in sorted(cells, key=lambda cell: len(cell[0])):
        try:
            value[position], is_given[position] = np.asarray(each, float), True
        except (TypeError, ValueError):
            wanted = f"a number, or an array of the shape {shape}" if (shape := value[position].shape) else "a number"
            raise InputError(f"The value of '{name}' must be {wanted}, not {each!r:.200}.") from None
    return _consistent(name, variable, value, is_given)


def _consistent(name: str, variable: Variable, value: np.ndarray, is_given: np.ndarray) -> np.ndarray:
    """As the variable's own distribution could have made it."""
    if not np.isfinite(value).all():
        raise InputError(f"The value of '{name}' must be finite.")
    if variable.support == "zero-sum":  # given some entries, the others share what is left over equally
        left = (~is_given).sum(axis=-1, keepdims=True)
        value = value - ~is_given * value.sum(axis=-1, keepdims=True) / np.maximum(left, 1)
        if not np.allclose(value.sum(axis=-1), 0, atol=1e-3):
            raise InputError(f"The values of '{name}' must sum to zero.")
    elif variable.tied_axes and (is_given.any(axis=-1) != is_given.all(axis=-1)).any():
        raise InputError(f"The entries of '{name}' depend on each other, so give values for all of them.")
    if variable.support == "simplex" and not ((value >= 0).all() and np.allclose(value.sum(axis=-1), 1, atol=1e-3)):
        raise InputError(f"'{name}' holds chances, so its values must sum to 1.")
    if variable.support == "positive" and (value < 0).any():
        raise InputError(f"'{name}' can't be below zero.")
    return value
