"""A fit's draws, with the prior under each player or category that it never saw."""

import zlib
from collections.abc import Mapping
from dataclasses import replace
from math import inf

import numpy as np

from halfpoint.models.building.bound_model import BoundModel
from halfpoint.models.building.design import Design
from halfpoint.models.building.model import parameters
from halfpoint.models.building.tracing import ModelChanged
from halfpoint.models.building.walks import with_new_dates
from halfpoint.models.priors.axes import APPEARANCE
from halfpoint.models.priors.draws import draw, learnt_arguments
from halfpoint.models.priors.families import FAMILIES, Prior
from halfpoint.system.errors import InputError, listing

type Draws = Mapping[str, np.ndarray]  # each (draw, ...)

_FOR_A_MEDIAN = 999  # draws


def widened(fitted: BoundModel, wider: Design, draws: Draws, seed: int) -> dict[str, np.ndarray]:
    """The variables that predictions read. A single estimate gets the prior's centre."""
    values, priors = {name: draws[name] for name in fitted.structure.inputs}, parameters(fitted.model)
    new = {axis: labels[len(fitted.design.labels[axis]) :] for axis, labels in wider.labels.items()}
    for at, name in enumerate(fitted.structure.inputs):
        variable = fitted.structure.variables[name]
        longer = [number for number, axis in enumerate(variable.dims) if new.get(axis)]
        if not longer:
            continue
        if longer[-1] >= len(variable.dims) - variable.tied_axes:
            axis = variable.dims[longer[-1]]
            raise _no_prior(fitted, name, axis, new[axis], "its entries are tied to each other, or to the games")
        if name in priors and priors[name].is_a_walk:
            widths = learnt_arguments(name, priors[name], values, 1)
            values[name] = with_new_dates(name, values[name], wider.labels[APPEARANCE], **widths, seed=seed)
            continue
        if name in priors:
            values[name] = _from_prior(name, priors[name], variable.dims, new, values, seed)
            continue
        try:
            parents = {each: values[each] for each in fitted.structure.inputs[:at]}
            values[name] = _from_body(fitted, wider, name, values[name], parents, seed)
        except ModelChanged:
            raise
        except (AssertionError, IndexError, TypeError, ValueError) as error:
            axis, reason = variable.dims[longer[0]], str(error).strip().partition("\n")[0].rstrip(".")
            why = f"its distribution serves only those fitted ({reason})"
            raise _no_prior(fitted, name, axis, new[axis], why) from error
    return values


def _no_prior(fitted: BoundModel, name: str, axis: str, labels: tuple[str, ...], why: str) -> InputError:
    return InputError(
        f"The fit never saw the {axis} {listing(labels)}, and in {fitted.model.name} '{name}' has no prior for a "
        f"new one, since {why}. Fit games that include them, even as games still to be played."
    )


def _from_prior(
    name: str, prior: Prior, dims: tuple[str, ...], new: Mapping[str, tuple[str, ...]], values: Draws, seed: int
) -> np.ndarray:
    """Each label has its own dice, so that it gets the same draws whatever else is predicted with it."""
    value = values[name]
    arguments = learnt_arguments(name, prior, values, len(dims))
    for at, axis in enumerate(dims, 1):
        shape = (len(value) if len(value) > 1 else _FOR_A_MEDIAN, *value.shape[1:at], 1, *value.shape[at + 1 :])
        again = "'" * dims[: at - 1].count(axis)  # an axis that comes twice gets other draws
        parts = [value]
        for label in new.get(axis, ()):
            rng = np.random.default_rng([seed, zlib.crc32(f"{name}{again} {label}".encode())])
            drawn = draw(prior, arguments, shape, rng)
            parts.append(drawn if len(value) > 1 else _centre(prior, arguments, drawn))
        value = np.concatenate(parts, axis=at) if len(parts) > 1 else value
    return value


def _centre(prior: Prior, arguments: Mapping[str, np.ndarray], drawn: np.ndarray) -> np.ndarray:
    location = FAMILIES[prior.family].location
    if prior.limits == (-inf, inf):  # each such family is symmetric
        return np.broadcast_to(arguments[location] if location else 0.0, (1, *drawn.shape[1:]))
    return np.median(drawn, axis=0, keepdims=True)


def _from_body(
    fitted: BoundModel, wider: Design, name: str, value: np.ndarray, parents: Draws, seed: int
) -> np.ndarray:
    """PyMC draws the whole variable under each draw of its parents, and the fitted entries are then put back."""
    from halfpoint.models.priors import by_pymc

    no_games = {need: np.empty(0, int if wider.axis_of(need) else float) for need in fitted.structure.needs}
    built = replace(fitted, design=wider).on_columns(no_games, np.empty(0, int))
    variable = built[f"{name}_default" if name in fitted.model.by_label else name]
    rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
    (whole,) = by_pymc.evaluated(
        built, [variable if len(value) > 1 else by_pymc.typical(variable)], parents, len(value), rng
    )
    BoundModel(fitted.model, wider, fitted.structure).check_shape(name, whole[0])
    whole[tuple(map(slice, value.shape))] = value
    return whole
