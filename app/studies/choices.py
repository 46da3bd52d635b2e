"""The models, methods and priors that a study is asked to run over."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from halfpoint.data.reading.settings import read_toml
from halfpoint.inference.runner import METHODS
from halfpoint.models import Model
from halfpoint.models.registry import find
from halfpoint.system.errors import InputError, unknown

type Models = Model | str | Sequence[Model | str]
type Priors = Mapping[str, Any] | str | os.PathLike[str] | None


def several(value: Any) -> list[Any]:
    """One value or many, as a list."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | Mapping) else [value]


def methods_of(methods: str | Sequence[str]) -> list[str]:
    for method in several(methods):
        if method not in METHODS:
            raise unknown("method", method, METHODS)
    return list(dict.fromkeys(several(methods)))


def read_priors(priors: Priors) -> Mapping[str, Any]:
    if isinstance(priors, str) and not priors.lower().endswith(".toml"):
        raise InputError('priors must be a dict, such as {"strength": "Normal(0, 0.2)"}, or a TOML file.')
    return read_toml(Path(priors).expanduser()) if isinstance(priors, str | os.PathLike) else priors or {}


def models_with(models: Models, priors: Priors, namesakes: bool = False) -> list[Model]:
    """A prior applies to each model that has one of its name. A table under a model's name is for it alone."""
    chosen, priors = [find(model) for model in several(models)], read_priors(priors)
    if not chosen or (len({model.name for model in chosen}) < len(chosen) and not namesakes):
        raise InputError("Give one or more models, each with a name of its own.")
    shared = {name: prior for name, prior in priors.items() if not isinstance(prior, Mapping)}
    prior_names = dict.fromkeys(name for model in chosen for name in model.priors)
    for name in shared.keys() - prior_names:
        raise unknown("prior", name, prior_names)
    if (tables := priors.keys() - shared.keys()) and not tables & {"constant", *(model.name for model in chosen)}:
        raise InputError(f"The priors have tables for {', '.join(sorted(tables))}, but none for these models.")
    own = {name: table for name, table in priors.items() if name in tables}
    return [
        model.with_priors({**own.get(model.name, {}), **{k: v for k, v in shared.items() if k in model.priors}})
        for model in chosen
    ]
