"""Where a result came from: the record that goes out with it, and the files that it must never replace."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

RECORD_COLUMN = "record"


@dataclass(frozen=True)
class Provenance:
    record: Mapping[str, Any] = field(default_factory=dict)
    files: tuple[Path, ...] = ()


def now() -> datetime:
    """In UTC. `SOURCE_DATE_EPOCH` fixes it, for output that can be reproduced to the byte."""
    fixed = os.environ.get("SOURCE_DATE_EPOCH", "")
    return datetime.fromtimestamp(int(fixed), UTC) if fixed.isdecimal() else datetime.now(UTC)
