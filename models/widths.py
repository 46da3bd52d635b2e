"""How wide a prior is, and the same prior made wider or tighter."""

import numpy as np

from halfpoint.models.priors import FAMILIES, Fixed, Prior


def width(prior: Prior) -> float | None:
    """Its scale parameter, or for a family with none, something that grows as its spread does."""
    values = prior.values
    if isinstance(values.get("sigma"), Prior):
        return width(values["sigma"])
    match prior.family:
        case "Fixed":
            return None
        case "Exponential":
            size = 1 / values["lam"]
        case "Gamma":
            size = np.sqrt(values["alpha"]) / values["beta"]
        case "Uniform":
            size = values["upper"] - values["lower"]
        case "Beta" | "Dirichlet":
            size = np.mean([np.mean(value) for value in values.values()]) ** -0.5
        case _:
            size = values["sigma"]
    return float(np.mean(size))


def scaled(prior: Prior, factor: float) -> Prior:
    """About `factor` times as wide. A Beta or a Dirichlet gets no wider than flat."""
    values = prior.values
    if factor == 1 or prior.family == "Fixed":
        return prior
    match prior.family:
        case "Exponential":
            values["lam"] = values["lam"] / factor
        case "Gamma":
            values = {name: value / factor**2 for name, value in values.items()}
        case "Uniform":
            middle = (values["lower"] + values["upper"]) / 2
            values = {name: middle + factor * (value - middle) for name, value in values.items()}
        case "Beta" | "Dirichlet":
            values = {name: np.maximum(value / factor**2, np.minimum(value, 1)) for name, value in values.items()}
        case _:
            sigma = values["sigma"]
            values["sigma"] = scaled(sigma, factor) if isinstance(sigma, Prior) else sigma * factor
    rounded = np.vectorize(lambda number: float(f"{number:.4g}"))
    return FAMILIES[prior.family](
        *(v if isinstance(v, Prior) else rounded(v) for v in values.values()), dims=prior.dims
    )


def centre(prior: Prior) -> Prior:
    """The prior with no width at all: fixed at its median."""
    values = prior.values
    if prior.family in ("Fixed", "Normal", "StudentT"):
        return Fixed(values.get("mu", values.get("value")))
    shape = np.broadcast_shapes(*map(np.shape, values.values()))
    return Fixed(
        np.median(FAMILIES[prior.family].draw(np.random.default_rng(0), (100_001, *shape), *values.values()), axis=0)
    )
