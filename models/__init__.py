"""The zoo. Each file of `zoo/` declares a family of models, using the names below."""

import sys
from types import ModuleType
from typing import Any

from halfpoint.models import math
from halfpoint.models.declaration import Games, Model, Tensor, model
from halfpoint.models.priors import (
    Beta,
    Dirichlet,
    Exponential,
    Fixed,
    Gamma,
    HalfNormal,
    LogNormal,
    Normal,
    StudentT,
    Uniform,
)

__all__ = [
    "Beta",
    "Dirichlet",
    "Exponential",
    "Fixed",
    "Games",
    "Gamma",
    "HalfNormal",
    "LogNormal",
    "Model",
    "Normal",
    "StudentT",
    "Tensor",
    "Uniform",
    "math",
    "model",
]


class _Package(ModuleType):
    """`halfpoint.models` names both this package and the function behind the `models` command."""

    def __call__(self, name: Model | str | None = None) -> Any:
        """The model with this name, or with none a dict of all that are built in."""
        from halfpoint.models.registry import built_in, find

        return dict(built_in()) if name is None else find(name)


sys.modules[__name__].__class__ = _Package
