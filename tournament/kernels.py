"""The simulator's hot loops for numba. Each inner loop runs across tournaments, so it becomes vector code.

Each has a NumPy twin beside its caller, which serves runs too short to repay loading these.
"""

import numpy as np
from numba import njit

from halfpoint.tournament.engine import kernel_cache

_compiled = njit(nogil=True, cache=kernel_cache(), error_model="numpy")
_BLOCK = 256  # lanes whose working arrays stay in the first-level cache


@_compiled
def ways(state: np.ndarray, thresholds: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Roll each game in each lane, with a xoshiro128++ generator (Blackman and Vigna) for each lane."""
    games, count, _ = thresholds.shape
    found, dice = np.zeros((games, len(draws)), np.int8), np.empty(_BLOCK, np.uint32)
    start = 0
    while start < len(draws):
        stop = start + 1
        while stop < min(start + _BLOCK, len(draws)) and draws[stop] == draws[start]:
            stop += 1
        s0, s1, s2, s3 = state[0, start:stop], state[1, start:stop], state[2, start:stop], state[3, start:stop]
        for game in range(games):
            for lane in range(stop - start):
                a, b, c, d = s0[lane], s1[lane], np.uint32(s2[lane] ^ s0[lane]), np.uint32(s3[lane] ^ s1[lane])
                total = np.uint32(a + s3[lane])
                dice[lane] = np.uint32(np.uint32(total << 7) | np.uint32(total >> 25)) + a
                s0[lane], s1[lane], s2[lane] = a ^ d, b ^ c, c ^ np.uint32(b << 9)
                s3[lane] = np.uint32(d << 11) | np.uint32(d >> 21)
            row = found[game, start:stop]
            for way in range(count):
                threshold = thresholds[game, way, draws[start]]
                for lane in range(stop - start):
                    row[lane] += np.int8(dice[lane] > threshold)
        start = stop
    return found


@_compiled
def written(known: np.ndarray, seats: np.ndarray, by_way: np.ndarray, ways: np.ndarray) -> np.ndarray:
    lanes = ways.shape[1]
    card, fixed = np.empty((len(known), lanes), known.dtype), np.ones(len(known), np.bool_)
    for game in range(len(seats)):
        for side in range(2):
            row, way = card[seats[game, side]], ways[game]
            fixed[seats[game, side]] = False
            first, second, third = by_way[side, 0], by_way[side, 1], by_way[side, 2]
            for lane in range(lanes):
                row[lane] = first if way[lane] == 0 else second if way[lane] == 1 else third
            for other in range(3, by_way.shape[1]):
                value = by_way[side, other]
                for lane in range(lanes):
                    row[lane] = value if way[lane] == other else row[lane]
    for seat in range(len(known)):
        if fixed[seat]:
            row, value = card[seat], known[seat]
            for lane in range(lanes):
                row[lane] = value
    return card


@_compiled
def points(score: np.ndarray) -> np.ndarray:
    players, slots, lanes = score.shape
    totals = np.zeros((players, lanes), np.int32)
    for player in range(players):
        for slot in range(slots):
            total, own = totals[player], score[player, slot]
            for lane in range(lanes):
                total[lane] += own[lane]
    return totals


@_compiled
def against(score: np.ndarray, opponent: np.ndarray, values: np.ndarray) -> np.ndarray:
    players, slots, lanes = score.shape
    totals = np.zeros((players, lanes), np.int32)
    for player in range(players):
        for slot in range(slots):
            if opponent[player, slot, 0] >= 0:
                total, own, theirs = totals[player], score[player, slot], values[opponent[player, slot, 0]]
                for lane in range(lanes):
                    total[lane] += own[lane] * theirs[lane]
    return totals


@_compiled
def refine(place: np.ndarray, value: np.ndarray) -> np.ndarray:
    players, lanes = place.shape
    refined = place.copy()
    for start in range(0, lanes, 2 * _BLOCK):
        stop = min(start + 2 * _BLOCK, lanes)
        for i in range(players):
            for j in range(players):
                out, at_i, at_j = refined[i, start:stop], place[i, start:stop], place[j, start:stop]
                of_i, of_j = value[i, start:stop], value[j, start:stop]
                for lane in range(stop - start if i != j else 0):
                    out[lane] += np.int32((at_i[lane] == at_j[lane]) & (of_j[lane] > of_i[lane]))
    return refined


@_compiled
def tally(
    points: np.ndarray,
    place: np.ndarray,
    next_round: np.ndarray,
    finishes: np.ndarray,
    titles: np.ndarray,
    leaders: np.ndarray,
) -> None:
    """Add to `finishes` (player, place, score), `titles` (game, outcome, player), and `leaders`, which is by the
    set of joint leaders on points, as bits. Players who tie share their places."""
    players, lanes = points.shape
    places, top, winner = np.zeros(lanes, np.int32), np.zeros(lanes, np.int32), np.zeros(lanes, np.int32)
    bits = np.zeros(lanes, np.int32)
    for player in range(players):
        for lane in range(lanes):
            places[lane] += place[player, lane]
            top[lane] = max(top[lane], points[player, lane])
            winner[lane] += player * (place[player, lane] == 0)
    for player in range(players):
        for lane in range(lanes):
            bits[lane] |= np.int32(points[player, lane] == top[lane]) << player
    for lane in range(lanes):
        leaders[np.uint32(bits[lane])] += 1
        if places[lane] == players * (players - 1) // 2:  # no place is shared
            for player in range(players):
                finishes[player, np.uint32(place[player, lane]), np.uint32(points[player, lane])] += 1
            for game in range(len(next_round)):
                titles[game, np.uint8(next_round[game, lane]), np.uint32(winner[lane])] += 1
            continue
        for player in range(players):
            own, size = place[player, lane], 0
            for other in range(players):
                size += place[other, lane] == own
            for shared in range(own, own + size):
                finishes[player, shared, points[player, lane]] += 1 / size
            for game in range(len(next_round) if own == 0 else 0):
                titles[game, next_round[game, lane], player] += 1 / size
