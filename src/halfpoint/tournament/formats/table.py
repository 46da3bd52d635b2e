"""The formats by name."""

from collections.abc import Mapping

from halfpoint.data.event import Event
from halfpoint.data.formats.table import ask_for_a_format
from halfpoint.data.formats.teams.format import OF_MATCHES
from halfpoint.tournament.formats.format import Format, unplayable
from halfpoint.tournament.formats.knockout.format import KNOCKOUT
from halfpoint.tournament.formats.match import MATCH
from halfpoint.tournament.formats.round_robin import ROUND_ROBIN
from halfpoint.tournament.formats.swiss.format import SWISS
from halfpoint.tournament.formats.teams.format import between_teams, players_on_points

FORMATS: Mapping[str, Format] = {
    "round-robin": ROUND_ROBIN,
    "double-round-robin": ROUND_ROBIN,
    "match": MATCH,
    "swiss": SWISS,
    "knockout": KNOCKOUT,
}
_OF_TEAMS = {name: between_teams(FORMATS[name], is_swiss=name == "swiss") for name in OF_MATCHES}


def format_of(event: Event) -> Format:
    if event.shape.teams:
        return _OF_TEAMS.get(event.format or "") or unplayable(_ask_about_teams, rank=players_on_points)
    return FORMATS[event.format] if event.format else unplayable(_ask_for_a_format)


def _ask_for_a_format(event: Event) -> str:
    return ask_for_a_format(f"The games of {event.name}", len(event.players))


def _ask_about_teams(event: Event) -> str:
    if why := event.as_read.seeding.unsettled:
        return f"{event.name} is a team event, which can't be forecast: {why}."
    return (
        f"The matches of the team event {event.name} ({len(event.squads):,} teams) don't settle its format. "
        f"Say which with --rules olympiad, --rules league, or --format ({', '.join(OF_MATCHES)})."
    )
