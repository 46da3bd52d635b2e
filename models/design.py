"""Turn a table of games into the arrays that a model reads."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from halfpoint.data.errors import InputError, listing, plural
from halfpoint.data.event import Event
from halfpoint.data.results import OUTCOMES
from halfpoint.models.declaration import AXES, Model

# Columns that a model may read although no file holds them: name -> (what they come from, how).
DERIVED: Mapping[str, tuple[tuple[str, ...], Callable[..., np.ndarray]]] = {
    "rating_dif": (("white_rating", "black_rating"), np.subtract),
}


@dataclass(frozen=True)
class Design:
    """All that is learnt from the fitted games besides the parameters: the labels of each axis."""

    labels: Mapping[str, tuple[str, ...]]

    @classmethod
    def of(cls, model: Model, games: pd.DataFrame, players: Iterable[str]) -> "Design":
        labels = {"player": tuple(players)}
        if model.players not in (None, len(labels["player"])):
            raise InputError(
                f"{model.name} is a model of {model.players} players, but there are {len(labels['player']):,}."
            )
        for axis in axes_of(model):
            columns = [column for column in (axis, f"white_{axis}", f"black_{axis}") if column in games]
            seen = {label for column in columns for label in _categories(games[column]).unique()} - {""}
            labels.setdefault(axis, AXES.get(axis) or tuple(sorted(seen)))
        return cls(labels)

    def arrays(self, model: Model, needs: Iterable[str], games: pd.DataFrame) -> dict[str, np.ndarray]:
        """Each needed column as numbers. Players and categories become positions on their axis."""
        arrays = {}
        for column in needs:
            if axis := axis_of(model, column):
                arrays[column] = self._positions(axis, _categories(_column(model, games, column)))
            elif column in DERIVED and column not in games:
                sources, combine = DERIVED[column]
                arrays[column] = combine(*(_numbers(model, games, source) for source in sources))
            else:
                arrays[column] = _numbers(model, games, column)
        return arrays

    def _positions(self, axis: str, values: pd.Series) -> np.ndarray:
        positions = pd.Index(self.labels[axis], dtype="str").get_indexer(values)
        if (positions < 0).any():
            raise InputError(
                f"Unknown {axis}: {listing(values[positions < 0].unique())}. "
                f"The fit knows {listing(self.labels[axis])}."
            )
        return positions.astype(np.int64)


def axes_of(model: Model) -> tuple[str, ...]:
    return tuple(dict.fromkeys(axis for prior in model.priors.values() for axis in prior.dims))


def axis_of(model: Model, column: str) -> str | None:
    """The axis that a column indexes, or None if it holds plain numbers."""
    if column in ("white", "black"):
        return "player"
    axis = column.removeprefix("white_").removeprefix("black_")
    return axis if axis in axes_of(model) and axis not in AXES else None


def sources_of(needs: Iterable[str]) -> list[str]:
    """The columns that a table must have for a model to read `needs`."""
    return list(dict.fromkeys(name for need in needs for name in DERIVED.get(need, ((need,),))[0]))


def played_games(event: Event) -> pd.DataFrame:
    """The games that a model is fitted to: those decided over the board."""
    games = event.games
    return games[games["status"] == "played"].reset_index(drop=True)


def outcomes(games: pd.DataFrame) -> np.ndarray:
    """0 for a White win, 1 for a draw, 2 for a Black win."""
    return pd.Index(OUTCOMES).get_indexer(games["result"]).astype(np.int64)


def _categories(values: pd.Series) -> pd.Series:
    """Labels as text, with 5 and 5.0 alike."""
    text = values.astype("str").fillna("")
    return text.str.removesuffix(".0") if pd.api.types.is_float_dtype(values) else text


def _column(model: Model, games: pd.DataFrame, column: str) -> pd.Series:
    if column not in games:
        have = listing((name for name in games if name[0] != "_"), 30)
        raise InputError(f"{model.name} needs the column '{column}', which these games lack. They have: {have}.")
    return games[column]


def _numbers(model: Model, games: pd.DataFrame, column: str) -> np.ndarray:
    values = _column(model, games, column)
    numbers = pd.to_numeric(values, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    if (bad := ~np.isfinite(numbers)).any():
        first, value = games[bad].iloc[0], values[bad].iloc[0]
        which = f"{first['white']} - {first['black']}" if "white" in games else f"row {bad.argmax() + 1}"
        found = "is empty" if pd.isna(value) or value == "" else f"holds '{value}'"
        raise InputError(
            f"{model.name} needs a number in the column '{column}', which {plural(bad.sum(), 'game')} "
            f"can't give: for {which} it {found}. Fill the column in, or choose another model."
        )
    return numbers
