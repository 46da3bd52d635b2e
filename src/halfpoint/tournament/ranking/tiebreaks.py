"""Tie-breaks, after FIDE's Handbook C.07. Each gives an array (player, lane) in which higher is better."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from halfpoint.tournament.ranking.cards import Cards
from halfpoint.tournament.ranking.field import Field, least, opposition, summed
from halfpoint.tournament.ranking.places import among_level, with_ties
from halfpoint.tournament.ranking.team_tiebreaks import (
    game_points,
    game_sonneborn_berger,
    olympiad_buchholz,
    olympiad_sonneborn_berger,
)


def wins(cards: Cards, field: Field) -> np.ndarray:
    """Rounds worth a win, played or not."""
    return summed(cards.score == field.win)


def games_won(cards: Cards, field: Field) -> np.ndarray:
    return summed((cards.score == field.win) & cards.played)


def black_games(cards: Cards, field: Field) -> np.ndarray:
    return summed(cards.black & cards.played & field.has_colours)


def black_wins(cards: Cards, field: Field) -> np.ndarray:
    return summed((cards.score == field.win) & cards.black & cards.played & field.has_colours)


def sonneborn_berger(cards: Cards, field: Field) -> np.ndarray:
    """The sum over games of the points earned times the opponent's score."""
    return summed(cards.score * opposition(cards, field)) if field.swiss else cards.against(cards.points)


def buchholz(cards: Cards, field: Field) -> np.ndarray:
    """The sum of the opponents' scores."""
    return summed(opposition(cards, field))


def buchholz_cut_1(cards: Cards, field: Field) -> np.ndarray:
    """Less the lowest of them; or the lowest of the rounds that the player chose to miss, if there are any."""
    scores, away = opposition(cards, field), cards.away & field.swiss
    lowest = least(scores, np.where(away.any(axis=1, keepdims=True), away, cards.counted))
    return summed(scores) - field.meetings * lowest


def average_rating(cards: Cards, field: Field, cut: int = 0) -> np.ndarray:
    """Of the opponents met over the board, less the lowest if `cut`, rounded half up."""
    if field.ratings is None:
        return np.zeros_like(cards.points)
    ratings, cut = field.ratings[cards.opponent] * cards.played, cut * field.meetings
    total, games = summed(ratings) - cut * least(ratings, cards.played), np.maximum(summed(cards.played) - cut, 1)
    return np.broadcast_to((2 * total + games) // (2 * games), cards.points.shape)


def koya(cards: Cards, field: Field) -> np.ndarray:
    """Points against players who have at least half of the most that anyone could."""
    most = field.win * summed(cards.counted).max(axis=0)
    return cards.against(2 * cards.points >= most)


def title_holder(cards: Cards, field: Field) -> np.ndarray:
    """1 for the champion, who keeps the title if nobody finishes ahead."""
    return np.broadcast_to(np.arange(len(cards.points))[:, None] == field.holder, cards.points.shape).astype(np.int32)


class Tiebreak(NamedTuple):
    of: Callable[[Cards, Field], np.ndarray]
    power: int = 0  # of the scoring's unit, in which it comes out
    in_halves: bool = False  # of game points, too

    def in_points(self, cards: Cards, field: Field) -> np.ndarray:
        return self.of(cards, field) / field.rules.scoring.per_point**self.power / (1 + self.in_halves)


TIEBREAKS: Mapping[str, Tiebreak] = {
    "wins": Tiebreak(wins),
    "games-won": Tiebreak(games_won),
    "black-games": Tiebreak(black_games),
    "black-wins": Tiebreak(black_wins),
    "sonneborn-berger": Tiebreak(sonneborn_berger, 2),
    "koya": Tiebreak(koya, 1),
    "buchholz": Tiebreak(buchholz, 1),
    "buchholz-cut-1": Tiebreak(buchholz_cut_1, 1),
    "average-rating": Tiebreak(average_rating),
    "average-rating-cut-1": Tiebreak(partial(average_rating, cut=1)),
    "title-holder": Tiebreak(title_holder),
    "game-points": Tiebreak(game_points, in_halves=True),
    "game-sonneborn-berger": Tiebreak(game_sonneborn_berger, 1, in_halves=True),
    "game-sonneborn-berger-cut-1": Tiebreak(partial(game_sonneborn_berger, cut=True), 1, in_halves=True),
    "olympiad-sonneborn-berger": Tiebreak(olympiad_sonneborn_berger, 1, in_halves=True),
    "olympiad-buchholz": Tiebreak(olympiad_buchholz, 1),
}


def mini_table(cards: Cards, place: np.ndarray, field: Field) -> tuple[np.ndarray, np.ndarray]:
    """Each player's score against those level with them, repeat meetings averaged, and how many they never met."""
    if field.swiss:  # there a forfeit is no encounter
        cards = replace(cards, opponent=np.where(cards.played, cards.opponent, -1))
    opponent = cards.opponent
    if opponent.shape[2] == 1:
        pair = np.arange(len(place))[:, None, None] * (len(place) + 1) + opponent
        _, which, counts = np.unique(pair, return_inverse=True, return_counts=True)
        meetings: np.ndarray = counts[which].reshape(opponent.shape)
    else:  # pairings that differ between tournaments are a Swiss's, which has no rematches
        meetings = np.full(1, field.meetings)
    level = (cards.of_opponents(place) == place[:, None]) & (opponent >= 0)
    weight = level / meetings
    return (weight * cards.score).sum(axis=1), among_level(place) - 1 - weight.sum(axis=1).round()


def direct_encounter(cards: Cards, place: np.ndarray, field: Field) -> np.ndarray:
    """New places. The rule is applied afresh to any group that it leaves level."""
    place, lanes = place.copy(), with_ties(place) if cards.opponent.shape[2] == 1 else _with_encounters(cards, place)
    while len(lanes):
        before = place[:, lanes]
        score, unmet = mini_table(cards.only(lanes), before, field)
        # Whole numbers again: 55,440 divides by any number of meetings up to twelve.
        score, best = (np.round(55_440 * total).astype(np.int64) for total in (score, score + field.win * unmet))
        ranked = (among_level(before, unmet) == 0) | _beyond_reach(before, score, best)
        place[:, lanes] = after = cards.arithmetic.refine(before, np.where(ranked, score, -1))
        lanes = lanes[(after != before).any(axis=0)]
    return place


def _with_encounters(cards: Cards, place: np.ndarray) -> np.ndarray:
    """The lanes in which two players who share a place have met. Late in a Swiss's tie-breaks they are few."""
    player, lane = np.nonzero(among_level(place) > 1)
    opponent = cards.opponent[player, :, lane]  # (tied player, slot)
    is_level = (place[opponent, lane[:, None]] == place[player, lane, None]) & (opponent >= 0)
    return np.unique(lane[is_level.any(axis=1)])


def _beyond_reach(place: np.ndarray, score: np.ndarray, best: np.ndarray) -> np.ndarray:
    """Who, from the top of each mini-table down, could not be caught whatever the missing games gave."""
    step = place.astype(np.int64) * (best.max() + 1)  # sets each group wholly below the one before
    order = np.argsort(step - score, axis=0)
    score, best, place = (np.take_along_axis(values, order, axis=0) for values in (score - step, best - step, place))
    caught = np.zeros(place.shape, bool)
    caught[:-1] = np.maximum.accumulate(best[::-1])[::-1][1:] >= score[:-1]
    safe = np.empty_like(caught)
    np.put_along_axis(safe, order, np.maximum.accumulate(np.where(caught, place, -1)) != place, axis=0)
    return safe
