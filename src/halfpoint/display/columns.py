"""Lay a table out in lines of text that are no wider than a terminal."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace

from halfpoint.display.document import Table, harmless

NARROWEST_TEXT = 16
_SMALL = 5  # columns so narrow, as a crosstable's are, can stand closer


def width_of(text: str) -> int:
    """In the terminal's cells."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def only_columns(table: Table, kept: Sequence[int]) -> Table:
    def renumbered(columns: Sequence[int]) -> list[int]:
        return [kept.index(at) for at in columns if at in kept]

    header, *rows = ([row[at] for at in kept] for row in (table.header, *table.rows))
    return replace(
        table, header=header, rows=rows, text_columns=renumbered(table.text_columns), pinned=renumbered(table.pinned)
    )


def without_optional(table: Table, width: int) -> Table:
    """Without as many of its optional columns as it takes to fit."""
    for names in ((each,) if isinstance(each, str) else each for each in table.optional):
        if {*names} & {*table.header} and _total(table, _tight_widths(table), is_tight=True) > width:
            table = only_columns(table, [at for at, each in enumerate(table.header) if each not in names])
    return table


def laid_out(table: Table, width: int) -> list[list[str]]:
    """The lines of each row, with the header first and its rule second. A table that can't fit is cut into panels."""
    table = replace(
        table, header=list(map(harmless, table.header)), rows=[list(map(harmless, row)) for row in table.rows]
    )
    widths = [max(map(width_of, column)) for column in zip(table.header, *table.rows, strict=True)]
    if _total(table, widths, is_tight=False) <= width:
        return _lines(table, widths, is_tight=False)
    widths = _tight_widths(table)
    is_tight = _total(table, widths, is_tight=False) > width
    narrowed = _with_text_narrowed(table, widths, _total(table, widths, is_tight) - width)
    if _total(table, narrowed, is_tight) <= width or len(widths) <= len(_names(table)) + 1:
        return _lines(table, narrowed, is_tight)
    return _in_panels(table, widths, width)


def _tight_widths(table: Table) -> list[int]:
    """With each heading on two lines, where that saves room."""

    def in_two(heading: str) -> int:
        words = heading.split()
        halves = ((" ".join(words[:at]), " ".join(words[at:])) for at in range(len(words) + 1))
        return min(max(map(width_of, pair)) for pair in halves)

    return [
        max(in_two(heading), *map(width_of, cells), 1)
        for heading, *cells in zip(table.header, *table.rows, strict=True)
    ]


def _with_text_narrowed(table: Table, widths: list[int], excess: int) -> list[int]:
    widths = list(widths)
    for _ in range(excess if (texts := [at for at in table.text_columns if at < len(widths)]) else 0):
        if widths[widest := max(texts, key=widths.__getitem__)] > NARROWEST_TEXT:
            widths[widest] -= 1
    return widths


def _names(table: Table) -> list[int]:
    """The columns that say what a row is."""
    return sorted(table.pinned[:2]) or [0]


def _in_panels(table: Table, widths: list[int], width: int) -> list[list[str]]:
    names = _names(table)
    panels = [list(names)]
    for at in (at for at in range(len(widths)) if at not in names):
        if len(panels[-1]) > len(names) and sum(widths[each] + 2 for each in [*panels[-1], at]) - 2 > width:
            panels.append(list(names))
        panels[-1].append(at)
    if len(panels) == 1:
        return _lines(table, widths, is_tight=True)
    return [row for kept in panels for row in [*laid_out(only_columns(table, sorted(kept)), width), [""]]][:-1]


def _gaps(table: Table, widths: list[int], is_tight: bool) -> list[int]:
    return [0, *(1 if is_tight and own <= _SMALL else 2 for own in widths[1:])]


def _total(table: Table, widths: list[int], is_tight: bool) -> int:
    return sum(widths) + sum(_gaps(table, widths, is_tight))


def _lines(table: Table, widths: list[int], is_tight: bool) -> list[list[str]]:
    gaps = _gaps(table, widths, is_tight)

    def padded(at: int, text: str) -> str:
        spare = " " * (widths[at] - width_of(text))
        return " " * gaps[at] + (text + spare if at in table.text_columns else spare + text)

    def lines_of(row: Sequence[str], at_the_bottom: bool = False) -> list[str]:
        cells = [_wrapped(cell, own) for cell, own in zip(row, widths, strict=True)]
        blanks = [[""] * (max(map(len, cells)) - len(cell)) for cell in cells]
        cells = [blank + cell if at_the_bottom else cell + blank for cell, blank in zip(cells, blanks, strict=True)]
        return ["".join(padded(at, text) for at, text in enumerate(line)) for line in zip(*cells, strict=True)]

    return [lines_of(table.header, True), lines_of(["-" * own for own in widths]), *map(lines_of, table.rows)]


def _wrapped(text: str, width: int) -> list[str]:
    if width_of(text) <= width:
        return [text]
    return textwrap.wrap(text, width if width_of(text) == len(text) else max(width // 2, 1), break_on_hyphens=False)
