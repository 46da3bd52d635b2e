"""Plots of the studies' tables."""

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd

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

MOST_LINES = 8


def calibration(bins: pd.DataFrame, ax: Axes) -> Axes:
    ax = canvas(ax, "Do the chances come true as often as they say?", "Chance given", "How often it happened", 5.6)
    ax.plot([0, 1], [0, 1], color="#bbbbbb", linewidth=1)
    colour, markers = colours(bins["model"]), "osD^vP<>"
    enough = bins[bins["count"] >= min(20, bins["count"].max())]
    for at, (model, own) in enumerate(enough.groupby("model", sort=False)):
        style = {"color": colour[model], "marker": markers[at % len(markers)], "linewidth": 1.2}
        ax.errorbar(
            own["forecast"], own["observed"], 2 * own["observed_se"].fillna(0), label=f" {literal(model)}", **style
        )
    ax.legend(
        frameon=False, fontsize=TYPE - 1, title="Bars: two standard errors", title_fontsize=SMALL, loc="upper left"
    )
    ax.set(xlim=(0, 1), ylim=(0, 1))
    in_percent(ax.xaxis, ax.yaxis)
    return ax


def odds_by_round(odds: pd.DataFrame, players: Sequence[str], title: str, goal: str, ax: Axes) -> Axes:
    present = odds.iloc[:, -1].nlargest(MOST_LINES - 2).loc[lambda p: p >= 0.01].index
    leading = odds.loc[list(dict.fromkeys([*present, *odds.max(axis=1).nlargest(MOST_LINES).index]))[:MOST_LINES]]
    some = f"\n({len(leading)} of {len(odds):,} players)" if len(leading) < len(odds) else ""
    ax, colour = canvas(ax, title, "After round", f"Chance of {goal}{some}"), colours(players, leading.index)
    for name, line in leading.iterrows():
        ax.plot(line.index, line, color=colour[name], linewidth=2.5, marker="o", markersize=4, clip_on=False)
    ax.set(xlim=(0, max(odds.columns[-1], 1)), ylim=(0, min(1, 1.1 * odds.max(axis=None))))
    ax.xaxis.get_major_locator().set_params(integer=True)
    name_lines(ax, dict(leading.iloc[:, -1]), colour)
    in_percent(ax.yaxis)
    return ax


def against_priors(
    rows: pd.DataFrame,
    value: str,
    what: str,
    name: str,
    cell: str,
    ax: Axes,
    in_words: Callable[[str], str],
    tipping: Mapping[str, Any] | None = None,
) -> Axes:
    """Odds, or else coefficients, against the width of one prior. With no widths, against each in turn."""
    who, error = "player" if "player" in rows else "parameter", f"{value}_se"
    cells = rows.drop_duplicates("prior")
    by_width = cells["width"].notna().all() and cells["width"].is_unique
    title = f"How much hangs on {'the' if name == 'careers' else 'the prior of'} {in_words(name)}" + (
        f" ({cell})" if cell else ""
    )
    across = f"Width of the prior of {in_words(name)}" if by_width else "Each choice that was tried"
    ax = canvas(ax, title, across, what[0].upper() + what[1:])
    rows = rows.assign(x=rows["width"] if by_width else pd.factorize(rows["prior"])[0]).sort_values("x")
    colour = colours(rows[who])
    if who == "parameter" and (own := rows[who].str.partition("[")[0] == name).any():
        rows = rows[own]
    leading = abs(rows[value]).groupby(rows[who]).max().nlargest(MOST_LINES).index
    for label in leading:
        line = rows[rows[who] == label]
        style = {"color": colour[label], "linewidth": 2.5, "marker": "o", "linestyle": "-" if by_width else ":"}
        ax.errorbar(line["x"], line[value], 2 * line[error].fillna(0), **style)
    ticks = rows.drop_duplicates("x")
    if by_width:
        ax.set_xscale("log")
        widths = _spaced_out(ticks["x"].to_numpy())
        ax.set_xticks(widths, [f"{width:.2g}" if width < 100 else f"{width:.0f}" for width in widths])
        ax.minorticks_off()
    else:
        ax.set_xticks(
            ticks["x"],
            [literal(text.partition("=")[2] or text, 30).replace("; ", "\n") for text in ticks["prior"]],
            rotation=25,
            ha="right",
            size=SMALL,
        )
    if tipping:
        ax.axvline(tipping["width"], color="#555555", linestyle="--", linewidth=1.2)
        ax.axhline(tipping["threshold"] or tipping[value], color="#555555", linestyle="--", linewidth=1.2)
        ax.set_xlabel(literal(f"{across}, tipping at {tipping['width']:.3g}"), fontsize=TYPE)
    if who == "player":
        ax.set_ylim(0, 1)
        in_percent(ax.yaxis)
    ends, label_of = rows.groupby(who)[value].last()[leading], str if who == "player" else in_words
    name_lines(ax, dict(ends.rename(label_of)), {label_of(name): own for name, own in colour.items()})
    return ax


def _spaced_out(widths: np.ndarray) -> list[float]:
    """Those that have room for a label on a log scale."""
    kept = [widths[0]]
    for width in widths[1:]:
        if np.log(width / kept[-1]) > np.log(widths[-1] / widths[0]) / 6:
            kept.append(width)
    return kept


