"""CSV, TSV and their kin as rows of cells, and the signs that such a file was cut short."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import pandas as pd

from halfpoint.data.reading.cells import may_be_a_bye, parse_result
from halfpoint.data.reading.headers import missing_columns, standard_names
from halfpoint.data.reading.streams import lines_in
from halfpoint.data.reading.tables.kinds import TABLE_KINDS
from halfpoint.data.reading.tables.refusal import no_table
from halfpoint.data.reading.tables.sheet import HEADER_WITHIN, Row, Sheet
from halfpoint.system.errors import InputError
from halfpoint.system.notices import notify

SEPARATORS = ",;\t|: "


def read_delimited(chunks: Iterable[str], label: str) -> pd.DataFrame:
    """Read the first kind of table whose header some separator shows."""
    text = _Text(chunks, label)
    heads = {separator: text.head(separator) for separator in SEPARATORS}
    for name, kind in TABLE_KINDS.items():
        headers = {separator: at for separator, head in heads.items() if (at := kind.find_header(head)) is not None}
        if not headers:
            continue
        separator = min(headers, key=headers.__getitem__)
        at, rows = headers[separator], text.rows_from(headers[separator], separator)
        head = [*heads[separator][:at], *islice(rows, HEADER_WITHIN - at)]
        games = kind.read(Sheet(label, head, rows), at)
        if text.unended and name == "game list" and not missing_columns(names := standard_names(head[at][1])):
            _check_last_row(text.unended, names, games, label)
        return games
    raise no_table(list(heads.values()), label)


class _Text:
    """Text whose separator is not known yet. It can be read to its end only once."""

    def __init__(self, chunks: Iterable[str], label: str) -> None:
        self.label, self._last_chunk = label, ""
        self.unended: Row | None = None  # the last row, once it has been read, if no line break follows it
        self._rest = lines_in(map(self._noted, filter(None, chunks)), label)
        self._head = list(islice(self._rest, HEADER_WITHIN))

    def head(self, separator: str) -> list[Row]:
        """Line by line, so that a stray quote in a title swallows nothing."""
        return [next(self._parsed([text], separator, line)) for line, text in enumerate(self._head, 1)]

    def rows_from(self, at: int, separator: str) -> Iterator[Row]:
        row = None
        for row in self._parsed(chain(self._head[at:], self._rest), separator, at + 1):
            yield row
        self.unended = None if self._last_chunk.endswith("\n") else row

    def _noted(self, chunk: str) -> str:
        self._last_chunk = chunk
        return chunk

    def _parsed(self, lines: Iterable[str], separator: str, first: int) -> Iterator[Row]:
        lines = map(_without_markdown, lines) if separator == "|" else lines
        reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), first
        try:
            for cells in reader:
                # A note may run over lines; a quote that swallows whole rows is a slip.
                ran_on = first + reader.line_num > line + 1
                if ran_on and any(cell.partition("\n")[2].count(separator) > 1 for cell in cells):
                    raise csv.Error
                yield line, cells
                line = first + reader.line_num
        except csv.Error as error:
            raise InputError(
                f"{self.label}, line {line}: a quote is never closed, or a cell is far too long."
            ) from error


def _without_markdown(line: str) -> str:
    """The rule under a header is no row, and bold type is no part of a cell."""
    return "\n" if re.fullmatch(r"[-:|+=\s]*", line) else re.sub(r"\*\*(?=\w)|(?<=[\w.])\*\*", "", line)


def _check_last_row(last: Row, names: Sequence[str], games: pd.DataFrame, label: str) -> None:
    """Refuse a last row that has no line break, if its last cell is only the beginning of what its column holds."""
    line, cells = last
    if len(games) < 2 or games["_line"].iloc[-1] != line or len(cells) > len(names):
        return
    column, cell, above = names[len(cells) - 1], cells[-1].strip(), games.iloc[:-1]
    game, usual = games.iloc[-1], above[column].str.strip() if column else None
    unreached = [name for name in names[len(cells) - (not cell) :] if name and (above[name].str.strip() != "").all()]
    if {"white", "black"}.intersection(unreached) and game["result"].strip():
        is_cut = True
    elif usual is None or not cell:
        is_cut = False
    elif column == "result":
        of_games = usual.head(1000)[~above.head(1000).apply(_is_bye, axis=1)] if cell in ("0", "1", "+") else usual
        is_cut = not _is_bye(game) and _is_cut_result(cell, of_games, bool(unreached))
        if not is_cut and cell == "0" and usual.isin(("0.5", "0,5")).any():
            notify("source", f"{label} ends in 0 with no line break. If it was cut short, that may have been 0.5.")
    elif column.endswith("_rating"):
        is_cut = bool(len(cell) < usual[usual.str.len() > 1].str.len().min()) and cell.isdecimal() and cell != "0"
    elif column in ("white", "black"):
        known = pd.concat([above[side] for side in ("white", "black") if side in above]).str.strip()
        is_cut = not (known == cell).any() and known.str.startswith(cell).any()
    else:
        is_cut = False
    if is_cut:
        raise InputError(
            f"{label} is cut short: it ends inside its last row, line {line}, at '{cell[:40]}'. "
            "Get the file again; or if that row is whole, end it with a line break."
        )


def _is_bye(game: pd.Series) -> bool:
    return any(game.get(side) == "" or may_be_a_bye(game.get(side, "")) for side in ("white", "black"))


def _is_cut_result(cell: str, usual: pd.Series, lacks_cells: bool) -> bool:
    """A lone 1 or 0 is whole only where other games have one."""
    if parse_result(cell) is None:
        return bool(re.match(r"[01½+-]", cell)) and len(cell) < 7 and not re.fullmatch(r"\d\W+\d", cell)
    return cell in ("0", "1", "+") and (lacks_cells or not usual.isin(("0", "1")).any())
