"""Read files, folders and archives into one table of text."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.reading import streams
from halfpoint.data.reading.readers import (
    KINDS,
    READERS,
    SUFFIXES,
    WEB_SUFFIXES,
    holds_games,
    reader_for,
    those_with_games,
)
from halfpoint.system.errors import InputError, plural
from halfpoint.system.notices import remark
from halfpoint.system.provenance import RECORD_COLUMN

_OWN_PAGE_OR_JSON = re.compile(rb""""halfpoint": "|content="default-src 'none'; img-src data:;""")


def read_path(path: Path, label: str) -> list[pd.DataFrame]:
    """A table for each file that `path` is or holds."""
    with streams.reading(label):
        if is_own_table(path):
            remark("source", f"Left out {label}, which is a result that halfpoint saved.")
            return []
        if not path.is_dir():
            return list(_read_file(path, label))
        files = files_in(path)
    if not files:
        raise InputError(f"The folder {label} holds no {KINDS} file.")
    remark("source", f"Read {plural(len(files), 'file')} from the folder {label}.")
    return [frame for file in files for frame in read_path(file, str(file))]


def files_in(folder: Path) -> list[Path]:
    """List a folder's files of games, in natural order."""
    files = [file for file in folder.iterdir() if file.is_file() and not is_own_table(file)]
    return sorted(those_with_games(files, lambda file: file.name), key=lambda file: streams.natural_order(file.name))


def may_hold_games(folder: Path) -> list[Path]:
    """List a folder's files of games, with the pages and JSON that `files_in` passes over."""
    suffixes = (*SUFFIXES, *WEB_SUFFIXES)
    return sorted(file for file in folder.iterdir() if holds_games(file.name, suffixes))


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


def _read_file(path: Path, label: str) -> Iterator[pd.DataFrame]:
    for name, stream in streams.members(path, label):
        if stream is None:
            yield READERS["xlsx"].read(path, name)
            continue
        chunks = streams.texts(stream, name)
        first = next(chunks, "")
        if "\0" in first[:64]:
            raise InputError(f"{name} is not a text file. halfpoint reads {KINDS}, packed or not.")
        yield reader_for(name, first[:65_536]).read(chain([first], chunks), name)
