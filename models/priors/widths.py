"""How wide a prior is, and the same prior made wider or tighter."""

from math import inf
from typing import Any

import numpy as np

from halfpoint.models.priors.draws import draw
from halfpoint.models.priors.families import FAMILIES, Fixed, Prior


def width(prior: Prior) -> float | None:
    """Its scale parameter, or for a family with none, something that grows as its spread does."""
    values, scale = prior.values, FAMILIES[prior.family].scale
    if scale in prior.hyperpriors:
        return width(values[scale])
    if prior.family == "Fixed" or (prior.hyperpriors and scale not in values):
        return None
    match prior.family:
        case "Exponential":
            size = 1 / values["lam"]
        case "Gamma":
            size = np.sqrt(values["alpha"]) / values["beta"]
        case "Uniform":
            size = values["upper"] - values["lower"]
        case "Beta" | "Dirichlet":
            size = np.mean([np.mean(values[name]) for name in FAMILIES[prior.family].parameters]) ** -0.5
        case _:
            size = values[str(scale)]
    return float(np.mean(size))


def scaled(prior: Prior, factor: float) -> Prior:
    """About `factor` times as wide. A Beta or a Dirichlet gets no wider than flat."""
    values, family = prior.values, FAMILIES[prior.family]
    if factor == 1 or prior.family == "Fixed":
        return prior
    if prior.hyperpriors and family.scale not in values.keys() - prior.hyperpriors.keys():
        return prior.with_values(**{name: scaled(each, factor) for name, each in prior.hyperpriors.items()})
    own = {name: values[name] for name in family.parameters}
    match prior.family:
        case "Exponential":
            changed = {"lam": own["lam"] / factor}
        case "Gamma":
            changed = {name: value / factor**2 for name, value in own.items()}
        case "Uniform":
            middle = (own["lower"] + own["upper"]) / 2
            changed = {name: middle + factor * (value - middle) for name, value in own.items()}
        case "Beta" | "Dirichlet":
            changed = {name: np.maximum(value / factor**2, np.minimum(value, 1)) for name, value in own.items()}
        case _:
            changed = {str(family.scale): own[str(family.scale)] * factor}
    return prior.with_values(**{name: rounded(value) for name, value in changed.items()})


def rounded(value: Any, digits: int = 4) -> np.ndarray:
    return np.vectorize(lambda number: float(f"{number:.{digits}g}"))(value)


def centre(prior: Prior) -> Prior:
    """The prior with no width at all: fixed at its median."""
    values = prior.values | {name: centre(each).values["value"] for name, each in prior.hyperpriors.items()}
    if prior.family == "Fixed" or (prior.limits == (-inf, inf) and prior.family != "Uniform"):
        return Fixed(values.get(str(FAMILIES[prior.family].location), 0.0))
    shape = np.broadcast_shapes(*map(np.shape, values.values()))
    return Fixed(np.median(draw(prior, values, (100_001, *shape), np.random.default_rng(0)), axis=0))
