"""A prior's density raised to a power, which for nearly every family is another of the same family."""

import re
from typing import Any

import numpy as np

from halfpoint.models.priors.families import FAMILIES, Prior
from halfpoint.models.priors.widths import rounded, width

# As PyMC prints a family: ours of the same shape, and how many of the first numbers printed set that shape.
_PRINTED = {
    **dict.fromkeys(["Normal", "HalfNormal", "TruncatedNormal", "ZeroSumNormal", "LogNormal"], ("Normal", 0)),
    **dict.fromkeys(["MultivariateNormal", "MvNormal"], ("Normal", 0)),
    **{name: (name, 0) for name in ("Laplace", "Exponential", "Logistic", "Cauchy", "HalfCauchy")},
    **{name: (name, 1) for name in ("StudentT", "HalfStudentT", "Gamma", "InverseGamma")},
    "Beta": ("Beta", 2),
}


def powered(prior: Prior, power: float) -> Prior | None:
    """None if that is improper, or if an argument is learnt. A logistic's is the logistic of the same variance."""
    if prior.hyperpriors:
        return None
    if power == 1:
        return prior
    if prior.family in ("Cauchy", "HalfCauchy"):
        return _cauchy_powered(prior, power)
    changed = _arguments(prior.family, prior.values, power)
    is_proper = all(np.all(value > 0) for name, value in changed.items() if name != "mu")
    return prior.with_values(**{name: rounded(value) for name, value in changed.items()}) if is_proper else None


def _arguments(family: str, own: dict[str, Any], power: float) -> dict[str, Any]:
    match family:
        case "Normal" | "HalfNormal" | "ZeroSumNormal":
            return {"sigma": own["sigma"] / power**0.5}
        case "RandomWalk":
            return {name: width / power**0.5 for name, width in own.items()}
        case "LogNormal":
            return {"mu": own["mu"] + own["sigma"] ** 2 * (1 / power - 1), "sigma": own["sigma"] / power**0.5}
        case "Laplace":
            return {"b": own["b"] / power}
        case "Exponential":
            return {"lam": own["lam"] * power}
        case "Logistic":
            from scipy.special import polygamma

            return {"s": own["s"] * np.sqrt(polygamma(1, power) / polygamma(1, 1))}
        case "StudentT" | "HalfStudentT":
            nu = power * (own["nu"] + 1) - 1
            return {"nu": nu, "sigma": own["sigma"] * np.sqrt(own["nu"] / np.maximum(nu, 1e-300))}
        case "Gamma":
            return {"alpha": power * (own["alpha"] - 1) + 1, "beta": power * own["beta"]}
        case "InverseGamma":
            return {"alpha": power * (own["alpha"] + 1) - 1, "beta": power * own["beta"]}
        case "Beta" | "Dirichlet":
            return {name: power * (own[name] - 1) + 1 for name in FAMILIES[family].parameters}
    return {}  # a uniform prior stays as it is


def _cauchy_powered(prior: Prior, power: float) -> Prior | None:
    """It is Student's t with one degree of freedom."""
    own = prior.values
    centre = [own["alpha"]] if prior.family == "Cauchy" else []
    student = FAMILIES[prior.family.replace("Cauchy", "StudentT")](1, *centre, own["beta"], dims=prior.dims)
    bounds = tuple(pair for pair in prior.arguments if pair[0] in ("lower", "upper"))
    return powered(Prior(student.family, student.arguments + bounds, prior.dims), power)


def width_to_the_power(prior: Prior, power: float) -> float | None:
    return width(own) if (own := powered(prior, power)) else None


def stretch_to_the_power(printed: str, power: float) -> float | None:
    """How many times as wide a body's variable gets, by how PyMC prints it. None if that doesn't say."""
    name, _, arguments = printed.removesuffix(")").partition("(")
    if power == 1 or name in ("Uniform", "Flat", "HalfFlat"):
        return 1
    family, count = _PRINTED.get(name, ("", 0))
    shapes = [text.strip() for text in arguments.split(",")[:count]]
    if not family or not all(re.fullmatch(r"[\d.]+(e[-+]?\d+)?", text) for text in shapes):
        return None
    unit = FAMILIES[family](*map(float, shapes), *[1] * (len(FAMILIES[family].parameters) - count))
    before, after = width(unit), width_to_the_power(unit, power)
    return after / before if before and after else None
