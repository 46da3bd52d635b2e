"""`Comparison`: the scores of models and methods on held-out games."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from halfpoint.data.results import OUTCOMES
from halfpoint.display.json_values import records
from halfpoint.display.plots import studies as plots
from halfpoint.display.plots.canvas import Axes
from halfpoint.studies.shared.result import Study
from halfpoint.system.notices import Notice
from halfpoint.system.provenance import Provenance


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Study):
    """`table` has a row for each model, method and training size. `log_lik` is the mean for a held-out game,
    and `vs_best` and `vs_base_rate` are paired differences. `confusion` counts actual against predicted,
    over all the splits, and `train_confusion` does so for the training games."""

    kind: ClassVar[str] = "compare"

    games: int
    how: str
    table: pd.DataFrame
    about: Mapping[str, Any]
    findings: tuple[str, ...]
    notices: tuple[Notice, ...]
    provenance: Provenance

    def plot_scores(self, ax: Axes = None) -> Axes:
        """Each model's held-out score, against the number of training games if that varies."""
        return plots.held_out(self.table, ax)

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint compare --json` prints."""
        rows = records(self.table)
        for row in rows:
            row["by_outcome"] = {name: row.pop(f"log_lik_{name}") for name in OUTCOMES}
        texts = {"findings": list(self.findings), "notices": list(self.notices), "record": self.record}
        return {"games": self.games, "how": self.how, **self.about, "rows": rows, **texts}
