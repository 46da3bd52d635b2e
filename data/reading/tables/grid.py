"""An all-play-all grid, with a column for each opponent. It gives neither rounds nor colours."""

import re
from collections.abc import Sequence
from itertools import combinations

from halfpoint.data.reading.cells import plain_marks
from halfpoint.data.reading.columns import refuse_faults
from halfpoint.data.reading.tables.lines import MARKS, Line, Meeting, result_of
from halfpoint.system.notices import notify

_TO_COME = re.compile(r"[\s*.·•/,;]")

type Marks = dict[tuple[int, int], str]  # by the positions of a player and their opponent


def is_grid(lines: Sequence[Line]) -> bool:
    """Whether it is square with an empty diagonal. Or it has lost its last lines, and then names no opponent."""
    diagonal = [line.cells[at] for at, line in enumerate(lines) if at < len(line.cells)]
    return len(lines) <= len(lines[0].cells) and not any(re.search(r"[\d½]", cell) for cell in diagonal)


def meetings(lines: Sequence[Line], label: str) -> list[Meeting]:
    """Read the games of a grid. An empty cell is a game to come. Where pairs meet again, they change colours."""
    if (missing := len(lines[0].cells) - len(lines)) > 0:
        refuse_faults([f"line {lines[-1].line}: the grid ends {missing} rows early"], label, "Is the file cut short?")
    marks = {
        (own, other): _TO_COME.sub("", plain_marks(cell))
        for own, line in enumerate(lines)
        for other, cell in enumerate(line.cells)
        if own != other
    }
    unread = [
        f"line {lines[own].line}: can't read '{lines[own].cells[other][:20]}' against {lines[other].name}"
        for (own, other), text in marks.items()
        if not set(text) <= MARKS.keys() or len(text) > 100
    ]
    refuse_faults(unread, label, "Write 1, ½ or 0 whatever they score under --rules, and + or - for a forfeit.")

    cycles, games, faults = max([1, *map(len, marks.values())]), [], []
    marks = _without_dashes_for_gaps(marks, cycles, label)
    for own, other in combinations(range(len(lines)), 2):
        ours, theirs = marks[own, other], marks[other, own]
        for game in range(cycles):
            seats = [(own, ours[game : game + 1]), (other, theirs[game : game + 1])]
            (white, for_white), (black, for_black) = seats[:: -1 if (own + other + game) % 2 == 0 else 1]
            if (result := result_of(for_white, for_black)) is None:
                faults.append(
                    f"line {lines[own].line}: {lines[own].name} has '{ours}' against {lines[other].name}, "
                    f"who has '{theirs}'"
                )
                break
            games.append(Meeting(white, black, result, colours_known=False, game=game))
    refuse_faults(faults, label, "The two cells must agree. Has a spreadsheet made 1 of 01? Then format them as text.")
    return games


def _without_dashes_for_gaps(marks: Marks, cycles: int, label: str) -> Marks:
    """A dash each is a double forfeit if it is the only one, if both forfeit other games, or if gaps are left empty."""
    forfeiting = {other for (_, other), text in marks.items() if "+" in text}
    dashed = {
        (own, other)
        for (own, other), text in marks.items()
        if text.endswith("-") and marks[other, own].endswith("-") and not {own, other} <= forfeiting
    }
    if not dashed:
        return marks
    if len(dashed) == 2 or any(len(text) < cycles for text in marks.values()):
        notify("source", f"In {label}, a dash each was read as a double forfeit. For a game to come, empty both cells.")
        return marks
    notify(
        "source", f"In {label}, a dash each was read as a game to come. For a double forfeit, write 0 in both cells."
    )

    def without_gaps(ours: str, theirs: str) -> str:
        return "".join(mark for mark, reply in zip(ours, theirs, strict=True) if not mark == reply == "-")

    return {pair: without_gaps(text, marks[pair[::-1]]) for pair, text in marks.items()}
