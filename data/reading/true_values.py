"""Simulated games say that they are, and carry the values that made them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import batched
from typing import Any

import pandas as pd

from halfpoint.system.notices import Notice, Weight, notify, pass_on

TRUTH_COLUMN = "true_values"  # of a table of simulated games. Its first rows hold a `Truth`, as JSON
MARK = "(simulated)"  # ends their event's name
VALUES_IN_A_CELL = 200  # which is well within what a spreadsheet keeps


@dataclass(frozen=True)
class Truth:
    model: str
    seed: int
    values: Mapping[str, float]  # under the names that a fit's table has
    shape: Mapping[str, Any] = field(default_factory=dict)  # `format` and `rounds`, which a table can't always show

    @property
    def notice(self) -> Notice:
        return Notice("source", f"These results are simulated, from {self.model} with seed {self.seed}.", Weight.REMARK)

    def as_cells(self, rows: int) -> list[Any]:
        at_once = max(VALUES_IN_A_CELL, -(-len(self.values) // rows))
        head = {"model": self.model, "seed": self.seed, "shape": dict(self.shape)}
        cells = [head | {"values": dict(some)} for some in batched(self.values.items(), at_once)]
        return [*cells, *[""] * (rows - len(cells))]


def without_truth(rows: pd.DataFrame) -> tuple[pd.DataFrame, Truth | None]:
    """Take the true values out of a table that `simulate` wrote."""
    if TRUTH_COLUMN not in rows:
        return rows, None
    cells = [
        text for text in rows[TRUTH_COLUMN].dropna().astype("str").str.replace("\xa0", " ").str.strip().unique() if text
    ]
    if not any(text.startswith('{"model"') for text in cells):  # a column of the user's own
        return rows, None
    try:
        truth = _merged(list(map(json.loads, cells)))
    except (AttributeError, KeyError, TypeError, ValueError):
        notify("source", "These results are simulated. Their true values are damaged or mixed, and were left out.")
        return rows.drop(columns=TRUTH_COLUMN), None
    pass_on([truth.notice])
    return rows.drop(columns=TRUTH_COLUMN), truth


def _merged(cells: list[dict[str, Any]]) -> Truth:
    ((model, seed),) = {(str(cell["model"]), int(cell["seed"])) for cell in cells}
    values = {name: float(value) for cell in cells for name, value in cell["values"].items()}
    if len(values) < sum(len(cell["values"]) for cell in cells):
        raise ValueError("a parameter has two values")
    shape = {
        key: kind(cells[0]["shape"][key])
        for key, kind in (("format", str), ("rounds", int))
        if key in cells[0]["shape"]
    }
    return Truth(model, seed, values, shape)
