"""Draws from the prior: for a whole model, and for players or categories that a fit never saw."""

import zlib
from collections.abc import Mapping

import numpy as np

from halfpoint.models.declaration import Model
from halfpoint.models.design import Design
from halfpoint.models.parameters import parameters
from halfpoint.models.priors import FAMILIES, Prior


def prior_draws(model: Model, design: Design, count: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Each parameter, as an array (draw, ...)."""
    drawn: dict[str, np.ndarray] = {}
    for name, prior in parameters(model).items():
        drawn[name] = _draw(
            prior, (count, *(len(design.labels[axis]) for axis in prior.dims)), drawn.get(f"{name}_sigma"), rng
        )
    return drawn


def widened(
    model: Model, fitted: Design, wider: Design, values: Mapping[str, np.ndarray], seed: int
) -> dict[str, np.ndarray]:
    """Arrays (draw, ...) with the prior under each new label. A single estimate gets the prior's median."""
    result = dict(values)
    for name, prior in model.priors.items():
        for at, axis in enumerate(prior.dims, 1):
            value, parts = result[name], [result[name]]
            shape = (len(value) if len(value) > 1 else 999, *value.shape[1:at], 1, *value.shape[at + 1 :])
            for label in wider.labels[axis][len(fitted.labels[axis]) :]:
                again = "'" * prior.dims[: at - 1].count(axis)  # an axis that comes twice gets other draws
                rng = np.random.default_rng([seed, zlib.crc32(f"{name}{again} {label}".encode())])
                new = _draw(prior, shape, values.get(f"{name}_sigma"), rng)
                if len(value) == 1:
                    symmetric = FAMILIES[prior.family].support == "real"
                    new = np.broadcast_to(prior.values["mu"] if symmetric else np.median(new, axis=0), (1, *shape[1:]))
                parts.append(new)
            result[name] = np.concatenate(parts, axis=at) if len(parts) > 1 else value
    return result


def _draw(prior: Prior, shape: tuple[int, ...], scale: np.ndarray | None, rng: np.random.Generator) -> np.ndarray:
    arguments = prior.values
    if scale is not None:
        arguments["sigma"] = scale.reshape(-1, *[1] * (len(shape) - 1))
    return FAMILIES[prior.family].draw(rng, shape, *arguments.values())
