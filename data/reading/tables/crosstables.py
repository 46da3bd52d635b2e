"""A table with a row for each player: which of its columns are what, and whether its totals hold."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise, takewhile

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.reading.cells import parse_rating, parse_result
from halfpoint.data.reading.columns import report_wrong_totals, ungarbled
from halfpoint.data.reading.description import Description, Entrant
from halfpoint.data.reading.headers import TOTAL_WORDS, key_of, keys_of
from halfpoint.data.reading.tables import grid, swiss_table
from halfpoint.data.reading.tables.entry_lists import credentials_in, rating_column
from halfpoint.data.reading.tables.lines import Line, Meeting
from halfpoint.data.reading.tables.sheet import (
    HEADER_WITHIN,
    Row,
    Sheet,
    TableKind,
    filled,
    first_like_names,
    headed_as_names,
    player_in,
)
from halfpoint.data.results import HALVES
from halfpoint.system.errors import InputError, listing
from halfpoint.system.notices import notify

_NUMBERED = re.compile(r"([^\W\d]*)0*([0-9]{1,3})([^\W\d]*)")
_TIE_BREAKS = ("tb", "des", "wtg", "dep", "dép", "tiebreak", "доп")
_NOT_RATINGS = ("rp", "perf", "performance", "tpr", "aro", "tb1", "tb2", "tb3", "tb4", "tb5", "born", "year")


@dataclass(frozen=True)
class _Layout:
    name: Sequence[int]  # or the surname and the given name
    results: Sequence[range]  # the cells under each round or opponent, which may have been split in several


def _header_of_crosstable(rows: Sequence[Row]) -> int | None:
    """The first row that numbers its columns from 1, or names the players, over a row with a name."""
    written = [at for at, (_, cells) in enumerate(rows) if len(filled(cells)) > 1]
    return next((at for at, below in pairwise(written) if _layout(rows[at][1], [rows[below][1]])), None)


def _read_crosstable(sheet: Sheet, header_at: int) -> pd.DataFrame:
    """Read the games, with the players in `attrs["described"]`."""
    (header, body), label = _header_and_body(sheet, header_at), sheet.label
    if not body or not (layout := _layout(header, [cells for _, cells in body[:HEADER_WITHIN]])):
        raise InputError(f"{label} has the header of a crosstable, but no players under it.")
    lines = _lines(header, body, layout)
    if not lines:
        raise InputError(f"{label} has no names in the column '{header[layout.name[0]]}'.")
    if len(lines) > limits.MOST_PLAYERS:
        raise InputError(f"{label}: an event can have up to {limits.MOST_PLAYERS:,} players.")
    if not headed_as_names(keys_of(header)):
        _report_guess(header, body, layout, label)

    meetings = _meetings(lines, len(layout.results), label)
    _check_totals(lines, meetings, label)
    unrated = {line.line for line in lines if parse_rating(line.rating) <= 0}
    _report_unread(header, [row for row in body if row[0] in unrated][:50], label)

    games = _as_table(lines, meetings).assign(_file=label, _is_cell=True)
    known = credentials_in(keys_of(header), list(map(dict(body).__getitem__, (line.line for line in lines))))
    entrants = tuple(
        Entrant(line.name, max(parse_rating(line.rating), 0) or None, **own)
        for line, own in zip(lines, known, strict=True)
    )
    games.attrs["described"] = Description(entrants=entrants)
    return games


def _header_and_body(sheet: Sheet, header_at: int) -> tuple[list[str], list[Row]]:
    """The header, padded to the widest row; and the rows under it that may be players'."""
    header = sheet.head[header_at][1]
    rows = (row for row in chain(sheet.head[header_at + 1 :], sheet.rest) if len(filled(row[1])) > 1)
    body = [row for row in islice(rows, 2 * limits.MOST_PLAYERS) if row[1] != header]
    width = max([len(header), *(len(cells) for _, cells in body)])
    return [*header, *[""] * (width - len(header))], body


def _meetings(lines: Sequence[Line], columns: int, label: str) -> list[Meeting]:
    """Read the cells as a grid's, or else as a Swiss table's."""
    if grid.is_grid(lines):
        return grid.meetings(lines, label)
    if len(lines) > columns > 2 and grid.is_grid(lines[:columns]):
        raise InputError(f"{label} has more players than its grid has columns. Give each grid a file or a sheet.")
    if _starts_again(lines):
        raise InputError(f"{label} has several crosstables, each numbered from 1. Give each a file or a sheet.")
    return swiss_table.meetings(lines, label)


def _layout(header: Sequence[str], rows: Sequence[Sequence[str]]) -> _Layout | None:
    keys, first = keys_of(header[: limits.MOST_COLUMNS]), rows[0]
    named = headed_as_names(keys[: len(first)])
    texts = named or [at for at, cell in enumerate(first[: len(keys)]) if re.search(r"[^\W\d½]", cell)]
    starts = texts and (_numbered_run(keys) or _named_run(keys, first[texts[0]]))
    if not starts or texts[0] >= starts[0]:
        return None
    name = named or [first_like_names(rows, range(starts[0])) or 0]
    headed = [*(at for at, key in enumerate(keys) if key), max(len(keys), len(first))]
    spans = [range(start, next(at for at in headed if at > start)) for start in starts]
    if len(spans) > 1:  # what follows the last may be a total with no heading
        spans[-1] = spans[-1][: len(spans[0])]
    return _Layout(name, spans)


