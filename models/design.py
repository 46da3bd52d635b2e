"""Turn a table of games into the arrays that a model reads."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import played
from halfpoint.models.parameters import AXES, Declared, axes_of
from halfpoint.system.errors import InputError, listing, plural

RATING_OF_AN_UNRATED_FIELD = 2200.0
MOST_SKIPPED = 1000

# Columns that a model may read although no file holds them, and those that each comes from.
DERIVED: Mapping[str, tuple[str, ...]] = {
    "rating_dif": ("white_rating", "black_rating"),
    **{f"{side}_{name}": (f"{side}_rating",) for side in ("white", "black") for name in ("elo", "unrated")},
}


@dataclass(frozen=True)
class Design:
    """All that is learnt from the fitted games besides the parameters."""

    labels: Mapping[str, tuple[str, ...]]  # of each axis
    typical_rating: float = RATING_OF_AN_UNRATED_FIELD  # which stands in for a missing one

    @classmethod
    def of(cls, model: Declared, event: Event) -> "Design":
        if model.players not in (None, len(event.players)):
            raise InputError(
                f"{model.name} is a model of {model.players} players, but there are {len(event.players):,}."
            )
        labels = {axis: AXES.get(axis, ()) for axis in axes_of(model)} | {"player": event.players}
        # A numbered category that is still to come, such as a later round, takes its place in the order now.
        games, ratings = event.games, event.ratings.dropna()
        coming = games[games["status"] == "pending"].select_dtypes("number")
        labels = _extended(labels, _labels_in(played(games), labels), _labels_in(coming, labels, missing=False))
        return cls(labels, float(ratings.median())) if len(ratings) else cls(labels)

    def including(self, games: pd.DataFrame, players: bool = False) -> "Design":
        """With the categories of these games, and if asked their players, added at the end of each axis."""
        seen = _labels_in(games, self.labels, players)
        skipped = {axis: _skipped(self.labels[axis], new) for axis, new in seen.items() if axis != "player"}
        return replace(self, labels=_extended(self.labels, seen, skipped))

    def arrays(self, model: Declared, needs: Iterable[str], games: pd.DataFrame) -> dict[str, np.ndarray]:
        """Each needed column as numbers. Players and categories become positions on their axis."""
        return {column: self._array(model, games, column) for column in needs}

    def _array(self, model: Declared, games: pd.DataFrame, column: str) -> np.ndarray:
        if axis := axis_of(model, column):
            values = _categories(_column(model, games, column))
            positions = pd.Index(self.labels[axis], dtype="str").get_indexer(values)
            if (positions < 0).any():
                strangers = listing(values[positions < 0].unique())
                raise InputError(f"Unknown {axis}: {strangers}. The fit knows {listing(self.labels[axis])}.")
            return positions.astype(np.int64)
        if column not in DERIVED or column in games:
            return _numbers(model, games, column)
        if column == "rating_dif":
            return _numbers(model, games, "white_rating") - _numbers(model, games, "black_rating")
        rating = games[DERIVED[column][0]].to_numpy(dtype=float, na_value=np.nan)
        return np.isnan(rating) * 1.0 if column.endswith("unrated") else np.nan_to_num(rating, nan=self.typical_rating)


def _labels_in(
    games: pd.DataFrame, axes: Iterable[str], players: bool = False, missing: bool = True
) -> dict[str, set[str]]:
    seen = {}
    for axis in set(axes) - AXES.keys():
        names = (axis, f"white_{axis}", f"black_{axis}") if axis != "player" else ("white", "black") * players
        columns = [games[name] if missing else games[name].dropna() for name in names if name in games]
        seen[axis] = {label for column in columns for label in _categories(column).unique()}
    return seen


def _extended(labels: Mapping[str, tuple[str, ...]], *seen: Mapping[str, set[str]]) -> dict[str, tuple[str, ...]]:
    extended = {}
    for axis, own in labels.items():
        new = {label for each in seen for label in each.get(axis, ())}.difference(own)
        extended[axis] = own + _in_order(new)
    return extended


def _in_order(labels: Iterable[str]) -> tuple[str, ...]:
    """Numbers by their value; then text, in which "Board 2" comes before "Board 10"."""

    def key(label: str) -> tuple[float, list[str]]:
        is_number = re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", label, re.ASCII)
        return float(label) if is_number else np.inf, [re.sub(r"\d+", lambda run: run[0].zfill(20), label), label]

    return tuple(sorted(labels, key=key))


def counts_on(labels: Sequence[str]) -> bool:
    """Whether these are whole numbers with none missing between them, as rounds are."""
    numbers = [int(label) for label in labels if re.fullmatch(r"[0-9]{1,9}", label)]
    return 0 < len(numbers) == len(labels) and max(numbers) - min(numbers) < len(numbers)


def _skipped(labels: Sequence[str], seen: set[str]) -> set[str]:
    """The numbers between a count's end and a later one, which so has the same place among any other games."""
    later = [int(label) for label in seen if counts_on([label])]
    if not (later and counts_on(labels)):
        return set()
    last = max(map(int, labels))
    return set(map(str, range(last + 1, max(later)))) if max(later) - last <= MOST_SKIPPED else set()


