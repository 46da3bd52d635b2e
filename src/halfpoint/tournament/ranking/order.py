"""The one procedure that ranks players, in the real standings and in every simulated tournament."""

from collections.abc import Callable, Iterator

import numpy as np

from halfpoint.tournament.ranking.cards import Cards
from halfpoint.tournament.ranking.field import Field
from halfpoint.tournament.ranking.places import with_ties
from halfpoint.tournament.ranking.tiebreaks import TIEBREAKS, direct_encounter

PLAYOFF, LOWER_PLAYOFF = "play-off", "lower play-off"

type Decide = Callable[[np.ndarray], np.ndarray]  # who shares first place -> who still does after a play-off


def steps(cards: Cards, field: Field, decide: Decide | None) -> Iterator[tuple[str, np.ndarray]]:
    """The places after points, and after each rule in turn."""
    refine = cards.arithmetic.refine
    place = refine(np.zeros(cards.points.shape, np.int32), cards.points)
    yield "points", place
    if field.lower_playoffs is not None:
        place = refine(place, np.broadcast_to(field.lower_playoffs, place.shape).copy())
        yield LOWER_PLAYOFF, place
    tiebreaks = field.rules.tiebreaks
    for rule in (PLAYOFF, *tiebreaks) if field.rules.playoff_first else (*tiebreaks, PLAYOFF):
        if rule == PLAYOFF:
            if decide is None:
                continue
            place = refine(place, decide(_in_the_playoff(place, cards, field)))
        elif rule == "direct-encounter":
            place = direct_encounter(cards, place, field)
        elif rule == tiebreaks[0] or len(lanes := with_ties(place)) > place.shape[1] // 2:
            place = refine(place, TIEBREAKS[rule].of(cards, field))
        elif len(lanes):  # few tournaments still have a tie, so only those are looked at
            place = place.copy()
            place[:, lanes] = refine(place[:, lanes], TIEBREAKS[rule].of(cards.only(lanes), field))
        yield rule, place


def _in_the_playoff(place: np.ndarray, cards: Cards, field: Field) -> np.ndarray:
    """Those who share first place; or only the best of them by the tie-breaks, with any who are level even so."""
    if not (most := field.rules.playoff_players):
        return place == 0
    return (place == 0) & (rank(cards, field, None)[0] < most)


def rank(cards: Cards, field: Field, decide: Decide | None) -> tuple[np.ndarray, np.ndarray]:
    """The final places, and in which lanes first place went to a play-off."""
    place, playoff = np.empty(0), np.zeros(cards.score.shape[2], bool)
    for rule, after in steps(cards, field, decide):
        if rule == PLAYOFF:
            playoff = (place == 0).sum(axis=0) > 1
        place = after
    return place, playoff
