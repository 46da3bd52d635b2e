"""What hangs on each game of the next round."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import pandas as pd

from halfpoint.data.results import OUTCOMES
from halfpoint.tournament.goals.goal import Goal
from halfpoint.tournament.simulation.tally import Tally

GAME = ["round", "white", "black"]
LARGE_FIELD = 30
FEWEST = 100  # simulated tournaments behind a conditional chance that is worth anything


def stakes_of(games: pd.DataFrame, tally: Tally, names: pd.Index, goals: Sequence[Goal]) -> pd.DataFrame:
    """A row for each game, outcome and player.

    Picking out the tournaments with one outcome also favours the posterior draws that made it likely, so
    these are the odds that entering the result would give. A goal's `swing` is how much of it a game is
    expected to move between players.
    """
    times = tally.reached_by_outcome[0].sum(axis=2, keepdims=True)  # each tournament gives out one title
    columns = {}
    for goal, counts in zip(goals, tally.reached_by_outcome, strict=True):
        columns[goal.swing], chance, error = _given_each_outcome(counts, times)
        columns.setdefault("p_outcome", times / times.sum(axis=1, keepdims=True))
        columns |= {goal.chance: chance, f"{goal.chance}_se": error}
    index = pd.MultiIndex.from_product([range(len(games)), OUTCOMES, names], names=["game", "outcome", "player"])
    table = pd.DataFrame(
        {name: np.broadcast_to(v, tally.reached_by_outcome.shape[1:]).ravel() for name, v in columns.items()}, index
    ).reset_index()
    return pd.concat([games[GAME].iloc[table["game"]].reset_index(drop=True), table], axis=1)


def _given_each_outcome(counts: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From counts (game, outcome, player): each game's swing, and each player's chance with its error."""
    with np.errstate(invalid="ignore", divide="ignore"):
        given, chance = (counts / times).clip(max=1), times / times.sum(axis=1, keepdims=True)
        error = np.sqrt(given * (1 - given) / times)
    now = np.nansum(chance * given, axis=1, keepdims=True)
    moved = abs(given - now)
    if counts.shape[2] > LARGE_FIELD:  # over so many players, simulation error alone would add up to a swing
        flukes = 4 + 2 * np.log(max(3 * (now > 0.001).sum(), 1))  # a squared z that so many comparisons seldom reach
        moved = np.where(moved**2 * times > flukes * now * (1 - now) * (1 - chance), moved, 0)
    return np.nansum(chance * moved, axis=(1, 2), keepdims=True) / 2, given, error


def rooting(stakes: pd.DataFrame, player: str, goal: Goal, sims: int) -> pd.DataFrame:
    """The player's odds under each outcome, and the one to `root_for`: none if simulation error could explain it."""
    own = stakes[stakes["player"] == player]
    p, error = (own[name].to_numpy().reshape(-1, len(OUTCOMES)) for name in (goal.chance, f"{goal.chance}_se"))
    games = np.arange(len(p))
    times = own["p_outcome"].to_numpy().reshape(p.shape) * sims
    known = np.where((times >= FEWEST) | (times == times.max(axis=1, keepdims=True)), p, np.nan)
    best, worst = (games, np.nanargmax(known, axis=1)), (games, np.nanargmin(known, axis=1))
    sigmas = 1 + np.sqrt(2 * np.log(3 * max(len(games), 3)))  # more games, more flukes
    is_clear = p[best] - p[worst] > sigmas * np.hypot(error[best], error[worst])
    is_near = known >= p[best][:, None] - 2 * np.hypot(error[best][:, None], error)
    wanted = [
        " or ".join(compress(OUTCOMES, near)) if clear else None for clear, near in zip(is_clear, is_near, strict=True)
    ]
    table = (
        own[GAME]
        .iloc[:: len(OUTCOMES)]
        .assign(
            **{f"if_{name}": column for name, column in zip(OUTCOMES, p.T, strict=True)},
            root_for=wanted,
            at_stake=p[best] - p[worst],
        )
    )
    return table.sort_values("at_stake", ascending=False, kind="stable", ignore_index=True)
