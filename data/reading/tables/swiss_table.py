"""A crosstable with a column for each round, in which `4w1` is a win with White against number 4."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from halfpoint.data.reading.cells import COLOUR_LETTERS, Entry, parse_entries, plain_marks
from halfpoint.data.reading.columns import refuse_faults
from halfpoint.data.reading.tables.lines import MARKS, Line, Meeting, result_of
from halfpoint.data.results import BY_HALVES

type Cards = Mapping[tuple[int, int], list[Entry]]  # by the position of the line, and the round


def meetings(lines: Sequence[Line], label: str) -> list[Meeting]:
    """Read the games of a Swiss table, and refuse any that two lines disagree on."""
    cards = _cards(lines, label)
    letters = {entry.colour for entries in cards.values() for entry in entries if entry.colour.isalpha()}
    white_letter = next((pair[0] for pair in COLOUR_LETTERS if letters == set(pair)), "")
    # Opponents go by one of the numbers before the name, or else by their place in the table.
    readings = [_paired(lines, cards, numbers, white_letter) for numbers in _numberings(lines)]
    games, faults = min(readings, key=lambda reading: len(reading[1]))
    refuse_faults(faults, label, "The two cells of a game must agree. Correct one; or is the file cut short?")
    return games


def _cards(lines: Sequence[Line], label: str) -> Cards:
    texts = {(at, n): plain_marks(cell) for at, line in enumerate(lines) for n, cell in enumerate(line.cells, 1)}
    is_signed = any(re.fullmatch(r"[+½] ?[1-9][0-9]*", text) for text in texts.values())
    cards = {seat: parse_entries(text, is_signed) for seat, text in texts.items()}
    unread = [
        f"line {lines[at].line}: can't read '{lines[at].cells[number - 1][:20]}' in round {number}"
        for (at, number), entries in cards.items()
        if entries is None
    ]
    refuse_faults(unread, label, "Write a game like 4w1 or 12b½, and a bye like -1, -½ or -0.")
    return {seat: entries for seat, entries in cards.items() if entries}


def _numberings(lines: Sequence[Line]) -> list[list[int]]:
    columns = (
        [cell.rstrip(".").removesuffix(".0") for cell in cells]
        for cells in zip(*(line.numbers for line in lines), strict=True)
    )
    given = [list(map(int, cells)) for cells in columns if all(re.fullmatch("[0-9]{1,4}", cell) for cell in cells)]
    return [*(numbers for numbers in given if len(set(numbers)) == len(lines)), list(range(1, len(lines) + 1))]


def _paired(
    lines: Sequence[Line], cards: Cards, numbers: Sequence[int], white_letter: str
) -> tuple[list[Meeting], list[str]]:
    """The games, and the cells that their opponents' lines contradict."""
    position = {number: at for at, number in enumerate(numbers)}
    games, faults, whites = [], [], Counter[int]()
    for (own, number), entries in sorted(cards.items(), key=lambda card: card[0][::-1]):
        for game, entry in enumerate(entries):
            if not entry.opponent:
                games.append(Meeting(own, None, BY_HALVES[MARKS[entry.mark][0], 0], round=number))
                continue
            other = position.get(entry.opponent, -1)
            replies = cards.get((other, number), [])
            reply = replies[game] if game < len(replies) and other != own else Entry(0, "", "")
            same_colour = entry.colour.isalpha() and entry.colour == reply.colour
            if reply.opponent != numbers[own] or same_colour or result_of(entry.mark, reply.mark) is None:
                cell, theirs = lines[own].cells[number - 1], lines[other].cells[number - 1]
                says = f"but {lines[other].name} has '{theirs}'" if other >= 0 else "but nobody has that number"
                faults.append(f"line {lines[own].line}: {lines[own].name} has '{cell}' in round {number}, {says}")
            elif own < other:
                # Unknown colours are shared out evenly, as a Swiss would, for the sake of later pairings.
                is_known = white_letter in (entry.colour or "?", reply.colour or "?")
                has_white = entry.colour == white_letter if is_known else whites[own] <= whites[other]
                (white, mark), (black, their_mark) = [(own, entry.mark), (other, reply.mark)][:: 1 if has_white else -1]
                whites.update({white: 1, black: -1})
                games.append(Meeting(white, black, result_of(mark, their_mark) or "", is_known, number, game))
    return games, faults
