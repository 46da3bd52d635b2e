"""The simulator's hot loops for numba. Each inner loop runs across tournaments, so it becomes vector code.

`numba_loops.py` gathers them into a record, and `loops.py` has their NumPy twins.
"""

import numpy as np

from halfpoint.system.jit import compiled

_LANES_AT_ONCE = 256  # lanes whose working arrays stay in the first-level cache


@compiled
def ways(keys: np.ndarray, thresholds: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Roll each game in each lane. A lane's dice are hashes of the game's number under its own random 64-bit key,
    by the multipliers of Wellons's `lowbias32`, so that no generator's state has to be stored between games."""
    games, count, _ = thresholds.shape
    rolled, start = np.zeros((games, len(draws)), np.int8), 0
    while start < len(draws):
        stop = np.searchsorted(draws, draws[start] + 1)  # the draws are in order
        low, high = keys[0, start:stop], keys[1, start:stop]
        for game in range(games):
            row, offset, limits = (
                rolled[game, start:stop],
                np.uint32(game * 0x9E3779B9),
                thresholds[game, :, draws[start]],
            )
            for way in range(0, count, 2):
                first, second = limits[way], limits[way + 1] if way + 1 < count else np.uint32(0xFFFFFFFF)
                for lane in range(stop - start):
                    x = np.uint32(low[lane] + offset)
                    x = np.uint32(np.uint32(np.uint32(x ^ (x >> 16)) * np.uint32(0x7FEB352D)) ^ high[lane])
                    x = np.uint32(np.uint32(x ^ (x >> 15)) * np.uint32(0x846CA68B))
                    row[lane] += np.int8(x > first) + np.int8(x > second)
        start = stop
    return rolled


@compiled
def written(so_far: np.ndarray, seats: np.ndarray, by_way: np.ndarray, ways: np.ndarray) -> np.ndarray:
    lanes = ways.shape[1]
    card, fixed = np.empty((len(so_far), lanes), so_far.dtype), np.ones(len(so_far), np.bool_)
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
    for seat in range(len(so_far)):
        if fixed[seat]:
            row, value = card[seat], so_far[seat]
            for lane in range(lanes):
                row[lane] = value
    return card


@compiled
def points(score: np.ndarray) -> np.ndarray:
    players, slots, lanes = score.shape
    totals, total = np.empty((players, lanes), np.int32), np.empty(lanes, np.int16)  # half the width, twice the pace
    for player in range(players):
        total[:] = 0
        for slot in range(slots):
            own = score[player, slot]
            for lane in range(lanes):
                total[lane] += own[lane]
        for lane in range(lanes):
            totals[player, lane] = total[lane]
    return totals


@compiled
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


@compiled
def refine(place: np.ndarray, value: np.ndarray) -> np.ndarray:
    players, lanes = place.shape
    refined, key = np.zeros((players, lanes), np.int32), np.empty((players, 2 * _LANES_AT_ONCE), np.int32)
    for start in range(0, lanes, 2 * _LANES_AT_ONCE):
        count = min(2 * _LANES_AT_ONCE, lanes - start)
        for i in range(players):
            own, at, of = key[i], place[i, start:], value[i, start:]
            for lane in range(count):
                own[lane] = (at[lane] << 26) - of[lane]  # lower is better; sixteen places leave 26 bits for a value
        for i in range(players):
            for j in range(players):
                out, own, other = refined[i, start:], key[i], key[j]
                for lane in range(count):
                    out[lane] += np.int32(other[lane] < own[lane])
    return refined


@compiled
def tally(
    points: np.ndarray,
    place: np.ndarray,
    next_round: np.ndarray,
    finishes: np.ndarray,
    titles: np.ndarray,
    leaders: np.ndarray,
) -> None:
    """Count into `finishes` (player, place, how many others share it, score), `titles` (game, outcome,
    player), and `leaders`, which is by the set of joint leaders on points, as bits. Joint winners share a title."""
    players, lanes = points.shape
    scores, cell = np.int32(finishes.shape[3]), np.empty(lanes, np.int32)
    top, winner, winners = np.zeros(lanes, np.int32), np.zeros(lanes, np.int32), np.zeros(lanes, np.int32)
    for player in range(players):
        own, total, counts = place[player], points[player], finishes[player].reshape(-1)
        for lane in range(lanes):
            top[lane] = max(top[lane], total[lane])
            winner[lane] += np.int32(player) * np.int32(own[lane] == 0)
            winners[lane] += np.int32(own[lane] == 0)
            cell[lane] = own[lane] * np.int32(players) - np.int32(1)
        for other in range(players):
            theirs = place[other]
            for lane in range(lanes):
                cell[lane] += np.int32(theirs[lane] == own[lane])
        for lane in range(lanes):
            counts[np.uint32(cell[lane] * scores + total[lane])] += 1

    cell[:] = 0
    for player in range(players):
        total, bit = points[player], np.int32(1 << player)
        for lane in range(lanes):
            cell[lane] |= bit if total[lane] == top[lane] else np.int32(0)
    for lane in range(lanes):
        leaders[np.uint32(cell[lane])] += 1
        if winners[lane] == 1:
            for game in range(len(next_round)):
                titles[game, np.uint8(next_round[game, lane]), np.uint32(winner[lane])] += 1
            continue
        for player in range(players):
            for game in range(len(next_round) if place[player, lane] == 0 else 0):
                titles[game, next_round[game, lane], player] += 1 / winners[lane]


@compiled
def tally_top(place: np.ndarray, next_round: np.ndarray, top: int, counts: np.ndarray) -> None:
    """Count each player's share of the first `top` places into `counts` (game, outcome, player)."""
    players, lanes = place.shape
    sharers = np.empty(lanes, np.int32)
    for player in range(players):
        own = place[player]
        sharers[:] = 0
        for other in range(players):
            theirs = place[other]
            for lane in range(lanes):
                sharers[lane] += np.int32(theirs[lane] == own[lane])
        for lane in range(lanes):
            if own[lane] < top:
                share = min((top - own[lane]) / sharers[lane], 1.0)
                for game in range(len(next_round)):
                    counts[game, np.uint8(next_round[game, lane]), player] += share
