"""`Elicitation`: priors that say what someone believes about chess."""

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
class Elicitation(Study):
    """`priors` are those that differ from the model's own, ready for `priors=`. `table` has each statement's 90%
    interval as asked, as achieved and as it was before; `unstated` has the last two for what was not spoken of.
    `warnings` names any statement that was not `met`."""

    kind: ClassVar[str] = "elicit"

    model: str
    priors: Mapping[str, str]
    table: pd.DataFrame
    unstated: pd.DataFrame
    warnings: tuple[str, ...]
    notices: tuple[Notice, ...]
    provenance: Provenance

    def plot_intervals(self, ax: Axes = None) -> Axes:
        """Each statement's interval: asked, achieved, and under the priors that it started from."""
        return plots.asked_and_achieved(self.table, ax)

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint elicit --json` prints."""
        texts = {"warnings": list(self.warnings), "notices": list(self.notices), "record": self.record}
        return {
            "model": self.model,
            "priors": dict(self.priors),
            "rows": records(self.table),
            "unstated": records(self.unstated),
            **texts,
        }
