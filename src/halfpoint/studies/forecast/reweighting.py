"""The posterior as it would be if some assumed results had really been entered."""

from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import outcomes
from halfpoint.data.so_far.columns import with_standings
from halfpoint.data.so_far.names import ASSUMED
from halfpoint.inference import runner
from halfpoint.inference.fit import Fit
from halfpoint.studies.forecast.in_play.boards import following_the_boards
from halfpoint.studies.shared.refitting import settings_to_refit
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.odds import Odds

LEAST_SHARE = 0.25  # of the draws that must stay effective


def updated(odds: Odds, after: Event, may_refit: bool) -> tuple[Odds, dict[str, Any]]:
    """Weight each draw by the chance that it gave the assumed results, or refit if too few then count."""
    now = with_standings(after, odds.columns_read).games
    games, how = now[now[ASSUMED].eq(True)] if ASSUMED in now else now.head(0), {"update": "reweighted"}
    logs = _log_likelihoods(odds, games)
    is_too_far = odds.size == 1 or _weights(logs)[1] < LEAST_SHARE * odds.size
    if may_refit and isinstance(odds, Fit) and is_too_far and (len(games) or not after.has_matches):
        refit = runner.run(odds.model, after, settings_to_refit(odds), cached=True)
        odds, logs, how = runner.warn(refit), np.zeros(refit.size), {"update": "refitted"}
        if not after.as_read.seeding.squads.assumed:
            return odds, how
    weights, effective = _weights(logs + format_of(after).evidence(after, following_the_boards(odds, after)))
    return resampled(odds, weights), {**how, "effective_draws": effective}


def likelihoods(odds: Odds, games: pd.DataFrame, power: int = 1) -> tuple[np.ndarray, float]:
    """Each draw's weight, by the chance that it gave these results; and how many draws then count."""
    return _weights(power * _log_likelihoods(odds, games))


def _log_likelihoods(odds: Odds, games: pd.DataFrame) -> np.ndarray:
    return np.log(odds.chances(games)[np.arange(len(games)), outcomes(games)] + 1e-300).sum(axis=0)


def _weights(logs: np.ndarray) -> tuple[np.ndarray, float]:
    weights = np.exp(logs - logs.max())
    return weights / weights.sum(), float(weights.sum() ** 2 / (weights**2).sum())


def resampled(odds: Odds, weights: np.ndarray) -> Odds:
    """Draws in proportion to their weights, and still in order, so that batches of them stay independent."""
    return odds.take(np.searchsorted(weights.cumsum() / weights.sum(), (np.arange(odds.size) + 0.5) / odds.size))
