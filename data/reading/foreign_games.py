"""A list of games whose header is in a language that `headers` lacks. The results show where the players stand."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import pandas as pd

from halfpoint.data.reading.columns import parse_rating
from halfpoint.data.reading.game_lists import read_games
from halfpoint.data.reading.headers import key_of, standard_name
from halfpoint.data.reading.name_columns import first_like_names
from halfpoint.data.reading.sheet import Row, Sheet
from halfpoint.data.results import RESULTS, parse_result


def header_over_results(rows: Sequence[Row]) -> int | None:
    """The row just above the first that has a result between two names."""
    for at in range(1, len(rows)):
        if _result_in(rows[at][1]) is not None:
            return at - 1 if _translation(rows[at - 1][1], rows[at:]) else None
    return None


def read_foreign_games(sheet: Sheet, header_at: int, notices: list[str]) -> pd.DataFrame:
    header = sheet.head[header_at][1]
    names = _translation(header, sheet.head[header_at + 1 :])

    def translated(rows: Iterable[Row]) -> Iterator[Row]:
        for line, cells in rows:
            is_header = all(at < len(cells) and key_of(cells[at]) == key_of(header[at]) for at in names)
            yield line, [names.get(at, cell) for at, cell in enumerate(cells)] if is_header else cells

    meanings = ", ".join(f"'{header[at]}' as {name}" for at, name in sorted(names.items()))
    notices.append(f"Going by what the columns of {sheet.label} hold, it was read with {meanings}.")
    return read_games(
        replace(sheet, head=list(translated(sheet.head)), rest=translated(sheet.rest)), header_at, notices
    )


def _result_in(cells: Sequence[str]) -> int | None:
    def is_result(cell: str) -> bool:
        return bool(re.search(r"[\d½] ?[-–:] ?[\d½]", cell)) and (parse_result(cell) or [""])[0] in RESULTS

    return next((at for at, cell in enumerate(cells) if is_result(cell)), None)


def _translation(header: Sequence[str], below: Sequence[Row]) -> dict[int, str]:
    """The standard names of some columns, by position; none, unless the result's two sides mirror each other."""
    result = _result_in(below[0][1]) or 0
    rows = [cells for _, cells in below if _result_in(cells) == result and len(cells) >= len(header)]
    white, black = first_like_names(rows, range(result)), first_like_names(rows, range(result + 1, len(header)))
    if white is None or black is None or standard_name(header[white]) == "black":
        return {}
    if not all(re.search(r"[^\W\d]", header[at]) for at in (white, result, black)):
        return {}

    names = {white: "white", result: "result", black: "black"}
    rated = [at for at in range(len(header)) if any(800 <= parse_rating(row[at]) <= 3800 for row in rows)]
    whites, blacks = [at for at in rated if at < result][:1], [at for at in rated if at > result][:1]
    if whites and blacks and header[whites[0]] == header[blacks[0]]:
        return names | {whites[0]: "white_elo", blacks[0]: "black_elo"}
    has_both_colours = {row[white] for row in rows} & {row[black] for row in rows}
    return names if has_both_colours or header[white] == header[black] else {}
