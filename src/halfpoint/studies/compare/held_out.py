"""One fit of a comparison: the chances that it gives to games that it has not seen."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import outcomes, played
from halfpoint.data.results import CHANCES, PENDING
from halfpoint.inference import runner
from halfpoint.inference.diagnostics import MOST_PARETO_K
from halfpoint.inference.fit import Fit
from halfpoint.inference.settings import FitSettings
from halfpoint.models import Model
from halfpoint.models.building.bound_model import structure_on
from halfpoint.system.errors import InputError, plural

CHANCES_ON_TRAINING = 2_000_000  # games times draws, which is plenty to tell each game's likeliest outcome
LEAST_DRAWS_ON_TRAINING = 100


def hold_out(model: Model, event: Event, fitting: FitSettings, train: list[int], test: list[int]) -> dict[str, Any]:
    usable = played(event.games)
    known = usable.iloc[train]
    if _needs_every_label(model, event):
        known = pd.concat([known, usable.iloc[test].assign(result=PENDING, status="pending")])
    fit = runner.run(model, event.with_only(known, everyone=bool(model.players)), fitting)
    chances = fit.predict(usable.iloc[test], new_players=True)[CHANCES]
    return {
        "chances": chances.to_numpy().tolist(),
        "warnings": fit.diagnostics["warnings"],
        **_of_training(fit, usable.iloc[train]),
    }


def _needs_every_label(model: Model, event: Event) -> bool:
    """Whether a player or a category must be in the fit to get its prior. The held-out games then join it unplayed."""
    sums_to_zero = any(prior.family == "ZeroSumNormal" for prior in model.priors.values())
    structure = structure_on(model, event)
    return bool(sums_to_zero or model.by_label or structure.in_body or structure.potentials)


def leave_one_out(model: Model, event: Event, fitting: FitSettings) -> dict[str, Any]:
    import arviz as az

    fit = runner.run(model, event, fitting).with_log_likelihood()
    games, complaints = fit.games, list(fit.diagnostics["warnings"])
    if fit.size == 1:
        raise InputError(f"{model.name} has no free parameter, so there is nothing for --loo to reweight.")
    with warnings.catch_warnings(action="ignore"):
        loo = az.loo(fit.idata, pointwise=True)
    log_weights = loo.log_weights.transpose("game", "chain", "draw").values.reshape(len(games), -1)
    chances = [
        np.einsum("gjd,gd->gj", fit.chances(games.iloc[at : at + 256]), np.exp(log_weights[at : at + 256]))
        for at in range(0, len(games), 256)
    ]
    k = np.nan_to_num(loo.pareto_k.values, posinf=99)
    if high := int((k > MOST_PARETO_K).sum()):
        complaints.append(
            f"Pareto k is above {MOST_PARETO_K} for {plural(high, 'game')}, so use splits instead of --loo."
        )
    figures = {"elpd": float(loo.elpd), "max_pareto_k": float(k.max()), "high_pareto_k": high}
    return {
        "chances": np.concatenate(chances).tolist(),
        "warnings": complaints,
        "figures": figures,
        **_of_training(fit, games),
    }


def confusion(actual: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Counts, with a row for each outcome that happened and a column for each that was thought likeliest."""
    return np.bincount(3 * actual + predicted, minlength=9).reshape(3, 3)


def _of_training(fit: Fit, games: pd.DataFrame) -> dict[str, Any]:
    count = min(fit.size, max(CHANCES_ON_TRAINING // len(games), LEAST_DRAWS_ON_TRAINING))
    chances = fit.take(np.arange(count) * fit.size // count).predict(games)[CHANCES].to_numpy()
    checks = fit.diagnostics
    effective = fit.size * checks["importance_efficiency"] if "importance_efficiency" in checks else checks["min_ess"]
    return {
        "train_confusion": confusion(outcomes(games), chances.argmax(axis=1)).tolist(),
        "ess_per_second": None if effective is None else effective / fit.seconds,
    }
