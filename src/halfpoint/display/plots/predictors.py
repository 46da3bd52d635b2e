"""Plots of the outcomes against their predictors."""

import numpy as np
import pandas as pd

from halfpoint.display.plots.canvas import PALETTE, SMALL, Axes, canvas, in_percent, literal, panels, shaded_cells
from halfpoint.display.plots.fits import OUTCOME_LABELS


def boxes(table: pd.DataFrame, ax: Axes) -> Axes:
    """A panel for each column, from its quantiles under each outcome."""
    by_column = list(table.groupby("column", sort=False))
    columns = 1 if len(by_column) == 1 else 2
    rows = -(-len(by_column) // columns)
    ax = canvas(ax, "Predictors by outcome", "Boxes hold half of the games, and whiskers 90%", height=1.2 + 1.75 * rows)
    for at, (panel, (name, own)) in enumerate(
        zip(panels(ax, len(by_column), columns, gap=0.4), by_column, strict=True)
    ):
        for row, cell in enumerate(own.itertuples()):
            panel.hlines(row, cell.q05, cell.q95, color=PALETTE[row], linewidth=1.5)
            panel.barh(row, cell.q75 - cell.q25, 0.62, cell.q25, color=PALETTE[row], edgecolor=PALETTE[row])
            panel.vlines(cell.median, row - 0.31, row + 0.31, color="black", linewidth=2)
        panel.use_sticky_edges = False
        panel.set_title(literal(name, 28), fontsize=SMALL, loc="left", pad=2)
        panel.set_yticks(range(3), OUTCOME_LABELS if at % columns == 0 else [""] * 3)
        panel.set_ylim(2.5, -0.5)
        panel.xaxis.set_major_formatter("{x:g}")
        panel.locator_params(axis="x", nbins=3)
    return ax


def shares(table: pd.DataFrame, ax: Axes) -> Axes:
    """A bar for each category, with a gap and a heading before each column's."""
    heading_before = table["column"].ne(table["column"].shift()).to_numpy()
    places = np.arange(len(table)) + 1.2 * heading_before.cumsum()
    ax = canvas(ax, "Outcomes by category", "Share of games (and their number)", height=1.9 + 0.27 * places[-1])
    left = np.zeros(len(table))
    for label, name, colour in zip(OUTCOME_LABELS, ("share_white", "share_draw", "share_black"), PALETTE, strict=False):
        ax.barh(places, table[name], 0.8, left, color=colour, label=label)
        left += table[name].to_numpy()
    for place, name in zip(places[heading_before], table["column"][heading_before], strict=True):
        ax.text(0.01, place - 1, literal(name, 30), va="center", fontsize=SMALL, fontweight="bold")
    ax.set_yticks(places, [f"{literal(row.category, 22)} ({row.games:,})" for row in table.itertuples()])
    ax.set(xlim=(0, 1), ylim=(places[-1] + 0.7, -1.6))
    ax.set_xticks([0, 0.25, 0.5, 0.75, 1])
    in_percent(ax.xaxis)
    style = {"handlelength": 0.7, "handletextpad": 0.3, "columnspacing": 0.7, "borderaxespad": 0, "borderpad": 0}
    ax.legend(frameon=False, fontsize=SMALL, ncols=3, loc="upper right", **style)
    return ax


def correlations(table: pd.DataFrame, ax: Axes) -> Axes:
    ax = canvas(ax, "Correlations between the predictors", height=2.4 + 0.42 * len(table))
    shaded_cells(ax, table.to_numpy(), "{:z.2f}".format if len(table) <= 8 else None, "RdBu", (-1, 1))
    names = [literal(name, 20) for name in table]
    ax.set_xticks(range(len(table)), names, rotation=40, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(len(table)), names)
    return ax
