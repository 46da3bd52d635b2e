"""The three routes by which a model is evaluated, and what the user is told when a slow one is taken."""

from functools import cache

from halfpoint.models.building.model import Model
from halfpoint.system.notices import Notice, Weight
from halfpoint.system.progress import announce

NATIVE, NUMPY, PYTENSOR = "native", "numpy", "pytensor"
NO_ROUTE = {"route": None, "slow_because": None}  # in the diagnostics, where it is not known
_INSTEAD = {NUMPY: "NumPy instead of machine code", PYTENSOR: "PyTensor's own compiler"}


def slow_note(model: str, route: str, why: str) -> Notice:
    text = f"{model} takes a slow route, {_INSTEAD[route]}: {why}. The answer is the same."
    return Notice("route", text, Weight.REMARK)


def announce_slow(model: Model, route: str, why: str) -> None:
    announce_once(f"Notice: {slow_note(model.name, route, why)}")


announce_once = cache(announce)  # a sweep would say it for every cell
