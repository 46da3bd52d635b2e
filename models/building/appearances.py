"""The axis `appearance`: a place for each player on each date that they played, labelled by the name and the date."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from halfpoint.data.games import SIDES, text_in
from halfpoint.data.reading.dates import days_of
from halfpoint.models.priors.axes import APPEARANCE
from halfpoint.system.errors import InputError, plural

COLUMNS = tuple(f"{side}_{APPEARANCE}" for side in SIDES)
STAND_INS = {"A 2000-01-01", "A 2000-07-01", "B 2000-01-01", "B 2001-01-01"}
ANY_DAY = "2000-01-01"  # for games that have no date, under a fit that has seen none
YEAR_IN_DAYS = 365.25
_DATE = len(ANY_DAY)


class Steps(NamedTuple):
    """For each appearance, how it follows from its player's earlier ones."""

    is_first: np.ndarray
    first: np.ndarray  # the position of the player's first
    years: np.ndarray  # since the one before

    def widths(self, start: float, pace: float) -> np.ndarray:
        return np.where(self.is_first, start, pace * np.sqrt(self.years))


def labels_of(model: str, games: pd.DataFrame) -> tuple[str, ...]:
    """Of played games, by player and then by date."""
    days = days_of(games)
    _refuse_undated(f"{model} needs the date of every game", games[days == ""])
    pairs = {pair for side in SIDES for pair in zip(games[side].tolist(), days.tolist(), strict=True)}
    return tuple(f"{player} {day}" for player, day in sorted(pairs))


def with_appearances(games: pd.DataFrame, fitted: Sequence[str]) -> pd.DataFrame:
    """A game that has no date is on the last day of these games, or of the fit."""
    days = days_of(games)
    if (days == "").any():
        _refuse_undated("A date must be one day", games[(days == "") & (text_in(games, "date").str.strip() != "")])
        days = days.replace("", max([days.max(), *(label[-_DATE:] for label in fitted)]) or ANY_DAY)
    return games.assign(**{column: games[side] + " " + days for column, side in zip(COLUMNS, SIDES, strict=True)})


def _refuse_undated(why: str, games: pd.DataFrame) -> None:
    if games.empty:
        return
    first, written = games.iloc[0], text_in(games, "date").iloc[0]
    fault = f"'{written}' is no single day, or can be read in two ways" if written else "there is none"
    raise InputError(
        f"{why}, and that fails for {plural(len(games), 'game')}: for {first['white']} - {first['black']} {fault}. "
        "Write it in a column `date`, as 2022-06-17."
    )


def as_table(labels: Sequence[str]) -> pd.DataFrame:
    """The `player` and the `date` of each."""
    dates = np.array([label[-_DATE:] for label in labels], "datetime64[s]")
    return pd.DataFrame({"player": pd.array([label[: -_DATE - 1] for label in labels], "str"), "date": dates})


def in_years(dates: pd.Series) -> np.ndarray:
    return dates.to_numpy("datetime64[D]").astype(float) / YEAR_IN_DAYS


def steps_of(labels: Sequence[str]) -> Steps:
    table = as_table(labels)
    is_first = (table["player"] != table["player"].shift()).to_numpy()
    first = np.flatnonzero(is_first)[is_first.cumsum() - 1]
    return Steps(is_first, first, np.where(is_first, 0, np.diff(in_years(table["date"]), prepend=0)))


def numbers_of_steps(labels: Sequence[str]) -> dict[str, np.ndarray]:
    """As the data of a `pm.Model`."""
    steps = steps_of(labels)
    numbers = {"is_first": steps.is_first.astype(float), "first": steps.first, "years": steps.years}
    return {f"{APPEARANCE}.{name}": values for name, values in numbers.items()}
