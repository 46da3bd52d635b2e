"""Prize money and tour points, shared among players who are level."""

from collections.abc import Sequence

import numpy as np

from halfpoint.data.event import Event
from halfpoint.data.rules import Rules
from halfpoint.system.notices import collecting
from halfpoint.tournament.formats.table import format_of, ranked
from halfpoint.tournament.ranking.places import among_level, by_points
from halfpoint.tournament.simulation.tally import Spans


def prizes_won(rules: Rules, place: np.ndarray, level: Spans) -> np.ndarray:
    """An array (player, lane).

    `equal` pools the prizes of all who are `level`. `tiebreak` gives each the prize of their own place.
    Hort's system gives half of each.
    """
    if rules.prize_sharing == "equal":
        return pooled(rules.prizes, level)
    own = pooled(rules.prizes, (place, among_level(place)))
    return own if rules.prize_sharing == "tiebreak" else (pooled(rules.prizes, level) + own) / 2


def who_is_level(event: Event, place: np.ndarray, points: np.ndarray) -> Spans:
    """On points, whatever the tie-breaks and the play-off say. In a knockout, those who go out together."""
    level = place if format_of(event).stages else by_points(points)
    return level, among_level(level)


def as_it_stands(event: Event) -> tuple[np.ndarray, Spans]:
    """The real places (player, 1), and who is level."""
    with collecting():  # the standings give these notices
        table = ranked(event)
    place, spans = table[["rank"]].to_numpy() - 1, format_of(event).spans
    points = (table[["points"]].to_numpy() * event.rules.scoring.per_point).round().astype(int)
    return place, spans(event) if spans else who_is_level(event, place, points)


def pooled(prizes: Sequence[float], level: Spans) -> np.ndarray:
    """Those who are level split the prizes of the places that they fill."""
    down_to, (first, count) = np.cumsum([0, *prizes]), level
    return (down_to.take(first + count, mode="clip") - down_to.take(first, mode="clip")) / count
