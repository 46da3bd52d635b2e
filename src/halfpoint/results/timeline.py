"""`Timeline`: the odds after every round."""

from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.display.json_values import records
from halfpoint.display.plots import studies as plots
from halfpoint.display.plots.canvas import Axes
from halfpoint.display.result import Result, Summary
from halfpoint.system.provenance import Provenance
from halfpoint.tournament.goal import TITLE, Goal
from halfpoint.tournament.standings import contenders

TIMELINE_COLUMNS = ["points", "expected_points", "p_win", "p_win_se", "status", "p_top", "p_top_se", "status_top"]


@dataclass(frozen=True, eq=False, repr=False)
class Timeline(Result):
    """`table` has a row for each round and player. Round 0 is the eve of the event."""

    kind: ClassVar[str] = "timeline"

    event: Event
    table: pd.DataFrame
    said: pd.DataFrame  # the chances that each game was given before its round
    notices: tuple[str, ...]
    provenance: Provenance
    goal: Goal = TITLE

    def _summary(self) -> Summary:
        return f"Timeline of {self.event.name}", self.odds.round(3), self.notices

    @property
    def odds(self) -> pd.DataFrame:
        """The chance of the goal, with a row for each player, the present favourite first."""
        wide = self.table.pivot(index="player", columns="after_round", values=self.goal.chance)
        return wide.sort_values(list(wide.columns[::-1]), ascending=False)

    def plot_odds(self, ax: Axes = None) -> Axes:
        """The leaders' odds by round."""
        return plots.odds_by_round(self.odds, contenders(self.event), self.event.name, self.goal.words, ax)

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint timeline --json` prints."""
        return {
            "event": self.event.name,
            "goal": self.goal.name,
            "rows": records(self.table),
            "notices": list(self.notices),
            "record": self.record,
        }
