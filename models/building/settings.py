"""The data of a model that doesn't come from its games: the priors' numbers, and the axes' lengths."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from halfpoint.models.building.categories import as_numbers
from halfpoint.models.building.model import Entry, Model, repeated_axes, with_hyperpriors
from halfpoint.models.priors.axes import Labels
from halfpoint.models.priors.by_label import fits_in, laid_out, parts_of
from halfpoint.models.priors.families import Prior


def numbers_of(
    name: str, default: Prior | None, entries: Sequence[Entry], dims: Sequence[str], labels: Labels
) -> dict[str, np.ndarray]:
    """One variable's, under names such as `form.sigma`. With no `default`, the body gives it."""
    if default and entries and fits_in(default, entries):
        return {f"{name}.{key}": value for key, value in laid_out(default, entries, dims, labels).items()}
    priors = with_hyperpriors(name, default) if default else ()
    numbers = {
        f"{own}.{key}": v for own, prior in priors for key, v in prior.values.items() if not isinstance(v, Prior)
    }
    for own, part in (parts_of(name, entries, dims, labels) if entries else {}).items():
        numbers |= {f"{own}.{key}": value for key, value in {**part.arguments, "cells": part.cells}.items()}
    return numbers


def numbers_of_axes(model: Model, labels: Labels) -> dict[str, Any]:
    """Each axis's length, and its labels as numbers."""
    lengths = {axis: len(values) for axis, values in labels.items()}
    values = {f"{axis}.labels": as_numbers(own) for axis, own in labels.items() if axis != "player"}
    return lengths | {name: lengths[axis] for name, axis in repeated_axes(model).items()} | values
