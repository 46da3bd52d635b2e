"""A fit's strengths in Elo points, whatever scale its model has them on."""

from functools import cached_property

import numpy as np
import pandas as pd

from halfpoint.data.careers.estimates import PER_ELO
from halfpoint.data.games import SIDES, YEAR, seats
from halfpoint.data.reading.dates import days_of
from halfpoint.inference.fit import Fit
from halfpoint.models.building.design import Design
from halfpoint.models.building.new_labels import widened
from halfpoint.models.building.structure import Structure
from halfpoint.models.priors.axes import APPEARANCE
from halfpoint.system.errors import InputError

NAMES = ("strength", "skill")
# By a variable's axes, the columns that find a player's value in it. {} stands for the side.
COLUMNS = {(APPEARANCE,): [f"{{}}_{APPEARANCE}"], ("player", YEAR): ["{}", YEAR], ("player",): ["{}"]}
MOST_GAMES, MOST_DRAWS = 5000, 100  # that set the scale


def strength_in(model: str, structure: Structure) -> str:
    for name in NAMES:
        if name in structure.reported and structure.variables[name].dims in COLUMNS:
            return name
    raise InputError(
        f"ratings needs a variable called strength or skill, by appearance, by player and year, or by player. {model} "
        "has none with those axes. Try through-time, drift or pooled."
    )


class Strengths:
    """0 is the average player of the fitted games, counting each as often as they played."""

    def __init__(self, fit: Fit, name: str) -> None:
        self._fit, self._name, self._draws = fit, name, fit.by_draw()[name].reshape(fit.size, -1)
        games = fit.games.assign(date=pd.to_datetime(days_of(fit.games), errors="coerce"))
        self._seats = seats(games, shared=["date"]).rename(columns={"name": "player"})
        self._seats["place"] = np.concatenate([self._places(fit.games, side) for side in SIDES])
        self._average = (
            self._draws @ np.bincount(self._seats["place"], minlength=self._draws.shape[1]) / len(self._seats)
        )

    def history(self) -> pd.DataFrame:
        """A row for each value that a player's games read, under the last date of those games."""
        rows = self._seats.groupby("place").agg(player=("player", "first"), date=("date", "max"))
        rows = rows.assign(**self._in_elo(self._draws[:, rows.index]))
        return rows.sort_values(["player", "date"], kind="stable", ignore_index=True)

    def today(self) -> pd.DataFrame:
        """On the last date of the games, with the doubt that each player's time away adds."""
        table = self._seats.groupby("player").agg(games=("date", "size"), last_played=("date", "max"))
        fit, names = self._fit, table.index.to_numpy()
        last = fit.games.iloc[[self._seats.sort_values("date", na_position="first")["game"].iloc[-1]] * len(names)]
        games = last.assign(white=names, black=names).drop(columns=["date"], errors="ignore")
        games = games.assign(**{YEAR: fit.games[YEAR].max()} if YEAR in fit.games else {})
        design = fit.design.including(games)
        draws = {**fit.by_draw(), **widened(fit.bound, design, fit.by_draw(), fit.seed)}[self._name]
        places = self._places(games, "white", design, draws.shape[1:])
        figures = pd.DataFrame(self._in_elo(draws.reshape(fit.size, -1)[:, places]), table.index)
        return figures.join(table).sort_values("strength", ascending=False, kind="stable")

    def _places(
        self, games: pd.DataFrame, side: str, design: Design | None = None, shape: tuple[int, ...] = ()
    ) -> np.ndarray:
        """Of one side's players, in the variable laid flat."""
        fit = self._fit
        columns = [each.format(side) for each in COLUMNS[fit.structure.variables[self._name].dims]]
        positions = (design or fit.design).arrays(fit.model, columns, games).values()
        return np.ravel_multi_index(tuple(positions), shape or fit.draws[self._name].shape[2:])

    def _in_elo(self, draws: np.ndarray) -> dict[str, np.ndarray]:
        points = (draws - self._average[:, None]) * self._elo_points
        if len(points) == 1:
            return {"strength": points[0]} | dict.fromkeys(("sd", "lower_95", "upper_95"), points[0] * np.nan)
        lower, upper = np.quantile(points, [0.025, 0.975], axis=0)
        return {"strength": points.mean(axis=0), "sd": points.std(axis=0, ddof=1), "lower_95": lower, "upper_95": upper}

    @cached_property
    def _elo_points(self) -> float:
        """For one unit of the variable: as many as let Elo's formula best give the model's expected scores."""
        fit = self._fit
        rows, draws = (
            np.unique(np.linspace(0, n - 1, most).astype(int))
            for n, most in ((len(fit.games), MOST_GAMES), (fit.size, MOST_DRAWS))
        )
        white, black = self._seats["place"].to_numpy().reshape(2, -1)[:, rows]
        gaps = (self._draws[draws][:, white] - self._draws[draws][:, black]).T
        wins, drawn, _ = fit.take(draws).chances(fit.games.iloc[rows]).swapaxes(0, 1)
        expected = (wins + drawn / 2).clip(1e-9, 1 - 1e-9)
        log_odds = np.log(expected / (1 - expected))
        gaps, log_odds = gaps - gaps.mean(axis=0), log_odds - log_odds.mean(axis=0)  # which takes out White's edge
        if not (spread := (gaps**2).sum()) > 0:
            raise InputError("These games are too few, or too alike, to put the strengths in Elo points.")
        return float((gaps * log_odds).sum() / spread / PER_ELO)
