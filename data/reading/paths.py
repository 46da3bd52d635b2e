"""Read files, folders and archives into one table of text."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.reading import streams
from halfpoint.data.reading.boards import with_boards, with_starting_clocks
from halfpoint.data.reading.headers import standard_names
from halfpoint.data.reading.pages import is_page
from halfpoint.data.reading.pgn import is_pgn, read_pgn
from halfpoint.data.reading.sites import is_json, read_json
from halfpoint.data.reading.tables import read_page, read_text_table, read_workbook
from halfpoint.data.reading.trf import is_trf, read_trf
from halfpoint.system.errors import InputError, plural
from halfpoint.system.provenance import RECORD_COLUMN

type Read = Callable[[Iterable[str], str, list[str]], pd.DataFrame]  # chunks of text, the file's label, notices

_OWN_PAGE_OR_JSON = re.compile(rb""""halfpoint": "|content="default-src 'none'; img-src data:;""")


@dataclass(frozen=True)
class Reader:
    recognises: Callable[[str], bool]  # given the beginning of the text
    read: Read


def read_path(path: Path, label: str, notices: list[str]) -> list[pd.DataFrame]:
    """A table for each file that `path` is or holds."""
    with streams.reading(label):
        if is_own_table(path):
            notices.append(f"Left out {label}, which is a result that halfpoint saved.")
            return []
        if not path.is_dir():
            return list(_read_file(path, label, notices))
        files = files_in(path)
    if not files:
        raise InputError(f"The folder {label} holds no {streams.KINDS} file.")
    notices.append(f"Read {plural(len(files), 'file')} from the folder {label}.")
    return [frame for file in files for frame in read_path(file, str(file), notices)]


def files_in(folder: Path) -> list[Path]:
    files = [file for file in folder.iterdir() if file.is_file() and not is_own_table(file)]
    return sorted(
        streams.those_with_games(files, lambda file: file.name), key=lambda file: streams.natural_order(file.name)
    )


def may_hold_games(folder: Path) -> list[Path]:
    """With the pages and JSON that `files_in` passes over."""
    suffixes = (*streams.SUFFIXES, *streams.WEB_SUFFIXES)
    return sorted(file for file in folder.iterdir() if streams.holds_games(file.name, suffixes))


def is_own_table(path: Path) -> bool:
    """Whether this is a result that halfpoint saved, which the record of how it was made shows."""
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".html", ".json") or not path.is_file():
        return False
    with path.open("rb") as file:
        beginning = file.read(2**16)
        file.seek(max(path.stat().st_size - 2**16, 0))
        if suffix != ".csv":
            return bool(_OWN_PAGE_OR_JSON.search(beginning + file.read()))
    header, _, rows = beginning.partition(b"\n")
    return header.rstrip(b'\r"').endswith(RECORD_COLUMN.encode()) and b'""halfpoint"":' in rows


def together(frames: Sequence[pd.DataFrame], label: str) -> pd.DataFrame:
    limits.check_games(sum(map(len, frames)), label)
    return pd.concat(frames, ignore_index=True)


def _read_file(path: Path, label: str, notices: list[str]) -> Iterator[pd.DataFrame]:
    for name, stream in streams.members(path, label):
        if stream is None:
            yield read_workbook(path, name, notices)
            continue
        chunks = streams.texts(stream, name, notices)
        first = next(chunks, "")
        if "\0" in first[:64]:
            raise InputError(f"{name} is not a text file. halfpoint reads {streams.KINDS}, packed or not.")
        yield _reader_for(name, first[:65_536])(chain([first], chunks), name, notices)


def _reader_for(name: str, beginning: str) -> Read:
    """By how the text begins, or by the file's suffix, packed or not. Whatever is left is tried as a table."""
    by_text = (reader.read for reader in READERS.values() if reader.recognises(beginning))
    by_name = (reader.read for suffix, reader in READERS.items() if suffix in name.lower()[-8:])
    return next(chain(by_text, by_name), read_text_table)


def read_pgn_games(chunks: Iterable[str], label: str, notices: list[str]) -> pd.DataFrame:
    """With the tags under their standard names."""
    tags = read_pgn(chunks, label, notices)
    own = [name for name in tags if not name.startswith("_")]
    names = dict(zip(own, standard_names(own, label), strict=True))
    games = tags.drop(columns=[name for name in own if not names[name]]).rename(columns=names)
    lacking = {name: "" for name in ("white", "black", "result") if name not in games}
    return with_starting_clocks(with_boards(games.assign(_file=label, **lacking)))


# A page or JSON may hold PGN, so they are asked first.
READERS: Mapping[str, Reader] = {
    ".htm": Reader(is_page, read_page),
    ".json": Reader(is_json, read_json),
    ".trf": Reader(is_trf, read_trf),
    ".pgn": Reader(is_pgn, read_pgn_games),
}
