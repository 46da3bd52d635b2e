"""One model at several speeds, as in a rapid and blitz.

Each prior that follows the speed has a copy for each faster one, such as `blitz_draws`. A player's form there is a
share of their form at the speed before, plus what that leaves open:

    form in blitz = blitz_carry × form in rapid + blitz_form
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from halfpoint.data.speeds import SPEEDS
from halfpoint.models.building.model import Model
from halfpoint.models.priors.families import Fixed

AT_SPEED = {speed: f"at {speed}" for speed in SPEEDS}  # columns, which are 1 for the games at that speed


def copy_of(name: str, speed: str) -> str:
    return f"{speed}_{name}"


def faster_speeds(model: Model) -> list[str]:
    return [speed for speed in SPEEDS if copy_of("carry", speed) in model.priors]


def with_copies(model: Model, names: Iterable[str], speeds: Iterable[str]) -> Model:
    """Of these priors, as they stand. An event then sets their numbers."""
    names, priors = list(names), dict(model.priors)
    for speed in speeds:
        priors |= {copy_of(name, speed): model.priors[name] for name in names} | {copy_of("carry", speed): Fixed(1)}
    return replace(model, priors=priors)


def with_copies_as_in(fitted: Model, declared: Model) -> Model:
    speeds = faster_speeds(fitted) if declared.follows and not faster_speeds(declared) else []
    copied = [name for name in declared.priors if speeds and copy_of(name, speeds[0]) in fitted.priors]
    return with_copies(declared, copied, speeds)


def at_each_speed(model: Model, games: Any, named: Mapping[str, Any], run: Callable[[Mapping[str, Any]], Any]) -> Any:
    """The log-weights (game, 3). `run` gives those of the body, under one speed's parameters."""
    if not model.follows or not (speeds := faster_speeds(model)):
        return run(named)
    prefixes = tuple(copy_of("", speed) for speed in speeds)
    own = {name: value for name, value in named.items() if not name.startswith(prefixes)}
    weights, forms = run(own), [name for name, each in model.follows.items() if each.estimate == "form"]
    for speed in speeds:
        copies = {name: named[copy_of(name, speed)] for name in own if copy_of(name, speed) in named}
        carried = {name: copies[name] + named[copy_of("carry", speed)] * own[name] for name in forms if name in copies}
        own, is_at_it = own | copies | carried, games[AT_SPEED[speed]][:, None]
        weights = is_at_it * run(own) + (1 - is_at_it) * weights
    return weights
