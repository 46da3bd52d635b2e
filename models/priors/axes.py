"""The axes along which a model's variables are repeated."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral

import numpy as np

from halfpoint.data.results import OUTCOMES
from halfpoint.system.errors import InputError

type Labels = Mapping[str, Sequence[str]]  # of each axis
type Coords = Mapping[str, tuple[str | float, ...]]  # a model's own axes, with their labels as it gave them

# Axes whose labels never depend on the games. Any other is `player`, a column of categories, or a model's own.
AXES: Mapping[str, tuple[str, ...]] = {
    "outcome": OUTCOMES,
    "versus_white": ("draw", "black"),
    "result": ("win", "draw", "loss"),
}
APPEARANCE = "appearance"  # the axis with a place for each player on each date that they played
ARVIZ_AXES = ("chain", "draw", "game")
LONGEST_OWN_AXIS = 1_000_000


def own_axes(coords: object) -> Coords:
    """From what `@model(coords=...)` was given: for each axis, a length or the labels."""
    if not isinstance(coords, Mapping):
        raise InputError('coords must be a dict of lengths or labels, such as {"knot": 6}.')
    axes = {}
    for axis, given in coords.items():
        if not isinstance(axis, str) or axis in (*AXES, *ARVIZ_AXES, "player", APPEARANCE):
            raise InputError(f"coords can't set the axis {axis!r}. Choose another name.")
        if isinstance(given, Integral) and 0 < int(given) <= LONGEST_OWN_AXIS:
            given = range(int(given))
        labels = plain_labels(given) if isinstance(given, Iterable) and not isinstance(given, str) else ()
        if not labels or len(set(map(str, labels))) < len(labels):
            raise InputError(
                f"The axis '{axis}' needs a length from 1 to {LONGEST_OWN_AXIS:,}, or a list of different labels."
            )
        axes[axis] = labels
    return axes


def plain_labels(labels: Iterable[object]) -> tuple[str | float, ...]:
    """All numbers or all text, as a saved fit can hold them."""
    values = [label.item() if isinstance(label, np.number) else label for label in labels]
    numbers = [value for value in values if isinstance(value, int | float) and not isinstance(value, bool)]
    return tuple(numbers if len(numbers) == len(values) else map(str, values))


def as_text(coords: Coords) -> dict[str, tuple[str, ...]]:
    """As a column of categories would spell them, with 5 and 5.0 alike."""
    return {
        axis: tuple(label if isinstance(label, str) else str(label).removesuffix(".0") for label in labels)
        for axis, labels in coords.items()
    }


def distinct_axes(dims: tuple[str, ...]) -> tuple[str, ...]:
    """xarray needs a name for each axis, so one that comes again is numbered: `player`, `player_2`."""
    return tuple(f"{axis}_{times + 1}" if (times := dims[:at].count(axis)) else axis for at, axis in enumerate(dims))
