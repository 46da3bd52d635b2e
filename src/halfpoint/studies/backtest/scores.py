"""Proper scores for three-way forecasts, and their standard errors."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from halfpoint.data.results import CHANCES

BINS = 10


def of_games(chances: np.ndarray, outcome: np.ndarray) -> pd.DataFrame:
    """Log loss, Brier score (summed over the outcomes) and ranked probability score. Lower is better."""
    miss = chances - np.eye(3)[outcome]
    return pd.DataFrame(
        {
            "log_loss": -np.log(np.maximum(chances[np.arange(len(outcome)), outcome], 1e-300)),
            "brier": (miss**2).sum(axis=1),
            "rps": (miss.cumsum(axis=1)[:, :2] ** 2).mean(axis=1),
        }
    )


def clustered(values: np.ndarray, clusters: np.ndarray) -> tuple[float, float]:
    """A mean, and a standard error that lets values in one cluster be correlated."""
    if not len(values):
        return np.nan, np.nan
    totals = pd.Series(values - values.mean()).groupby(clusters).sum()
    count = len(totals)
    return values.mean(), np.sqrt(count / (count - 1) * (totals**2).sum()) / len(values) if count > 1 else np.nan


def against_baselines(
    rows: pd.DataFrame, measure: str, models: Sequence[str], baselines: Sequence[str]
) -> pd.DataFrame:
    """Each model's mean, and its paired differences. Every model has the same rows in the same order."""
    by_model = {model: rows[rows["model"] == model] for model in models}
    table = {}
    for model, own in by_model.items():
        values, events = own[measure].to_numpy(), own["event"].to_numpy()
        series = {measure: values}
        series |= {
            f"{measure}_vs_{name.replace('-', '_')}": values - by_model[name][measure].to_numpy() for name in baselines
        }
        table[model] = {
            name + suffix: figure
            for name, each in series.items()
            for suffix, figure in zip(("", "_se"), clustered(each, events), strict=True)
        }
    return pd.DataFrame.from_dict(table, orient="index").rename_axis("model")


def calibration(games: pd.DataFrame) -> pd.DataFrame:
    """For each model and tenth of probability: the mean chance given, how often it came true, and the count."""
    long = pd.concat(
        games[["model", "event"]].assign(forecast=games[name], observed=(games["outcome"] == at).astype(float))
        for at, name in enumerate(CHANCES)
    )
    rows = []
    for model, own in long.groupby("model", sort=False):
        for _, some in own.groupby((own["forecast"] * BINS).clip(upper=BINS - 1).astype(int).to_numpy()):
            observed, error = clustered(some["observed"].to_numpy(), some["event"].to_numpy())
            rows.append((model, some["forecast"].mean(), observed, error, len(some)))
    return pd.DataFrame(rows, columns=["model", "forecast", "observed", "observed_se", "count"])


def calibration_error(bins: pd.DataFrame) -> pd.Series:
    """The mean distance between the chance given and the rate seen."""
    gaps = abs(bins["forecast"] - bins["observed"]) * bins["count"]
    return gaps.groupby(bins["model"]).sum() / bins["count"].groupby(bins["model"]).sum()
