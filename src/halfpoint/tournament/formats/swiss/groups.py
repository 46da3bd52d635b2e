"""Pair one score group: those who floated into it against its top, then top half against bottom half.

The Dutch system tries pairings in a fixed order and keeps the first of the best. So does this search, by
branch and bound, but it gives up after a set effort, and looks at the groups below only for a floater's sake.
"""

from typing import Any

import numpy as np

from halfpoint.system.jit import compiled
from halfpoint.tournament.formats.swiss import criteria
from halfpoint.tournament.formats.swiss.criteria import COLOUR, EXCHANGE, FLOAT, MILD, STRONG_COLOUR

_NEVER = 2**62
_FREE, _FLOATS = -1, -2
ROWS = 9  # of working space


@compiled
def pair_group(
    field: np.ndarray,
    met: np.ndarray,
    group: np.ndarray,
    movers: int,
    floats: np.ndarray,
    mate: np.ndarray,
    work: np.ndarray,
) -> None:
    """Write the pairs into `mate`. The first `movers` of `group` came from above; `floats` costs each float."""
    size = len(group)
    partner, rank, kind = work[0], work[1], work[7]  # by place in the group
    chooser, spent, bound, tried, tried_bound = work[2], work[3], work[4], work[5], work[6]  # by depth of the search
    left = 0
    for at in range(size):
        partner[at], kind[at] = _FREE, _kind(field[group[at]])
        left += kind[at]
    best, ideal, effort = _NEVER, _least_cost(left), 60 + 10 * size
    depth, half, start = 0, 0, 0
    chooser[0], spent[0], bound[0], tried[0], tried_bound[0] = 0, 0, ideal, -1, -1
    while depth >= 0 and best > ideal and (effort > 0 or best == _NEVER):
        effort -= 1
        own = chooser[depth]
        if partner[own] != _FREE:  # back from below: undo this choice
            if partner[own] != _FLOATS:
                left += kind[partner[own]]
                partner[partner[own]] = _FREE
            partner[own], left = _FREE, left + kind[own]
        elif depth == movers:
            half, start = _halves(partner, rank, movers, size)

        # The cheapest choice not yet tried, and of those the first: the lower half down, the upper half up, a float.
        player, others = field[group[own]], left - kind[own]
        lowest = movers if own < movers else max(start, own + 1)
        turns = size - (movers if own < movers else own + 1)
        found, found_turn, found_cost, found_bound = _FREE, -1, 0, best
        if own < movers:  # their order comes before sparing the others an exchange
            found_bound -= best % criteria.UP_BEFORE
        # No choice costs less than this depth's bound, so one that adds this much can't beat the best so far.
        room = found_bound - bound[depth]
        for turn in range(turns + 1 if room > 0 else 0):
            at = _FLOATS if turn == turns else lowest + turn if lowest + turn < size else size - 1 - turn
            if at == _FLOATS:
                cost, rest = floats[own] + (_exchange(rank[own], half) if movers <= own < start else 0), others
            elif partner[at] != _FREE:
                continue
            else:
                cost, rest = 0, others - kind[at]
                if own >= movers:
                    cost = _exchange(rank[at], half) if at < start else rank[own] - half if own >= start else 0
                other = field[group[at]]
                if cost >= room or met[group[own], group[at]] or not criteria.colours_allow(player, other):
                    continue
                cost += criteria.pair_cost(player, other)
            total = spent[depth] + cost + _least_cost(rest)
            if total < found_bound and (total, turn) > (tried_bound[depth], tried[depth]):
                found, found_turn, found_cost, found_bound = at, turn, cost, total
                if total <= bound[depth]:
                    break
        if found == _FREE:
            depth -= 1
            continue

        partner[own], tried[depth], tried_bound[depth], left = found, found_turn, found_bound, others
        if found != _FLOATS:
            partner[found], left = own, left - kind[found]
        if left == 0:
            best = found_bound
            for at in range(size):
                mate[group[at]] = -1 if partner[at] == _FLOATS else group[partner[at]]
            continue
        while partner[own] != _FREE:
            own += 1
        depth += 1
        chooser[depth], spent[depth], bound[depth] = own, spent[depth - 1] + found_cost, found_bound
        tried[depth], tried_bound[depth] = -1, -1


@compiled
def _halves(partner: np.ndarray, rank: np.ndarray, movers: int, size: int) -> tuple[int, int]:
    """Rank those whom the movers left. Returns the size of the upper half, and where the lower half starts."""
    count = 0
    for at in range(movers, size):
        rank[at] = count
        count += partner[at] == _FREE
    start = movers
    while rank[start] < count // 2:
        start += 1
    return count // 2, start


@compiled
def _exchange(rank: int, half: int) -> int:
    """The cost of moving a player out of the upper half: least for the last of it."""
    return EXCHANGE + half - 1 - rank


@compiled
def _kind(player: Any) -> int:
    """A player as five counters of twelve bits: all; and for each colour, who want it and who want it mildly."""
    if player.wants == 0:
        return 1
    return 1 + ((1 + (1 << 12) * (player.need == MILD)) << (12 if player.wants > 0 else 36))


@compiled
def _least_cost(kinds: int) -> int:
    """The float and the wrong colours that any pairing of such players must have."""
    count, white, black = kinds & 4095, kinds >> 12, kinds >> 36
    most = white if white & 4095 > black & 4095 else black
    wrong = max(0, count // 2 - (count - (most & 4095)))
    return FLOAT * (count % 2) + COLOUR * wrong + STRONG_COLOUR * max(0, wrong - (most >> 12 & 4095))
