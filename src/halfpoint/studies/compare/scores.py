"""From the chances that each fit gave to its held-out games, to the table of a comparison."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.results import OUTCOMES
from halfpoint.studies.compare.held_out import confusion
from halfpoint.studies.compare.splits import HeldOut, Split
from halfpoint.system.errors import listing

BASE_RATE = ("base-rate", "baseline")
LAST_COLUMNS = ("train_accuracy", "train_confusion", "ess_per_second")

type Cell = tuple[str, str]  # a model and a method
type Results = Mapping[int | None, Mapping[Cell, list[dict[str, Any]]]]  # by training size: each split's fit
type Held = list[tuple[np.ndarray, np.ndarray]]  # for each split: the test games, and the chances given them


def scores_table(
    outcome: np.ndarray, by_size: Mapping[int | None, HeldOut], results: Results, with_speed: bool
) -> pd.DataFrame:
    rows = [row for size, held_out in by_size.items() for row in _rows(outcome, held_out, results[size], with_speed)]
    table = pd.DataFrame(rows)
    return table[sorted(table, key=LAST_COLUMNS.__contains__)]


def _rows(
    outcome: np.ndarray, held_out: HeldOut, results: Mapping[Cell, list[dict[str, Any]]], with_speed: bool
) -> Iterator[dict[str, Any]]:
    """At one training size: the baselines, and then each model under each method."""
    splits = held_out.splits
    held, extras = _baselines(outcome, splits, held_out.leaves_one_out), _baselines_on_training(outcome, splits)
    for cell, fits in results.items():
        held[cell] = [(test, np.array(fit["chances"])) for (_, test), fit in zip(splits, fits, strict=True)]
        extras[cell] = fits[0].get("figures", {}) | _on_training([fit["train_confusion"] for fit in fits])
        if with_speed and fits[0]["ess_per_second"] is not None:
            extras[cell]["ess_per_second"] = float(np.median([fit["ess_per_second"] for fit in fits]))

    scored = {cell: _log_liks(each, outcome) for cell, each in held.items()}
    best = max(scored.values(), key=lambda terms: terms.mean())
    for cell, terms in scored.items():
        (model, method), against = cell, {"vs_best": best, "vs_base_rate": scored[BASE_RATE]}
        if method not in ("map", "baseline") and (model, "map") in scored:
            against["vs_map"] = scored[model, "map"]
        row = {"model": model, "method": method, "train_size": held_out.train_size - held_out.leaves_one_out}
        row["log_lik"], row["se"] = _mean_and_error(terms)
        for name, other in against.items():
            row[name], row[f"{name}_se"] = _mean_and_error(terms - other)
        yield row | _by_outcome(held[cell], terms, outcome, guessing=model == "chance") | extras[cell]


def findings_in(table: pd.DataFrame) -> tuple[str, ...]:
    """Each method's gain over its model's MAP; and which model is best, if any clearly is."""
    others = table.dropna(subset="vs_map").groupby(["model", "method"], sort=False) if "vs_map" in table else ()
    against_map = (
        _finding(model, method, {row.train_size: (row.vs_map, row.vs_map_se) for row in rows.itertuples()})
        for (model, method), rows in others
    )
    return (*against_map, *_verdict(table))


def _verdict(table: pd.DataFrame) -> Iterator[str]:
    """With the most training games, and each model under its best method."""
    rows = table[table["train_size"] == table["train_size"].max()]
    if rows["model"][rows["method"] != "baseline"].nunique() < 2:
        return
    rows = rows.sort_values("log_lik", ascending=False).drop_duplicates("model")
    best, others = rows["model"].iloc[0], rows.iloc[1:]
    if close := others["model"][-others["vs_best"] <= 2 * others["vs_best_se"]].tolist():
        yield f"These games can't tell {best} from {listing(close)}: the gap is within two standard errors."
    else:
        yield f"{best} predicts best, by more than two standard errors."


def _baselines(outcome: np.ndarray, parts: Sequence[Split], loo: bool) -> dict[tuple[str, str], Held]:
    rates = []
    for train, test in parts:
        counts = 1 + np.bincount(outcome[train], minlength=3) - loo * np.eye(3)[outcome[test]]
        rates.append((test, counts / counts.sum(axis=1, keepdims=True)))
    return {("chance", "baseline"): [(test, np.full((len(test), 3), 1 / 3)) for _, test in parts], BASE_RATE: rates}


def _log_liks(held: Held, outcome: np.ndarray) -> pd.Series:
    terms = [pd.Series(chances[np.arange(len(test)), outcome[test]], test) for test, chances in held]
    return np.log(pd.concat(dict(enumerate(terms)), names=["split", "game"]).clip(lower=1e-300))


def _mean_and_error(terms: pd.Series) -> tuple[float, float]:
    """Splits overlap, so a game counts once however often it was held out. To that variance is added what
    the splits' means show beyond it, which comes from their different training games."""
    games, splits = terms.groupby(level="game").mean(), terms.groupby(level="split").mean()
    from_training = max(splits.var() - terms.var() * len(splits) / len(terms), 0) if len(splits) > 1 else 0
    return terms.mean(), np.sqrt(games.var() / len(games) + from_training / len(splits))


def _by_outcome(held: Held, terms: pd.Series, outcome: np.ndarray, guessing: bool) -> dict[str, Any]:
    actual = outcome[terms.index.get_level_values("game")]
    predicted = np.concatenate([chances.argmax(axis=1) for _, chances in held])
    counts = confusion(actual, predicted)
    if guessing:
        counts = np.repeat(counts.mean(axis=1, keepdims=True), 3, axis=1)
    return {
        **{f"log_lik_{name}": terms[actual == at].mean() for at, name in enumerate(OUTCOMES)},
        "accuracy": counts.trace() / counts.sum(),
        "confusion": _by_name(counts),
    }


def _on_training(by_split: Sequence[Any]) -> dict[str, Any]:
    counts = np.sum(by_split, axis=0)
    return {"train_accuracy": counts.trace() / counts.sum(), "train_confusion": _by_name(counts)}


def _baselines_on_training(outcome: np.ndarray, parts: Sequence[Split]) -> dict[tuple[str, str], dict[str, Any]]:
    counts = [np.bincount(outcome[train], minlength=3) for train, _ in parts]
    return {
        ("chance", "baseline"): _on_training([np.outer(each, np.full(3, 1 / 3)) for each in counts]),
        BASE_RATE: _on_training([np.outer(each, np.arange(3) == each.argmax()) for each in counts]),
    }


def _by_name(counts: np.ndarray) -> dict[str, dict[str, float]]:
    return {name: dict(zip(OUTCOMES, row, strict=True)) for name, row in zip(OUTCOMES, counts.tolist(), strict=True)}


def _finding(model: str, method: str, gains: dict[int, tuple[float, float]]) -> str:
    start = f"For {model}, averaging over the posterior ({method})"
    clear = [size for size, (gain, error) in gains.items() if gain > 2 * error]
    size = max(clear or gains)
    error = "" if np.isnan(gains[size][1]) else f" ± {gains[size][1]:.4f}"
    figures = f"{gains[size][0]:+.4f}{error} a game at {size:,} training games"
    if not clear:
        return f"{start} is not clearly better than MAP: {figures}."
    larger = [more for more in gains if more > size]
    return f"{start} beats MAP by {figures}" + (
        f"; from {min(larger):,} on the gain is within two standard errors." if larger else "."
    )
