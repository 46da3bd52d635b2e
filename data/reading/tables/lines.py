"""What the two kinds of crosstable share: a player's line, and a game that two lines agree on."""

from collections.abc import Sequence
from dataclasses import dataclass

from halfpoint.data.results import BY_HALVES, PENDING

# One player's mark for a game: their half-points, and whether it was played.
MARKS = {"1": (2, True), "½": (1, True), "0": (0, True), "+": (2, False), "-": (0, False)}


@dataclass(frozen=True)
class Line:
    line: int  # of the file
    name: str
    rating: str
    total: str
    numbers: Sequence[str]  # the cells before the name, one of which is what opponents call this player
    cells: Sequence[str]  # under each round or opponent


@dataclass(frozen=True)
class Meeting:
    """The players are positions among the lines. A bye has no Black."""

    white: int
    black: int | None
    result: str
    colours_known: bool = True
    round: int | None = None
    game: int = 0  # counts the games of these players in this round


def result_of(white: str, black: str) -> str | None:
    """Make a result from the two players' marks, of which "" is a result to come. None if they disagree."""
    if not white or not black:
        return None if white or black else PENDING
    (white_halves, white_played), (black_halves, black_played) = MARKS[white], MARKS[black]
    result = BY_HALVES.get((white_halves, black_halves))
    return result and result + ("" if white_played and black_played else " forfeit")
