"""Bayesian models of chess results, and tournament forecasts from them.

import halfpoint as hp

event = hp.load("candidates-2022").after_round(9)
hp.forecast(event, hp.fit("candidates", event)).table
"""

from importlib import import_module
from typing import Any

# Each name is imported on first use, so that a command loads only what it needs.
_HOMES = {
    "system.errors": ["InputError"],
    "data.event": ["Event"],
    "data.load": ["load"],
    "inference.diagnostics": ["FitWarning"],
    "inference.fit": ["Fit"],
    "models": [
        *("Model", "math", "model", "Fixed", "Truncated", "TruncatedNormal", "Uniform", "Beta", "Dirichlet"),
        *("Normal", "StudentT", "Cauchy", "Laplace", "Logistic", "ZeroSumNormal"),
        *("HalfNormal", "HalfStudentT", "HalfCauchy", "LogNormal", "Exponential", "Gamma", "InverseGamma"),
    ],
    "studies.backtest.function": ["backtest"],
    "studies.careers": ["careers"],
    "studies.check": ["check"],
    "publish.save": ["save"],
    "studies.sensitivity.function": ["sensitivity"],
    "studies.compare.function": ["compare"],
    "studies.elicit.function": ["elicit"],
    "studies.explore": ["explore"],
    "studies.simulate": ["simulate"],
    "studies.fit.function": ["fit"],
    "studies.forecast.function": ["forecast"],
    "studies.fit.loading": ["load_fit"],
    "studies.standings.function": ["standings"],
    "studies.timeline": ["timeline"],
    "studies.match": ["match"],
    "studies.forecast.result": ["Forecast"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}

__all__ = sorted([*_HOME_OF, "models"])


def __getattr__(name: str) -> Any:
    if name == "models":
        return import_module("halfpoint.models")
    if name == "__version__":
        return import_module("importlib.metadata").version("halfpoint")
    if name not in _HOME_OF:
        raise AttributeError(f"module 'halfpoint' has no attribute {name!r}")
    return getattr(import_module(f"halfpoint.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
