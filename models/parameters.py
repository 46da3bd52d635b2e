"""A model's parameters, and the axes along which they are repeated."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from halfpoint.data.results import OUTCOMES
from halfpoint.models.priors import FAMILIES, Prior

type Labels = Mapping[str, Sequence[str]]  # of each axis

# Axes whose labels never depend on the games. Any other axis is `player` or a column of categories.
AXES: Mapping[str, tuple[str, ...]] = {
    "outcome": OUTCOMES,
    "versus_white": ("draw", "black"),
    "result": ("win", "draw", "loss"),
}


class Declared(Protocol):
    """What a declaration states. A `Model` is this, with methods that need the builder."""

    @property
    def name(self) -> str: ...
    @property
    def priors(self) -> Mapping[str, Prior]: ...
    @property
    def log_weights(self) -> Callable[..., Any]: ...
    @property
    def players(self) -> int | None: ...


def source_file(model: Declared) -> str:
    """Where the declaration was written, or "" for a saved fit that was opened without it."""
    code = getattr(model.log_weights, "__code__", None)
    return code.co_filename if code else ""


def parameters(model: Declared) -> dict[str, Prior]:
    """Every parameter that a fit reports: the model's own, each after the scale of its prior if that is learnt."""
    priors = {}
    for name, prior in model.priors.items():
        if prior.learnt_scale:
            priors[f"{name}_sigma"] = prior.learnt_scale
        priors[name] = prior
    return priors


def free_parameters(model: Declared) -> dict[str, Prior]:
    return {name: prior for name, prior in parameters(model).items() if prior.family != "Fixed"}


def with_learnt_scales(model: Declared) -> list[str]:
    """The parameters whose prior's scale is itself learnt."""
    return [name for name, prior in model.priors.items() if prior.learnt_scale]


def axes_of(model: Declared) -> tuple[str, ...]:
    return tuple(dict.fromkeys(axis for prior in model.priors.values() for axis in prior.dims))


def distinct_axes(dims: tuple[str, ...]) -> tuple[str, ...]:
    """xarray needs a name for each axis, so one that comes again is numbered: `player`, `player_2`."""
    return tuple(f"{axis}_{times + 1}" if (times := dims[:at].count(axis)) else axis for at, axis in enumerate(dims))


def with_repeats(model: Declared, labels: Labels) -> Labels:
    """The labels, also under the numbered name of each axis that one of the model's priors repeats."""
    repeats: dict[str, Sequence[str]] = {}
    for prior in model.priors.values():
        repeats |= {name: labels[axis] for name, axis in zip(distinct_axes(prior.dims), prior.dims, strict=True)}
    return {**labels, **repeats}


def unconstrained_shapes(model: Declared, labels: Labels) -> list[tuple[int, ...]]:
    shapes = []
    for prior in free_parameters(model).values():
        shape = [len(labels[axis]) for axis in prior.dims]
        if FAMILIES[prior.family].support == "simplex":
            shape[-1] -= 1
        shapes.append(tuple(shape))
    return shapes


def settings(model: Declared, labels: Labels) -> dict[str, Any]:
    """The data that doesn't come from games, under the builder's names: priors' arguments, axes' lengths."""
    arguments = {f"{name}.{key}": v for name, prior in parameters(model).items() for key, v in prior.values.items()}
    return arguments | {axis: len(values) for axis, values in with_repeats(model, labels).items()}
