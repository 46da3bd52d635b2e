"""Proper scores for three-way forecasts, and their standard errors."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from halfpoint.data.results import CHANCES
from halfpoint.studies.backtest.replay import BASELINES

BINS = 10


class Scores(NamedTuple):
    games: int
    table: pd.DataFrame
    calibration: pd.DataFrame
    by_event: pd.DataFrame


def of_replays(replays: Sequence[Mapping[str, Any]], models: Sequence[str], events: Sequence[str]) -> Scores:
    """The replays are in order of event, and then of model."""
    labels = [{"model": model, "event": at} for at in range(len(events)) for model in models]
    games, winner, players = (
        pd.concat(
            [pd.DataFrame(each[part]).assign(**own) for each, own in zip(replays, labels, strict=True)]
        ).reset_index(drop=True)
        for part in ("games", "winner", "players")
    )
    games = games.join(of_games(games[CHANCES].to_numpy(), games["outcome"].to_numpy()))
    measures = {"log_loss": games, "brier": games, "rps": games, "winner_log_loss": winner, "coverage_95": players}
    measures = {name: rows if len(rows) else games.head(0).assign(**{name: 0.0}) for name, rows in measures.items()}

    table = pd.concat([against_baselines(rows, name, models, BASELINES) for name, rows in measures.items()], axis=1)
    bins = calibration(games)
    table["calibration_error"] = calibration_error(bins)
    by_event = pd.concat([rows.groupby(["event", "model"])[name].mean() for name, rows in measures.items()], axis=1)
    by_event = by_event.rename(index=events.__getitem__, level="event").reset_index()
    return Scores(len(games) // len(models), table.reset_index(), bins, by_event)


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
