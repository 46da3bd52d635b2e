"""The standings as they are."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import pandas as pd

from halfpoint.data.cleaning.spelling import find_player
from halfpoint.data.event import Event
from halfpoint.data.formats import table as data_formats
from halfpoint.data.formats.playoff import playoff_games, total_notice, verdict_on
from halfpoint.data.games import armageddon_winners, games_digest, seats
from halfpoint.data.rules import BY_RATING
from halfpoint.display.json_values import records
from halfpoint.display.result import Result, Summary
from halfpoint.studies.standings import crosstable
from halfpoint.system.errors import listing, plural
from halfpoint.system.notices import collecting
from halfpoint.system.provenance import Provenance
from halfpoint.system.versions import own_versions
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.ranking.cards import extra_halves_of, ledger, totals
from halfpoint.tournament.ranking.field import Field, unrated_in
from halfpoint.tournament.ranking.places import by_points


@dataclass(frozen=True, eq=False, repr=False)
class Standings(Result):
    """`table` has each player's rank, points and tie-breaks, and the rule that their tie was `split_by`.

    Where any were found, it has the `career` that each was given, and its `style`. In a team event `teams` has
    each team's rank, match points, game points and tie-breaks.
    """

    kind: ClassVar[str] = "standings"

    event: Event
    table: pd.DataFrame
    notices: tuple[str, ...]
    of_teams: "Standings | None" = None
    imagined: Event | None = None  # the same event under a what-if, whose results the crosstable has in brackets

    @property
    def as_ranked(self) -> "Standings":
        """Those of whoever is ranked."""
        return self.of_teams or self

    @property
    def teams(self) -> pd.DataFrame | None:
        return self.of_teams and self.of_teams.table.rename(columns={"points": "match_points"})

    def _summary(self) -> Summary:
        if self.teams is not None:
            return f"Standings of {self.event.name}", self.teams, self.notices
        return f"Standings of {self.event.name}", pd.concat([self.crosstable, self.table], axis=1), self.notices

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
            "counts": self.event.counts,
            "notices": list(self.notices),
            "record": self.record,
        }


def _entries(table: pd.DataFrame, event: Event) -> list[dict[str, Any]]:
    entries = records(table.reset_index())
    for entry in entries:
        entry["tiebreaks"] = {name: entry.pop(name) for name in table if name in event.rules.tiebreaks}
    return entries


def standings_of(event: Event) -> Standings:
    games, per_point = ledger(event), event.rules.scoring.per_point
    points, notices = totals(games, event.players), [] if event.shape.teams else rules_notices(event, games)
    table = pd.DataFrame(
        {"points": points / per_point, "rating": event.ratings.to_numpy()}, pd.Index(event.players, name="name")
    )
    table.insert(0, "rank", by_points(points[:, None])[:, 0] + 1)
    if event.shape.of_matches:
        halves = seats(games[~games["waiting"]], own=["halves"]).groupby("name")["halves"].sum()
        halves = halves.reindex(table.index, fill_value=0)
        table.insert(2, "game_points", (halves + extra_halves_of(games, event.players)) / 2)
    table["split_by"] = None
    with collecting() as of_the_ranks:
        table = format_of(event).rank(event, table.assign(order=0))
    notices += of_the_ranks
    table = table.sort_index().sort_values(["rank", "order"], kind="stable").drop(columns="order")
    if len(careers := event.careers):
        table = table.join(careers[["career", "style", "form"]].round({"style": 2, "form": 0}))
    last_words = (*event.career_notices, *event.rating_notices, *(f"Open: {each}" for each in event.questions))
    if not event.has_matches:
        return Standings(event, table, (*event.notices, *notices, *last_words))
    of_teams, team_of = (
        standings_of(event.as_ranked),
        {name: team for team, own in event.squads.items() for name in own},
    )
    notices = list(dict.fromkeys([*event.notices, *of_teams.notices, *last_words]))
    return Standings(event, table.assign(team=table.index.map(team_of)), tuple(notices), of_teams)


def find_ranked(text: str, event: Event) -> str:
    return find_player(text, event.as_ranked.players, event.shape.side)


def contenders(event: Event) -> list[str]:
    """Everyone, roughly by their hopes: so that in a large field those who are plotted get different colours."""
    event = event.as_ranked
    wins = totals(ledger(event), event.players) / Field(event.rules).win
    return list((event.ratings.fillna(0) / 150 + wins).sort_values(ascending=False, kind="stable").index)


def rules_notices(event: Event, games: pd.DataFrame) -> list[str]:
    rules, notices = event.rules, []
    if rules.unconfirmed:
        notices.append(f"The {rules.name} rules: {rules.unconfirmed}.")
    if (dropped := [name for name in rules.tiebreaks if name in BY_RATING]) and (unrated := unrated_in(event)):
        notices.append(
            f"By FIDE's rule {listing(dropped)} is dropped, since there is no rating for "
            f"{listing(unrated, 4)}. An event file can give them one."
        )
    by_colour = [name for name in rules.tiebreaks if name.startswith("black-")]
    if by_colour and not Field.of(event).has_colours:
        notices.append(f"Some colours are not known, so {listing(by_colour)} is dropped.")
    if waiting := int((games["waiting"] & (games["status"] != "pending")).sum()):
        notices.append(
            f"{plural(waiting, 'drawn game')} without an armageddon yet, which is treated as still to be played."
        )
    if not rules.scoring.armageddon and (event.games["status"] == "armageddon").any():
        notices.append("The armageddon games score nothing under these rules. Try --rules norway-chess.")
    if not data_formats.format_of(event.shape).playoffs_in_rounds and (played := playoff_games(event.games)):
        tied = sorted({name for game in played for name in game.players})
        if (verdict := verdict_on(tied, rules.playoff, played)).by_total:
            notices.append(total_notice(listing(tied, 4), bool(rules.playoff), verdict.matches is not None))
    return notices
