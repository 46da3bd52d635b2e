"""The formats by name. Each is imported when an event has it, or may have."""

from halfpoint.data.formats.format import Format
from halfpoint.data.rules import Shape
from halfpoint.system.errors import unknown
from halfpoint.system.lazy import LazyTable

# In the order in which they are asked to recognise games.
FORMATS = LazyTable[Format](
    {
        "round-robin": "halfpoint.data.formats.round_robin:ROUND_ROBIN",
        "double-round-robin": "halfpoint.data.formats.round_robin:DOUBLE_ROUND_ROBIN",
        "match": "halfpoint.data.formats.match:MATCH",
        "swiss": "halfpoint.data.formats.swiss:SWISS",
        "knockout": "halfpoint.data.formats.knockout.format:KNOCKOUT",
    }
)
TEAM_FORMATS = ("round-robin", "double-round-robin", "swiss")  # those in which teams can meet
_BETWEEN_TEAMS = LazyTable[Format](
    {
        "league": "halfpoint.data.formats.teams.format:TEAM_LEAGUE",
        "swiss": "halfpoint.data.formats.teams.format:TEAM_SWISS",
    }
)
_UNSETTLED = Format()
_OF_PHASES = {"listed": Format(), "paired": Format(paired_by_results=True)}  # each phase is completed by its own


def format_of(shape: Shape) -> Format:
    if shape.phases:
        return _OF_PHASES[shape.phases]
    if shape.teams:
        return _BETWEEN_TEAMS["swiss" if shape.format == "swiss" else "league"]
    name = checked_shape(shape).format
    return FORMATS[name] if name else _UNSETTLED


def checked_shape(shape: Shape) -> Shape:
    """Refuse a format that is not in the table."""
    if shape.format is not None and shape.format not in FORMATS:
        raise unknown("format", shape.format, FORMATS)
    return shape


def ask_for_a_format(games: str, players: int) -> str:
    """Word the request for a format. `games` is the subject of the sentence."""
    return (
        f"{games} ({players:,} players) don't settle what kind of event it is. "
        f"Say which with --format ({', '.join(FORMATS)}), or with --rules that set one."
    )
