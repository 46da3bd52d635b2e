"""Plots of ratings, from rows of `strength`, `lower_95` and `upper_95`."""

from collections.abc import Mapping

import pandas as pd

from halfpoint.display.plots.canvas import PALETTE, SMALL, Axes, canvas, literal, panels

SCALE = "Elo points above the average player"


def histories(by_player: Mapping[str, pd.DataFrame], ax: Axes) -> Axes:
    """A panel for each player, on one scale. Each row has a `date`."""
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
    from matplotlib.ticker import MaxNLocator

    columns, everyone = min(len(by_player), 2), pd.concat(by_player.values())
    ax = canvas(
        ax, "Strength through time, with 95% bands", "", SCALE, height=1.6 + 1.6 * -(-len(by_player) // columns)
    )
    heights = everyone[["strength", "lower_95", "upper_95"]]
    first, last = everyone["date"].min(), everyone["date"].max()
    margin = (last - first) / 30 + pd.Timedelta(days=1)
    for at, ((name, own), panel) in enumerate(zip(by_player.items(), panels(ax, len(by_player), columns), strict=True)):
        panel.axhline(0, color="#999999", linewidth=0.7)
        panel.fill_between(own["date"], own["lower_95"], own["upper_95"], color=PALETTE[0], alpha=0.2, linewidth=0)
        panel.plot(own["date"], own["strength"], ".-", color=PALETTE[0], linewidth=1.2, markersize=3)
        panel.set(xlim=(first - margin, last + margin), ylim=(heights.min(axis=None) - 5, heights.max(axis=None) + 5))
        panel.set_title(literal(name, 52 // columns), fontsize=SMALL, loc="left", pad=3)
        panel.xaxis.set_major_locator(locator := AutoDateLocator(minticks=2, maxticks=4))
        panel.xaxis.set_major_formatter(ConciseDateFormatter(locator, show_offset=False))
        panel.yaxis.set_major_locator(MaxNLocator(4))
        panel.tick_params(labelleft=at % columns == 0, labelbottom=at + columns >= len(by_player))
    ax.yaxis.labelpad = 32
    return ax


def today(table: pd.DataFrame, date: str, ax: Axes) -> Axes:
    title = f"Strength{date and f' on {date}'}, with 95% intervals"
    ax, rows = canvas(ax, title, SCALE, height=max(3, 1.4 + 0.27 * len(table))), range(len(table))
    ax.hlines(rows, table["lower_95"], table["upper_95"], color=PALETTE[0], alpha=0.35, linewidth=5)
    ax.plot(table["strength"], rows, "o", color=PALETTE[0])
    ax.set_yticks(rows, [literal(name, 24) for name in table.index])
    ax.set_ylim(len(table) - 0.4, -0.6)
    return ax
