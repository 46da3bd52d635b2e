"""`Calibration`: where the true values ranked, and whether that is as chance would have it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import pandas as pd

from halfpoint.display.json_values import records
from halfpoint.display.plots import ranks as plots
from halfpoint.display.plots.canvas import Axes
from halfpoint.studies.calibrate import uniformity
from halfpoint.studies.shared.result import Study
from halfpoint.system.notices import Notice
from halfpoint.system.provenance import Provenance

FALSE_ALARMS = 0.01  # the most often that a right method fails, over all its parameters together


@dataclass(frozen=True, eq=False, repr=False)
class Calibration(Study):
    """`ranks` has each true value's rank among its draws, from 0 to 1, by run.

    `table` has a row for each parameter, and one for the log-likelihood. `p_value` is for the ranks being uniform, and
    `coverage_90` is how often the central 90% interval held the true value. `passed` allows for the number of rows.
    """

    kind: ClassVar[str] = "calibrate"

    ranks: pd.DataFrame
    about: Mapping[str, Any]
    notices: tuple[Notice, ...]
    provenance: Provenance

    @cached_property
    def table(self) -> pd.DataFrame:
        ranks = self.ranks.to_numpy()
        columns = {"p_value": uniformity.p_values(ranks), "coverage_90": (abs(ranks - 0.5) < 0.45).mean(axis=0)}
        return pd.DataFrame(columns, self.ranks.columns).reset_index()

    @property
    def least_p_value(self) -> float:
        """That a row may have, by Bonferroni's correction."""
        return FALSE_ALARMS / len(self.table)

    @property
    def failing(self) -> list[str]:
        worst_first = self.table.sort_values("p_value", kind="stable")
        return worst_first["parameter"][worst_first["p_value"] < self.least_p_value].tolist()

    @property
    def passed(self) -> bool:
        return not self.failing

    @property
    def title(self) -> str:
        return (
            f"Calibration of {self.about['model']} by {self.about['method']}: {'passed' if self.passed else 'failed'}"
        )

    def plot_ranks(self, ax: Axes = None) -> Axes:
        """Each parameter's ECDF of ranks, less the uniform's, in the band that a right method stays within."""
        runs = len(self.ranks)
        ecdfs = pd.DataFrame(uniformity.counts_below(self.ranks.to_numpy()) / runs, uniformity.GRID, self.ranks.columns)
        return plots.rank_ecdfs(ecdfs, self.failing, uniformity.band(runs, self.least_p_value), self.title, ax)

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint calibrate --json` prints."""
        verdict = {"passed": self.passed, "rows": records(self.table)}
        return {**self.about, **verdict, "notices": list(self.notices), "record": self.record}
