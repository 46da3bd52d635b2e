"""The look that every plot shares: large type, and colours that colour-blind readers can tell apart."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np

type Axes = Any

# Okabe and Ito's palette, then Paul Tol's muted one. Lines are also named where they end.
PALETTE = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#882255"),
    *("#999933", "#332288", "#44AA99", "#AA4499", "#117733", "#777777"),
)
DASHES = ("-", "--", ":", "-.")
TYPE = 13
LONGEST_NAME = 28  # characters, at the end of a line


def colours(names: Iterable[str]) -> dict[str, str]:
    """By name, so that a player keeps one colour throughout an event. With too many for that, in the order given."""
    distinct = list(dict.fromkeys(names))
    return dict(zip(sorted(distinct) if len(distinct) <= len(PALETTE) else distinct, cycle(PALETTE)))


def literal(text: object, longest: int = 60) -> str:
    """Text that matplotlib will draw as it is, never as mathematics."""
    printable = "".join(c if c.isprintable() or c == "\n" else "\ufffd" for c in str(text))
    return (printable if len(printable) <= longest else printable[: longest - 1] + "…").replace("$", r"\$")


def canvas(ax: Axes, title: str, x: str = "", y: str = "", height: float = 5.2) -> Axes:
    """Title and style the given axes, or new ones."""
    if ax is None:
        import matplotlib.pyplot as plt

        _, ax = plt.subplots(figsize=(9.2, height), layout="constrained")
    ax.set_title(literal(title, 80), fontsize=TYPE + 2, fontweight="bold", loc="left")
    ax.set_xlabel(literal(x), fontsize=TYPE)
    ax.set_ylabel(literal(y), fontsize=TYPE)
    ax.tick_params(labelsize=TYPE - 1)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def in_percent(*axes: Any) -> None:
    for axis in axes:
        axis.set_major_formatter(lambda value, _: f"{100 * value:.3g}%")


def name_lines(ax: Axes, ends: Mapping[str, float], colour: Mapping[str, str]) -> None:
    """Write each line's name at the right edge, beside its last value, nudged so that none overlap."""
    low, high = ax.get_ylim()
    names: Sequence[str] = sorted(ends, key=ends.__getitem__)
    wanted = np.array([(ends[name] - low) / (high - low) for name in names])
    steps = min(0.058, 1 / max(len(names), 1)) * np.arange(len(names))
    heights = np.minimum(np.maximum.accumulate(wanted - steps), 1 - steps[-1]) + steps
    for name, end, height in zip(names, wanted, heights, strict=True):
        ax.annotate(
            literal(name, LONGEST_NAME),
            (1, end),
            (1.04, height),
            xycoords="axes fraction",
            color=colour[name],
            fontsize=TYPE - 1,
            va="center",
            arrowprops={"arrowstyle": "-", "color": colour[name], "linewidth": 0.7, "relpos": (0, 0.5)},
        )
