"""What the rounds so far say of each player, as the pairing needs it."""

from typing import NamedTuple

import numpy as np

from halfpoint.system.jit import compiled
from halfpoint.tournament.formats.swiss import criteria
from halfpoint.tournament.formats.swiss.criteria import PLAYER
from halfpoint.tournament.ranking.cards import Cards


class History(NamedTuple):
    """The cards before some slot, in a form that compiled code can take. The real rounds are read just once."""

    opponent: np.ndarray
    score: np.ndarray
    black: np.ndarray
    played: np.ndarray
    away: np.ndarray  # (player, slot)
    shared: int  # how many slots are the same in every lane
    slots: int
    field: np.ndarray  # each `PLAYER` after the shared slots
    met: np.ndarray  # (player, player), after them too


def history_before(slot: int, cards: Cards, seeds: np.ndarray) -> History:
    by_lane, players = (cards.opponent, cards.score, cards.black, cards.played), len(seeds)
    differing = (at for at in range(slot) if any((card[:, at] != card[:, at, :1]).any() for card in by_lane))
    away = np.broadcast_to(cards.away[..., 0], cards.score.shape[:2]).copy()
    field, met = np.zeros(players, PLAYER), np.zeros((players, players), bool)
    field["number"][seeds] = range(players)
    history = History(*by_lane, away, next(differing, slot), slot, field, met)
    _read_slots(history, 0, 0, history.shared, field, met)
    return history


@compiled
def read_lane(history: History, lane: int, field: np.ndarray, met: np.ndarray) -> None:
    """Write one tournament's players into `field`, and who has met whom into `met`, over those of the lane before."""
    for own in range(len(field)):
        field[own] = history.field[own]
        for past in range(history.shared, history.slots if lane else 0):
            other = history.opponent[own, past, lane - 1]
            met[own, other] = history.met[own, other]
    _read_slots(history, lane, history.shared, history.slots, field, met)
    for player in field:
        criteria.set_preference(player)


@compiled
def _read_slots(history: History, lane: int, start: int, stop: int, field: np.ndarray, met: np.ndarray) -> None:
    opponent, score, black, played = history.opponent, history.score, history.black, history.played
    for past in range(start, stop):
        for own in range(len(field)):
            player, other = field[own], opponent[own, past, lane]
            if played[own, past, lane]:
                met[own, other], colour = True, np.int32(black[own, past, lane])
                player.games, player.balance = player.games + 1, player.balance + 1 - 2 * colour
                player.blacks = player.blacks << 1 | colour
                gap = player.score - field[other].score
            else:
                gap = np.int64(score[own, past, lane] > 0)
                player.had_bye |= not history.away[own, past]  # whatever the bye scored
            player.down, player.up = player.down << 1 | (gap > 0), player.up << 1 | (gap < 0)
        for own in range(len(field)):
            field[own].score += score[own, past, lane]
