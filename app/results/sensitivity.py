"""`Sensitivity`: a conclusion under each of many priors."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from halfpoint.display.json_values import records
from halfpoint.display.plots import studies as plots
from halfpoint.display.plots.canvas import Axes
from halfpoint.display.result import Result, Summary
from halfpoint.system.errors import unknown
from halfpoint.system.provenance import Provenance

CELL = ["model", "method", "after_round"]


@dataclass(frozen=True, eq=False, repr=False)
class Sensitivity(Result):
    """`table` is tidy: a row for each cell of the grid and each player, or parameter, with Monte Carlo errors
    and that fit's diagnostics. `findings` says what moved. After power-scaling, `psense` has ArviZ's summary."""

    kind: ClassVar[str] = "sensitivity"

    table: pd.DataFrame
    about: Mapping[str, Any]
    findings: tuple[str, ...]
    notices: tuple[str, ...]
    provenance: Provenance
    psense: pd.DataFrame | None = None

    @property
    def wide(self) -> pd.DataFrame:
        """Title odds, or posterior means, with a row for each cell. The favourite, or what moves most, comes first."""
        who, value = ("player", "p_win") if "player" in self.table else ("parameter", "mean")
        keys = [*(name for name in CELL if self.table[name].nunique() > 1), "prior"]
        wide = self.table.pivot_table(value, keys, who, sort=False)
        order = (
            wide.mean()
            if who == "player"
            else (wide.max() - wide.min()) / self.table.groupby(who)["sd"].median().fillna(1)
        )
        return wide[order[wide.columns].sort_values(ascending=False, kind="stable").index]

    def plot_widths(self, ax: Axes = None, prior: str | None = None) -> Axes:
        """The odds against the width of one prior, by default the one that moves them most.

        It shows the first model, method and round of the grid, and leaves out what reweighting could not reach.
        """
        first = self.table.groupby(CELL, dropna=False, sort=False).ngroup() == 0
        rows = self.table[first & self.table.get("reliable", True)]
        who, value = ("player", "p_win") if "player" in rows else ("parameter", "mean")
        moved = rows.groupby(["varied", who])[value].agg(np.ptp).groupby("varied").max()
        if (prior := prior or moved.idxmax()) not in moved:
            raise unknown("varied prior", prior, moved.index)
        cell = [f"{name.replace('_', ' ')} {rows[name].iloc[0]}" for name in CELL if self.table[name].nunique() > 1]
        return plots.against_priors(rows[rows["varied"] == prior], str(prior), ", ".join(cell), ax)

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint sensitivity --json` prints."""
        psense = {} if self.psense is None else {"psense": records(self.psense)}
        return {
            **self.about,
            "rows": records(self.table),
            **psense,
            "findings": list(self.findings),
            "notices": list(self.notices),
            "record": self.record,
        }

    def _summary(self) -> Summary:
        return "Sensitivity to the prior", self.wide, (*self.findings, *self.notices)
