"""The formats by name."""

from functools import cache

from halfpoint.data.event import Event
from halfpoint.data.formats.table import TEAM_FORMATS, ask_for_a_format
from halfpoint.system.lazy import LazyTable
from halfpoint.tournament.formats.format import Format, unplayable

FORMATS = LazyTable[Format](
    {
        "round-robin": "halfpoint.tournament.formats.round_robin:ROUND_ROBIN",
        "double-round-robin": "halfpoint.tournament.formats.round_robin:ROUND_ROBIN",
        "match": "halfpoint.tournament.formats.match:MATCH",
        "swiss": "halfpoint.tournament.formats.swiss.format:SWISS",
        "knockout": "halfpoint.tournament.formats.knockout.format:KNOCKOUT",
    }
)


def format_of(event: Event) -> Format:
    if event.shape.teams:
        return _between_teams(event.format)
    return FORMATS[event.format] if event.format else unplayable(_ask_for_a_format)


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
