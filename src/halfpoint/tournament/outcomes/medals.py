"""Board medals in a team event: the best performances among those who hold the same place in their squads."""

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.tournament.ranking.places import among_level, by_points

MEDALS = 3


def boards_of(event: Event) -> pd.Series:
    """Each player's place in their squad, from 1. The reserves are a board of their own."""
    places = {name: at for members in event.squads.values() for at, name in enumerate(members, 1)}
    return pd.Series(places, dtype="Int64").reindex(list(event.players)).clip(upper=len(event.shape.colours) + 1)


def places_on_boards(
    boards: pd.Series, performance: np.ndarray, games: np.ndarray, fewest: int
) -> tuple[np.ndarray, np.ndarray]:
    """How many on the player's board are ahead (player, lane), and how many are level. More games break a tie.

    A player with too few games has every other ahead.
    """
    qualifies = (games >= fewest) & ~np.isnan(performance)
    merit = np.where(qualifies, np.nan_to_num(performance) * (games.max() + 1) + games, 0).astype(np.int32)
    place, sharers = np.full(merit.shape, len(merit)), np.ones(merit.shape, int)
    for board in boards.dropna().unique():
        rivals = (boards == board).to_numpy(bool, na_value=False)
        place[rivals] = own = by_points(merit[rivals])
        sharers[rivals] = among_level(own)
    return np.where(qualifies, place, len(merit)), sharers
