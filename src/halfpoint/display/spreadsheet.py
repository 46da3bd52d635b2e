"""A table as CSV, in which users' text stays text."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING

from halfpoint.display.document import harmless
from halfpoint.system.provenance import RECORD_COLUMN

if TYPE_CHECKING:
    import pandas as pd


def as_csv(table: "pd.DataFrame", record: Mapping[str, object] | None) -> str:
    """A table of games has no record, whose column would mark it as a result and not to be read."""
    cells = table.reset_index(drop=table.index.name is None).astype(object).map(_inert)
    if record is not None:
        cells[RECORD_COLUMN] = [json.dumps(record), *[""] * (len(cells) - 1)]
    text = cells.to_csv(index=False, lineterminator="\n")
    return text if text.isascii() else f"\ufeff{text}"  # without the mark, Excel misreads UTF-8


def _inert(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe marks it as text."""
    if not isinstance(cell, str):
        return json.dumps(cell) if isinstance(cell, dict) else cell
    return f"'{harmless(cell)}" if cell.lstrip().startswith(("=", "+", "-", "@")) else harmless(cell)
