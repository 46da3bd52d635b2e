"""`Careers`: what an archive says of each player before each date."""

from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from halfpoint.display.json_values import records
from halfpoint.display.result import Result, Summary
from halfpoint.system.provenance import Provenance


@dataclass(frozen=True, eq=False, repr=False)
class Careers(Result):
    """`table` has a row for each player and date. `load(..., careers=)` takes this, or the CSV that `save` writes."""

    kind: ClassVar[str] = "careers"

    table: pd.DataFrame
    games: int
    notices: tuple[str, ...]
    provenance: Provenance

    def _summary(self) -> Summary:
        return f"Careers from {self.games:,} games", self.table, self.notices

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint careers --json` prints."""
        return {"games": self.games, "rows": records(self.table), "notices": list(self.notices), "record": self.record}
