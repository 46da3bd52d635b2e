"""`halfpoint.standings`."""

from halfpoint.data.load import Loadable, as_event
from halfpoint.studies.standings.result import Standings, standings_of


def standings(event: Loadable) -> Standings:
    """Rank the players of an `Event`, or of anything that `load` takes, on the results so far."""
    return standings_of(as_event(event))
