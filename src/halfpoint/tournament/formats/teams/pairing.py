"""Pair one round of many tournaments by the Olympiad's rules, FIDE's Handbook D.02.

A group is a run of the teams in order. Each step passes over those in it that are already paired.
"""

from typing import NamedTuple

import numpy as np

from halfpoint.system.jit import compiled, subroutine
from halfpoint.tournament.formats.swiss import criteria
from halfpoint.tournament.formats.swiss.completion import complete
from halfpoint.tournament.formats.swiss.history import History, read_lane
from halfpoint.tournament.formats.swiss.pairing import end_of_group, sort_by_score, write_pairs

MOST_STEPS = 3_000  # of the search in one group, after which it counts as having no pairing
SMALL_GROUP = 10  # in a larger one, the rest can nearly always be paired whomever a floater takes
_NO_TEAM = -1


class _Round(NamedTuple):
    """One tournament's round, while it is being paired."""

    field: np.ndarray
    met: np.ndarray
    mate: np.ndarray  # each team's opponent; `len(field)` for the bye, and -1 for none yet
    trial: np.ndarray  # the teams that the search is pairing, two by two
    attempts: np.ndarray  # how many opponents the first of each two has tried


def pair_teams(history: History, listed: np.ndarray, white_first: np.ndarray) -> np.ndarray:
    """As `swiss.pairing.pair_players` does for players. A team's colour is that of its first board."""
    return _pair_lanes(history, listed.astype(np.uint32), white_first)


@compiled
def _pair_lanes(history: History, listed: np.ndarray, white_first: np.ndarray) -> np.ndarray:
    field, count, matches = history.field, len(listed), len(listed) // 2
    pairs, mate = np.empty((2, matches, len(white_first)), np.intp), np.empty(len(field) + 1, np.int32)
    order, downwards, upwards = np.empty(count, np.uint32), np.empty(count, np.uint32), np.empty(count, np.uint32)
    this = _Round(field, history.met, mate, np.empty(count, np.uint32), np.empty(matches + 1, np.int64))
    for lane in range(len(white_first)):
        read_lane(history, lane)
        for team in field:
            criteria.set_preference(team, False)
        sort_by_score(field, listed, order)
        mate[:] = -1
        _give_bye(this, order)
        playing = _gather(this, order, _NO_TEAM, downwards)
        if playing:
            _pair_groups(this, downwards[:playing], upwards[:playing])
        if _count_unpaired(this, order):
            complete(field, history.met, order, mate)
        write_pairs(field, mate, white_first[lane], pairs[:, :, lane])
    return pairs


@subroutine
def _give_bye(this: _Round, order: np.ndarray) -> None:
    """In an odd field, to the lowest team that has had none."""
    if len(order) % 2:
        for own in order[::-1]:
            if not this.field[own].had_bye:
                _pair(this, own, len(this.field))
                return


