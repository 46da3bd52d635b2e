"""The zoo. Each file in this folder declares a family of models, using the names below."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

from halfpoint.models.building.declaration import Games, Tensor, math, model, pm
from halfpoint.models.building.model import Model
from halfpoint.models.building.transforms import spline, standardize
from halfpoint.models.priors.families import (
    Beta,
    Cauchy,
    Dirichlet,
    Exponential,
    Fixed,
    Gamma,
    HalfCauchy,
    HalfNormal,
    HalfStudentT,
    InverseGamma,
    Laplace,
    Logistic,
    LogNormal,
    Normal,
    RandomWalk,
    StudentT,
    Truncated,
    TruncatedNormal,
    Uniform,
    ZeroSumNormal,
)

__all__ = [
    "Beta",
    "Cauchy",
    "Dirichlet",
    "Exponential",
    "Fixed",
    "Games",
    "Gamma",
    "HalfCauchy",
    "HalfNormal",
    "HalfStudentT",
    "InverseGamma",
    "Laplace",
    "LogNormal",
    "Logistic",
    "Model",
    "Normal",
    "RandomWalk",
    "StudentT",
    "Tensor",
    "Truncated",
    "TruncatedNormal",
    "Uniform",
    "ZeroSumNormal",
    "math",
    "model",
    "pm",
    "spline",
    "standardize",
]


class _Package(ModuleType):
    """`halfpoint.models` names both this package and the function behind the `models` command."""

    def __call__(self, name: Model | str | None = None) -> Any:
        """The model with this name, or with none a dict of all that are built in."""
        from halfpoint.models.building.registry import built_in, find

        return dict(built_in()) if name is None else find(name)

    def __reduce__(self) -> tuple[Any, tuple[str]]:
        """By name, as for any module, so that a function which calls `hp.models` can be sent to a worker."""
        return import_module, (__name__,)


sys.modules[__name__].__class__ = _Package
