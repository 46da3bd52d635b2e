"""Years of birth, from a table or from FIDE's own rating list, as text or XML."""

import csv
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from halfpoint.data.careers.people import Person
from halfpoint.data.cleaning.spelling import words
from halfpoint.data.games import A_YEAR
from halfpoint.data.reading import streams
from halfpoint.data.reading.columns import tidy_name
from halfpoint.data.reading.headers import NAME_WORDS, key_of
from halfpoint.system.errors import InputError

type Birth = tuple[str, str, str]  # a name, a FIDE id and a date, as they were written

_IDS = ("fideid", "idnumber", "id", "fide")
_BIRTHS = ("born", "birthyear", "yearofbirth", "bday", "birthday", "birthdate", "dateofbirth", "birth", "yob", "year")
_AMBIGUOUS = 0
_SHORTEST_ID = 6  # digits; a shorter number only counts the rows


@dataclass
class Births:
    by_id: dict[str, int] = field(default_factory=dict)
    by_name: dict[tuple[str, ...], tuple[str, int]] = field(default_factory=dict)  # with the list's own id

    def of(self, person: Person) -> int:
        """By FIDE id; or else by a name that only one entry has, under no other id. 0 if it is not known."""
        if person.fide_id in self.by_id:
            return self.by_id[person.fide_id]
        entries = filter(None, (self.by_name.get(_key(spelling.text)) for spelling in person.spellings))
        years = {year for fide_id, year in entries if not (fide_id and person.fide_id)}
        return years.pop() if len(years) == 1 else 0


def read_births(source: str | os.PathLike[str] | pd.DataFrame, names: Iterable[str], ids: Collection[str]) -> Births:
    """Read a list of players for their years of birth.

    Only those of these names and ids are kept, since FIDE lists two million.
    """
    births, wanted, count = Births(), set(map(_key, names)), 0
    for name, written_id, born in _entries(source):
        fide_id, year = written_id.strip().removesuffix(".0").lstrip("0"), re.search(A_YEAR, born)
        count += bool(year)
        if year and fide_id.isdecimal() and fide_id in ids:
            births.by_id[fide_id] = int(year[1])
        if (key := _key(name)) in wanted:
            entry = (fide_id if fide_id.isdecimal() else "", int(year[1]) if year else _AMBIGUOUS)
            births.by_name[key] = entry if births.by_name.get(key, entry) == entry else ("", _AMBIGUOUS)
    if not count:
        raise InputError("The list of players has no year of birth. Write each like 1990.")
    return births


def _key(name: str) -> tuple[str, ...]:
    return tuple(sorted(words(name if name.isascii() else tidy_name(name))))


def _entries(source: str | os.PathLike[str] | pd.DataFrame) -> Iterator[Birth]:
    if isinstance(source, pd.DataFrame):
        yield from _in_table(
            iter([list(map(str, source)), *source.astype("str").fillna("").to_numpy()]), "The DataFrame"
        )
        return
    with streams.reading(label := str(source)):
        for name, stream in streams.members(Path(source).expanduser(), label, also=(".txt", ".xml")):
            if stream is None:
                with streams.reading_a_workbook(label):
                    table = pd.read_excel(Path(source).expanduser(), dtype=str)
                yield from _entries(table)
                continue
            lines = filter(str.strip, streams.lines_in(streams.texts(stream), name))
            first = next(lines, "")
            if first.lstrip().startswith("<"):
                yield from _in_xml(chain([first], lines), name)
            elif re.match(r"\s*ID Number {2,}Name {2,}.*B-day", first, re.IGNORECASE):
                yield from _in_fixed_columns(first.lower(), lines)
            else:
                separator = max(",;\t|", key=first.count)
                yield from _in_table(
                    csv.reader(chain([first], lines), delimiter=separator, skipinitialspace=True), name
                )


def _in_fixed_columns(header: str, lines: Iterable[str]) -> Iterator[Birth]:
    """Each value starts under its heading. The year is found from the line's end, which a long name can't move."""
    name, after_name = header.index("name"), header.index(header.split()[3])
    for line in lines:
        year = re.search(r"(\d{4})\s*[wi]{0,2}\s*$", line[header.index("b-day") - 1 :])
        yield line[name:after_name].strip(), line[:name], year[1] if year else ""


def _in_xml(lines: Iterable[str], label: str) -> Iterator[Birth]:
    from lxml import etree

    parser = etree.XMLPullParser(["end"], tag="player", resolve_entities=False, encoding="utf-8")
    try:
        for line in lines:
            parser.feed(line.encode())
            for _, player in parser.read_events():
                yield player.findtext("name", ""), player.findtext("fideid", ""), player.findtext("birthday", "")
                while player.getprevious() is not None:  # lxml still writes to the latest, so only earlier ones may go
                    del player.getparent()[0]
        parser.close()
    except etree.XMLSyntaxError as error:
        raise InputError(f"Can't read {label}: it is damaged or cut short ({error}).") from error


def _in_table(rows: Iterator[Sequence[str]], label: str) -> Iterator[Birth]:
    try:
        for header in islice(rows, 50):
            keys = list(map(key_of, header))
            columns = [next((keys.index(w) for w in some if w in keys), -1) for some in (NAME_WORDS, _IDS, _BIRTHS)]
            if columns[2] >= 0 and max(columns[:2]) >= 0:
                break
        else:
            raise InputError(f"{label} needs the columns born, and name or fide_id. FIDE's rating list will do too.")
        for cells in rows:
            name, fide_id, born = (cells[at] if 0 <= at < len(cells) else "" for at in columns)
            yield name, fide_id if len(fide_id.strip()) >= _SHORTEST_ID else "", born
    except csv.Error as error:
        raise InputError(f"Can't read {label}: a quote is never closed.") from error
