"""Find a model by its name, or in a user's file."""

import os
import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from halfpoint.models.building.model import Model, in_zoo
from halfpoint.system.errors import InputError, listing, unknown, with_line_of


@cache
def built_in() -> Mapping[str, Model]:
    """Every model of the zoo, by name."""
    return dict(sorted({name: each for file in _zoo_files() for name, each in _declared_in_zoo(file).items()}.items()))


def find(model: Model | str) -> Model:
    """Resolve `NAME`, `FILE.py:NAME`, or `FILE.py` if it declares just one model.

    Each piece of work starts here. What a user's body reads may have changed since the last, so it is sketched afresh.
    """
    found = model if isinstance(model, Model) else _named(model)
    return found if in_zoo(found) else replace(found, sketches={})


def _named(model: object) -> Model:
    if callable(model):
        raise InputError("A model's function needs `@halfpoint.model(...)` above it.")
    if not isinstance(model, str | os.PathLike):
        raise InputError(f"A model is needed here, or its name or file, not a {type(model).__name__}.")
    text = str(model)
    file, _, name = (text, "", "") if text.endswith(".py") else text.rpartition(":")
    return _from_file(file, name) if file else _from_zoo(text)


def _from_zoo(name: str) -> Model:
    """Most models have a file of their own name, which spares importing the rest."""
    file = name.replace("-", "_")
    found = _declared_in_zoo(file).get(name) if file in _zoo_files() else None
    if not (found := found or built_in().get(name)):
        raise unknown("model", name, [*built_in(), "FILE.py:NAME"])
    return found


def _zoo_files() -> list[str]:
    return sorted(file.stem for file in Path(__file__).parents[1].glob("[!_.]*.py"))


def _declared_in_zoo(file: str) -> dict[str, Model]:
    return _declared(vars(import_module(f"halfpoint.models.{file}")))


def _from_file(file: str, name: str) -> Model:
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
