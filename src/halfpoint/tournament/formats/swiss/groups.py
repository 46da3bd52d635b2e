"""Pair one score group: those who floated into it against its top, then top half against bottom half.

The Dutch system tries pairings in a fixed order and keeps the first of the best. So does this search, by
branch and bound, but it gives up after a set effort, and looks at the groups below only for a floater's sake.

Some costs can't be avoided: an odd group has a floater, and if more players claim a colour than there are boards,
the rest are denied it. A pairing's `total` is what it costs beyond those, so one with a total of 0 ends the search.
"""

from typing import Any

import numpy as np

from halfpoint.system.jit import inlined, subroutine
from halfpoint.tournament.formats.swiss import criteria
from halfpoint.tournament.formats.swiss.criteria import COLOUR, COLOUR_COSTS, FLOAT, MILD, NEVER, STRONG_COLOUR

# A player in the group. Those without a partner are linked in a ring, in the order in which they are tried as
# opponents. One more member, the group's last, closes the ring, and to be paired with that one is to float.
MEMBER = np.dtype(
    [
        ("float_cost", np.int64),
        ("opponent_cost", np.int64),  # of being taken as an opponent, besides the colours
        ("chooser_cost", np.int64),  # of taking one
        ("counters", np.int64),  # twelve bits for each claim, and twelve that count the player
        ("player", np.uint32),  # unsigned, which spares numba a test for a negative index
        ("preference", np.uint32),
        ("before", np.uint32),
        ("after", np.uint32),
        ("turn", np.int32),  # in the ring
        ("claims", np.uint8),
        ("is_taken", np.bool_),
    ],
    align=True,
)
# One level of the search, at which the highest member who has no partner takes one.
CHOICE = np.dtype(
    [
        ("own", np.uint32),
        ("other", np.uint32),  # the latest partner
        ("turn", np.int64),  # that partner's
        ("total", np.int64),  # the least that a whole pairing with that partner could come to
        ("untried", np.int64),  # the least that one with a partner not yet tried could
        ("base", np.int64),  # the part of the total that is the same with any partner
        ("left", np.int64),  # the counters of the others who have no partner
        ("crowded", np.uint8),  # the claims that more of them make than there are boards after this one
    ],
    align=True,
)

# A player's claims are four bits: to White, to White strongly, to Black, and to Black strongly.
# This is what it costs to deny each set of them.
_DENIAL = (np.arange(16)[:, None] >> np.arange(4) & 1) @ np.array([COLOUR, STRONG_COLOUR] * 2)


@subroutine
def pair_group(
    field: np.ndarray, met: np.ndarray, group: np.ndarray, movers: int, stack: np.ndarray, mate: np.ndarray
) -> None:
    """Write the pairs into `mate`. The first `movers` of `group` came from above, and `stack` is working space.

    Each member comes with its `player` and its `float_cost`.
    """
    everyone = _enrol(field, group)
    best, effort, depth = NEVER, 60 + 10 * (len(group) - 1), 0
    _begin(group, stack, depth, movers, everyone, 0)
    while depth >= 0 and best > 0 and (effort > 0 or best == NEVER):
        effort -= 1
        choice, limit = stack[depth], best
        if depth < movers:
            limit -= best % criteria.UP_BEFORE  # their order comes before sparing the others an exchange
            if choice.untried < limit:
                _ring_from_the_top(field, group, movers)
        if choice.untried >= limit or not _choose_next(met, group, choice, limit):
            depth -= 1
            _take_back(group, stack, depth, movers)
        elif choice.left == group[choice.other].counters:  # nobody is left
            best = choice.total
            _write_mates(group, stack[: depth + 1], mate)
        else:
            depth += 1
            _take(group, choice.other)
            _begin(group, stack, depth, movers, choice.left - group[choice.other].counters, choice.total)


@subroutine
def _enrol(field: np.ndarray, group: np.ndarray) -> int:
    """Copy what the search needs of each player into the group. Returns the sum of their counters."""
    everyone = group[-1].counters = 0
    for member in group[:-1]:
        player = field[member.player]
        member.claims = ((player.need >= MILD) + 2 * (player.need > MILD)) << 2 * (player.wants < 0)
        member.counters, member.preference, member.is_taken = 1 << 48, player.preference, False
        for claim in range(4):
            member.counters += (member.claims >> claim & 1) << 12 * claim
        everyone += member.counters
    return everyone


@inlined
def _begin(group: np.ndarray, stack: np.ndarray, depth: int, movers: int, left: int, total: int) -> None:
    """Open the choice at this depth. The choices before it have come to a `total`, and `left` counts the rest."""
    choice = stack[depth]
    if depth == movers:
        _ring_by_halves(group, movers)
    if depth < movers:
        choice.own = depth
    else:
        choice.own = min(group[-1].after, group[-1].before)  # the highest is at one end of the ring
        _unlink(group, choice.own)
    own, crowded = group[choice.own], 0
    choice.left = left = left - own.counters
    for claim in range(4):
        crowded |= ((left >> 12 * claim & 4095) > left >> 49) << claim
    choice.crowded, choice.base = crowded, total - _DENIAL[np.uint8(crowded & own.claims)]
    choice.untried, choice.total, choice.turn = total, -1, -1


