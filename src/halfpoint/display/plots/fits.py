"""Plots of a fit."""

from collections.abc import Mapping, Sequence
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from halfpoint.display.plots.canvas import (
    AXIS_LINE,
    DASHES,
    PALETTE,
    SMALL,
    WIDTH,
    Axes,
    canvas,
    in_percent,
    legend_below,
    literal,
    name_lines,
    panels,
)

if TYPE_CHECKING:
    from xarray import Dataset

OUTCOME_LABELS = ("White wins", "Draw", "Black wins")


def prior_and_posterior(
    name: str,
    meaning: str,
    rows: Mapping[str, tuple[np.ndarray, np.ndarray]],
    truths: Sequence[float],
    part: str,
    ax: Axes,
) -> Axes:
    """For each row, the density of its prior draws and of its posterior draws, to one scale, and any true value."""
    ax = canvas(
        ax,
        f"What the games taught: {name}",
        fill((meaning or name) + f" ({part})" * bool(part), AXIS_LINE),
        height=max(3.4, 1.8 + 0.36 * len(rows)),
    )
    ends = np.array([np.quantile(draws, [0.003, 0.997]) for pair in rows.values() for draws in pair])
    edges = np.linspace(ends.min() - 1e-12, ends.max() + 1e-12, 241)
    grid = (edges[1:] + edges[:-1]) / 2
    for row, pair in enumerate(rows.values()):
        curves = [_density(draws, edges) for draws in pair]
        for curve, label, colour in zip(curves, ("Prior", "Posterior"), ("#999999", PALETTE[0]), strict=True):
            height = row - 0.9 * curve / np.max(curves)
            ax.fill_between(grid, row, height, color=colour, alpha=0.55, linewidth=0.8, label=None if row else label)
    if truths:
        ax.plot(truths, np.arange(len(truths)) - 0.12, "^", color=PALETTE[1], markersize=9, label="True value")
    ax.set_yticks(range(len(rows)), [literal(label, 30) for label in rows])
    ax.set_ylim(len(rows) - 0.8, -1)
    legend_below(ax, 3, handlelength=1)
    return ax


def _density(draws: np.ndarray, edges: np.ndarray) -> np.ndarray:
    from scipy.ndimage import gaussian_filter1d

    spread = np.subtract(*np.quantile(draws, [0.84, 0.16])) / 2
    bandwidth = max(spread * len(draws) ** -0.2 / (edges[1] - edges[0]), 0.5)
    return gaussian_filter1d(np.histogram(draws, edges)[0] / len(draws), bandwidth)


def against_rating(gaps: np.ndarray, chances: np.ndarray, seen: pd.DataFrame, model: str, ax: Axes) -> Axes:
    """Curves from `chances` (gap, outcome, draw), and dots for the rates `seen` at each gap."""
    ax = canvas(ax, f"{model}: lines with 95% bands, and what happened", "White's rating minus Black's", "Chance")
    for outcome, (colour, dashes, marker) in enumerate(zip(PALETTE[:3], DASHES, "os^", strict=False)):
        ax.fill_between(
            gaps, *np.quantile(chances[:, outcome], [0.025, 0.975], axis=1), color=colour, alpha=0.2, linewidth=0
        )
        ax.plot(gaps, chances[:, outcome].mean(axis=1), dashes, color=colour, linewidth=2.5)
        ax.plot(seen["gap"], seen[outcome], marker, color=colour)
    ax.set(xlim=(gaps[0], gaps[-1]), ylim=(0, 1))
    name_lines(
        ax,
        dict(zip(OUTCOME_LABELS, chances[-1].mean(axis=1), strict=True)),
        dict(zip(OUTCOME_LABELS, PALETTE, strict=False)),
    )
    in_percent(ax.yaxis)
    return ax


def over_time(name: str, table: pd.DataFrame, left_out: int, ax: Axes) -> Axes:
    """A panel for each player, on one scale, from rows (player, time) of `mean`, `lower`, `upper` and `played`."""
    from matplotlib.ticker import MaxNLocator

    players = list(table.index.unique("player"))
    columns = min(len(players), 3)
    rows, times = -(-len(players) // columns), table.index.unique("time")
    title = f"{name.capitalize()} over time, with 80% bands and a dot where they played"
    unshown = f"{left_out:,} players with fewer games are not shown." if left_out else ""
    ax = canvas(ax, title, unshown, height=1.3 + 1.15 * rows)
    for at, (player, panel) in enumerate(zip(players, panels(ax, len(players), columns, gap=0.3), strict=True)):
        own = table.loc[player]
        panel.axhline(0, color="#999999", linewidth=0.7)
        panel.fill_between(times, own["lower"], own["upper"], color=PALETTE[0], alpha=0.2, linewidth=0)
        panel.plot(times, own["mean"], color=PALETTE[0], linewidth=1.5)
        seen = own[own["played"]]
        panel.errorbar(seen.index, seen["mean"], fmt="o", color=PALETTE[0], markersize=4.5)
        if len(times) == 1:  # a band would have no width
            panel.vlines(times, own["lower"], own["upper"], color=PALETTE[0], alpha=0.3, linewidth=8)
        panel.set(
            xlim=(times[0] - 0.5, times[-1] + 0.5), ylim=(table["lower"].min() - 0.05, table["upper"].max() + 0.05)
        )
        panel.set_title(literal(player, 52 // columns), fontsize=SMALL, loc="left", pad=3)
        panel.xaxis.set_major_locator(MaxNLocator(3, integer=True, min_n_ticks=1))
        panel.yaxis.set_major_locator(MaxNLocator(3))
        panel.tick_params(labelleft=at % columns == 0, labelbottom=at + columns >= len(players))
    return ax


def trace(draws: "Dataset", name: str) -> Any:
    """ArviZ's own plot, of the first few entries."""
    import arviz as az
    from matplotlib import rc_context

    axes = [axis for axis in draws.dims if axis not in ("chain", "draw")]
    draws = draws.isel({axis: slice(8 if len(axes) == 1 else 3) for axis in axes})
    draws = draws.assign_coords({axis: [literal(label, 20) for label in draws[axis].values] for axis in axes})
    count = draws[name][0, 0].size
    figure = {"figsize": (WIDTH, 0.6 + 1.9 * -(-count // 2) + 0.8 * (count == 1)), "layout": "constrained"}
    with rc_context({"font.size": SMALL, "axes.titlesize": SMALL}):
        plot = az.plot_trace(draws, backend="matplotlib", col_wrap=min(count, 2), figure_kwargs=figure)
    for ax in plot.viz["figure"].item().axes:
        ax.set_xlabel("Step of the chain" * bool(ax.get_xlabel()))  # not "draw", which is also a result
    return plot
