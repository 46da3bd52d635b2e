"""Pair one round of many tournaments by the Olympiad's rules, FIDE's Handbook D.02."""

import numpy as np

from halfpoint.system.jit import compiled
from halfpoint.tournament.formats.swiss import criteria
from halfpoint.tournament.formats.swiss.completion import complete
from halfpoint.tournament.formats.swiss.history import History, history_before, read_lane
from halfpoint.tournament.formats.swiss.pairing import by_score, end_of_group, write_pairs
from halfpoint.tournament.ranking.cards import Cards

MOST_STEPS = 3_000  # of the search in one group, after which it counts as having no pairing
SMALL_GROUP = 10  # in a larger one, the rest can nearly always be paired whomever a floater takes


def pair_teams(
    cards: Cards, slot: int, seeds: np.ndarray, waiting: np.ndarray, white_first: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """As `swiss.pairing.pair_round` does for players. A team's colour is that of its first board."""
    return _pair_lanes(history_before(slot, cards, seeds), seeds[waiting[seeds]].astype(np.int32), white_first)


@compiled
def _pair_lanes(history: History, listed: np.ndarray, white_first: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    teams, _, lanes = history.score.shape
    paired, has_black = np.full((teams, lanes), -1, np.int32), np.zeros((teams, lanes), np.bool_)
    field, met = history.field.copy(), history.met.copy()
    mate, work = np.empty(teams + 1, np.int32), np.empty((teams // 2 + 2, teams + 1), np.int32)
    for lane in range(lanes):
        read_lane(history, lane, field, met)
        order, mate[:] = by_score(field, listed), -1
        _pair_all(field, met, order, mate, work)
        write_pairs(field, order, mate, white_first[lane], paired[:, lane], has_black[:, lane])
    return paired, has_black


@compiled
def _pair_all(field: np.ndarray, met: np.ndarray, order: np.ndarray, mate: np.ndarray, work: np.ndarray) -> None:
    """The bye; the groups from the top down to the median, and from the bottom up to it; and the median last."""
    if len(order) % 2:
        for own in order[::-1]:
            if not field[own].had_bye:
                mate[own], mate[len(field)] = len(field), own
                break
    playing = _free(order, mate)
    if len(playing) > 1:
        scores = np.array([field[own].score for own in playing])
        is_median = scores == scores[len(playing) // 2]
        first, count = np.argmax(is_median), is_median.sum()
        from_above = _towards_median(field, met, playing[: first + count].copy(), count, mate, work)
        from_below = _towards_median(field, met, playing[first:][::-1].copy(), count, mate, work)
        median = playing[first : first + count].copy()
        _pair_floaters(field, met, from_above, median, mate, work)
        _pair_floaters(field, met, from_below, median[::-1].copy(), mate, work)
        _pair_group(field, met, _free(playing, mate), median[:0], mate, work)
    if len(_free(order, mate)):
        complete(field, met, order, mate)


@compiled
def _free(teams: np.ndarray, mate: np.ndarray) -> np.ndarray:
    return teams[mate[teams] < 0]


@compiled
def _towards_median(
    field: np.ndarray, met: np.ndarray, order: np.ndarray, in_median: int, mate: np.ndarray, work: np.ndarray
) -> np.ndarray:
    """Pair each group of `order`, which ends with the median one. Returns the teams that float into that."""
    floaters, start = order[:0], 0
    while start < len(order) - in_median:
        stop = end_of_group(field, order, start)
        _pair_floaters(field, met, floaters, order[start:stop], mate, work)
        _pair_group(
            field, met, _free(order[start:stop], mate), order[stop : end_of_group(field, order, stop)], mate, work
        )
        floaters, start = _free(order[:stop], mate), stop
    return floaters


@compiled
def _pair_floaters(
    field: np.ndarray, met: np.ndarray, floaters: np.ndarray, group: np.ndarray, mate: np.ndarray, work: np.ndarray
) -> None:
    """Each meets the first team of the group that it can: with legal colours, and so that the rest can be paired."""
    for own in floaters:
        free = _free(group, mate)
        for leniency in range(3):
            for other in free:
                if mate[own] >= 0 or not _may_meet(field, met, own, other, leniency == 0):
                    continue
                rest = free[free != other]
                if leniency == 2 or len(rest) > SMALL_GROUP or _can_pair(field, met, rest, leniency == 0, mate, work):
                    mate[own], mate[other] = other, own


@compiled
def _can_pair(
    field: np.ndarray, met: np.ndarray, group: np.ndarray, by_colour: bool, mate: np.ndarray, work: np.ndarray
) -> bool:
    found = _pair_all_but_one(field, met, group, group[:0], by_colour, mate, work)
    mate[group] = -1
    return found


@compiled
def _pair_group(
    field: np.ndarray, met: np.ndarray, group: np.ndarray, onward: np.ndarray, mate: np.ndarray, work: np.ndarray
) -> None:
    """The limits on colour go if they would add floaters. Where even that won't do, each team takes whom it can."""
    for by_colour in (True, False):
        if _pair_all_but_one(field, met, group, onward, by_colour, mate, work):
            return
    for at, own in enumerate(group):
        for other in group[at + 1 :]:
            if mate[own] < 0 and mate[other] < 0 and not met[own, other]:
                mate[own], mate[other] = other, own


@compiled
def _pair_all_but_one(
    field: np.ndarray,
    met: np.ndarray,
    group: np.ndarray,
    onward: np.ndarray,
    by_colour: bool,
    mate: np.ndarray,
    work: np.ndarray,
) -> bool:
    """An odd group leaves out its last team that can be spared, and if possible has an opponent in the `onward` one."""
    if len(group) % 2 == 0:
        return _search(field, met, group, by_colour, mate, work)
    for needs_opponent in (True, False):
        for floater in group[::-1]:
            has_opponent = len(onward) == 0 or not met[floater][onward].all()
            if has_opponent == needs_opponent and _search(field, met, group[group != floater], by_colour, mate, work):
                return True
    return False


@compiled
def _search(
    field: np.ndarray, met: np.ndarray, group: np.ndarray, by_colour: bool, mate: np.ndarray, work: np.ndarray
) -> bool:
    """Of 2N teams, the first tries numbers N+1 to 2N and then N down to 2; and so on with the rest, depth first.

    Row d of `work` has the teams that are left at depth d, and in its last cell how many the first has tried.
    """
    if by_colour and _too_many_need_one_colour(field, group):
        return False
    depth, work[0, -1] = 0, 0
    work[0, : len(group)] = group
    for _ in range(MOST_STEPS):
        left, half = work[depth], len(group) // 2 - depth
        if half == 0:
            for level in range(depth):
                own, other = work[level, 0], work[level, _tried(work[level, -1] - 1, len(group) // 2 - level)]
                mate[own], mate[other] = other, own
            return True
        if left[-1] == 2 * half - 1:
            depth -= 1
            if depth < 0:
                return False
            continue
        at = _tried(left[-1], half)
        left[-1] += 1
        if _may_meet(field, met, left[0], left[at], by_colour):
            depth += 1
            for place in range(1, 2 * half - 1):
                work[depth, place - 1] = left[place + (place >= at)]
            work[depth, -1] = 0
    return False


@compiled
def _tried(attempt: int, half: int) -> int:
    return half + attempt if attempt < half else 2 * half - 1 - attempt


@compiled
def _too_many_need_one_colour(field: np.ndarray, group: np.ndarray) -> bool:
    white = black = 0
    for own in group:
        if field[own].need == criteria.ABSOLUTE:
            white, black = white + (field[own].wants > 0), black + (field[own].wants < 0)
    return 2 * max(white, black) > len(group)


@compiled
def _may_meet(field: np.ndarray, met: np.ndarray, own: int, other: int, by_colour: bool) -> bool:
    return not met[own, other] and (not by_colour or criteria.colours_allow(field[own], field[other]))