def made_up(model: Declared, needs: Iterable[str]) -> tuple[Design, dict[str, np.ndarray], np.ndarray]:
    """A design, columns and outcomes for a few games that nobody played."""
    rng, games, size = np.random.default_rng(0), 7, 4
    labels = {axis: AXES.get(axis) or tuple(map(str, range(size))) for axis in ("player", *axes_of(model))}

    def column(name: str) -> np.ndarray:
        if axis_of(model, name):
            return rng.integers(size, size=games)
        return rng.uniform(0.9, 1, games) * (2700 if name.endswith(("_rating", "_elo")) else 1)

    return Design(labels), {name: column(name) for name in needs}, np.arange(games) % 3


def axis_of(model: Declared, column: str) -> str | None:
    """The axis that a column indexes, or None if it holds plain numbers."""
    if column in ("white", "black"):
        return "player"
    axis = column.removeprefix("white_").removeprefix("black_")
    return axis if axis in axes_of(model) and axis not in AXES else None


def sources_of(needs: Iterable[str]) -> list[str]:
    """The columns that a table must have for a model to read `needs`."""
    return list(dict.fromkeys(name for need in needs for name in DERIVED.get(need, (need,))))


def as_fitted(games: pd.DataFrame, needs: Sequence[str]) -> pd.DataFrame:
    """The players, the result, and the columns that a model reads."""
    wanted = dict.fromkeys(["white", "black", "result", *needs, *sources_of(needs)])
    return games[[column for column in wanted if column in games]]


def _categories(values: pd.Series) -> pd.Series:
    """Labels as text, with 5 and 5.0 alike, and "?" for none."""
    text = values.astype("str").fillna("?").replace("", "?")
    return text.str.removesuffix(".0") if pd.api.types.is_float_dtype(values) else text


def _column(model: Declared, games: pd.DataFrame, column: str) -> pd.Series:
    if column not in games:
        have = listing((name for name in games if name[0] != "_"), 30)
        raise InputError(f"{model.name} needs the column '{column}', which these games lack. They have: {have}.")
    return games[column]


def _numbers(model: Declared, games: pd.DataFrame, column: str) -> np.ndarray:
    values = _column(model, games, column)
    numbers = pd.to_numeric(values, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    if (bad := ~np.isfinite(numbers)).any():
        first, value = games[bad].iloc[0], values[bad].iloc[0]
        which = f"{first['white']} - {first['black']}" if "white" in games else f"row {bad.argmax() + 1}"
        fault = "is empty" if pd.isna(value) or value == "" else f"holds '{value}'"
        raise InputError(
            f"{model.name} needs a number in the column '{column}', which {plural(bad.sum(), 'game')} "
            f"can't give: for {which} it {fault}. Fill the column in, or choose another model."
        )
    return numbers
