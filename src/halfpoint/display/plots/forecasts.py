"""Plots of forecasts and matches."""

from collections.abc import Sequence
from textwrap import fill

import numpy as np
import pandas as pd

from halfpoint.display.chances import percent, title_chance
from halfpoint.display.plots.canvas import (
    DASHES,
    LONGEST_NAME,
    PALETTE,
    SMALL,
    TYPE,
    Axes,
    canvas,
    colours,
    in_percent,
    legend_below,
    literal,
    name_lines,
    shaded_cells,
)

PLOTTED_PLAYERS = 16
SHARED_PLAYERS = 5
CARD = (1200 / 180, 630 / 180)  # inches, which make Open Graph's usual size at 180 dots each
MOST_LINES = 6
MOST_FIGURES = 18  # across a heat map


def odds(table: pd.DataFrame, players: Sequence[str], title: str, goal: str, sims: int, exact: bool, ax: Axes) -> Axes:
    """`table` has each player's chance `p` of the goal, and their `status`."""
    some = f" (the first {PLOTTED_PLAYERS} of {len(table):,})" if len(table) > PLOTTED_PLAYERS else ""
    table = table.head(PLOTTED_PLAYERS)
    colour = colours(players, table.index)
    ax = canvas(ax, title, f"Chance of {goal}{some}", height=1.6 + 0.34 * len(table))
    bars = ax.barh(range(len(table)), table["p"], color=[colour[name] for name in table.index])
    labels = [title_chance(p, status, sims, exact) for p, status in zip(table["p"], table["status"], strict=True)]
    ax.bar_label(bars, labels, padding=5, fontsize=TYPE)
    ax.set_yticks(range(len(table)), [literal(name, LONGEST_NAME) for name in table.index])
    ax.set(xlim=(0, 1.24 * table["p"].max()), ylim=(len(table) - 0.4, -0.6))
    ax.set_xticks([tick for tick in ax.get_xticks() if tick <= min(1.001, ax.get_xlim()[1])])
    in_percent(ax.xaxis)
    return ax


def share_card(bars: Sequence[tuple[str, float, str, str]], title: str, subtitle: str, byline: str, ax: Axes) -> Axes:
    """Each bar has a name, a chance, that as text, and a colour."""
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.figure(figsize=CARD).add_axes((0.04, 0.04, 0.92, 0.92))
    ax.set(xlim=(0, 1), ylim=(0, 1), frame_on=False, xticks=[], yticks=[])
    ax.text(0, 1, literal(title, 46), size=19 if len(title) <= 36 else 15, weight="bold", va="top")
    lines = literal(fill(subtitle, 62, max_lines=2, placeholder="…"), 130)
    ax.text(0, 0.88, lines, size=SMALL, color=PALETTE[0], va="top", linespacing=1)
    longest = max(p for _, p, _, _ in bars) or 1
    for row, (name, p, text, colour) in enumerate(bars):
        height, length = 0.68 - 0.122 * row, 0.41 * p / longest
        ax.text(0, height, literal(name, LONGEST_NAME), size=TYPE + 1, va="center")
        ax.barh(height, length, 0.085, 0.42, color=colour)
        ax.text(0.43 + length, height, text, size=TYPE + 1, weight="bold", va="center")
    ax.text(0, 0, literal(byline, 64), size=SMALL, color="#505a64", va="bottom")
    return ax


def through_the_day(odds: pd.DataFrame, players: Sequence[str], title: str, goal: str, ax: Axes) -> Axes:
    """`odds` has a row for each player, and a column for each moment."""
    from matplotlib.dates import AutoDateLocator, DateFormatter

    leading = odds.loc[odds.max(axis=1).nlargest(MOST_LINES).index]
    ax, colour = canvas(ax, title, "Time (UTC)", f"Chance of {goal}"), colours(players, leading.index)
    for name, line in leading.iterrows():
        ax.plot(line.index, line, color=colour[name], linewidth=2, drawstyle="steps-post", clip_on=False)
    first, last = odds.columns[[0, -1]]
    ax.set(xlim=(min(first, last - pd.Timedelta(seconds=10)), last), ylim=(0, min(1, 1.1 * odds.max(axis=None))))
    ax.xaxis.set_major_locator(AutoDateLocator(minticks=2, maxticks=6))
    ax.xaxis.set_major_formatter(DateFormatter("%H:%M" if last - first > pd.Timedelta(minutes=10) else "%H:%M:%S"))
    name_lines(ax, dict(leading.iloc[:, -1]), colour)
    in_percent(ax.yaxis)
    return ax