@inlined
def _choose_next(met: np.ndarray, group: np.ndarray, choice: Any, limit: int) -> bool:
    """Move on to the cheapest partner not yet tried, and of equals the first. False if none is under the `limit`."""
    own, end = group[choice.own], np.uint32(len(group) - 1)
    cheapest, least, runner_up, at = end, limit, limit, group[end].after
    # Until there is a pairing to beat, the first that can't be bettered will do. After that, most choices are
    # returned to in vain, and to know the runner-up saves looking again.
    enough = choice.untried if limit == NEVER else -1
    while at != end:
        other = group[at]
        cost = own.chooser_cost + other.opponent_cost + COLOUR_COSTS[own.preference, other.preference]
        cost += _DENIAL[np.uint8(choice.crowded & ~other.claims)]  # to those who are left
        total = _total_with(choice, other, cost, met[own.player, other.player])
        cheapest = at if total < least else cheapest
        least, runner_up = min(least, total), min(runner_up, max(least, total))
        if total <= enough:
            runner_up = total
            break
        at = other.after
    else:
        # To float out of an odd number was unavoidable, but takes a board away. Out of an even one, another must too.
        cost = FLOAT if choice.left >> 48 & 1 else _DENIAL[choice.crowded] - FLOAT
        total = _total_with(choice, group[end], own.float_cost + own.opponent_cost + cost, False)
        cheapest = end if total < least else cheapest
        least, runner_up = min(least, total), min(runner_up, max(least, total))
    choice.other, choice.turn, choice.total, choice.untried = cheapest, group[cheapest].turn, least, runner_up
    return least < limit


@subroutine
def _total_with(choice: Any, other: Any, cost: int, have_met: bool) -> int:
    """The least that a whole pairing could cost with this partner, or `NEVER` for one that has been met or tried."""
    total = choice.base + cost
    was_tried = total + (other.turn > choice.turn) <= choice.total  # they go by their totals, and then by their turns
    return max(total, NEVER * (have_met | was_tried))


@subroutine
def _take(group: np.ndarray, other: int) -> None:
    group[other].is_taken = True
    if other != len(group) - 1:
        _unlink(group, other)


@subroutine
def _take_back(group: np.ndarray, stack: np.ndarray, depth: int, movers: int) -> None:
    """Undo the choice at this depth. A mover's ring is made afresh each time, so it needs no mending."""
    if depth >= 0:
        group[stack[depth].other].is_taken = False
    if depth >= movers:
        _link(group, stack[depth + 1].own)
        if stack[depth].other != len(group) - 1:
            _link(group, stack[depth].other)


@subroutine
def _write_mates(group: np.ndarray, stack: np.ndarray, mate: np.ndarray) -> None:
    for choice in stack:
        own, other = group[choice.own].player, group[choice.other].player
        if choice.other == len(group) - 1:
            mate[own] = -1
        else:
            mate[own], mate[other] = other, own


@subroutine
def _ring_from_the_top(field: np.ndarray, group: np.ndarray, movers: int) -> None:
    """A mover tries the group's own players from the top down."""
    _empty_ring(group)
    for mover in group[:movers]:
        mover.chooser_cost = mover.opponent_cost = 0
    for at in range(movers, len(group) - 1):
        if not group[at].is_taken:
            group[at].opponent_cost = criteria.upfloat_cost(field[group[at].player])
            _append(group, at, at)


@subroutine
def _ring_by_halves(group: np.ndarray, movers: int) -> None:
    """Those whom the movers left try the lower half downwards, and then the upper half upwards.

    To take a player out of their half is an exchange, which costs least for those who are nearest the middle.
    """
    size, count = len(group) - 1, 0
    for at in range(movers, size):
        count += not group[at].is_taken
    middle, upper = movers, 0
    while upper < count // 2:
        middle, upper = middle + 1, upper + (not group[middle].is_taken)
    _empty_ring(group)
    turn = 0
    for at in range(middle, size):
        if not group[at].is_taken:
            group[at].opponent_cost, group[at].chooser_cost = 0, turn
            _append(group, at, turn)
            turn += 1
    for at in range(middle - 1, movers - 1, -1):
        if not group[at].is_taken:
            group[at].opponent_cost, group[at].chooser_cost = criteria.EXCHANGE + turn - (count - upper), 0
            _append(group, at, turn)
            turn += 1


@subroutine
def _empty_ring(group: np.ndarray) -> None:
    group[-1].before = group[-1].after = group[-1].turn = len(group) - 1


@subroutine
def _append(group: np.ndarray, at: int, turn: int) -> None:
    member, end = group[at], group[-1]
    member.before, member.after, member.turn = end.before, len(group) - 1, turn
    group[end.before].after = at
    end.before = at


@subroutine
def _unlink(group: np.ndarray, at: int) -> None:
    """The member keeps its own links, by which `_link` puts it back: Knuth's dancing links."""
    member = group[at]
    group[member.before].after, group[member.after].before = member.after, member.before


@subroutine
def _link(group: np.ndarray, at: int) -> None:
    member = group[at]
    group[member.before].after = group[member.after].before = at
