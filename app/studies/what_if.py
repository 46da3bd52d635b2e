"""The posterior as it would be if some assumed results had really been entered."""

from typing import Any

import numpy as np

from halfpoint.data.event import Event
from halfpoint.data.games import outcomes
from halfpoint.inference import runner
from halfpoint.inference.fit import Fit

LEAST_SHARE = 0.25  # of the draws that must stay effective


def updated(fit: Fit, before: Event, after: Event, may_refit: bool) -> tuple[Fit, dict[str, Any]]:
    """Weight each draw by the chance that it gave the assumed results, or refit if too few then count."""
    assumed = after.games[after.games["status"] != before.games["status"]]
    weights = fit.chances(assumed)[np.arange(len(assumed)), outcomes(assumed)].prod(axis=0) + 1e-300
    weights /= weights.sum()
    effective = float(1 / (weights**2).sum())
    if may_refit and (fit.size == 1 or effective < LEAST_SHARE * fit.size):
        refit = runner.run(fit.model, after, fit.method, max(fit.posterior.shape[1], 10), fit.seed, cached=True)
        return runner.warn(refit), {"update": "refitted"}
    return resampled(fit, weights), {"update": "reweighted", "effective_draws": effective}


def resampled(fit: Fit, weights: np.ndarray, count: int | None = None) -> Fit:
    """Draws in proportion to their weights, and still in order, so that batches of them stay independent."""
    count = count or fit.size
    return fit.take(np.searchsorted(weights.cumsum() / weights.sum(), (np.arange(count) + 0.5) / count))
