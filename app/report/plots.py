"""Plots of the studies' tables."""

import pandas as pd

from halfpoint.data.canvas import TYPE, Axes, canvas, colours, in_percent, literal


def calibration(bins: pd.DataFrame, ax: Axes) -> Axes:
    ax = canvas(ax, "Do the chances come true as often as they say?", "Chance given", "How often it happened", 6)
    ax.plot([0, 1], [0, 1], color="#bbbbbb", linewidth=1)
    colour, markers = colours(bins["model"]), "osD^vP<>"
    enough = bins[bins["count"] >= min(20, bins["count"].max())]
    for at, (model, own) in enumerate(enough.groupby("model", sort=False)):
        style = {"color": colour[model], "marker": markers[at % len(markers)], "linewidth": 1.2}
        ax.errorbar(
            own["forecast"], own["observed"], 2 * own["observed_se"].fillna(0), label=f" {literal(model)}", **style
        )
    ax.legend(frameon=False, fontsize=TYPE - 1, title="Bars: two standard errors", loc="upper left")
    ax.set(xlim=(0, 1), ylim=(0, 1))
    in_percent(ax.xaxis, ax.yaxis)
    return ax
