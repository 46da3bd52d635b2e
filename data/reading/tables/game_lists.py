"""A table with a row for each game, as a club types it or as chess-results prints its pairings."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.reading.headers import REQUIRED, key_of, missing_columns, standard_name, standard_names
from halfpoint.data.reading.tables.round_headings import Heading, heading_in, with_rounds_from
from halfpoint.data.reading.tables.sheet import Row, Sheet, TableKind, filled
from halfpoint.system.errors import InputError, listing

_ROWS_AT_ONCE = 50_000
_MOST_HEADINGS = 2_000
_A_SCORE_EACH = (["result", "white", "result", "black"], ["white", "result", "black", "result"])


def _header_of_games(rows: Sequence[Row]) -> int | None:
    """The first of the rows that names White, Black and the result."""
    return next((at for at, (_, cells) in enumerate(rows) if len(cells) > 2 and not lacking(cells)), None)


def lacking(cells: Sequence[str]) -> list[str]:
    """Which of white, black and result this header lacks."""
    return missing_columns(standard_names(cells[: limits.MOST_COLUMNS]))


def read_games(sheet: Sheet, header_at: int) -> pd.DataFrame:
    header, label = _trimmed(sheet.head[header_at][1], sheet.label), sheet.label
    header, rows = _with_one_result(header, chain(sheet.head[header_at + 1 :], sheet.rest))
    names = standard_names(header, label)
    headings = list(filter(None, map(heading_in, sheet.head[:header_at])))
    rows = _as_wide_as(header, _without_headings(rows, names, headings), label)

    frames, count = list[pd.DataFrame](), 0
    while (batch := list(islice(rows, _ROWS_AT_ONCE))) or not frames:
        lines, cells = zip(*batch, strict=True) if batch else ((), ())
        columns = zip(names, zip(*cells, strict=True) if cells else [()] * len(header), strict=True)
        frames.append(pd.DataFrame({name: pd.array(texts, "str") for name, texts in columns if name}))
        frames[-1]["_line"] = pd.array(lines, "int64")
        limits.check_games(count := count + len(batch), label)
    games = pd.concat(frames, ignore_index=True).assign(_file=label)
    return with_rounds_from(headings[:_MOST_HEADINGS], games, label)


def _trimmed(header: Sequence[str], label: str) -> Sequence[str]:
    if len(header) > limits.MOST_COLUMNS:
        header = header[: max(at for at, cell in enumerate(header) if cell.strip()) + 1]
    if len(header) > limits.MOST_COLUMNS:
        raise InputError(f"{label} has more than the limit of {limits.MOST_COLUMNS} columns.")
    return header


def _with_one_result(header: Sequence[str], rows: Iterator[Row]) -> tuple[Sequence[str], Iterator[Row]]:
    """Under "Res, White, Res, Black", each player has their own score."""
    columns = [(at, name) for at, cell in enumerate(header) if (name := standard_name(cell)) in REQUIRED]
    if [name for _, name in columns] not in _A_SCORE_EACH:
        return header, rows
    whites, blacks = (at for at, name in columns if name == "result")
    if key_of(header[whites]) != key_of(header[blacks]):  # as with Result and Winner, of which the better is read
        return header, rows

    def joined(cells: Sequence[str]) -> Sequence[str]:
        if len(cells) <= blacks or not cells[blacks].strip() or cells[blacks] == header[blacks]:
            return cells
        return [f"{cell}-{cells[blacks]}" if at == whites else cell for at, cell in enumerate(cells)]

    return ["" if at == blacks else cell for at, cell in enumerate(header)], (
        (line, joined(cells)) for line, cells in rows
    )


def _without_headings(rows: Iterator[Row], names: Sequence[str], headings: list[Heading]) -> Iterator[Row]:
    """Headings are added to `headings`. Those that may be something else stay among the rows too."""
    white, black = (names.index(side if side in names else f"{side}_account") for side in ("white", "black"))
    result = names.index("result")
    last = max(white, black, result)
    for row in rows:
        cells = row[1]
        if len(cells) > last and cells[result] and cells[white] != cells[black]:
            yield row
            continue
        sides = [cells[at].strip() for at in (white, black) if at < len(cells)]
        heading = heading_in(row)
        # A round beside a player's name is no heading, unless a comma has split the heading itself.
        beside_a_name = len(filled(cells)) > 1 and any(sides) and not _begins_with_round(sides[0])
        if heading and not beside_a_name:
            headings.append(heading)
        if not (heading and heading.is_sure) or beside_a_name:
            yield row


def _begins_with_round(cell: str) -> bool:
    heading = heading_in((0, [cell]))
    return bool(heading and heading.is_sure)


def _as_wide_as(header: Sequence[str], rows: Iterator[Row], label: str) -> Iterator[Row]:
    """Without empty rows, or the header again."""
    width, too_wide, result = len(header), list[str](), standard_names(header).index("result")
    called = header[result].strip().lower()
    for line, cells in rows:
        if len(cells) != width:
            if any(cell.strip() for cell in cells[width:]):
                too_wide.append(f"line {line}: {len(cells)} cells")
            cells = [*cells[:width], *[""] * (width - len(cells))]
        if any(cells) and not (cells[result].strip().lower() == called and not lacking(cells)):
            yield line, cells
    if too_wide:
        raise InputError(
            f"{label}, {listing(too_wide, 4)}, under a header of {width}. "
            'Put quotes around a cell that holds the separator, as in "Carlsen, Magnus".'
        )


GAME_LIST = TableKind(_header_of_games, read_games)
