"""What the two kinds of crosstable share: a player's line, and a game that two lines agree on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from halfpoint.data.reading.columns import ungarbled
from halfpoint.data.results import BY_HALVES, PENDING

# One player's mark for a game: their half-points, and whether it was played.
MARKS = {"1": (2, True), "½": (1, True), "0": (0, True), "+": (2, False), "-": (0, False)}
_PLAIN = str.maketrans({"=": "½", **dict.fromkeys("‐‑‒–—−", "-")})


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


def plain_marks(cell: str) -> str:
    """Put a cell in lower case, with every way to write a half as ½, and a forfeit as + or -."""
    text = re.sub(r"1/2|(?<![\d])0?[.,]50?(?!\d)", "½", ungarbled(cell).lower().translate(_PLAIN))
    text = re.sub(r"(?<=\d)[.,]0(?!\d)", "", text)
    return re.sub(r"([01]) ?[fk]\b", lambda mark: "+" if mark[1] == "1" else "-", text)


def result_of(white: str, black: str) -> str | None:
    """Make a result from the two players' marks, of which "" is a result to come. None if they disagree."""
    if not white or not black:
        return None if white or black else PENDING
    (white_halves, white_played), (black_halves, black_played) = MARKS[white], MARKS[black]
    result = BY_HALVES.get((white_halves, black_halves))
    return result and result + ("" if white_played and black_played else " forfeit")
