"""Estimate how much of a player's form in a rapid event carries into the blitz that follows it.

    python scripts/estimate_carry.py ARCHIVE

A player's score over the expected one is about their form times a known slope, plus the games' own noise. Form at each
speed has the width that `davidson` gives it, and this finds the correlation that makes the pairs of scores likeliest.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from archive import rated_games
from scipy.optimize import minimize_scalar

from halfpoint.data.careers.estimates import read_estimates
from halfpoint.data.games import outcomes, seats

DAYS_APART, FEWEST_GAMES, FEWEST_PLAYERS = 7, 5, 4


def scores_at(speed: str, games: pd.DataFrame) -> pd.DataFrame:
    """For each event and player: the `surplus`, the width that form gives it, and the variance of the `noise`."""
    games, defaults = games[games["speed"] == speed], read_estimates().defaults["davidson"][speed]
    gap, level = games["white_elo"] - games["black_elo"], (games["white_elo"] + games["black_elo"]) / 2
    (win, draw, _), (more, drawn, _) = (defaults.curve.chances(gap + shift, level) for shift in (0, 1))
    expected = win + draw / 2
    surplus = 1 - outcomes(games) / 2 - expected
    games = games.assign(white_surplus=surplus, black_surplus=-surplus, noise=win + draw / 4 - expected**2, count=1)
    games["width"] = defaults.form * (more + drawn / 2 - expected)
    sat = seats(games, own=["surplus"], shared=["event_id", "first_day", "noise", "width", "count"])
    sums = sat.groupby(["event_id", "first_day", "name"])[["surplus", "noise", "width", "count"]].sum()
    return sums[sums["count"] >= FEWEST_GAMES].reset_index()


def misfit(correlation: float, pairs: pd.DataFrame) -> float:
    """Minus the log-likelihood of the blitz scores, given the rapid ones."""
    rapid, blitz = (pairs[f"width{of}"] ** 2 + pairs[f"noise{of}"] for of in ("_rapid", "_blitz"))
    shared = correlation * pairs["width_rapid"] * pairs["width_blitz"]
    left, variance = pairs["surplus_blitz"] - shared / rapid * pairs["surplus_rapid"], blitz - shared**2 / rapid
    return float((left**2 / variance + np.log(variance)).sum() / 2)


def best_for(pairs: pd.DataFrame) -> float:
    return minimize_scalar(misfit, bounds=(-1, 1), args=(pairs,), method="bounded").x


if __name__ == "__main__":
    games = rated_games(Path(sys.argv[1])).query("is_fair")
    pairs = scores_at("rapid", games).merge(scores_at("blitz", games), on="name", suffixes=("_rapid", "_blitz"))
    pairs = pairs[(pairs["first_day_blitz"] - pairs["first_day_rapid"]).dt.days.between(0, DAYS_APART)]
    pairs = pairs[pairs.groupby(["event_id_rapid", "event_id_blitz"])["name"].transform("size") >= FEWEST_PLAYERS]
    events = pairs["event_id_rapid"].unique()
    without_each = [best_for(pairs[pairs["event_id_rapid"] != event]) for event in events]
    error = np.std(without_each) * np.sqrt(len(events) - 1)  # the jackknife's
    print(
        f"correlation {best_for(pairs):.2f} ± {error:.2f}, from {len(pairs):,} players' scores in {len(events)} events"
    )
