"""The standings as they are, and the crosstable behind them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.plain import records
from halfpoint.data.results import HALVES
from halfpoint.data.shape import SCORING
from halfpoint.tournament.cards import deal
from halfpoint.tournament.ranking import by_points

LARGEST_GRID = 30


@dataclass(frozen=True, eq=False, repr=False)
class Standings:
    """`table` has each player's rank, points and tie-breaks, in rank order."""

    event: Event
    table: pd.DataFrame
    notices: tuple[str, ...]

    def __repr__(self) -> str:
        return "\n".join([f"<Standings of {self.event.name!r}>", str(self.table), *self.notices])

    @cached_property
    def crosstable(self) -> pd.DataFrame:
        """Each player's results against each other: 1, ½ or 0; + or - for a forfeit; a dot if pending.

        Past 30 players the columns are rounds, and `12w1` is a win with White against row 12.
        """
        games = self.event.games
        games = games[games["status"].isin(SCORING)]
        row_of = {name: row for row, name in enumerate(self.table.index, 1)}
        grid = len(row_of) <= LARGEST_GRID
        if not grid:
            games = games[games["round"].fillna(99) <= LARGEST_GRID]
        cells: dict[tuple[str, int | str], list[str]] = {}
        columns = (games[name].tolist() for name in ("round", "white", "black", "result", "status"))
        for number, white, black, result, status in zip(*columns, strict=True):
            for side, (name, other) in enumerate(((white, black), (black, white))):
                mark = "·" if status == "pending" else ("0½1" if status == "played" else "-½+")[HALVES[result][side]]
                if name and grid:
                    cells.setdefault((name, row_of.get(other, "bye")), []).append(mark)
                elif name:
                    cells.setdefault((name, number), []).append(
                        f"{row_of[other]}{'wb'[side]}{mark}" if other else f"bye{mark}"
                    )
        labels = {label for _, label in cells} | (set(row_of.values()) if grid else set())
        ordered = sorted(labels, key=lambda label: (label == "bye", label))
        rows = [[_cell(cells.get((name, label), []), grid) for label in ordered] for name in row_of]
        return pd.DataFrame(rows, self.table.index, ordered, object)

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint standings --json` prints."""
        tiebreaks = [name for name in self.table if name in self.event.rules.tiebreaks]
        players = records(self.table.reset_index())
        for player in players:
            player["tiebreaks"] = {name: player.pop(name) for name in tiebreaks}
        return {
            "event": self.event.name,
            "format": self.event.format,
            "rules": self.event.rules.name,
            "players": players,
            "counts": self.event.counts,
            "notices": list(self.notices),
        }


def standings_of(event: Event) -> Standings:
    points = deal(event.games[event.games["status"].isin(SCORING)], event.players)[0].points
    table = pd.DataFrame(
        {"rank": by_points(points)[:, 0] + 1, "points": points[:, 0] / 2, "rating": event.ratings.to_numpy()},
        pd.Index(event.players, name="name"),
    )
    return Standings(event, table.sort_index().sort_values("rank", kind="stable"), event.notices)


def _cell(marks: list[str], grid: bool) -> str:
    if len(marks) > 24 and grid:
        return f"+{marks.count('1') + marks.count('+')} ={marks.count('½')} -{marks.count('0') + marks.count('-')}"
    return ("" if grid else " ").join(marks)
