"""`pytensor.tensor`, loaded on first use, so that merely importing a model costs nothing."""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    return getattr(import_module("pytensor.tensor"), name)
