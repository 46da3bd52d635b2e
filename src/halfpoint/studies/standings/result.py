"""`Standings`: the ranks, the tie-breaks and the crosstable."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats import table as data_formats
from halfpoint.data.games import armageddon_winners, games_digest
from halfpoint.display.json_values import records
from halfpoint.studies.shared.result import Study
from halfpoint.studies.standings import crosstable
from halfpoint.system.notices import Notice
from halfpoint.system.provenance import Provenance
from halfpoint.system.versions import own_versions
from halfpoint.tournament.formats.table import format_of

if TYPE_CHECKING:
    from halfpoint.data.phases.event import Phase


@dataclass(frozen=True, eq=False, repr=False)
class Standings(Study):
    """`table` has each player's rank, points and tie-breaks, and the rule that their tie was `split_by`.

    Where any were found, it has the `career` that each was given, and its `style`. In a team event `teams` has
    each team's rank, match points, game points and tie-breaks. In an event of phases `points` is the total, `by_phase`
    has its parts, and `of_phases` has the standings of each group of each phase.

    Where players have ratings, it has their `rating_change`, `performance` and `norms` so far. `norms` is also a table,
    with a row for each player and each norm that they could use: the games that count, and which conditions fail.
    """

    kind: ClassVar[str] = "standings"

    event: Event
    table: pd.DataFrame
    notices: tuple[Notice, ...]
    norms: pd.DataFrame | None = None
    of_teams: "Standings | None" = None
    of_phases: Mapping[str, Sequence["Standings"]] = field(default_factory=dict)  # by name: those of each group
    imagined: Event | None = None  # the same event under a what-if, whose results the crosstable has in brackets

    @property
    def as_ranked(self) -> "Standings":
        """Those of whoever is ranked."""
        return self.of_teams or self

    @property
    def teams(self) -> pd.DataFrame | None:
        return self.of_teams and self.of_teams.table.rename(columns={"points": "match_points"})

    @cached_property
    def by_phase(self) -> pd.DataFrame:
        """What each phase adds to each player's points, with its weight. NaN for one who is not in it."""
        columns = {
            phase.name: {
                name: phase.weight * points
                for own in self.of_phases[phase.name]
                for name, points in own.table["points"].items()
            }
            for phase in self.event.phases
        }
        return pd.DataFrame(columns, self.table.index, dtype=float)

    @cached_property
    def provenance(self) -> Provenance:
        games = self.event.games[["round", "white", "black", "result", "status", "white_rating", "black_rating"]]
        record = {"versions": own_versions(), "games_digest": games_digest(games), "rules": self.event.rules.name}
        return Provenance(record, self.event.files)

    @property
    def is_grid(self) -> bool:
        """Whether the crosstable has a column for each opponent."""
        return (
            len(self.table) <= crosstable.LARGEST_GRID
            and not data_formats.format_of(self.event.shape).paired_by_results
        )

    @cached_property
    def crosstable(self) -> pd.DataFrame:
        """Each player's results against each other: 1, ½ or 0; + or - for a forfeit; a dot if pending.

        In a Swiss or a knockout, or past 30 players, the columns are rounds: `12w1` is a win with White against row 12.
        """
        games = self.event.games
        if self.imagined:
            assumed = self.imagined.games.iloc[: len(games)]
            games = assumed.assign(imagined=assumed["status"] != games["status"])
        if self.event.rules.scoring.armageddon:
            games = games.assign(prevailed=armageddon_winners(games))
        if self.is_grid:
            return crosstable.by_opponent(games, self.table.index)
        return crosstable.by_round(games, self.table.index, self.playoff_scores)

    @cached_property
    def playoff_scores(self) -> Mapping[tuple[str, int], str]:
        return format_of(self.event).playoff_scores(self.event)

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint standings --json` prints."""
        return {
            "event": self.event.name,
            "format": self.event.format,
            "rules": self.event.rules.name,
            "speed": self.event.speed,
            "basis": self.event.basis.to_dict("records"),
            "questions": list(map(str, self.event.questions)),
            "players": _entries(self.table, self.event),
            **({} if self.teams is None else {"teams": _entries(self.teams, self.event.as_ranked)}),
            **({"phases": list(map(self._phase_as_dict, self.event.phases))} if self.of_phases else {}),
            **({} if self.norms is None else {"norm_checks": records(self.norms)}),
            "counts": self.event.counts,
            "notices": list(self.notices),
            "record": self.record,
        }

    def _phase_as_dict(self, phase: "Phase") -> dict[str, Any]:
        groups = self.of_phases[phase.name]
        return {
            **{key: getattr(phase, key) for key in ("name", "format", "speed", "rounds", "weight", "qualify")},
            "first_round": phase.rounds_before + 1,
            "players": [
                entry | ({"group": own.event.name} if len(groups) > 1 else {})
                for own in groups
                for entry in _entries(own.table, own.event)
            ],
        }


def _entries(table: pd.DataFrame, event: Event) -> list[dict[str, Any]]:
    entries = records(table.reset_index())
    for entry in entries:
        entry["tiebreaks"] = {name: entry.pop(name) for name in table if name in event.rules.tiebreaks}
    return entries
