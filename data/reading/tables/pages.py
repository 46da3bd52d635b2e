"""The tables of a saved web page, each with the headings above it."""

import re
from collections.abc import Iterable, Iterator
from itertools import starmap
from typing import Any

import pandas as pd
from lxml import html

from halfpoint.data import limits
from halfpoint.data.games import SIDES, text_in
from halfpoint.data.reading.cells import COLOUR_OF_CLASS, SQUARES, Named, parse_name, with_extras
from halfpoint.data.reading.streams import whole_text
from halfpoint.data.reading.tables.kinds import games_in, joined
from halfpoint.data.reading.tables.refusal import WHICH_PAGE, no_table
from halfpoint.data.reading.tables.sheet import Row, Sheet
from halfpoint.system.errors import InputError
from halfpoint.system.notices import collecting, pass_on

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6", "p")


def read_page(chunks: Iterable[str], label: str) -> pd.DataFrame:
    """Read the games of every table on the page that has any."""
    with collecting() as notices:
        frames = list(games_in(sheets := list(_sheets_in(chunks, label))).values())
    pass_on(dict.fromkeys(notices))  # the tables have one label, so each would say the same
    if frames:
        return _with_extras_as_columns(joined(frames))
    refusal = str(no_table([sheet.head for sheet in sheets], label))
    if WHICH_PAGE in refusal or ("--columns" in refusal and "=COLUMN" not in refusal):
        raise InputError(refusal)
    raise InputError(f"{label} is a web page with no pairings or crosstable. {WHICH_PAGE}")


def _with_extras_as_columns(games: pd.DataFrame) -> pd.DataFrame:
    for side in filter(games.__contains__, SIDES):
        players = pd.DataFrame(list(map(parse_name, games[side].fillna(""))), games.index, Named._fields, "str")
        games[side] = players["name"]
        for trait in (trait for trait in ("rating", "title") if players[trait].any()):
            games[f"{side}_{trait}"] = text_in(games, f"{side}_{trait}").where(lambda own: own != "", players[trait])
    return games


def _sheets_in(chunks: Iterable[str], label: str) -> Iterator[Sheet]:
    parser = html.HTMLParser(encoding="utf-8", no_network=True)
    page = html.fromstring(f"{whole_text(chunks, label, 'a web page')}<br>".encode(), parser=parser)
    for unseen in page.xpath("//script | //style"):
        unseen.text = ""
    for line_break in page.iter("br"):
        line_break.tail = f" {line_break.tail or ''}"

    above, last_line = list[Row](), 0

    def numbered(element: Any, cells: list[str]) -> Row:
        """Rows are told apart by their lines, though a page may be all on one."""
        nonlocal last_line
        last_line = max(element.sourceline or 0, last_line + 1)
        return last_line, cells

    with_data = _tables_of_data(page)
    within_data = {inner for table in with_data for inner in table.iterdescendants("table", *_HEADINGS)}
    for element in page.iter("table", *_HEADINGS):
        if element in within_data:
            continue
        if element.tag != "table":
            above.append(numbered(element, [_text(element)]))
        elif element in with_data:
            captions = [numbered(caption, [_text(caption)]) for caption in element.findall("caption")]
            yield Sheet(label, [*above, *captions, *starmap(numbered, _with_cells(_rows(element)))])
            above = []


def _rows(table: Any) -> list[Any]:
    groups = (child if child.tag in ("thead", "tbody", "tfoot") else [child] for child in table)
    return [row for group in groups for row in group if row.tag == "tr"]


def _tables_of_data(page: Any) -> set[Any]:
    """The innermost that have several rows. Others lay out the page, or put a coloured square beside a name."""
    of_several_rows = {table for table in page.iter("table") if len(_rows(table)) > 1}
    return of_several_rows - {outer for table in of_several_rows for outer in table.iterancestors("table")}


def _with_cells(rows: Iterable[Any]) -> Iterator[tuple[Any, list[str]]]:
    """A cell that spans rows stands in each of them, and one that spans columns in the first."""
    hanging: dict[int, tuple[str, int]] = {}  # by column: the text, and the last row that it reaches
    for number, row in enumerate(rows):
        cells = {at: text for at, (text, last) in hanging.items() if number <= last}
        free = (at for at in range(limits.MOST_COLUMNS + 1) if at not in cells)
        for cell in row.xpath("./td | ./th")[: limits.MOST_COLUMNS + 1]:
            for text, at in zip([_cell_text(cell), *[""] * (_span(cell, "colspan") - 1)], free, strict=False):
                cells[at], hanging[at] = text, (text, number + _span(cell, "rowspan") - 1)
        yield row, [cells.get(at, "") for at in range(max(cells, default=-1) + 1)]


def _span(cell: Any, attribute: str) -> int:
    span = re.fullmatch(r"\s*([0-9]{1,4})\s*", cell.get(attribute, ""))
    return int(span[1]) if span else 1


def _cell_text(cell: Any) -> str:
    """An element's class may give a colour: as a square beside a name, or in a crosstable to the opponent's number."""
    text, parts = _text(cell), [" ".join(part.split()) for part in cell.itertext() if part.strip()]
    for element in cell.iterdescendants("div", "span", "i", "img", "a"):
        colours = (COLOUR_OF_CLASS.get(word) for word in element.get("class", "").lower().split())
        if not (colour := next(filter(None, colours), "")):
            continue
        if not (own := _text(element)):
            parts += [SQUARES.get(colour, "-")]
        elif own.isdecimal() and len(parts) < 3 and (len(parts) == 2 or element.get("class") in ("cw", "cb")):
            parts.remove(own)
            return f"{own}{colour}{''.join(parts)}" + "f" * (colour == "-" and parts in (["0"], ["1"]))
        elif colour == "-":
            return " ".join(parts)
    return with_extras(text, parts) if len(parts) > 1 else text


def _text(element: Any) -> str:
    return " ".join(element.text_content().split())
