"""Read CSV, TSV and xlsx as people save them, into a table of text."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.reading.headers import REQUIRED, missing_columns, standard_names
from halfpoint.system.errors import InputError, listing

_SEPARATORS = ",;\t|: "
_HEADER_WITHIN = 50  # rows
_ROWS_AT_ONCE = 50_000

type Row = tuple[int, Sequence[str]]  # its line, and its cells


def read_text_table(chunks: Iterable[str], label: str) -> pd.DataFrame:
    lines = _lines(chunks, label)
    head = list(islice(lines, _HEADER_WITHIN))
    options = [(at, separator) for at in range(len(head)) for separator in _SEPARATORS]
    cells = {
        (at, separator): next(_rows(head[at : at + 1], separator, label, strict=False))[1] for at, separator in options
    }
    at, separator = options[_header(list(cells.values()), label)]
    return _frame(_rows(chain(head[at:], lines), separator, label, first=at + 1), label)


def read_workbook(path: Path, label: str, notices: list[str]) -> pd.DataFrame:
    """The games of every sheet that has any. A sheet named for a round gives its games that round."""
    import openpyxl

    frames, problems = {}, []
    with path.open("rb") as file:
        try:
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # the size that a sheet declares is often wrong
                rows = enumerate((["" if v is None else str(v) for v in row] for row in sheet.values), 1)
                head = list(islice(rows, _HEADER_WITHIN))
                try:
                    at = _header([cells for _, cells in head], label)
                except InputError as problem:
                    problems.append(problem)
                    notices.append(f"The sheet '{sheet.title}' of {label} has no table of games, and was skipped.")
                    continue
                frames[sheet.title] = _frame(chain(head[at:], rows), f"{label}, sheet '{sheet.title}'")
        except InputError:
            raise
        except Exception as error:  # openpyxl passes on whatever its XML parser raises
            raise InputError(f"Can't read {label}: the workbook is damaged ({error}).") from error
    if not frames:
        raise problems[0] if problems else InputError(f"{label} has no sheets.")
    for title, frame in frames.items():
        if "round" not in frame and (named := re.fullmatch(r"(?i)(?:round|rd|r)\W*(\d+)", title.strip())):
            frame["round"] = named[1]
    if len(frames) > 1:
        notices.append(f"The sheets {listing(frames)} of {label} were read together.")
    return pd.concat(frames.values(), ignore_index=True)


def _lines(chunks: Iterable[str], label: str) -> Iterator[str]:
    rest = ""
    for chunk in chunks:
        *whole, rest = (rest + chunk).split("\n")
        if len(rest) > limits.MOST_RECORD:
            raise InputError(f"{label} has a line past the limit of {limits.MOST_RECORD:,} characters.")
        for line in whole:
            yield line + "\n"
    if rest:
        yield rest


def _rows(lines: Iterable[str], separator: str, label: str, first: int = 1, strict: bool = True) -> Iterator[Row]:
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), first
    try:
        for cells in reader:
            # A note may run over lines; a quote that swallows whole rows is a slip.
            if (
                strict
                and first + reader.line_num > line + 1
                and any(c.partition("\n")[2].count(separator) > 1 for c in cells)
            ):
                raise csv.Error
            yield line, cells
            line = first + reader.line_num
    except csv.Error as error:
        raise InputError(f"{label}, line {line}: a quote is never closed, or a cell is far too long.") from error


def _header(rows: Sequence[Sequence[str]], label: str) -> int:
    """The first of the rows that names White, Black and the result."""
    missing = []
    for at, row in enumerate(rows):
        missing.append(missing_columns(standard_names(row[: limits.MOST_COLUMNS])))
        if not missing[at]:
            return at
    written = [row for row in rows if any(cell.strip() for cell in row)]
    if not written:
        raise InputError(f"{label} is empty.")
    best = min(range(len(rows)), key=lambda at: len(missing[at]))
    cells = rows[best] if len(missing[best]) < len(REQUIRED) else written[0]
    raise InputError(
        f"{label} has no column for: {listing(missing[best])}. "
        f"Its header reads: {listing(cell[:40] for cell in cells)}. A table needs white, black and result."
    )


def _frame(rows: Iterator[Row], label: str) -> pd.DataFrame:
    _, header = next(rows)
    if len(header) > limits.MOST_COLUMNS:
        header = header[: max(i for i, cell in enumerate(header) if cell.strip()) + 1]
    if (width := len(header)) > limits.MOST_COLUMNS:
        raise InputError(f"{label} has more than the limit of {limits.MOST_COLUMNS} columns.")
    names, frames, count = standard_names(header, label), list[pd.DataFrame](), 0
    while (batch := list(islice(rows, _ROWS_AT_ONCE))) or not frames:
        lines, kept = [], []
        for line, cells in batch:
            if len(cells) != width:
                if any(cell.strip() for cell in cells[width:]):
                    raise InputError(
                        f"{label}, line {line}: {len(cells)} cells under a header of {width}. "
                        'Put quotes around a cell that holds the separator, as in "Carlsen, Magnus".'
                    )
                cells = [*cells[:width], *[""] * (width - len(cells))]
            if any(cells) and cells != header:
                lines.append(line)
                kept.append(cells)
        columns = zip(names, zip(*kept, strict=True) if kept else [()] * width, strict=True)
        frames.append(
            pd.DataFrame({name: pd.array(cells, "str") for name, cells in columns if name} | {"_line": lines})
        )
        limits.check_games(count := count + len(kept), label)
    return pd.concat(frames, ignore_index=True).assign(_file=label)
