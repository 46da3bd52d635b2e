"""The kinds of table that hold games, and finding them among the sheets of a workbook or a page."""

from collections.abc import Mapping, Sequence

import pandas as pd

from halfpoint.data.reading.cells import parse_result
from halfpoint.data.reading.description import Description
from halfpoint.data.reading.tables.sheet import Sheet, TableKind
from halfpoint.data.results import PENDING
from halfpoint.data.squads import Squads
from halfpoint.system.errors import InputError
from halfpoint.system.lazy import LazyTable
from halfpoint.system.notices import collecting, notify, pass_on

# The surest comes first.
TABLE_KINDS = LazyTable[TableKind](
    {
        "match boards": "halfpoint.data.reading.tables.matches:MATCH_BOARDS",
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
    squads = [each.squads for frame in frames if (each := frame.attrs.pop("described", None)) and each.teams]
    games = pd.concat(frames, ignore_index=True)
    if squads:
        members = {team: () for each in squads for team in each.members if games.empty}
        fixtures = tuple(fixture for each in squads for fixture in each.fixtures)
        games.attrs["described"] = Description(squads=Squads(members, fixtures), teams=True)
    return games
