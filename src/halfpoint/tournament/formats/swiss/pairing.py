"""Pair one round of many tournaments, from their cards."""

import numpy as np

from halfpoint.system.jit import compiled
from halfpoint.tournament.formats.swiss import criteria
from halfpoint.tournament.formats.swiss.completion import complete
from halfpoint.tournament.formats.swiss.groups import ROWS, pair_group
from halfpoint.tournament.formats.swiss.history import History, history_before, read_lane
from halfpoint.tournament.ranking.cards import Cards


def pair_round(
    cards: Cards, slot: int, seeds: np.ndarray, waiting: np.ndarray, white_first: np.ndarray, win: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each player's opponent or -1, and whether they have Black, as arrays (player, lane).

    `seeds` is the starting list, `waiting` marks who is to be paired, and `white_first` is each lane's drawn colour.
    """
    last = slot == cards.score.shape[1] - 1
    leading = slot * win // 2 if last else 2**30
    listed = seeds[waiting[seeds]].astype(np.int32)
    return _pair_lanes(history_before(slot, cards, seeds), listed, white_first, leading)


@compiled
def _pair_lanes(
    history: History, listed: np.ndarray, white_first: np.ndarray, leading: int
) -> tuple[np.ndarray, np.ndarray]:
    players, _, lanes = history.score.shape
    paired, has_black = np.full((players, lanes), -1, np.int32), np.zeros((players, lanes), np.bool_)
    field, met = history.field.copy(), history.met.copy()
    mate, work = np.empty(players + 1, np.int32), np.empty((ROWS, players + 1), np.int64)
    for lane in range(lanes):
        read_lane(history, lane, field, met)
        for player in field:
            player.top = player.score > leading
        order = by_score(field, listed)
        _pair_all(field, met, order, mate, work)
        write_pairs(field, order, mate, white_first[lane], paired[:, lane], has_black[:, lane])
    return paired, has_black


@compiled
def write_pairs(
    field: np.ndarray, order: np.ndarray, mate: np.ndarray, white_first: bool, paired: np.ndarray, has_black: np.ndarray
) -> None:
    """Give each pair of one tournament its colours. Whoever has the bye stays unpaired."""
    for own in order:
        other = mate[own]
        if other < len(field) and paired[own] < 0:
            paired[own], paired[other] = other, own
            white = criteria.higher_has_white(field[own], field[other], white_first)
            has_black[own], has_black[other] = not white, white


@compiled
def by_score(field: np.ndarray, listed: np.ndarray) -> np.ndarray:
    """A counting sort, which keeps the starting order among equals."""
    most = 0
    for own in listed:
        most = max(most, field[own].score)
    starts, order = np.zeros(most + 2, np.int32), np.empty_like(listed)
    for own in listed:
        starts[most - field[own].score + 1] += 1
    for step in range(most):
        starts[step + 1] += starts[step]
    for own in listed:
        order[starts[most - field[own].score]] = own
        starts[most - field[own].score] += 1
    return order


@compiled
def _pair_all(field: np.ndarray, met: np.ndarray, order: np.ndarray, mate: np.ndarray, work: np.ndarray) -> None:
    """Take the score groups from the top. Whoever is left over in one floats into the next."""
    mate[:] = -1
    group, floats, size, start = np.empty_like(order), work[ROWS - 1], 0, 0
    while start < len(order):
        movers, stop = size, end_of_group(field, order, start)
        for at in range(start, stop):
            group[size], size = order[at], size + 1
        below = order[stop : end_of_group(field, order, stop)]
        for at in range(size):
            floats[at] = _float_cost(field, met, group[at], field[order[start]].score, below)
        pair_group(field, met, group[:size], movers, floats, mate, work)
        before, size, start = size, 0, stop
        for at in range(before):
            if mate[group[at]] < 0:
                group[size], size = group[at], size + 1
    if size == 1 and not field[group[0]].had_bye:
        mate[group[0]] = len(field)
    elif size:
        complete(field, met, order, mate)


@compiled
def end_of_group(field: np.ndarray, order: np.ndarray, start: int) -> int:
    stop = start
    while stop < len(order) and field[order[stop]].score == field[order[start]].score:
        stop += 1
    return stop


@compiled
def _float_cost(field: np.ndarray, met: np.ndarray, own: int, level: int, below: np.ndarray) -> int:
    player = field[own]
    cost = criteria.FLOAT + criteria.FLOAT_FURTHER * min(player.score - level, 8)
    cost += criteria.DOWN_AGAIN * (player.down & 1) + criteria.DOWN_BEFORE * (player.down >> 1 & 1)
    for other in below:
        if not met[own, other] and criteria.colours_allow(player, field[other]):
            return cost
    return cost + (criteria.STRANDED if len(below) else criteria.NO_BYE * player.had_bye)
