"""`Backtest`: how well some models would have forecast past events."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from halfpoint.display.json_values import records
from halfpoint.display.plots import studies as plots
from halfpoint.display.plots.canvas import Axes
from halfpoint.studies.shared.result import Study
from halfpoint.system.notices import Notice
from halfpoint.system.provenance import Provenance


@dataclass(frozen=True, eq=False, repr=False)
class Backtest(Study):
    """`table` has each model's scores. `X_se` is a standard error clustered by event, and `X_vs_B` the
    paired difference from the baseline B. `calibration` sets forecast chances against what happened, and
    `by_event` has the main scores of each event."""

    kind: ClassVar[str] = "backtest"

    events: int
    games: int
    table: pd.DataFrame
    calibration: pd.DataFrame
    by_event: pd.DataFrame
    about: Mapping[str, Any]
    notices: tuple[Notice, ...]
    provenance: Provenance

    def plot_calibration(self, ax: Axes = None) -> Axes:
        """How often outcomes happened, against the chances that they were given."""
        return plots.calibration(self.calibration, ax)

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint backtest --json` prints."""
        tables = {"rows": self.table, "calibration": self.calibration, "by_event": self.by_event}
        counts = {"events": self.events, "games": self.games, **self.about}
        return {
            **counts,
            **{name: records(table) for name, table in tables.items()},
            "notices": list(self.notices),
            "record": self.record,
        }
