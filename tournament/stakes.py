"""What hangs on each game of the next round."""

import numpy as np
import pandas as pd

from halfpoint.data.results import OUTCOMES

GAME = ["round", "white", "black"]
LARGE_FIELD = 30


def stakes_of(games: pd.DataFrame, titles: np.ndarray, names: pd.Index) -> pd.DataFrame:
    """A row for each game, outcome and player, from counts of titles (game, outcome, player).

    Picking out the tournaments with one outcome also favours the posterior draws that made it likely, so
    these are the odds that entering the result would give. `swing` is how much of the title a game is
    expected to move between players.
    """
    times = titles.sum(axis=2, keepdims=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        given, chance = titles / times, times / times.sum(axis=1, keepdims=True)
        error = np.sqrt(given * (1 - given) / times)
    now = np.nansum(chance * given, axis=1, keepdims=True)
    moved = abs(given - now)
    if len(names) > LARGE_FIELD:  # over so many players, simulation error alone would add up to a swing
        flukes = 4 + 2 * np.log(max(3 * (now > 0.001).sum(), 1))  # a squared z that so many comparisons seldom reach
        moved = np.where(moved**2 * times > flukes * now * (1 - now) * (1 - chance), moved, 0)
    swing = np.nansum(chance * moved, axis=(1, 2), keepdims=True) / 2
    index = pd.MultiIndex.from_product([range(len(games)), OUTCOMES, names], names=["game", "outcome", "player"])
    columns = {"swing": swing, "p_outcome": chance, "p_win": given, "p_win_se": error}
    table = pd.DataFrame(
        {name: np.broadcast_to(v, titles.shape).ravel() for name, v in columns.items()}, index
    ).reset_index()
    table = pd.concat([games[GAME].iloc[table["game"]].reset_index(drop=True), table], axis=1)
    return table.sort_values("swing", ascending=False, kind="stable", ignore_index=True)


def rooting(stakes: pd.DataFrame, player: str) -> pd.DataFrame:
    """The player's odds under each outcome, and the one to `root_for`: none if simulation error could explain it."""
    rows, sigmas = [], 1 + np.sqrt(2 * np.log(3 * max(stakes["game"].nunique(), 3)))  # more games, more flukes
    for _, own in stakes[stakes["player"] == player].groupby("game", sort=False):
        best, worst = own.loc[own["p_win"].idxmax()], own.loc[own["p_win"].idxmin()]
        clear = best["p_win"] - worst["p_win"] > sigmas * np.hypot(best["p_win_se"], worst["p_win_se"])
        near = own["p_win"] >= best["p_win"] - 2 * np.hypot(best["p_win_se"], own["p_win_se"])
        wanted = " or ".join(own["outcome"][near]) if clear else None
        rows.append((*best[GAME], *own["p_win"], wanted, best["p_win"] - worst["p_win"]))
    table = pd.DataFrame(rows, columns=[*GAME, *(f"if_{name}" for name in OUTCOMES), "root_for", "at_stake"])
    return table.sort_values("at_stake", ascending=False, kind="stable", ignore_index=True)
