"""The kinds of table that hold games, and finding them among the sheets of a workbook or a page."""

from collections.abc import Mapping, Sequence

import pandas as pd

from halfpoint.data.reading.headers import REQUIRED
from halfpoint.data.reading.tables.game_lists import lacking
from halfpoint.data.reading.tables.sheet import NoGames, Row, Sheet, TableKind, filled
from halfpoint.data.results import PENDING, parse_result
from halfpoint.system.errors import InputError, listing
from halfpoint.system.lazy import LazyTable
from halfpoint.system.notices import collecting, notify, pass_on

# The surest comes first.
TABLE_KINDS = LazyTable[TableKind](
    {
        "game list": "halfpoint.data.reading.tables.game_lists:GAME_LIST",
        "crosstable": "halfpoint.data.reading.tables.crosstables:CROSSTABLE",
        "foreign game list": "halfpoint.data.reading.tables.foreign_games:FOREIGN_GAME_LIST",
        "entry list": "halfpoint.data.reading.tables.entry_lists:ENTRY_LIST",
    }
)


def games_in(sheets: Sequence[Sheet]) -> dict[int, pd.DataFrame]:
    """Read the games of each sheet that has any, by its position. A list of players counts only if none has."""
    lists, crosstables, entry_lists = {}, {}, {}
    for number, sheet in enumerate(sheets):
        found = ((name, at) for name, kind in TABLE_KINDS.items() if (at := kind.find_header(sheet.head)) is not None)
        name, at = next(found, ("", 0))
        if name == "crosstable":
            crosstables[number] = at
        elif name == "entry list":
            entry_lists[number] = at
        elif name:
            lists[number] = TABLE_KINDS[name].read(sheet, at)
    if len(entry_lists) == 1 and not lists and not crosstables:
        return {number: TABLE_KINDS["entry list"].read(sheets[number], at) for number, at in entry_lists.items()}
    listed = sum(map(_count_results, lists.values())) if lists else -1
    return dict(sorted((lists | _fuller_crosstables(sheets, crosstables, listed)).items()))


def _fuller_crosstables(sheets: Sequence[Sheet], headers: Mapping[int, int], listed: int) -> dict[int, pd.DataFrame]:
    """A list of games says more than a crosstable, which counts only if it has more results than are `listed`."""
    frames = {}
    for count, (number, at) in enumerate(headers.items(), 1):
        try:
            with collecting() as notices:
                games = TABLE_KINDS["crosstable"].read(sheets[number], at)
        except InputError as error:
            if listed < 0:
                raise
            notify("source", f"A crosstable beside the games can't be read, and was left out: {error}")
            continue
        if _count_results(games) > listed:
            pass_on(notices)
            title = sheets[number].title or f"Table {count}"
            frames[number] = games if len(headers) == 1 else games.assign(event=title)
    return frames


def _count_results(games: pd.DataFrame) -> int:
    counts = games["result"].value_counts()
    return sum(count for text, count in counts.items() if parse_result(str(text)) != (PENDING, False))


def joined(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    if len(frames) == 1:
        return frames[0]
    for frame in frames:
        frame.attrs.clear()
    return pd.concat(frames, ignore_index=True)


def no_table(rows: Sequence[Row], label: str) -> InputError:
    """Make the error for rows that are of no kind, naming what the likeliest header lacks."""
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
