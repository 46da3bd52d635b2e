"""The columns of `games.so_far`. No file's header can be one of them, since a header's spaces become underscores."""

from collections.abc import Iterable

from halfpoint.data.games import SIDES

POINTS, BEHIND, LAST = (tuple(f"{side}_{trait} so far" for side in SIDES) for trait in ("points", "behind", "last"))
ROUNDS_LEFT = "rounds_left so far"
SO_FAR = {column.removesuffix(" so far"): column for column in (*POINTS, *BEHIND, *LAST, ROUNDS_LEFT)}
ASSUMED = "_assumed"  # marks the results of a what-if


def reads_standings(columns: Iterable[str]) -> bool:
    return any(column in SO_FAR.values() for column in columns)