@subroutine
def _pair_groups(this: _Round, downwards: np.ndarray, upwards: np.ndarray) -> None:
    """The groups from the top down to the median, and from the bottom up to it; and the median last."""
    for at, own in enumerate(downwards):
        upwards[-1 - at] = own
    median = this.field[downwards[len(downwards) // 2]].score
    above, below = _pair_until(this, downwards, median), _pair_until(this, upwards, median)
    _pair_floaters(this, downwards[:above], downwards[above : len(downwards) - below])
    _pair_floaters(this, upwards[:below], upwards[below : len(upwards) - above])
    _pair_group(this, downwards, downwards[:0])


@subroutine
def _pair_until(this: _Round, order: np.ndarray, median: int) -> int:
    """Pair each group of `order` that comes before the one on the `median` score. Returns where that one starts."""
    start, stop = 0, end_of_group(this.field, order, 0)
    while this.field[order[start]].score != median:
        onward = order[stop : end_of_group(this.field, order, stop)]
        _pair_floaters(this, order[:start], order[start:stop])
        _pair_group(this, order[start:stop], onward)
        start, stop = stop, stop + len(onward)
    return start


@subroutine
def _pair_floaters(this: _Round, floaters: np.ndarray, group: np.ndarray) -> None:
    for own in floaters:
        other = _opponent_for(this, own, group) if this.mate[own] < 0 else _NO_TEAM
        if other != _NO_TEAM:
            _pair(this, own, other)


@subroutine
def _opponent_for(this: _Round, floater: int, group: np.ndarray) -> int:
    """The first team of the group that it can meet: if possible with legal colours, and so that the rest can pair."""
    is_small = _count_unpaired(this, group) - 1 <= SMALL_GROUP
    for by_colour, minds_the_rest in ((True, is_small), (False, is_small), (False, False)):
        for other in group:
            if this.mate[other] >= 0 or not _may_meet(this, floater, other, by_colour):
                continue
            if not minds_the_rest or _try_all_but_one(this, group, np.int64(other), group[:0], by_colour) >= 0:
                return other
    return _NO_TEAM


@subroutine
def _pair_group(this: _Round, group: np.ndarray, onward: np.ndarray) -> None:
    """The limits on colour go if they would add floaters. Where even that won't do, each team takes whom it can."""
    for by_colour in (True, False):
        size = _try_all_but_one(this, group, np.int64(_NO_TEAM), onward, by_colour)
        if size >= 0:
            for at in range(0, size, 2):
                _pair(this, this.trial[at], this.trial[at + 1])
            return
    for at, own in enumerate(group):
        for other in group[at + 1 :]:
            if this.mate[own] < 0 and this.mate[other] < 0 and not this.met[own, other]:
                _pair(this, own, other)


@subroutine
def _try_all_but_one(this: _Round, group: np.ndarray, without: int, onward: np.ndarray, by_colour: bool) -> int:
    """Put a pairing of the group, `without` one team, into `this.trial`. Returns its number of teams, or -1 for none.

    An odd group leaves out its last team that can be spared, and if possible has an opponent in the `onward` one.
    """
    size = _gather(this, group, without, this.trial)
    if size % 2 == 0:
        return size if _search(this, this.trial[:size], by_colour) else -1
    for needs_opponent in (True, False):
        for spare in range(size - 1, -1, -1):
            if _has_opponent(this, this.trial[spare], onward) == needs_opponent:
                _move(this.trial, spare, size - 1)
                if _search(this, this.trial[: size - 1], by_colour):
                    return size - 1
                _gather(this, group, without, this.trial)
    return -1


@subroutine
def _search(this: _Round, teams: np.ndarray, by_colour: bool) -> bool:
    """Of 2N teams, the first tries numbers N+1 to 2N and then N down to 2; and so on with the rest, depth first.

    Each opponent is moved up beside the team that took it, so `teams` ends as the pairs, if there are any.
    """
    if by_colour and _too_many_need_one_colour(this.field, teams):
        return False
    attempts, depth = this.attempts, 0
    attempts[0] = 0
    for _ in range(MOST_STEPS):
        first, left = 2 * depth, len(teams) - 2 * depth
        if left == 0:
            return True
        if attempts[depth] < left - 1:
            at = first + _place_tried(attempts[depth], left)
            attempts[depth] += 1
            if _may_meet(this, teams[first], teams[at], by_colour):
                _move(teams, at, first + 1)
                depth += 1
                attempts[depth] = 0
        elif depth == 0:
            return False
        else:
            depth -= 1
            _move(teams, first - 1, first - 2 + _place_tried(attempts[depth] - 1, left + 2))
    return False


@subroutine
def _place_tried(attempt: int, teams: int) -> int:
    return teams // 2 + attempt if attempt < teams // 2 else teams - 1 - attempt


@subroutine
def _move(teams: np.ndarray, start: int, end: int) -> None:
    """Move one team to another place. Those in between keep their order."""
    team, step = teams[start], 1 if start < end else -1
    for at in range(start, end, step):
        teams[at] = teams[at + step]
    teams[end] = team


@subroutine
def _gather(this: _Round, group: np.ndarray, without: int, into: np.ndarray) -> int:
    """Copy the group's unpaired teams, `without` one. Returns how many there are."""
    size = 0
    for own in group:
        if this.mate[own] < 0 and own != without:
            into[size], size = own, size + 1
    return size


@subroutine
def _count_unpaired(this: _Round, group: np.ndarray) -> int:
    count = 0
    for own in group:
        count += this.mate[own] < 0
    return count


@subroutine
def _has_opponent(this: _Round, own: int, group: np.ndarray) -> bool:
    for other in group:
        if not this.met[own, other]:
            return True
    return len(group) == 0


@subroutine
def _too_many_need_one_colour(field: np.ndarray, group: np.ndarray) -> bool:
    white = black = 0
    for own in group:
        needs = field[own].wants * (field[own].need == criteria.ABSOLUTE)
        white, black = white + (needs > 0), black + (needs < 0)
    return 2 * max(white, black) > len(group)


@subroutine
def _may_meet(this: _Round, own: int, other: int, by_colour: bool) -> bool:
    return not this.met[own, other] and (not by_colour or criteria.colours_allow(this.field[own], this.field[other]))


@subroutine
def _pair(this: _Round, own: int, other: int) -> None:
    this.mate[own], this.mate[other] = other, own
