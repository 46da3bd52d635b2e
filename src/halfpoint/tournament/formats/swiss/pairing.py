"""Pair one round of many tournaments by the Dutch system."""

import numpy as np

from halfpoint.system.jit import compiled, subroutine
from halfpoint.tournament.formats.swiss import criteria
from halfpoint.tournament.formats.swiss.completion import complete
from halfpoint.tournament.formats.swiss.groups import CHOICE, MEMBER, pair_group
from halfpoint.tournament.formats.swiss.history import History, read_lane


def pair_players(history: History, listed: np.ndarray, white_first: np.ndarray, win: int) -> np.ndarray:
    """White and Black in each game, as an array (side, game, lane). Whoever has the bye is in none.

    `listed` has those to be paired, in their starting order. `white_first` is each lane's drawn colour.
    """
    is_last = history.slots == history.score.shape[1] - 1
    return _pair_lanes(history, listed.astype(np.uint32), white_first, history.slots * win // 2 if is_last else 2**30)


@compiled
def _pair_lanes(history: History, listed: np.ndarray, white_first: np.ndarray, leading: int) -> np.ndarray:
    """Those who have more than the `leading` score may be denied any colour."""
    field, met, players = history.field, history.met, len(history.field)
    pairs, order = np.empty((2, len(listed) // 2, len(white_first)), np.intp), np.empty(len(listed), np.uint32)
    mate, group, stack = np.empty(players + 1, np.int32), np.empty(players + 1, MEMBER), np.empty(players, CHOICE)
    for lane in range(len(white_first)):
        read_lane(history, lane)
        for player in field:
            criteria.set_preference(player, player.score > leading)
        sort_by_score(field, listed, order)
        if not _pair_groups(field, met, order, group, stack, mate):
            complete(field, met, order, mate)
        write_pairs(field, mate, white_first[lane], pairs[:, :, lane])
    return pairs


@subroutine
def _pair_groups(
    field: np.ndarray, met: np.ndarray, order: np.ndarray, group: np.ndarray, stack: np.ndarray, mate: np.ndarray
) -> bool:
    """Take the score groups from the top. Whoever is left over in one floats into the next, or in the end has the bye.

    Each player's `mate` is their opponent, or `len(field)` for the bye. Returns whether everyone has one.
    """
    mate[:] = -1
    size, start, stop = 0, 0, end_of_group(field, order, 0)
    while start < len(order):
        movers, below = size, order[stop : end_of_group(field, order, stop)]
        for own in order[start:stop]:
            group[size].player, size = own, size + 1
        for member in group[:size]:
            member.float_cost = _float_cost(field, met, member.player, field[order[start]].score, below)
        pair_group(field, met, group[: size + 1], movers, stack, mate)
        members, size, start, stop = group[:size], 0, stop, stop + len(below)
        for member in members:
            if mate[member.player] < 0:
                group[size].player, size = member.player, size + 1
    if size == 1 and not field[group[0].player].had_bye:
        mate[group[0].player], size = len(field), 0
    return size == 0


@subroutine
def _float_cost(field: np.ndarray, met: np.ndarray, own: int, level: int, below: np.ndarray) -> int:
    """Of leaving a player unpaired in the group on this score, for the one `below`."""
    player = field[own]
    cost = criteria.FLOAT + criteria.FLOAT_FURTHER * min(player.score - level, 8)
    cost += criteria.DOWN_AGAIN * (player.down & 1) + criteria.DOWN_BEFORE * (player.down >> 1 & 1)
    for other in below:
        if not met[own, other] and criteria.colours_allow(player, field[other]):
            return cost
    return cost + (criteria.STRANDED if len(below) else criteria.NO_BYE * player.had_bye)


@compiled
def sort_by_score(field: np.ndarray, listed: np.ndarray, order: np.ndarray) -> None:
    """Write the `listed` players into `order`, highest first. A counting sort keeps their order among equals."""
    most = 0
    for own in listed:
        most = max(most, field[own].score)
    starts = np.zeros(most + 2, np.uint32)
    for own in listed:
        starts[most - field[own].score + 1] += 1
    for step in range(most):
        starts[step + 1] += starts[step]
    for own in listed:
        order[starts[most - field[own].score]] = own
        starts[most - field[own].score] += 1


@subroutine
def end_of_group(field: np.ndarray, order: np.ndarray, start: int) -> int:
    stop = start
    while stop < len(order) and field[order[stop]].score == field[order[start]].score:
        stop += 1
    return stop


@subroutine
def write_pairs(field: np.ndarray, mate: np.ndarray, white_first: bool, pairs: np.ndarray) -> None:
    """Give one tournament's games their colours, and write them into `pairs` (side, game) in the order of White."""
    game = 0
    for own in range(len(field)):
        if 0 <= mate[own] < len(field) and criteria.has_white(field[own], field[mate[own]], white_first):
            pairs[0, game], pairs[1, game], game = own, mate[own], game + 1
