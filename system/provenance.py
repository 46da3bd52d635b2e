"""Where a result came from: the record that goes out with it, and the files that it must never replace."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

RECORD_COLUMN = "record"


@dataclass(frozen=True)
class Provenance:
    record: Mapping[str, Any] = field(default_factory=dict)
    files: tuple[Path, ...] = ()


def is_own_table(path: Path) -> bool:
    """Whether this is a result that halfpoint saved as CSV, which the record in its last column shows."""
    if path.suffix.lower() != ".csv" or not path.is_file():
        return False
    with path.open("rb") as file:
        header, _, rows = file.read(2**16).partition(b"\n")
    return header.rstrip(b'\r"').endswith(RECORD_COLUMN.encode()) and b'""halfpoint"":' in rows
