"""The formats by name."""

from collections.abc import Mapping

from halfpoint.data.event import Event
from halfpoint.tournament.formats.format import Format, unplayable
from halfpoint.tournament.formats.knockout.format import KNOCKOUT
from halfpoint.tournament.formats.match import MATCH
from halfpoint.tournament.formats.round_robin import ROUND_ROBIN
from halfpoint.tournament.formats.swiss.format import SWISS
from halfpoint.tournament.formats.teams import TEAMS

FORMATS: Mapping[str, Format] = {
    "round-robin": ROUND_ROBIN,
    "double-round-robin": ROUND_ROBIN,
    "match": MATCH,
    "swiss": SWISS,
    "knockout": KNOCKOUT,
}


def format_of(event: Event) -> Format:
    if event.format is None:
        return TEAMS if event.shape.teams else unplayable(_ask_for_a_format)
    return FORMATS[event.format]


def _ask_for_a_format(event: Event) -> str:
    return (
        f"The games of {event.name} ({len(event.players):,} players) don't settle what kind of event it is. "
        f"Say which with --format ({', '.join(FORMATS)}), or with --rules that set one."
    )
