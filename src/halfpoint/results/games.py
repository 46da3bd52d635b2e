"""`Games`: an event as a table that `load` reads back, with its true values if it is simulated."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats.table import format_of
from halfpoint.data.games import PAIR, SIDES, by_pair, games_digest, played
from halfpoint.data.reading.true_values import TRUTH_COLUMN
from halfpoint.display.json_values import records
from halfpoint.display.result import Result, Summary
from halfpoint.system.provenance import Provenance
from halfpoint.system.versions import versions


@dataclass(frozen=True, eq=False, repr=False)
class Games(Result):
    kind: ClassVar[str] = "games"

    event: Event

    @cached_property
    def table(self) -> pd.DataFrame:
        games = self.event.games
        games = games[games["status"].isin(("played", "unplayed", "pending", "annulled"))].reset_index(drop=True)
        is_forfeit = (games["status"] == "unplayed") & (games["black"] != "")
        ratings = {
            f"{side}_rating": games[f"{side}_rating"].fillna(games[side].map(self.event.ratings)) for side in SIDES
        }
        games = games.assign(
            black=games["black"].replace("", "bye"),
            result=games["result"].mask(is_forfeit, games["result"] + " forfeit"),
            **ratings,
        )
        games = games.drop(columns=["status", "colours_known"], errors="ignore").dropna(axis=1, how="all")
        if "round" not in games and "id" not in games:  # or a pair's second game could be taken for a repeat
            games["id"] = range(1, len(games) + 1)
        if "round" in games and not format_of(self.event.shape).playoffs_in_rounds:
            games["round"] = _with_parts(games)
        if truth := self.event.as_read.truth:
            games[TRUTH_COLUMN] = truth.as_cells(len(games))
        return games

    @cached_property
    def provenance(self) -> Provenance:
        truth, games = self.event.as_read.truth, played(self.event.games)[["white", "black", "result"]]
        record = {
            "versions": versions(),
            "games_digest": games_digest(games),
            **({"seed": truth.seed} if truth else {}),
        }
        return Provenance(record, self.event.files)

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint simulate --json` prints."""
        truth = self.event.as_read.truth
        return {
            "event": self.event.name,
            **({"model": truth.model, "true_values": dict(truth.values)} if truth else {}),
            "games": records(self.table[[name for name in ("round", *SIDES, "result") if name in self.table]]),
            "notices": list(self.event.notices),
            "record": self.record,
        }

    def _summary(self) -> Summary:
        return self.event.name, self.table.drop(columns=TRUTH_COLUMN, errors="ignore"), self.event.notices


def _with_parts(games: pd.DataFrame) -> pd.Series:
    """The rounds; as 2.1, 2.2 and so on where two games would otherwise look like copies of one."""
    if not games[games["round"].notna() & (games["black"] != "bye")].duplicated(["round", *SIDES]).any():
        return games["round"]
    parts = by_pair(games).groupby(["round", *PAIR], dropna=False).cumcount() + 1
    return games["round"].astype("string") + "." + parts.astype("string")
