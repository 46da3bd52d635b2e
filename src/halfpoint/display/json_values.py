"""Tables as plain Python values, ready for JSON."""

from typing import Any

import pandas as pd


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A dict for each row, with None for what is missing."""
    return table.astype(object).where(table.notna(), None).to_dict("records")
