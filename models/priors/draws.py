"""Draws from a `Prior`. NumPy makes those of the commonest families, which spares loading PyMC."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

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
    from halfpoint.models.priors import by_pymc

    return by_pymc.drawn(prior, arguments, shape, rng)


def learnt_arguments(name: str, prior: Prior, draws: Mapping[str, np.ndarray], axes: int) -> dict[str, Any]:
    """The prior's `values`, with the draws of each that is learnt, shaped to go with so many more axes."""
    learnt = {key: draws[f"{name}_{key}"] for key in prior.hyperpriors}
    return prior.values | {key: value.reshape(*value.shape, *[1] * axes) for key, value in learnt.items()}


def with_offsets(priors: Mapping[str, Prior], draws: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """With the standard normal offsets under each learnt scale, where only the parameter itself is there."""
    draws = dict(draws)
    for name, prior in priors.items():
        if prior.non_centred and not prior.is_a_walk and f"{name}_offset" not in draws and name in draws:
            axes = draws[name].ndim - draws[f"{name}_{next(iter(prior.hyperpriors))}"].ndim
            arguments = _with_sigma(learnt_arguments(name, prior, draws, axes))
            draws[f"{name}_offset"] = (draws[name] - arguments["mu"]) / arguments["sigma"]
    return draws


def _with_sigma(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """In place of a precision."""
    return {"sigma" if key == "tau" else key: v**-0.5 if key == "tau" else v for key, v in arguments.items()}
