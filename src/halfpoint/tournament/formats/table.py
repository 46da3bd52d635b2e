"""The formats by name, and an event's real standings under its own."""

from functools import cache

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats.table import TEAM_FORMATS, ask_for_a_format
from halfpoint.data.games import seats
from halfpoint.data.ledger import ledger
from halfpoint.system.lazy import LazyTable
from halfpoint.tournament.formats.format import Format, unplayable
from halfpoint.tournament.ranking.cards import extra_halves_of, totals
from halfpoint.tournament.ranking.places import by_points

FORMATS = LazyTable[Format](
    {
        "round-robin": "halfpoint.tournament.formats.round_robin:ROUND_ROBIN",
        "double-round-robin": "halfpoint.tournament.formats.round_robin:ROUND_ROBIN",
        "match": "halfpoint.tournament.formats.match:MATCH",
        "swiss": "halfpoint.tournament.formats.swiss.format:SWISS",
        "knockout": "halfpoint.tournament.formats.knockout.format:KNOCKOUT",
    }
)
_OF_PHASES = LazyTable[Format](
    {
        "added": "halfpoint.tournament.phases.added:ADDED",
        "qualifying": "halfpoint.tournament.phases.qualifying:QUALIFYING",
    }
)


def format_of(event: Event) -> Format:
    if event.phases:
        return _OF_PHASES["qualifying" if any(phase.qualify for phase in event.phases) else "added"]
    if event.shape.teams:
        return _between_teams(event.format)
    return FORMATS[event.format] if event.format else unplayable(_ask_for_a_format)


def ranked(event: Event) -> pd.DataFrame:
    """The real standings, in the order of the roster. `order` parts those of one `rank`, for display."""
    games, names = ledger(event), pd.Index(event.players, name="name")
    points = totals(games, event.players)
    columns = {"rank": by_points(points[:, None])[:, 0] + 1, "points": points / event.rules.scoring.per_point}
    if event.shape.of_matches:
        halves = seats(games[~games["waiting"]], own=["halves"]).groupby("name")["halves"].sum()
        columns["game_points"] = (halves.reindex(names, fill_value=0) + extra_halves_of(games, event.players)) / 2
    on_points = pd.DataFrame(columns | {"rating": event.ratings.to_numpy()}, names)
    return format_of(event).rank(event, on_points.assign(split_by=None, order=0))


@cache
def _between_teams(name: str | None) -> Format:
    from halfpoint.tournament.formats.teams.format import between_teams, players_on_points

    if name is None or name not in TEAM_FORMATS:
        return unplayable(_ask_about_teams, rank=players_on_points)
    return between_teams(FORMATS[name], is_swiss=name == "swiss")


def _ask_for_a_format(event: Event) -> str:
    return ask_for_a_format(f"The games of {event.name}", len(event.players))


def _ask_about_teams(event: Event) -> str:
    if why := event.as_read.seeding.unsettled:
        return f"{event.name} is a team event, which can't be forecast: {why}."
    return (
        f"The matches of the team event {event.name} ({len(event.squads):,} teams) don't settle its format. "
        f"Say which with --rules olympiad, --rules league, or --format ({', '.join(TEAM_FORMATS)})."
    )
