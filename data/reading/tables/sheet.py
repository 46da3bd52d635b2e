"""`Sheet`: rows of cells, whether they came from a CSV file, a workbook or a page."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from halfpoint.data.reading.cells import Named, parse_name
from halfpoint.data.reading.columns import tidy_name
from halfpoint.data.reading.headers import NAME_WORDS, phrases
from halfpoint.system.errors import InputError

HEADER_WITHIN = 50  # rows
_SURNAMES = phrases("surname, lastname, familyname, nachname, apellido, apellidos, cognome, achternaam, фамилия")
_GIVEN_NAMES = phrases("firstname, givenname, forename, vorname, prénom, prenom, voornaam, imię")
_CODE = re.compile(r"[A-Z]{1,3}|[mwf]|[UuSs]\d\d")  # a title, a federation, a sex or an age group

type Row = tuple[int, Sequence[str]]  # its line, and its cells


@dataclass(frozen=True)
class Sheet:
    label: str  # for messages
    head: Sequence[Row]  # the first rows, among which the header must be
    rest: Iterable[Row] = ()
    title: str = ""


def filled(cells: Sequence[str]) -> list[str]:
    """The cells that hold anything. One that was merged, and is repeated along the row, counts once."""
    return list(dict.fromkeys(filter(None, map(str.strip, cells))))


class TableKind(NamedTuple):
    """One way to lay games out in a sheet."""

    find_header: Callable[[Sequence[Row]], int | None]  # its place among the first rows, if the sheet is of this kind
    read: Callable[[Sheet, int], pd.DataFrame]  # given that place


class NoGames(InputError):
    """A table, but not one of games."""


def headed_as_names(keys: Sequence[str]) -> list[int]:
    """Find the columns that are headed as names: one; or the surname's and the given name's; or none."""
    surnames, names, given = (
        [at for at, key in enumerate(keys) if key in words][:1] for words in (_SURNAMES, NAME_WORDS, _GIVEN_NAMES)
    )
    return [*surnames, *(given or names)] if surnames else [*names, *given] if names else []


def first_like_names(rows: Sequence[Sequence[str]], among: Iterable[int]) -> int | None:
    """Find the column that looks most like players' names.

    Names come before clubs and towns. Unlike those they seldom repeat, and unlike titles they are always there.
    """

    def texts(at: int) -> set[str]:
        cells = (row[at].strip() for row in rows if at < len(row))
        return {cell for cell in cells if re.search(r"[^\W\d½]", cell)}

    distinct = {at: found for at in among if (found := texts(at))}
    names = {at: found for at, found in distinct.items() if not all(map(_CODE.fullmatch, found))} or distinct
    most = max(map(len, names.values()), default=0)
    return next((at for at, found in names.items() if len(found) >= 0.8 * most), None)


def player_in(cells: Sequence[str], columns: Sequence[int]) -> Named:
    """From the name's column, or from the surname's and the given name's."""
    first, *rest = [parse_name(cells[at]) for at in columns if at < len(cells)] or [Named("")]
    return first._replace(name=tidy_name(", ".join(filled([each.name for each in (first, *rest)]))))
