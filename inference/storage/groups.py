"""The optional groups of ArviZ's tree that have a number for each game and draw."""

from dataclasses import replace

import numpy as np

from halfpoint.data.games import outcomes
from halfpoint.inference.fit import Arrays, Fit
from halfpoint.inference.methods.prior import prior_draws
from halfpoint.system.errors import InputError

MOST_POINTWISE = 10**9  # games times draws
LEAST_PRIOR_DRAWS = 1000


def log_likelihood(fit: Fit) -> Arrays:
    observed, terms = outcomes(fit.games), _by_draw_and_game(fit, "log-likelihood", float)
    for some, draws, block in fit.log_chances(fit.games):
        terms[draws, some] = block[np.arange(len(block)), observed[some]].T
    return {"observed": terms.reshape(*fit.shape, len(observed))}


def predictive(fit: Fit) -> dict[str, Arrays]:
    rng = np.random.default_rng([fit.seed, 1])  # not the dice that made the draws
    drawn = prior_draws(fit.bound, fit.games, max(fit.size, LEAST_PRIOR_DRAWS), rng)
    prior = replace(fit, draws={name: value[None] for name, value in drawn.items()})
    return {
        "prior": prior.draws,
        "prior_predictive": {"observed": replayed(prior, rng)},
        "posterior_predictive": {"observed": replayed(fit, rng)},
    }


def replayed(fit: Fit, rng: np.random.Generator) -> np.ndarray:
    replays = _by_draw_and_game(fit, "simulated result", np.int64)
    for some, draws, block in fit.log_chances(fit.games):
        thresholds = np.exp(block[:, :2]).cumsum(axis=1)
        replays[draws, some] = (rng.random((len(block), 1, block.shape[2])) > thresholds).sum(axis=1).T
    return replays.reshape(*fit.shape, len(fit.games))


def _by_draw_and_game(fit: Fit, what: str, dtype: type) -> np.ndarray:
    if len(fit.games) * fit.size > MOST_POINTWISE:
        raise InputError(f"A {what} for each game and draw would pass 8 GB. Use fewer draws or games.")
    return np.empty((fit.size, len(fit.games)), dtype)
