"""The table of readers. A reader's module is imported only when a file of its kind is met."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from pkgutil import resolve_name
from typing import NamedTuple

import pandas as pd


class Reader(NamedTuple):
    """How to tell one kind of file, and what reads it.

    The table has a row for each game, and text under `white`, `black`, `result` and any other standard names. For
    messages, it also has the label as `_file`, and the number of each game's line as `_line`.
    """

    home: str  # "module:function" in this folder. Given chunks of text and a label, it returns a table of text
    suffixes: tuple[str, ...]
    signature: str = ""  # a pattern that the beginning of such a text has, whatever the file is called
    is_from_a_site: bool = False  # and so may hold PGN, or be a report on the games beside it
    is_text: bool = True  # or else its function takes the file's path

    @property
    def read(self) -> Callable[..., pd.DataFrame]:
        return resolve_name(f"{__package__}.{self.home}")


_PAGE = r"(?is)\A\s*(?:<!--.*?-->\s*|<\?xml.*?>\s*)?<(?:!doctype html|html|head|body|meta|table|div)"
_JSON = r'\A\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:'

READERS: Mapping[str, Reader] = {
    "PGN": Reader("pgn:read_pgn", (".pgn",), r'(?i)\[\s*(Event|White|Black|Result)\s*"[^\n]*"\s*\]'),
    "TRF": Reader("trf.players:read_trf", (".trf", ".trfx"), r"(?m)^001 [ \d]{3}\d .{5}.{33} "),
    "CSV": Reader("tables.delimited:read_delimited", (".csv",)),
    "TSV": Reader("tables.delimited:read_delimited", (".tsv",)),
    "xlsx": Reader("tables.workbooks:read_workbook", (".xlsx",), is_text=False),
    "HTML": Reader("tables.pages:read_page", (".html", ".htm"), _PAGE, is_from_a_site=True),
    "JSON": Reader("sites:read_json", (".json", ".ndjson", ".jsonl"), _JSON, is_from_a_site=True),
}

KINDS = " or ".join(", ".join(READERS).rsplit(", ", 1))  # for messages
_PACKED = (".gz", ".zip", ".zst")
SUFFIXES = (*(suffix for each in READERS.values() if not each.is_from_a_site for suffix in each.suffixes), *_PACKED)
WEB_SUFFIXES = tuple(suffix for each in READERS.values() if each.is_from_a_site for suffix in each.suffixes)


def reader_for(name: str, beginning: str) -> Reader:
    """Choose by how the text begins, or else by the file's suffix, packed or not. Whatever is left is tried as CSV."""
    readers = sorted((each for each in READERS.values() if each.is_text), key=lambda each: not each.is_from_a_site)
    by_text = (each for each in readers if each.signature and re.search(each.signature, beginning))
    by_name = (each for each in readers if any(suffix in name.lower()[-8:] for suffix in each.suffixes))
    return next(chain(by_text, by_name), READERS["CSV"])


def holds_games(name: str, suffixes: tuple[str, ...] = SUFFIXES) -> bool:
    """Whether a file met in a folder or an archive should be read. Hidden files and editors' locks are not."""
    return name.lower().endswith(suffixes) and not name.startswith((".", "~$"))


def those_with_games[T](files: Sequence[T], name_of: Callable[[T], str]) -> list[T]:
    """Choose the files of a folder or an archive to read.

    Pages and JSON count only where there is nothing else, since beside games they are mostly reports on them.
    """
    usual = [file for file in files if holds_games(name_of(file))]
    return usual or [file for file in files if holds_games(name_of(file), WEB_SUFFIXES)]
