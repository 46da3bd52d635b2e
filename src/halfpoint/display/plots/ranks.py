"""The plot of a simulation-based calibration."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from halfpoint.display.plots.canvas import DASHES, PALETTE, Axes, canvas, legend_below, literal

MOST_LINES, MOST_NAMED = 200, 4


def rank_ecdfs(
    ecdfs: pd.DataFrame, failing: Sequence[str], band: tuple[np.ndarray, np.ndarray], title: str, ax: Axes
) -> Axes:
    """From a column for each parameter, by rank. The worst of those `failing` are named."""
    ax = canvas(ax, title, "Rank of the true value among its draws", "ECDF less the uniform's", height=4.9)
    grid, named = ecdfs.index.to_numpy(), list(failing[:MOST_NAMED])
    excess, (lower, upper) = ecdfs.sub(grid, axis=0), np.array(band) - grid
    ax.fill_between(grid, lower, upper, color=PALETTE[0], alpha=0.12, linewidth=0, label="As chance allows")
    others = [name for name in ecdfs.columns[:: len(ecdfs.columns) // MOST_LINES + 1] if name not in named]
    for at, name in enumerate(others):
        label = None if at else "Other parameters" if named else "Each parameter"
        ax.plot(grid, excess[name], color="#777777", alpha=0.45, linewidth=0.8, label=label)
    for name, colour, dashes in zip(named, PALETTE[1:], DASHES, strict=False):
        ax.plot(grid, excess[name], dashes, color=colour, linewidth=2.2, label=literal(name, 24))
    ax.set_xlim(0, 1)
    legend_below(ax, 2)
    return ax
