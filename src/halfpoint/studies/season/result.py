"""`SeasonOdds`: the tour points so far, and how the season may end."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from halfpoint.data.season import Leg, Season
from halfpoint.display.json_values import records
from halfpoint.studies.shared.result import Study
from halfpoint.system.notices import Notice
from halfpoint.system.provenance import Provenance
from halfpoint.tournament.goals.goal import Goal


@dataclass(frozen=True, eq=False, repr=False)
class SeasonOdds(Study):
    """How a season may end.

    Attributes
    ----------
    table : each player's `tour_points` from the finished legs, `expected_tour_points` and `p_win`; and `p_top` where
        some qualify. Those who end level on tour points split their places.
    by_leg : the tour points from each finished leg, whether or not it is among a player's best.
    by_place : for each `player` and `place` in the current leg, its chance `p`, and then `p_win` and `p_top`.
        A place that is shared counts as the highest of those shared.
    """

    kind: ClassVar[str] = "season"

    season: Season
    table: pd.DataFrame
    by_leg: pd.DataFrame
    by_place: pd.DataFrame
    goals: Sequence[Goal]
    sims: int
    about: Mapping[str, Any]
    notices: tuple[Notice, ...]
    provenance: Provenance

    @property
    def current_leg(self) -> Leg | None:
        """The first that is not finished."""
        return next((leg for leg in self.season.legs if leg.name not in self.by_leg), None)

    def state_of(self, leg: Leg) -> str:
        return "finished" if leg.name in self.by_leg else "under way" if leg.event.counts["played"] else "announced"

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint season --json` prints."""
        players = records(self.table.reset_index())
        for player in players:
            own = self.by_place[self.by_place["player"] == player["name"]].drop(columns="player")
            player |= {"by_leg": self.by_leg.loc[player["name"]].dropna().to_dict(), "by_place": records(own)}
            player.setdefault("p_top", None)
        return {
            "season": self.season.name,
            "legs": [{"name": leg.name, "state": self.state_of(leg)} for leg in self.season.legs],
            "current_leg": self.current_leg and self.current_leg.name,
            "best": self.season.best,
            **self.about,
            "sims": self.sims,
            "players": players,
            "notices": list(self.notices),
            "record": self.record,
        }
