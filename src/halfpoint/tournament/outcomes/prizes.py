"""Prize money, shared among players who are level."""

import numpy as np

from halfpoint.data.rules import Rules
from halfpoint.tournament.ranking.places import among_level, by_points


def prizes_won(rules: Rules, place: np.ndarray, points: np.ndarray | None) -> np.ndarray:
    """An array (player, lane). With no `points`, as in a knockout, only the places count.

    `equal` pools the prizes of all who are level on points. `tiebreak` gives each the prize of their own place.
    Hort's system gives half of each.
    """
    if rules.prize_sharing == "tiebreak" or points is None:
        return _pooled(rules.prizes, place)
    equal = _pooled(rules.prizes, by_points(points))
    return equal if rules.prize_sharing == "equal" else (equal + _pooled(rules.prizes, place)) / 2


def _pooled(prizes: tuple[float, ...], place: np.ndarray) -> np.ndarray:
    """Those who share a place split the prizes of the places that they fill."""
    down_to, sharers = np.cumsum([0, *prizes]), among_level(place)
    return (down_to.take(place + sharers, mode="clip") - down_to.take(place, mode="clip")) / sharers
