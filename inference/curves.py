"""The numbers behind a fit's plots."""

import numpy as np
import pandas as pd

from halfpoint.data.games import outcomes
from halfpoint.inference.posterior import Posterior
from halfpoint.inference.prior import prior_draws
from halfpoint.models.parameters import free_parameters
from halfpoint.system.errors import InputError, unknown

MOST_CURVES = 24


def prior_and_posterior(fit: Posterior, name: str | None) -> tuple[str, dict[str, tuple[np.ndarray, np.ndarray]]]:
    """A parameter, by default the largest, and the prior and posterior draws of each of its entries."""
    if fit.size == 1:
        raise InputError("A single estimate has no posterior to plot. Use --method nuts.")
    free, posterior = free_parameters(fit.model), fit.by_draw()
    name = name or max(free, key=lambda name: posterior[name].size)
    if name not in free:
        raise unknown("parameter", name, free)
    prior = prior_draws(fit.model, fit.design, 20_000, np.random.default_rng(fit.seed))[name]
    labels = [label.partition("[")[2][:-1] for label in fit.flat()[0] if label.partition("[")[0] == name]
    columns = (draws.reshape(len(draws), -1).T[:MOST_CURVES] for draws in (prior, posterior[name]))
    return name, dict(zip(labels, zip(*columns, strict=True), strict=False))


def against_rating(fit: Posterior) -> tuple[np.ndarray, np.ndarray, pd.DataFrame]:
    """Gaps in rating; the chances at each, averaged over the other columns of some fitted games; and the rates seen."""
    games = fit.games
    if "white_rating" not in games or games["white_rating"].isna().all():
        raise InputError(f"This fit of {fit.model.name} used no ratings, so there is nothing to plot against them.")
    real = games["white_rating"] - games["black_rating"]
    reach = max(abs(real).quantile(0.98), 200)
    gaps = np.linspace(-reach, reach, 41)
    some = games.dropna(subset=["white_rating", "black_rating"])
    some = some.sample(min(len(some), 150), random_state=0).drop(columns="rating_dif", errors="ignore")
    grid = some.iloc[np.tile(np.arange(len(some)), len(gaps))]
    level, half = (grid["white_rating"] + grid["black_rating"]) / 2, np.repeat(gaps, len(some)) / 2
    thinned = fit.take(np.unique(np.linspace(0, fit.size - 1, 200).astype(int)))
    chances = thinned.chances(grid.assign(white_rating=level + half, black_rating=level - half))
    results = pd.DataFrame(np.eye(3)[outcomes(games)]).assign(gap=real.to_numpy()).dropna()
    seen = results.groupby(pd.qcut(results["gap"], int(np.clip(len(games) // 40, 1, 12)), duplicates="drop")).mean()
    return gaps, chances.reshape(len(gaps), len(some), 3, -1).mean(axis=1), seen
