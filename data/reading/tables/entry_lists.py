"""A table of players and their ratings, with no results: an event before its pairings."""

import re
from collections.abc import Sequence
from itertools import chain, islice
from typing import Any

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.games import A_YEAR
from halfpoint.data.reading.cells import parse_rating
from halfpoint.data.reading.columns import refuse_faults
from halfpoint.data.reading.description import Description, Entrant, sex_in, title_in
from halfpoint.data.reading.headers import RATING_WORDS, REQUIRED, TOTAL_WORDS, keys_of, phrases, standard_name
from halfpoint.data.reading.tables.sheet import NoGames, Row, Sheet, TableKind, filled, headed_as_names, player_in
from halfpoint.system.errors import for_the_shell, listing
from halfpoint.system.notices import notify

_COLUMNS = {
    "seed": phrases("seed, seeding, sno, startno, startnumber, startingrank, snr, no, nr, номер"),
    "title": phrases("title, titel, tit, titre, título, titulo"),
    "federation": phrases("federation, fed, country, land, фед"),
    "sex": phrases("sex, gender"),
    "fide_id": phrases("fideid, idfide"),
    "born": phrases("born, birthyear, yob"),
    "k": ("k",),
    "group": phrases("group, section, pool, division, gruppe, groupe, poule, grupo, gruppo, girone, groep, группа"),
}


def _header_of_list(rows: Sequence[Row]) -> int | None:
    """A table that has points or results is a ranking, and its event has begun."""
    for at, (_, cells) in enumerate(rows):
        keys = keys_of(cells)
        if headed_as_names(keys) and rating_column(keys) >= 0:
            has_results = any(
                key in TOTAL_WORDS or standard_name(key) in REQUIRED or re.fullmatch(r"\d+|\D+1", key) for key in keys
            )
            return None if has_results else at
    return None


def _read_list(sheet: Sheet, header_at: int) -> pd.DataFrame:
    """No games, and the players in `attrs["described"]`: by their seeds if it has any, or else by rating."""
    header, label = sheet.head[header_at][1], sheet.label
    keys, rows = keys_of(header), chain(sheet.head[header_at + 1 :], sheet.rest)
    body = [
        (line, [*cells, *[""] * len(keys)]) for line, cells in islice(rows, 2 * limits.MOST_PLAYERS) if cells != header
    ]
    names = {line: player_in(cells, headed_as_names(keys)).name for line, cells in body}
    body = [
        (line, cells) for line, cells in body if names[line] and len(filled(cells)) + (len(filled(header)) == 2) > 1
    ]
    if not 2 <= len(body) <= limits.MOST_PLAYERS:
        raise NoGames(f"{label} is a list of players, and must have from 2 to {limits.MOST_PLAYERS:,}.")

    ratings = [parse_rating(cells[rating_column(keys)]) for _, cells in body]
    faults = [
        f"line {line}: can't read the rating of {names[line]}"
        for (line, _), rating in zip(body, ratings, strict=True)
        if rating and not 100 <= rating <= 5000
    ]
    refuse_faults(faults, label, "Write it like 2750, or leave it empty.")
    listed = [names[line] for line, _ in body]
    if twice := [name for at, name in enumerate(listed) if name in listed[:at]]:
        raise NoGames(f"{label} lists {twice[0]} twice. If they are two players, tell their names apart.")

    known = credentials_in(keys, [cells for _, cells in body])
    for own, group in zip(known, _column("group", keys, [cells for _, cells in body]), strict=False):
        own["group"] = group.strip().casefold()
    entrants = [Entrant(name, rating or None, **own) for name, rating, own in zip(listed, ratings, known, strict=True)]
    _report_other_ratings(header, [(one, cells) for one, (_, cells) in zip(entrants, body, strict=True)], label)
    seeds = [cell.strip(" .") for cell in _column("seed", keys, [cells for _, cells in body])]
    order = list(map(int, seeds)) if seeds and all(map(str.isdecimal, seeds)) else [-rating for rating in ratings]
    games = pd.DataFrame({name: pd.array([], "str") for name in (*REQUIRED, "_file")} | {"_line": pd.array([], int)})
    in_order = tuple(entrants[at] for at in sorted(range(len(entrants)), key=order.__getitem__))
    games.attrs["described"] = Description(_title(sheet.head[:header_at]), in_order)
    return games


def _report_other_ratings(header: Sequence[str], rows: Sequence[tuple[Entrant, Sequence[str]]], label: str) -> None:
    """Another list's ratings may be on another scale, so they are named and not used."""
    keys = keys_of(header)
    for at, key in enumerate(keys):
        unread = [one.name for one, cells in rows if not one.rating and parse_rating(cells[at]) >= 100]
        if unread and rating_column([key.removeprefix("other")]) == 0:
            notify(
                "ratings",
                f"{label} has no {header[rating_column(keys)]} for {listing(unread, 4)}, and their {header[at]} is "
                "not used. Copy it across, or take it for everyone with "
                f"--columns {for_the_shell(f'rating={header[at]}')}.",
            )


def rating_column(keys: Sequence[str]) -> int:
    """-1 if there is none."""
    usual = (keys.index(word) for word in RATING_WORDS if word in keys)
    other = (
        at for at, key in enumerate(keys) if re.fullmatch(r"rg|rat|(?:pre|fide)?(?:rating|rtng|elo)(?:fide)?", key)
    )
    return next(chain(usual, other), -1)


def credentials_in(keys: Sequence[str], rows: Sequence[Sequence[str]]) -> list[dict[str, Any]]:
    """For each row, those fields of an `Entrant` that it gives besides a name and a rating."""
    readers = {"title": title_in, "federation": str.upper, "sex": sex_in, "fide_id": _digits, "born": _year, "k": _k}
    columns = {name: [read(cell.strip()) for cell in _column(name, keys, rows)] for name, read in readers.items()}
    return [{name: own[at] for name, own in columns.items() if own and own[at]} for at in range(len(rows))]


def _column(name: str, keys: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """Its cells, or none. chess-results gives the titles no heading."""

    def cells_at(at: int) -> list[str]:
        return [cells[at] if at < len(cells) else "" for cells in rows]

    headed = (keys.index(word) for word in _COLUMNS[name] if word in keys)
    bare = (
        at
        for at, key in enumerate(keys)
        if name == "title" and not key and any(re.fullmatch("W?[GIFC]M", cell) for cell in cells_at(at))
    )
    return next(map(cells_at, chain(headed, bare)), [])


def _digits(text: str) -> str:
    return text if text.isdecimal() else ""


def _k(text: str) -> int | None:
    return int(text) if text.isdecimal() else None


def _year(text: str) -> int | None:
    return int(year[1]) if (year := re.search(A_YEAR, text)) else None


def _title(above: Sequence[Row]) -> str:
    """The first line above the table that names a year."""
    lines = (" ".join(filled(cells)) for _, cells in above)
    return next(
        (line for line in lines if re.search(A_YEAR, line) and len(line) < 100 and not re.search(r"\d:\d\d", line)), ""
    )


ENTRY_LIST = TableKind(_header_of_list, _read_list)
