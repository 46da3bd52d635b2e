"""The labels that columns of categories give to an axis, and their order."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

MOST_SKIPPED = 1000
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII)


def labels_in(
    games: pd.DataFrame, axes: Iterable[str], players: bool = False, missing: bool = True
) -> dict[str, set[str]]:
    seen = {}
    for axis in axes:
        names = (axis, f"white_{axis}", f"black_{axis}") if axis != "player" else ("white", "black") * players
        columns = [games[name] if missing else games[name].dropna() for name in names if name in games]
        seen[axis] = {label for column in columns for label in as_categories(column).unique()}
    return seen


def extended(labels: Mapping[str, tuple[str, ...]], *seen: Mapping[str, set[str]]) -> dict[str, tuple[str, ...]]:
    extended = {}
    for axis, own in labels.items():
        new = {label for each in seen for label in each.get(axis, ())}.difference(own)
        extended[axis] = own + _in_order(new)
    return extended


def _in_order(labels: Iterable[str]) -> tuple[str, ...]:
    """Numbers by their value; then text, in which "Board 2" comes before "Board 10"."""

    def key(label: str) -> tuple[float, list[str]]:
        is_number = _NUMBER.fullmatch(label)
        return float(label) if is_number else np.inf, [re.sub(r"\d+", lambda run: run[0].zfill(20), label), label]

    return tuple(sorted(labels, key=key))


def as_numbers(labels: Sequence[str]) -> np.ndarray:
    """NaN for one that is no number."""
    return np.array([float(label) if _NUMBER.fullmatch(label) else np.nan for label in labels], float)


def are_numbers(labels: Sequence[str]) -> bool:
    return all(label == "?" or _NUMBER.fullmatch(label) for label in labels)


def counts_on(labels: Sequence[str]) -> bool:
    """Whether these are whole numbers with none missing between them, as rounds are."""
    numbers = [int(label) for label in labels if re.fullmatch(r"[0-9]{1,9}", label)]
    return 0 < len(numbers) == len(labels) and max(numbers) - min(numbers) < len(numbers)


def carries_on(fitted: Sequence[str], new: Sequence[str]) -> bool:
    """Whether the new labels are the next numbers of a count."""
    return counts_on(fitted) and counts_on([*fitted, *new]) and min(map(int, new)) > max(map(int, fitted))


def skipped_numbers(labels: Sequence[str], seen: set[str]) -> set[str]:
    """The numbers between a count's end and a later one, which so has the same place among any other games."""
    later = [int(label) for label in seen if counts_on([label])]
    if not (later and counts_on(labels)):
        return set()
    last = max(map(int, labels))
    return set(map(str, range(last + 1, max(later)))) if max(later) - last <= MOST_SKIPPED else set()


def as_categories(values: pd.Series) -> pd.Series:
    """Labels as text, with 5 and 5.0 alike, and "?" for none."""
    text = values.astype("str").fillna("?").replace("", "?")
    return text.str.removesuffix(".0") if pd.api.types.is_float_dtype(values) else text
