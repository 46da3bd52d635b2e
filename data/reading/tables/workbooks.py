"""The sheets of an Excel workbook."""

import re
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd

from halfpoint.data.reading.headers import ROUND_WORDS
from halfpoint.data.reading.streams import reading_a_workbook
from halfpoint.data.reading.tables.kinds import games_in, joined
from halfpoint.data.reading.tables.refusal import no_table
from halfpoint.data.reading.tables.sheet import HEADER_WITHIN, Sheet
from halfpoint.system.errors import listing
from halfpoint.system.notices import notify, remark

_WORD = f"(?:{'|'.join(ROUND_WORDS)}|r)"
_SHEET_OF_A_ROUND = re.compile(rf"(?i){_WORD}\W*(\d+)|(\d+)(?:st|nd|rd|th)?\W*{_WORD}")


def read_workbook(path: Path, label: str) -> pd.DataFrame:
    """The games of every sheet that has any. A sheet named for a round gives its games that round."""

    def as_sheet(worksheet: Any) -> Sheet:
        worksheet.reset_dimensions()  # the size that a sheet declares is often wrong
        rows = enumerate((["" if cell is None else str(cell) for cell in row] for row in worksheet.values), 1)
        return Sheet(f"{label}, sheet '{worksheet.title}'", list(islice(rows, HEADER_WITHIN)), rows, worksheet.title)

    with path.open("rb") as file, reading_a_workbook(label):
        sheets = list(map(as_sheet, openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets))
        frames = games_in(sheets)
    if not frames:
        raise no_table([sheet.head for sheet in sheets], label)
    for at, frame in frames.items():
        if "round" not in frame and (number := _round_of_sheet(sheets[at].title.strip(), frame)):
            frame["round"] = number
    if skipped := [f"'{sheet.title}'" for at, sheet in enumerate(sheets) if at not in frames]:
        notify("source", f"These sheets of {label} add no games, and were skipped: {listing(skipped)}.")
    if len(frames) > 1:
        remark("source", f"The sheets {listing(sheets[at].title for at in frames)} of {label} were read together.")
    return joined(list(frames.values()))


def _round_of_sheet(title: str, games: pd.DataFrame) -> str:
    """A bare number is a round too, if nobody has White twice under it."""
    if named := _SHEET_OF_A_ROUND.fullmatch(title):
        return named[1] or named[2]
    is_one_round = "white" in games and games["white"][games["white"] != ""].is_unique
    return title if re.fullmatch("[0-9]{1,2}", title) and is_one_round else ""
