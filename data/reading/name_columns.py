"""Which columns hold the players' names, by their headers or else by what is in them."""

import re
from collections.abc import Iterable, Sequence

from halfpoint.data.reading.headers import NAME_WORDS, phrases

_SURNAMES = phrases("surname, lastname, familyname, nachname, apellido, apellidos, cognome, achternaam, фамилия")
_GIVEN_NAMES = phrases("firstname, givenname, forename, vorname, prénom, prenom, voornaam, imię")
_CODE = re.compile(r"[A-Z]{1,3}|[mwf]|[UuSs]\d\d")  # a title, a federation, a sex or an age group


def headed_as_names(keys: Sequence[str]) -> list[int]:
    """One column; or the surname's and the given name's; or none."""
    surnames, names, given = (
        [at for at, key in enumerate(keys) if key in words][:1] for words in (_SURNAMES, NAME_WORDS, _GIVEN_NAMES)
    )
    return [*surnames, *(given or names)] if surnames else [*names, *given] if names else []


def first_like_names(rows: Sequence[Sequence[str]], among: Iterable[int]) -> int | None:
    """Names come before clubs and towns. Unlike those they seldom repeat, and unlike titles they are always there."""

    def texts(at: int) -> set[str]:
        cells = (row[at].strip() for row in rows if at < len(row))
        return {cell for cell in cells if re.search(r"[^\W\d½]", cell)}

    distinct = {at: found for at in among if (found := texts(at))}
    names = {at: found for at, found in distinct.items() if not all(map(_CODE.fullmatch, found))} or distinct
    most = max(map(len, names.values()), default=0)
    return next((at for at, found in names.items() if len(found) >= 0.8 * most), None)
