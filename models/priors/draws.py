"""Draws from a `Prior`. NumPy makes those of the commonest families, which spares loading PyMC."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from halfpoint.models.building.bound_model import BoundModel
from halfpoint.models.building.model import Model, parameters
from halfpoint.models.priors.families import Prior

BY_NUMPY: Mapping[str, Callable[..., np.ndarray]] = {
    "Normal": lambda rng, shape, mu, sigma: rng.normal(mu, sigma, shape),
    "StudentT": lambda rng, shape, nu, mu, sigma: mu + sigma * rng.standard_t(nu, shape),
    "HalfNormal": lambda rng, shape, sigma: abs(rng.normal(0, sigma, shape)),
    "LogNormal": lambda rng, shape, mu, sigma: rng.lognormal(mu, sigma, shape),
    "Exponential": lambda rng, shape, lam: rng.exponential(1 / lam, shape),
    "Gamma": lambda rng, shape, alpha, beta: rng.gamma(alpha, 1 / beta, shape),
    "Uniform": lambda rng, shape, lower, upper: rng.uniform(lower, upper, shape),
    "Beta": lambda rng, shape, alpha, beta: rng.beta(alpha, beta, shape),
    "Dirichlet": lambda rng, shape, a: rng.dirichlet(np.broadcast_to(a, shape[-1]), shape[:-1]),
    "Fixed": lambda rng, shape, value: np.broadcast_to(value, shape),
}


def draw(prior: Prior, arguments: Mapping[str, Any], shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """`arguments` are the prior's `values`, with numbers for any that are learnt."""
    arguments = _with_sigma(arguments)
    if prior.family in BY_NUMPY and not prior.truncated and np.ndim(arguments.get("a", 0)) < 2:
        return BY_NUMPY[prior.family](rng, shape, **arguments)
    from halfpoint.models.building import by_pymc

    return by_pymc.drawn(prior, arguments, shape, rng)


def learnt_arguments(name: str, prior: Prior, draws: Mapping[str, np.ndarray], axes: int) -> dict[str, Any]:
    """The prior's `values`, with the draws of each that is learnt, shaped to go with so many more axes."""
    learnt = {key: draws[f"{name}_{key}"] for key in prior.hyperpriors}
    return prior.values | {key: value.reshape(*value.shape, *[1] * axes) for key, value in learnt.items()}


def named_draws(bound: BoundModel, count: int, rng: np.random.Generator) -> dict[str, np.ndarray] | None:
    """Every variable as an array (draw, ...), if the model is no more than its named priors."""
    priors, structure = parameters(bound.model), bound.structure
    offsets = {f"{name}_offset" for name, prior in priors.items() if prior.non_centred}
    if structure.variables.keys() - priors.keys() - offsets or structure.potentials or structure.in_body:
        return None
    drawn: dict[str, np.ndarray] = {}
    for name, prior in priors.items():
        known = {key: bound.settings[f"{name}.{key}"] for key in prior.values if key not in prior.hyperpriors}
        arguments = learnt_arguments(name, prior, drawn, len(prior.dims)) | known
        drawn[name] = draw(prior, arguments, (count, *(len(bound.labels[axis]) for axis in prior.dims)), rng)
    return with_offsets(bound.model, drawn)


def with_offsets(model: Model, draws: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """With the standard normal offsets under each learnt scale, where only the parameter itself is there."""
    draws = dict(draws)
    for name, prior in parameters(model).items():
        if prior.non_centred and f"{name}_offset" not in draws and name in draws:
            axes = draws[name].ndim - draws[f"{name}_{next(iter(prior.hyperpriors))}"].ndim
            arguments = _with_sigma(learnt_arguments(name, prior, draws, axes))
            draws[f"{name}_offset"] = (draws[name] - arguments["mu"]) / arguments["sigma"]
    return draws


def _with_sigma(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """In place of a precision."""
    return {"sigma" if key == "tau" else key: v**-0.5 if key == "tau" else v for key, v in arguments.items()}
