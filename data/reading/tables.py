"""Find the games in a CSV file, a workbook or a web page: a list of them, or else a crosstable."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from halfpoint.data.reading.crosstables import header_of_crosstable, read_crosstable
from halfpoint.data.reading.delimited import SEPARATORS, Delimited, check_last_row
from halfpoint.data.reading.foreign_games import header_over_results, read_foreign_games
from halfpoint.data.reading.game_lists import header_of_games, lacking, read_games
from halfpoint.data.reading.headers import REQUIRED, ROUND_WORDS, standard_names
from halfpoint.data.reading.pages import sheets_in_page
from halfpoint.data.reading.sheet import HEADER_WITHIN, Row, Sheet, filled
from halfpoint.data.reading.streams import reading_a_workbook
from halfpoint.data.results import PENDING, parse_result
from halfpoint.system.errors import InputError, listing

_WORD = f"(?:{'|'.join(ROUND_WORDS)}|r)"
_SHEET_OF_A_ROUND = re.compile(rf"(?i){_WORD}\W*(\d+)|(\d+)(?:st|nd|rd|th)?\W*{_WORD}")
# How to find each kind of table's header, and how to read it. The surest comes first.
_KINDS = (
    (header_of_games, read_games),
    (header_of_crosstable, read_crosstable),
    (header_over_results, read_foreign_games),
)


class NoGames(InputError):
    """A table, but not one of games."""


def read_text_table(chunks: Iterable[str], label: str, notices: list[str]) -> pd.DataFrame:
    text = Delimited(chunks, label)
    heads = {separator: text.head(separator) for separator in SEPARATORS}
    for find_header, read in _KINDS:
        headers = {separator: at for separator, head in heads.items() if (at := find_header(head)) is not None}
        if not headers:
            continue
        separator = min(headers, key=headers.__getitem__)
        at, rows = headers[separator], text.rows_from(headers[separator], separator)
        head = [*heads[separator][:at], *islice(rows, HEADER_WITHIN - at)]
        games = read(Sheet(label, head, rows), at, notices)
        if text.unended and read is read_games:
            check_last_row(text.unended, standard_names(head[at][1]), games, label, notices)
        return games
    raise _no_table([row for rows in zip(*heads.values(), strict=True) for row in rows], label)


def read_workbook(path: Path, label: str, notices: list[str]) -> pd.DataFrame:
    """The games of every sheet that has any. A sheet named for a round gives its games that round."""
    import openpyxl

    def as_sheet(worksheet: Any) -> Sheet:
        worksheet.reset_dimensions()  # the size that a sheet declares is often wrong
        rows = enumerate((["" if cell is None else str(cell) for cell in row] for row in worksheet.values), 1)
        return Sheet(f"{label}, sheet '{worksheet.title}'", list(islice(rows, HEADER_WITHIN)), rows, worksheet.title)

    with path.open("rb") as file, reading_a_workbook(label):
        sheets = list(map(as_sheet, openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets))
        frames = _games_in(sheets, notices)
    if not frames:
        raise _no_table([row for sheet in sheets for row in sheet.head], label)
    for at, frame in frames.items():
        if "round" not in frame and (number := _round_of_sheet(sheets[at].title.strip(), frame)):
            frame["round"] = number
    if skipped := [f"'{sheet.title}'" for at, sheet in enumerate(sheets) if at not in frames]:
        notices.append(f"These sheets of {label} add no games, and were skipped: {listing(skipped)}.")
    if len(frames) > 1:
        notices.append(f"The sheets {listing(sheets[at].title for at in frames)} of {label} were read together.")
    return _joined(list(frames.values()))


def read_page(chunks: Iterable[str], label: str, notices: list[str]) -> pd.DataFrame:
    frames = list(_games_in(list(sheets_in_page(chunks, label)), notices).values())
    if not frames:
        raise InputError(
            f"{label} is a web page with no pairings or crosstable. Save the page that shows them, "
            "or use its link to download the PGN."
        )
    return _joined(frames)


def _round_of_sheet(title: str, games: pd.DataFrame) -> str:
    """A bare number is a round too, if nobody has White twice under it."""
    if named := _SHEET_OF_A_ROUND.fullmatch(title):
        return named[1] or named[2]
    is_one_round = "white" in games and games["white"][games["white"] != ""].is_unique
    return title if re.fullmatch("[0-9]{1,2}", title) and is_one_round else ""


def _games_in(sheets: Sequence[Sheet], notices: list[str]) -> dict[int, pd.DataFrame]:
    """By each sheet's position. A list of games says more than a crosstable, which counts only with more results."""
    frames: dict[int, pd.DataFrame] = {}
    tables = []
    for number, sheet in enumerate(sheets):
        found = ((read, at) for find_header, read in _KINDS if (at := find_header(sheet.head)) is not None)
        read, at = next(found, (None, 0))
        if read is read_crosstable:
            tables.append((number, at))
        elif read:
            frames[number] = read(sheet, at, notices)

    listed = sum(map(_count_results, frames.values())) if frames else -1
    for count, (number, at) in enumerate(tables, 1):
        said: list[str] = []
        try:
            games = read_crosstable(sheets[number], at, said)
        except InputError as error:
            if listed < 0:
                raise
            notices.append(f"A crosstable beside the games can't be read, and was left out: {error}")
            continue
        if _count_results(games) > listed:
            notices.extend(said)
            frames[number] = games if len(tables) == 1 else games.assign(event=sheets[number].title or f"Table {count}")
    return dict(sorted(frames.items()))


def _count_results(games: pd.DataFrame) -> int:
    counts = games["result"].value_counts()
    return sum(count for text, count in counts.items() if parse_result(str(text)) != (PENDING, False))


def _joined(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    if len(frames) == 1:
        return frames[0]
    for frame in frames:
        frame.attrs.clear()
    return pd.concat(frames, ignore_index=True)


def _no_table(rows: Sequence[Row], label: str) -> InputError:
    written = [cells for _, cells in rows if filled(cells)]
    if not written:
        return InputError(f"{label} is empty.")
    nearest = min(written, key=lambda cells: len(lacking(cells)))
    cells = nearest if len(lacking(nearest)) < len(REQUIRED) else max(written, key=lambda cells: len(filled(cells)))
    return NoGames(
        f"{label} has no column for: {listing(lacking(cells))}. Its header reads: "
        f"{listing(cell[:40] for cell in cells)}. A table needs white, black and result; or, as a crosstable, "
        "names and a numbered column for each round or opponent."
    )
