"""Read files, folders and archives into one table of text."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, filterfalse
from pathlib import Path

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.reading import streams
from halfpoint.data.reading.headers import standard_names
from halfpoint.data.reading.pgn import is_pgn, read_pgn
from halfpoint.data.reading.tables import read_text_table, read_workbook
from halfpoint.data.reading.trf import is_trf, read_trf
from halfpoint.system.errors import InputError, plural
from halfpoint.system.provenance import RECORD_COLUMN

type Read = Callable[[Iterable[str], str, list[str]], pd.DataFrame]  # chunks of text, the file's label, notices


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
        raise InputError(f"The folder {label} holds no PGN, TRF, CSV, TSV or xlsx file.")
    notices.append(f"Read {plural(len(files), 'file')} from the folder {label}.")
    return [frame for file in files for frame in read_path(file, str(file), notices)]


def files_in(folder: Path) -> list[Path]:
    readable = (file for file in folder.iterdir() if file.is_file() and streams.holds_games(file.name))
    return sorted(filterfalse(is_own_table, readable), key=lambda file: streams.natural_order(file.name))


def is_own_table(path: Path) -> bool:
    """Whether this is a result that halfpoint saved as CSV, which the record in its last column shows."""
    if path.suffix.lower() != ".csv" or not path.is_file():
        return False
    with path.open("rb") as file:
        header, _, rows = file.read(2**16).partition(b"\n")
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
        if first.lstrip()[:15].lower().startswith(("<!doctype html", "<html")):
            raise InputError(f"{name} is a web page, not games. Use the page's link to download the PGN.")
        yield _reader_for(name, first[:65_536])(chain([first], chunks), name, notices)


def _reader_for(name: str, beginning: str) -> Read:
    """By how the text begins, or by the file's suffix, packed or not. Whatever is left is tried as a table."""
    for suffix, reader in READERS.items():
        if reader.recognises(beginning) or suffix in name.lower()[-8:]:
            return reader.read
    return lambda chunks, label, notices: read_text_table(chunks, label)


def _read_pgn(chunks: Iterable[str], label: str, notices: list[str]) -> pd.DataFrame:
    """With the tags under their standard names."""
    tags = read_pgn(chunks, label, notices)
    own = [name for name in tags if not name.startswith("_")]
    names = dict(zip(own, standard_names(own, label), strict=True))
    games = tags.drop(columns=[name for name in own if not names[name]]).rename(columns=names)
    return games.assign(_file=label, **{name: "" for name in ("white", "black", "result") if name not in games})


READERS: Mapping[str, Reader] = {".trf": Reader(is_trf, read_trf), ".pgn": Reader(is_pgn, _read_pgn)}
