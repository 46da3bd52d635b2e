"""Find a model by its name, or in a user's file."""

import os
import pkgutil
import sys
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from halfpoint.models.building.model import Model
from halfpoint.system.errors import InputError, listing, unknown, with_line_of


@cache
def built_in() -> Mapping[str, Model]:
    files = [each.name for each in pkgutil.iter_modules([str(Path(__file__).parents[1])]) if not each.ispkg]
    modules = [import_module(f"halfpoint.models.{name}") for name in files]
    return dict(sorted((name, model) for module in modules for name, model in _declared(vars(module)).items()))


def find(model: Model | str) -> Model:
    """Resolve `NAME`, `FILE.py:NAME`, or `FILE.py` if it declares just one model."""
    if isinstance(model, Model):
        return model
    if callable(model):
        raise InputError("A model's function needs `@halfpoint.model(...)` above it.")
    if not isinstance(model, str | os.PathLike):
        raise InputError(f"A model is needed here, or its name or file, not a {type(model).__name__}.")
    text = str(model)
    file, _, name = (text, "", "") if text.endswith(".py") else text.rpartition(":")
    if not file:
        if text not in built_in():
            raise unknown("model", text, [*built_in(), "FILE.py:NAME"])
        return built_in()[text]
    space = _run(Path(file).expanduser())
    declared = _declared(space)
    if not declared:
        raise InputError(f"{file} declares no model. Put `@halfpoint.model(...)` above its function.")
    if not name and len(declared) > 1:
        raise InputError(f"{file} declares {listing(declared)}. Choose one, as {file}:NAME.")
    chosen = declared.get(name, space.get(name)) if name else next(iter(declared.values()))
    if not isinstance(chosen, Model):
        raise unknown(f"model in {file}", name, declared)
    return chosen


def _declared(space: Mapping[str, Any]) -> dict[str, Model]:
    return {value.name: value for value in space.values() if isinstance(value, Model)}


def _run(path: Path) -> dict[str, Any]:
    from runpy import run_path

    if not path.is_file():
        raise InputError(f"There is no model file {path}.")
    folder = str(path.resolve().parent)
    sys.path.append(folder)  # as for a script, the file may import its neighbours
    before = set(sys.modules)
    try:
        return run_path(str(path), run_name=f"halfpoint_user_{path.stem}")
    except Exception as error:
        raise InputError(with_line_of(error, str(path))) from error
    finally:
        sys.path.remove(folder)
        # Once forgotten, a neighbour is read afresh next time, and is sent to a cluster's workers by value.
        for name in set(sys.modules) - before:
            if Path(getattr(sys.modules[name], "__file__", None) or "/").parent == Path(folder):
                del sys.modules[name]
