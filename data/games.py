"""A digest of some games that is the same on any machine, and in any release."""

import hashlib

import numpy as np
import pandas as pd


def games_digest(games: pd.DataFrame) -> str:
    """It depends on the values alone: not on their types, nor on the order of the rows or the columns."""
    values = pd.DataFrame({name: _number_or_text(games[name]) for name in sorted(games)})
    rows = np.sort(pd.util.hash_pandas_object(values, index=False).to_numpy()).astype("<u8")
    return hashlib.sha256(rows.tobytes()).hexdigest()[:16]


def _number_or_text(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float).fillna(np.inf)  # NaN has more than one pattern of bits
    return column.astype("str").fillna("")
