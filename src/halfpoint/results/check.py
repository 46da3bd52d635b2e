"""`Check`: simulated replays of an event, beside what happened."""

from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from halfpoint.display.json_values import records
from halfpoint.display.plots import studies as plots
from halfpoint.display.plots.canvas import Axes
from halfpoint.display.result import Result, Summary
from halfpoint.system.provenance import Provenance


@dataclass(frozen=True, eq=False, repr=False)
class Check(Result):
    """`table` has each statistic's median and 95% interval over simulated replays. The prior replays the whole
    schedule, and the posterior the games played, beside what was `observed`. `p_above` is the chance of a replay
    above that, counting a tie as half: near 0 or 1, the model can't reproduce it. Points are 1, ½, 0. The rows of
    `underlying` are the prior's rates themselves, without the luck of the games, which are what `elicit` sets."""

    kind: ClassVar[str] = "check"

    model: str
    table: pd.DataFrame
    _prior_draws: pd.DataFrame
    notices: tuple[str, ...]
    provenance: Provenance

    def plot_prior(self, ax: Axes = None) -> Axes:
        """The draw rates and spreads of final scores that the prior expects."""
        return plots.prior_predictive(self._prior_draws, ax)

    def plot_posterior(self, ax: Axes = None) -> Axes:
        """The outcome counts and the scores, against their replays."""
        return plots.posterior_predictive(self.table[self.table["check"] == "posterior"], ax)

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint check --json` prints."""
        return {"model": self.model, "rows": records(self.table), "notices": list(self.notices), "record": self.record}

    def _summary(self) -> Summary:
        return f"Predictive checks of {self.model}", self.table.set_index(["check", "statistic"]), self.notices