def over_two_priors(table: pd.DataFrame, name: str, what: str, are_odds: bool, cell: str, ax: Axes) -> Axes:
    title = f"{name}: {what}" + (f" ({cell})" if cell else "")
    ax = canvas(ax, title, table.columns.name, table.index.name, height=min(2.2 + 0.45 * len(table), 7))
    values = table.to_numpy() * (100 if are_odds else 1)
    text = ("{:.1f}%" if are_odds else "{:.3g}").format if table.shape[1] <= 7 and len(table) <= 14 else None
    shaded_cells(ax, values, text, "Blues", (np.nanmin(values) - 0.15 * np.nanstd(values), np.nanmax(values)))
    for axis, labels in ((ax.xaxis, table.columns), (ax.yaxis, table.index)):
        step = -(-len(labels) // (7 if axis is ax.xaxis else 14))
        texts = [literal(label, 24) if isinstance(label, str) else f"{label:.3g}" for label in labels[::step]]
        axis.set_ticks(range(0, len(labels), step), texts)
    if isinstance(table.columns[0], str):
        ax.tick_params(axis="x", rotation=25)
    ax.invert_yaxis()
    return ax


def asked_and_achieved(table: pd.DataFrame, ax: Axes) -> Axes:
    ax = canvas(ax, "What was asked, and what the priors say", "90% interval", height=2 + 0.8 * len(table))
    for shift, kind, colour in ((-0.24, "asked", PALETTE[1]), (0, "achieved", PALETTE[0]), (0.24, "before", "#999999")):
        lower, upper, rows = table[f"{kind}_lower"], table[f"{kind}_upper"], np.arange(len(table)) + shift
        ax.barh(rows, upper - lower, 0.18, lower, color=colour, edgecolor=colour, label=kind.capitalize())
    ax.use_sticky_edges = False
    ax.set_yticks(range(len(table)), [fill(name, 16) for name in table["statistic"]])
    ax.set_ylim(len(table) - 0.5, -0.5)
    in_percent(ax.xaxis)
    legend_below(ax, 3, handlelength=1)
    return ax


def held_out(table: pd.DataFrame, ax: Axes) -> Axes:
    table = table[table["model"] != "chance"].assign(label=lambda rows: rows["model"] + ", " + rows["method"])
    colour, what = colours(table["label"]), "Held-out log-likelihood"
    # Labels that name priors are long and differ only near the end, so they are wrapped and not cut.
    in_full = {
        label: literal(fill(label, 26 if table["train_size"].nunique() == 1 else 44), 200) for label in table["label"]
    }
    if table["train_size"].nunique() == 1:
        ax = canvas(ax, "Higher is better", "Held-out log-likelihood ± 1 s.e.", height=2 + 0.5 * len(table))
        for row, cell in enumerate(table.itertuples()):
            ax.errorbar(cell.log_lik, row, xerr=cell.se, color=colour[cell.label], marker="o", linewidth=2.5)
        ax.set_yticks(range(len(table)), [in_full[label] for label in table["label"]])
        ax.set_ylim(len(table) - 0.5, -0.5)
        ax.locator_params(axis="x", nbins=4)
        return ax
    ax = canvas(ax, "Higher is better", "Games learnt from", what)
    for (label, line), dashes in zip(table.groupby("label"), cycle(DASHES)):
        style = {"color": colour[label], "linewidth": 2.5, "marker": "o", "label": f" {in_full[label]}"}
        ax.plot(line["train_size"], line["log_lik"], dashes, **style)
    ax.set_xscale("log")
    ax.set_xticks(sizes := table["train_size"].unique(), [f"{size:,}" for size in sizes])
    ax.minorticks_off()
    if max(map(len, in_full)) <= LONGEST_NAME:
        name_lines(ax, dict(table.groupby("label")["log_lik"].last()), colour)
    else:
        legend_below(ax, 1, handlelength=3.5)
    return ax


def prior_predictive(draws: pd.DataFrame, ax: Axes) -> Axes:
    spread = "Points from first to last" in draws
    y = "Points from first to last" if spread else "White's score"
    ax = canvas(ax, "What the prior expects: a dot is a simulated event", "Draw rate", y)
    ax.plot(draws["Draw rate"], draws[y], "o", color=PALETTE[0], alpha=0.2, markeredgewidth=0)
    ax.update_datalim([(0, 0), (1, 1)])  # limits that are set would clip another plot on a shared axis
    ax.set_xlim(0, 1)
    in_percent(ax.xaxis, *([] if spread else [ax.yaxis]))
    return ax


def posterior_predictive(table: pd.DataFrame, ax: Axes) -> Axes:
    table = table.head(24)
    ax = canvas(
        ax, "Replays under the posterior, and what happened", "Games, or points", height=2.2 + 0.32 * len(table)
    )
    ax.hlines(
        range(len(table)), table["lower_95"], table["upper_95"], color=PALETTE[5], linewidth=9, label="95% of replays"
    )
    ax.plot(table["observed"], range(len(table)), "D", color="black", label="Observed")
    ax.set_yticks(range(len(table)), [literal(name, 30) for name in table["statistic"]])
    ax.set_ylim(len(table) - 0.5, -0.5)
    legend_below(ax, 2)
    return ax
