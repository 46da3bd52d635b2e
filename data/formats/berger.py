"""FIDE's Berger tables, and finding the numbering under which an event follows them."""

from collections.abc import Sequence

type Game = tuple[int, str, str]  # round, White, Black

LARGEST_TABLE = 100


def table(size: int) -> dict[tuple[int, int], int]:
    """The round of each (White, Black) among an even number of players, who are numbered from 1."""
    rounds = {}
    for i in range(1, size):
        for j in range(i + 1, size):
            rounds[(i, j) if (i + j) % 2 else (j, i)] = (i + j - 2) % (size - 1) + 1
        rounds[(i, size) if i <= size // 2 else (size, i)] = (2 * i - 2) % (size - 1) + 1
    return rounds


def whole_schedule(listed: Sequence[Game], players: Sequence[str], cycles: int) -> list[Game] | None:
    """Every game of the event, if just one Berger schedule fits those known. Rounds may have been reordered."""
    size = len(players) + len(players) % 2
    if not 4 <= size <= LARGEST_TABLE:
        return None
    first, second = ({a: b for r, *pair in listed if r == number for a, b in (pair, pair[::-1])} for number in (1, 2))
    for opponents in (first, second):
        if len(resting := set(players) - set(opponents)) > len(players) % 2:
            return None
        opponents.update({a: b for name in resting for a, b in ((name, ""), ("", name))})

    fitting = set()
    for top in players:
        # Round 1 pairs k with size + 1 - k, and round 2 pairs that player with k + 1.
        seats = {1: top, size: first[top]}
        for k in range(2, size // 2 + 1):
            seats[k] = second[top if k == 2 else seats[size + 2 - k]]
            seats[size + 1 - k] = first[seats[k]]
        if len(set(seats.values())) == size and (size == len(players) or seats[size] == ""):
            games = {(seats[a], seats[b]): r for (a, b), r in table(size).items() if seats[a] and seats[b]}
            fitting.add(_renumbered(games, listed, size - 1, cycles))
    schedules = [schedule for schedule in fitting if schedule]
    return list(schedules[0]) if len(schedules) == 1 else None


def _renumbered(
    games: dict[tuple[str, str], int], listed: Sequence[Game], length: int, cycles: int
) -> tuple[Game, ...]:
    schedule: list[Game] = []
    for cycle in range(cycles):
        numbers = range(cycle * length + 1, (cycle + 1) * length + 1)
        planned = {pair[:: -1 if cycle % 2 else 1]: r for pair, r in games.items()}
        seen = {(planned.get((white, black)), r) for r, white, black in listed if r in numbers}
        held = dict(seen)
        if None in held or len(held) < len(seen) or len(set(held.values())) < len(held):
            return ()
        spare = (number for number in numbers if number not in held.values())
        held |= {r: next(spare) for r in range(1, length + 1) if r not in held}
        schedule += [(held[r], white, black) for (white, black), r in planned.items()]
    return tuple(sorted(schedule)) if all(r <= cycles * length for r, _, _ in listed) else ()