def _numbered_run(keys: Sequence[str]) -> list[int]:
    """The columns 1, 2, 3 or 1.Rd, 2.Rd, 3.Rd, in whatever language."""
    runs: dict[tuple[str, str], list[int]] = {}
    for at, key in enumerate(keys):
        if (numbered := _NUMBERED.fullmatch(key)) and numbered[1] not in _TIE_BREAKS:
            run = runs.setdefault((numbered[1], numbered[3]), [])
            run.extend([at] if int(numbered[2]) == len(run) + 1 else [])
    named = headed_as_names(keys)
    return next((run for run in runs.values() if len(run) > (0 if named else 2)), [])


def _named_run(keys: Sequence[str], first_player: str) -> list[int]:
    """A grid's columns may bear the players' names, or their beginnings."""
    name = key_of(first_player)
    start = next((at for at, key in enumerate(keys) if at and key and name.startswith(key)), len(keys))
    run = [at for at in range(start, len(keys)) if keys[at]]
    run = list(takewhile(lambda at: keys[at] not in TOTAL_WORDS, run))
    return run if len(run) > 2 else []


def _lines(header: Sequence[str], body: Sequence[Row], layout: _Layout) -> list[Line]:
    keys = keys_of(header)
    rating = rating_column(keys)
    total = next((keys.index(word) for word in TOTAL_WORDS if word in keys), -1)
    players = [player_in(cells, layout.name) for _, cells in body]
    names = [player.name for player in players]
    namesakes = Counter(names)
    lines: list[Line] = []
    for (line, given), (name, own_rating, *_) in zip(body, players, strict=True):
        cells = [cell.strip() for cell in given] + [""] * (max(len(header), layout.results[-1].stop) - len(given))
        if name:
            lines.append(
                Line(
                    line,
                    f"{name} (no. {len(lines) + 1})" if namesakes[name] > 1 else name,
                    rating=cells[rating] if rating >= 0 else own_rating,
                    total=cells[total] if total >= 0 else "",
                    numbers=cells[: min(layout.name)],
                    cells=[ungarbled(" ".join(filter(None, cells[span.start : span.stop]))) for span in layout.results],
                )
            )
    return lines


def _starts_again(lines: Sequence[Line]) -> bool:
    """Whether the first column counts 1, 2 more than once."""
    numbers = [line.numbers[0].rstrip(".") for line in lines if line.numbers]
    return list(pairwise(numbers)).count(("1", "2")) > 1


def _report_guess(header: Sequence[str], body: Sequence[Row], layout: _Layout, label: str) -> None:
    """No header says where the names are. That needs saying if another column could hold them as well."""
    rows, (chosen,) = [cells for _, cells in body[:HEADER_WITHIN]], layout.name
    later = range(chosen + 1, layout.results[0].start)
    if any(first_like_names(rows, [at, chosen]) == at for at in later):
        notify(
            "source",
            f"In {label} the players are taken from the column '{header[chosen]}'. If that is wrong, call theirs Name.",
        )


def _report_unread(header: Sequence[str], unrated: Sequence[Row], label: str) -> None:
    """Columns that seem to have ratings for the players who were given none."""

    def is_like_ratings(at: int) -> bool:
        numbers = [number for _, cells in unrated if at < len(cells) and (number := parse_rating(cells[at]))]
        return sum(800 <= number <= 3800 for number in numbers) > len(numbers) / 2

    columns = enumerate(header[: limits.MOST_COLUMNS])
    if unread := [f"'{name}'" for at, name in columns if key_of(name) not in _NOT_RATINGS and is_like_ratings(at)]:
        notify(
            "ratings",
            f"In {label}, {listing(unread)} looks like ratings, but is not read as such, "
            "and some players have no other. To use it, call it Rating.",
        )


def _check_totals(lines: Sequence[Line], meetings: Sequence[Meeting], label: str) -> None:
    halves = Counter[int | None]()
    for meeting in meetings:
        result, _ = parse_result(meeting.result) or ("", False)
        halves.update(dict(zip((meeting.white, meeting.black), HALVES.get(result, (0, 0)), strict=True)))
    wrong = []
    for at, line in enumerate(lines):
        total = line.total.replace(",", ".").replace("½", ".5").replace(" ", "")
        if re.fullmatch(r"[0-9]*\.?[0-9]+", total) and 2 * float(total) != halves[at]:
            wrong.append(f"{line.name} has {line.total} for {halves[at] / 2:g}")
    report_wrong_totals(wrong, label)


def _as_table(lines: Sequence[Line], meetings: Sequence[Meeting]) -> pd.DataFrame:
    bye, rows = Line(0, "bye", "", "", (), ()), []
    for meeting in sorted(meetings, key=lambda meeting: meeting.round or 0):
        white, black = lines[meeting.white], bye if meeting.black is None else lines[meeting.black]
        texts = (str(meeting.round or ""), white.name, black.name, meeting.result, white.rating, black.rating)
        rows.append((*texts, str(meeting.colours_known), white.line, meeting.game))
    columns = ["round", "white", "black", "result", "white_rating", "black_rating", "colours_known"]
    return pd.DataFrame(rows, columns=[*columns, "_line", "_game"]).astype(dict.fromkeys(columns, "str"))


CROSSTABLE = TableKind(_header_of_crosstable, _read_crosstable)
