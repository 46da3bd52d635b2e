"""The look that every plot shares: large type, and colours that colour-blind readers can tell apart."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import cycle
from textwrap import fill
from typing import Any

import numpy as np

type Axes = Any

# Okabe and Ito's palette, then Paul Tol's muted one. Lines are also named where they end.
PALETTE = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#882255"),
    *("#999933", "#332288", "#44AA99", "#AA4499", "#117733", "#777777", "#CC6677", "#7F4F24"),
)
DASHES = ("-", "--", ":", "-.")
# Shrunk from this width to a journal's column of 3.4 inches, the smallest type is still over 6 points.
WIDTH, TYPE, SMALL = 6.4, 13, 12
TITLE_LINE = 50  # characters
AXIS_LINE = 48  # letters
MAY_GROW = "may grow"  # the label of a page's figure, which takes the height that its plot asks for
LONGEST_NAME = 22  # characters, at the end of a line


def colours(names: Iterable[str], shown: Iterable[str] = ()) -> dict[str, str]:
    """By name, so that a player keeps one colour throughout an event. With too many for that, in the order given;
    but those who are `shown` together get different ones."""
    distinct = list(dict.fromkeys(names))
    colour = dict(zip(sorted(distinct) if len(distinct) <= len(PALETTE) else distinct, cycle(PALETTE)))
    together = sorted(set(shown) & set(colour), key=distinct.index)
    spare = cycle([each for each in PALETTE if each not in {colour[name] for name in together}] or PALETTE)
    taken: set[str] = set()
    for name in together:
        colour[name] = next(spare) if colour[name] in taken else colour[name]
        taken.add(colour[name])
    return colour


def literal(text: object, longest: int = 60) -> str:
    """Text that matplotlib will draw as it is, never as mathematics."""
    printable = "".join(c if c.isprintable() or c == "\n" else "\ufffd" for c in str(text))
    return (printable if len(printable) <= longest else printable[: longest - 1] + "…").replace("$", r"\$")


def canvas(ax: Axes, title: str, x: str = "", y: str = "", height: float = 4.4) -> Axes:
    """Title and style the given axes, or new ones."""
    is_new = ax is None
    if is_new:
        import matplotlib.pyplot as plt

        _, ax = plt.subplots(figsize=(WIDTH, height), layout="constrained")
    elif ax.figure.get_label() == MAY_GROW:
        ax.figure.set_figheight(max(height, ax.figure.get_figheight()))
    heading = ax.set_title(
        literal(fill(title, TITLE_LINE), 160), fontsize=TYPE + 1, fontweight="bold", loc="left", pad=12
    )
    if is_new:  # from the figure's edge, since long names on the left would push it off the other
        heading.set(x=0.01, transform=_across_the_figure(ax, heading.get_transform()))
    ax.set_xlabel(literal(x, 160), fontsize=TYPE)
    ax.set_ylabel(literal(y), fontsize=TYPE)
    ax.tick_params(labelsize=SMALL)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _across_the_figure(ax: Axes, upwards: Any) -> Any:
    from matplotlib.transforms import blended_transform_factory

    return blended_transform_factory(ax.figure.transFigure, upwards)


def panels(ax: Axes, count: int, columns: int, gap: float = 0.24) -> list[Axes]:
    """Small axes that fill these ones, row by row. `gap` is the share of a row's height that is left for text."""
    rows, small = -(-count // columns), []
    ax.set(xticks=[], yticks=[], frame_on=False)
    ax.xaxis.labelpad = 22
    for row, column in (divmod(at, columns) for at in range(count)):
        panel = ax.inset_axes([column / columns, 1 - (row + 1) / rows, 0.92 / columns, (1 - gap) / rows])
        panel.tick_params(labelsize=SMALL)
        panel.spines[["top", "right"]].set_visible(False)
        small.append(panel)
    return small


def shaded_cells(
    ax: Axes, values: np.ndarray, text: Callable[[float], str] | None, shades: str, limits: tuple[float, float]
) -> None:
    """A heat map with a figure in each cell, or if they don't fit, with a bar of its colours."""
    image = ax.imshow(values, cmap=shades, vmin=limits[0], vmax=limits[1], aspect="auto")
    if text is None:
        ax.figure.colorbar(image, ax=ax).ax.tick_params(labelsize=SMALL)
        return
    for (row, column), value in np.ndenumerate(values):
        if not np.isnan(value):
            ink = "white" if np.dot(image.to_rgba(value)[:3], [0.3, 0.59, 0.11]) < 0.5 else "black"
            ax.text(column, row, text(value), ha="center", va="center", color=ink, size=SMALL)


def legend_below(ax: Axes, columns: int, drop: float = 40, **options: Any) -> None:
    """Under the label of the x axis, `drop` points below the axes, where it leaves the plot its whole width."""
    from matplotlib.transforms import offset_copy

    drop += 1.2 * TYPE * ax.get_xlabel().count("\n")
    under = offset_copy(ax.transAxes, ax.figure, y=-drop, units="points")
    style = {"frameon": False, "fontsize": SMALL, "title_fontsize": SMALL, "columnspacing": 1, "handletextpad": 0.3}
    ax.legend(loc="upper right", bbox_to_anchor=(1, 0), bbox_transform=under, ncols=columns, **style | options)


def in_percent(*axes: Any) -> None:
    for axis in axes:
        axis.set_major_formatter(lambda value, _: f"{100 * value:.3g}%")


def name_lines(ax: Axes, ends: Mapping[str, float], colour: Mapping[str, str]) -> None:
    """Write each line's name at the right edge, beside its last value, nudged so that none overlap."""
    low, high = ax.get_ylim()
    names: Sequence[str] = sorted(ends, key=ends.__getitem__)
    wanted = np.array([(ends[name] - low) / (high - low) for name in names])
    steps = min(0.07, 1 / max(len(names), 1)) * np.arange(len(names))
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
