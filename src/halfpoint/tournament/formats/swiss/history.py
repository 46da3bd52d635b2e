"""What the rounds so far say of each player, as the pairing needs it."""

from typing import NamedTuple

import numpy as np

from halfpoint.system.jit import subroutine
from halfpoint.tournament.formats.swiss.criteria import PLAYER
from halfpoint.tournament.ranking.cards import Cards


class History(NamedTuple):
    """The cards before some slot, in a form that compiled code can take, and the room to read them into."""

    opponent: np.ndarray
    score: np.ndarray
    black: np.ndarray
    played: np.ndarray
    away: np.ndarray  # (player, slot)
    slots: int
    shared: int  # how many of them are the same in every lane, and so are read just once
    shared_field: np.ndarray  # each `PLAYER` after those
    shared_met: np.ndarray  # (player, player): who has met whom in them
    field: np.ndarray  # the same two after all the slots, in the lane that was read last
    met: np.ndarray


def history_before(slot: int, cards: Cards, seeds: np.ndarray, shared: int = 0) -> History:
    """`seeds` is the starting list. The first `shared` slots must be the same in every lane."""
    players, away = len(seeds), np.broadcast_to(cards.away[..., 0], cards.score.shape[:2]).copy()
    (shared_field, field), (shared_met, met) = np.zeros((2, players), PLAYER), np.zeros((2, players, players), bool)
    shared_field["number"][seeds] = range(players)
    by_lane = cards.opponent, cards.score, cards.black, cards.played
    return History(*by_lane, away, slot, shared, shared_field, shared_met, field, met)


@subroutine
def read_lane(history: History, lane: int) -> None:
    """Write one tournament into `history.field` and `history.met`. Lanes must be read in order, from the first."""
    field, met = history.field, history.met
    if lane == 0:
        _read_slots(history, lane, range(history.shared), history.shared_field, history.shared_met)
        for own in range(len(met)):
            for other in range(len(met)):
                met[own, other] = history.shared_met[own, other]
    for own in range(len(field)):
        field[own] = history.shared_field[own]
        for past in range(history.shared, history.slots if lane else 0):  # forget the games of the lane before
            other = history.opponent[own, past, lane - 1]
            met[own, other] = history.shared_met[own, other]
    _read_slots(history, lane, range(history.shared, history.slots), field, met)


@subroutine
def _read_slots(history: History, lane: int, slots: range, field: np.ndarray, met: np.ndarray) -> None:
    opponent, score, black, played = history.opponent, history.score, history.black, history.played
    for past in slots:
        for own in range(len(field)):
            player, other = field[own], np.uint32(opponent[own, past, lane])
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