def heat_map(table: pd.DataFrame, title: str, x: str, ax: Axes) -> Axes:
    ax = canvas(ax, title, x, height=1.6 + 0.34 * len(table))
    text = (lambda p: f"{100 * p:.0f}" if p >= 0.005 else "") if table.shape[1] <= MOST_FIGURES else None
    shaded_cells(
        ax, table.to_numpy() * (1 if text else 100), text, "Blues", (0, table.max(axis=None) * (1 if text else 100))
    )
    step = 1 + (table.shape[1] - 1) // 9
    ax.set_xticks(range(0, table.shape[1], step), [f"{label:g}" for label in table.columns[::step]])
    ax.set_yticks(range(len(table)), [literal(name, LONGEST_NAME) for name in table.index])
    return ax


def by_colour(table: pd.DataFrame, players: Sequence[str], ax: Axes) -> Axes:
    ax, colour = (
        canvas(
            ax,
            "Against this field, as White (○) and Black (●)",
            "Chance of a draw",
            "Chance of a win",
            5 + 0.13 * len(table),
        ),
        colours(players, table.index),
    )
    for name, own in table.iterrows():
        draws, wins = own[["draw_as_white", "draw_as_black"]], own[["win_as_white", "win_as_black"]]
        ax.plot(
            draws,
            wins,
            color=colour[name],
            linewidth=1,
            label=f" {literal(name, LONGEST_NAME)}",
            marker="o",
            markersize=10,
        )
        ax.plot(
            draws.iloc[0],
            wins.iloc[0],
            "o",
            color=colour[name],
            markerfacecolor="white",
            markersize=10,
            markeredgewidth=2,
        )
    ax.margins(0.12)
    (left, right), (low, high) = ax.get_xlim(), ax.get_ylim()
    for score in np.arange(0.05, 1, 0.05 if high - low < 0.5 else 0.1):
        ax.axline((0, score), slope=-0.5, color="#cccccc", linewidth=0.8, zorder=0)
        if low < score - left / 2 < high - 0.04 * (high - low):
            ax.text(left, score - left / 2, f" {score:.2f}", color="#666666", va="bottom", fontsize=SMALL)
    ax.set(xlim=(left, right), ylim=(low, high))
    legend_below(ax, 2, title="Grey lines: equal expected score")
    in_percent(ax.xaxis, ax.yaxis)
    return ax


def lengths(games: np.ndarray, chances: dict[str, np.ndarray], marked: int, title: str, ax: Axes) -> Axes:
    ax, colour = canvas(ax, title, "Games in the match", "Chance"), dict(zip(chances, PALETTE, strict=False))
    for (name, values), dashes in zip(chances.items(), DASHES, strict=False):
        ax.plot(games, values, dashes, color=colour[name], linewidth=2.5)
    at = int(abs(games - marked).argmin())
    ax.plot(games[at], (wins := next(iter(chances.values())))[at], "o", color=PALETTE[0])
    ax.annotate(
        f"{games[at]:,} games: {percent(wins[at], exact=True)}",
        (games[at], wins[at]),
        (8, -18),
        textcoords="offset points",
        size=TYPE - 1,
    )
    ax.set(xlim=(0, games[-1]), ylim=(0, 1.02))
    name_lines(ax, {name: values[-1] for name, values in chances.items()}, colour)
    in_percent(ax.yaxis)
    return ax
