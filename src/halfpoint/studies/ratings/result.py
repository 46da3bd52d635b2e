"""`Ratings`: each player's strength, today and through time."""

from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from halfpoint.display.json_values import records
from halfpoint.display.plots import ratings as plots
from halfpoint.display.plots.canvas import Axes
from halfpoint.inference.fit import Fit
from halfpoint.studies.shared.result import Study
from halfpoint.system.errors import InputError
from halfpoint.system.notices import Notice
from halfpoint.system.provenance import Provenance

ACTIVE_FOR = pd.Timedelta(days=730)
PLOTTED_HISTORIES, PLOTTED_TODAY = 6, 20


@dataclass(frozen=True, eq=False, repr=False)
class Ratings(Study):
    """Strengths are in Elo points, with 0 for the average player of these games.

    Attributes
    ----------
    table : each player's `strength` on the last date of the games, with its `sd` and 95% interval.
    history : the same on each `date` that each `player` played. It draws on their later games too.
    fit : the `Fit` behind them, which can predict.
    """

    kind: ClassVar[str] = "ratings"

    name: str
    table: pd.DataFrame
    history: pd.DataFrame
    fit: Fit
    players: tuple[str, ...]  # whose history was asked for
    notices: tuple[Notice, ...]

    @property
    def provenance(self) -> Provenance:
        return self.fit.provenance

    @property
    def about(self) -> dict[str, Any]:
        return self.fit.about

    @property
    def as_of(self) -> str:
        """The last date of the games, or "" if they have none."""
        return "" if pd.isna(last := self.table["last_played"].max()) else f"{last:%Y-%m-%d}"

    @property
    def active(self) -> pd.DataFrame:
        """The rows of `table` of those who played in its last two years."""
        last = self.table["last_played"]
        return self.table[~(last < last.max() - ACTIVE_FOR)]

    @property
    def has_history(self) -> bool:
        return bool(self.as_of) and len(self.history) > len(self.table)

    def plot_history(self, ax: Axes = None) -> Axes:
        """The chosen players' strength through time, or else the strongest's."""
        if not self.has_history:
            raise InputError("No player's strength changes here, so there is no history. Try the plot 'today'.")
        names = self.players or self.active.index[:PLOTTED_HISTORIES]
        return plots.histories({name: self.history[self.history["player"] == name] for name in names}, ax)

    def plot_today(self, ax: Axes = None) -> Axes:
        """The strongest players, with their intervals."""
        return plots.today(self.active.head(PLOTTED_TODAY), self.as_of, ax)

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint ratings --json` prints."""
        table = self.table.assign(last_played=self.table["last_played"].dt.strftime("%Y-%m-%d"))
        return {
            **self.about,
            "games": len(self.fit.games),
            "as_of": self.as_of or None,
            "table": records(table.reset_index()),
            "history": records(self.history.assign(date=self.history["date"].dt.strftime("%Y-%m-%d"))),
            "notices": list(self.notices),
            "record": self.record,
        }
