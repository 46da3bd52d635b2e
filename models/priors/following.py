"""Which of a model's priors follow an event's speed, year and kind and its players' careers, as it declares."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from halfpoint.data.careers.estimates import SHARED, read_estimates
from halfpoint.models.priors.families import Prior
from halfpoint.system.errors import InputError, unknown

OF_EACH_PLAYER = ("form", "style", "unrated")
ESTIMATES = (*SHARED, "event", *OF_EACH_PLAYER)


@dataclass(frozen=True)
class Following:
    """One prior, which an event moves and stretches as it does the estimate."""

    estimate: str  # one of `ESTIMATES`
    table: str  # in estimates.toml, for whose formula they were made
    declared: Prior  # as it is for classical games, between players of whom nothing is known


def checked_follows(follows: Any, table: Any, priors: Mapping[str, Prior]) -> dict[str, Following]:
    """From a list of priors that have the estimates' own names, or a dict from each prior to its estimate."""
    if table not in (tables := list(read_estimates().defaults)):
        raise unknown("table of estimates", table, tables)
    if not isinstance(follows, Mapping | list | tuple) or not all(isinstance(name, str) for name in follows):
        raise InputError('follows must be a list of priors, such as ["draws"], or a dict, such as {"tie": "draws"}.')
    pairs = dict(follows) if isinstance(follows, Mapping) else {name: name for name in follows}
    for name, estimate in pairs.items():
        if name not in priors:
            raise InputError(f"follows: {unknown('prior', name, priors)}")
        if estimate not in ESTIMATES:
            raise InputError(f"follows: {unknown('estimate', estimate, ESTIMATES)}")
        prior, axes = priors[name], ("player",) * (estimate in OF_EACH_PLAYER)
        is_plain = prior.family == "Normal" and all(isinstance(value, int | float) for _, value in prior.arguments)
        if not is_plain or not prior.values["sigma"] > 0 or prior.dims != axes:
            raise InputError(
                f"To follow the estimate of {estimate}, {name} must be a Normal of two numbers"
                f"{' with dims="player"' if axes else ', with no dims'}. Change it, or take it out of follows."
            )
    return {name: Following(estimate, table, priors[name]) for name, estimate in pairs.items()}
