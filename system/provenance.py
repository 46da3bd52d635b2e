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
