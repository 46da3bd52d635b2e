"""Each player's odds by round, as a chart that gives exact values, with a table behind it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from halfpoint.display.document import Table
from halfpoint.display.legend import Legend
from halfpoint.display.page import Part, Widget

MOST_TICKS = 8
LEAST_DRAWN = 0.002


class Step(NamedTuple):
    short: str
    name: str

    @classmethod
    def after(cls, number: int) -> "Step":
        return cls(str(number), f"After round {number}") if number else cls("Start", "At the start")

    @classmethod
    def during(cls, number: int | None) -> "Step":
        return cls("Now", f"During round {number}")


def chart(
    chances: pd.DataFrame, texts: pd.DataFrame, steps: Sequence[Step], legend: Legend, side: str, goal: str
) -> Part:
    """The two tables have a row for each player and a column for each step. `goal` is in words."""
    level = next(level for level in (0.02, 0.05, 0.1, 0.25) if 4 * level >= min(chances.max(axis=None), 1))
    across, every = np.linspace(0, 100, len(steps)), -(-len(steps) // MOST_TICKS)

    def row(name: str) -> dict[str, Any]:
        own = chances.loc[name]
        points = " ".join(f"{x:.1f},{100 - 25 * p / level:.1f}" for x, p in zip(across, own, strict=True) if p >= 0)
        return {
            "key": name,
            "name": legend.name(name),
            "colour": legend.colour(name),
            "faint": name not in legend.colours,
            "points": points if name in legend.colours or own.max() >= LEAST_DRAWN else "",
            "chances": own.fillna(-1).round(5).tolist(),
            "texts": texts.loc[name].tolist(),
        }

    content = {
        "rows": list(map(row, chances.index)),
        "steps": [
            {"at": round(across[at], 1), "name": step.name, "tick": "" if (len(steps) - 1 - at) % every else step.short}
            for at, step in enumerate(steps)
        ],
        "ticks": [{"at": 25 * count, "text": f"{count * level:.0%}"} for count in range(5)],
        "description": f"A line for each {side}'s chance of {goal}, round by round",
    }
    return Widget("timeline", content)


def as_table(texts: pd.DataFrame, steps: Sequence[Step], side: str) -> Table:
    return Table((side.capitalize(), *(step.short for step in steps)), [tuple(row) for row in texts.itertuples()])
