"""`--keep`: choose games by the values in their columns."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from halfpoint.data.reading.headers import standard_name
from halfpoint.data.results import parse_result
from halfpoint.system.errors import InputError, listing, unknown


def only_wanted(games: pd.DataFrame, wanted: Mapping[str, Any], notices: list[str]) -> pd.DataFrame:
    """The rows that have one of the wanted values in every column named. A value that no row has is an error."""
    chosen = pd.Series(True, games.index)
    for header, given in wanted.items():
        column = header if header in games else standard_name(header)
        if column not in games or column.startswith("_"):
            raise unknown("column", header, [name for name in games if not name.startswith("_")])
        present = {value: _comparable(value, column) for value in games[column].dropna().unique()}
        values = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        asked = [_comparable(value, column) for value in values]
        if (whole := _comparable(",".join(map(str, values)), column)) in present.values():
            asked = [whole]  # one name with a comma in it
        for value in asked:
            if value not in present.values():
                raise InputError(f"No game has {header}={value}. That column holds: {listing(present.values())}.")
        chosen &= games[column].isin([value for value, text in present.items() if text in asked])
    if not chosen.any():
        raise InputError(f"No game meets all the conditions on {listing(wanted)} at once.")
    notices.append(f"--keep left out {(~chosen).sum():,} of {len(games):,} games, as if they had never been played.")
    return games[chosen].reset_index(drop=True)


def _comparable(value: Any, column: str) -> str:
    text = str(value).strip().casefold().replace(", ", ",")
    if column == "result":
        return (parse_result(text) or (text,))[0]
    return text.removesuffix(".0")
