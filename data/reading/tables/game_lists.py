"""A table with a row for each game, as a club types it or as chess-results prints its pairings."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.reading.cells import parse_result
from halfpoint.data.reading.headers import REQUIRED, ROLES, standard_name, standard_names
from halfpoint.data.reading.tables.layouts import OF_MATCHES, Layout, column_names, in_the_usual_layout, layout_of
from halfpoint.data.reading.tables.round_headings import Heading, heading_in, with_rounds_from
from halfpoint.data.reading.tables.sheet import Row, Sheet, TableKind, filled
from halfpoint.system.errors import InputError, listing

_ROWS_AT_ONCE = 50_000
_MOST_HEADINGS = 2_000
_FIRST_MOVES = 40  # characters
_LOOKED_AT = 20  # rows under a header


def _header_of_games(rows: Sequence[Row]) -> int | None:
    """The first of the rows that has the columns of some layout."""
    headers = (at for at, (_, cells) in enumerate(rows) if len(cells) > 1 and layout_of(names_at(rows, at)))
    return next(headers, None)


def names_at(rows: Sequence[Row], at: int, label: str | None = None) -> list[str]:
    below = [cells for _, cells in rows[at + 1 : at + _LOOKED_AT] if len(filled(cells)) > 1]
    return column_names(rows[at][1][: limits.MOST_COLUMNS], below, label)


def read_games(sheet: Sheet, header_at: int, names: Sequence[str] = ()) -> pd.DataFrame:
    """`names` are for its columns, in place of those that its header gives them."""
    header, label = _trimmed(sheet.head[header_at][1], sheet.label), sheet.label
    names = (names or names_at(sheet.head, header_at, label))[: len(header)]
    layout, headings = layout_of(names), list(filter(None, map(heading_in, sheet.head[:header_at])))
    assert layout, "its header was found by one"
    below = sheet.head[header_at + 1 :]
    if _is_a_game(header, names, layout, below):
        header = names = [name if name in ROLES else "" for name in names]
        below = sheet.head[header_at:]
    rows = _without_headings(chain(below, sheet.rest), names, layout, headings)
    rows = _as_wide_as(header, names.index(layout.score[0]), rows, label)

    frames, count = list[pd.DataFrame](), 0
    while (batch := list(islice(rows, _ROWS_AT_ONCE))) or not frames:
        lines, cells = zip(*batch, strict=True) if batch else ((), ())
        columns = zip(names, zip(*cells, strict=True) if cells else [()] * len(header), strict=True)
        frames.append(pd.DataFrame({name: pd.array(texts, "str") for name, texts in columns if name}))
        frames[-1]["_line"] = pd.array(lines, "int64")
        if "_first_moves" in names:
            frames[-1]["_first_moves"] = frames[-1]["_first_moves"].str[:_FIRST_MOVES]
        limits.check_games(count := count + len(batch), label)
    games = in_the_usual_layout(pd.concat(frames, ignore_index=True).assign(_file=label))
    games = with_rounds_from(headings[:_MOST_HEADINGS], games, label)
    if layout not in OF_MATCHES:
        return games
    from halfpoint.data.reading.tables.matches import only_scores

    return only_scores(games)


def _is_a_game(cells: Sequence[str], names: Sequence[str], layout: Layout, below: Sequence[Row]) -> bool:
    """Whether a row that was taken for the header is a game, as where columns are given by number and have none."""
    row = {name: cell.strip() for name, cell in zip(names, cells, strict=True)}
    score, player = row[layout.score[0]], row[layout.players[0]]
    if not parse_result(score) or not re.search(r"[^\W\d]", player):
        return False
    plays_again = any(player in map(str.strip, other) and other != cells for _, other in below)
    return bool(re.search(r"[\d½*+=]", score)) or plays_again or row.get("round", "")[:1].isdecimal()


def _trimmed(header: Sequence[str], label: str) -> Sequence[str]:
    if len(header) > limits.MOST_COLUMNS:
        header = header[: max(at for at, cell in enumerate(header) if cell.strip()) + 1]
    if len(header) > limits.MOST_COLUMNS:
        raise InputError(f"{label} has more than the limit of {limits.MOST_COLUMNS} columns.")
    return header


def _without_headings(
    rows: Iterator[Row], names: Sequence[str], layout: Layout, headings: list[Heading]
) -> Iterator[Row]:
    """Headings are added to `headings`. Those that may be something else stay among the rows too."""
    white, black, result = map(names.index, (layout.players[0], layout.players[-1], layout.score[0]))
    last = max(white, black, result)
    for row in rows:
        cells = row[1]
        if len(cells) > last and cells[result] and cells[white] != cells[black if black != white else result]:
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


def _as_wide_as(header: Sequence[str], result: int, rows: Iterator[Row], label: str) -> Iterator[Row]:
    """Without empty rows, or the header again."""
    width, too_wide, called = len(header), list[str](), header[result].strip().lower()
    players = {name: at for at, name in enumerate(standard_names(header)) if name in REQUIRED}
    for line, cells in rows:
        if len(cells) != width:
            if any(cell.strip() for cell in cells[width:]):
                too_wide.append(f"line {line}: {len(cells)} cells")
            cells = [*cells[:width], *[""] * (width - len(cells))]
        if any(cells) and not (cells[result].strip().lower() == called and _is_like(header, cells, players)):
            yield line, cells
    if too_wide:
        raise InputError(
            f"{label}, {listing(too_wide, 4)}, under a header of {width}. "
            'Put quotes around a cell that holds the separator, as in "Carlsen, Magnus".'
        )


def _is_like(header: Sequence[str], cells: Sequence[str], columns: Mapping[str, int]) -> bool:
    """By its words for the players, unless another table has them the other way round, which must not pass unseen."""
    return all(standard_name(cells[at]) == standard_name(header[at]) for at in columns.values())


GAME_LIST = TableKind(_header_of_games, read_games)
