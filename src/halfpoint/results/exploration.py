"""`Exploration`: the outcomes against each predictor."""

from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from halfpoint.display.json_values import records
from halfpoint.display.plots import predictors as plots
from halfpoint.display.plots.canvas import Axes
from halfpoint.display.result import Result, Summary
from halfpoint.system.errors import InputError, unknown
from halfpoint.system.provenance import Provenance


@dataclass(frozen=True, eq=False, repr=False)
class Exploration(Result):
    """`numbers` sums up each numeric column by outcome, `shares` has the outcomes' shares in each category, and
    `correlations` is Pearson's, between the numeric columns. `table` is the first two together."""

    kind: ClassVar[str] = "exploration"

    event: str
    games: int
    numbers: pd.DataFrame
    shares: pd.DataFrame
    correlations: pd.DataFrame
    notices: tuple[str, ...]
    provenance: Provenance

    @property
    def table(self) -> pd.DataFrame:
        return pd.concat([part for part in (self.numbers, self.shares) if not part.empty], ignore_index=True)

    def plot_numbers(self, ax: Axes = None, column: str | None = None) -> Axes:
        """Each numeric predictor by outcome."""
        return plots.boxes(_of_column(self.numbers, column, "numeric column"), ax)

    def plot_shares(self, ax: Axes = None, column: str | None = None) -> Axes:
        """The outcomes' shares in each category."""
        return plots.shares(_of_column(self.shares, column, "column of categories"), ax)

    def plot_correlations(self, ax: Axes = None) -> Axes:
        """The correlations between the numeric predictors."""
        if len(self.correlations) < 2:
            raise InputError("Correlations need two numeric columns. Give them with --column.")
        return plots.correlations(self.correlations, ax)

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint explore --json` prints."""
        return {
            "event": self.event,
            "games": self.games,
            "numbers": records(self.numbers),
            "shares": records(self.shares),
            "correlations": dict(zip(self.correlations.index, records(self.correlations), strict=True)),
            "notices": list(self.notices),
            "record": self.record,
        }

    def _summary(self) -> Summary:
        if self.numbers.empty:
            return "Outcomes by category", self.shares.set_index(["column", "category"]), self.notices
        means = self.numbers.pivot_table("mean", "column", "outcome", sort=False)
        return "Each predictor's mean, by outcome", means, self.notices


def _of_column(table: pd.DataFrame, column: str | None, kind: str) -> pd.DataFrame:
    if table.empty:
        raise InputError(f"There is no {kind} here to plot. Give one with --column.")
    if column is not None and column not in set(table["column"]):
        raise unknown(kind, column, table["column"].unique())
    return table if column is None else table[table["column"] == column]
