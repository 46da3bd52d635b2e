"""Tie-breaks between teams, whose cards have game points besides their match points."""

import numpy as np

from halfpoint.tournament.ranking.cards import Cards
from halfpoint.tournament.ranking.field import Field, least, opposition, summed


def game_points(cards: Cards, field: Field) -> np.ndarray:
    return summed(_halves(cards)) + (0 if cards.extra_game_points is None else cards.extra_game_points)


def game_sonneborn_berger(cards: Cards, field: Field, cut: bool = False) -> np.ndarray:
    """C.07's EMGSB: the sum of game points times the opponent's match points. The cut is of the weakest opponent's
    term, or of the least from a round that the team chose to miss, if that is more."""
    theirs = opposition(cards, field)
    terms = _halves(cards) * theirs
    if not cut:
        return summed(terms)
    return summed(terms) - np.maximum(_of_weakest(terms, theirs, cards.counted), least(terms, cards.away & field.swiss))


def olympiad_sonneborn_berger(cards: Cards, field: Field) -> np.ndarray:
    """The sum of game points times the opponent's match points, less the bye, or else the weakest opponent's term."""
    theirs = _olympiad_opposition(cards, field)
    terms = _halves(cards) * theirs
    return summed(terms) - _of_weakest(terms, theirs, _may_be_cut(cards))


def olympiad_buchholz(cards: Cards, field: Field) -> np.ndarray:
    """The sum of the opponents' match points, less the bye, or else the lowest."""
    theirs = _olympiad_opposition(cards, field)
    return summed(theirs) - least(theirs, _may_be_cut(cards))


def _halves(cards: Cards) -> np.ndarray:
    assert cards.game_points is not None, "only rules for teams have these tie-breaks"
    return cards.game_points


def _olympiad_opposition(cards: Cards, field: Field) -> np.ndarray:
    """To its opponents, a round in which a team was not paired counts as a draw."""
    draw = field.rules.scoring.units(field.rules.scoring.draw)[0]
    unpaired = cards.away & (cards.opponent[..., :1] < 0)
    return cards.of_opponents(cards.points + summed(unpaired * (draw - cards.score[..., :1])))


def _may_be_cut(cards: Cards) -> np.ndarray:
    is_bye, has_opponent = cards.counted & ~cards.away & (cards.opponent < 0), cards.opponent >= 0
    return np.where(is_bye.any(axis=1, keepdims=True), is_bye, has_opponent)


def _of_weakest(terms: np.ndarray, theirs: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The least term among the opponents who have fewest points."""
    return least(terms, among & (theirs == least(theirs, among)[:, None]))
