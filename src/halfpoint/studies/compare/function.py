"""`halfpoint.compare`: score models and methods on games that they have not seen."""

from collections.abc import Mapping, Sequence
from itertools import islice, product
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.games import outcomes, played
from halfpoint.data.load import Loadable
from halfpoint.data.results import OUTCOMES
from halfpoint.inference.methods.table import sampling_for, settings_of
from halfpoint.inference.record import provenance_of
from halfpoint.inference.settings import DRAWS, SEED
from halfpoint.models import Model
from halfpoint.studies.compare import splits as splitting
from halfpoint.studies.compare.held_out import confusion, hold_out, leave_one_out
from halfpoint.studies.compare.result import Comparison
from halfpoint.studies.forecast.function import DEFAULT_MODEL
from halfpoint.studies.shared import variations
from halfpoint.studies.shared.arguments import (
    Models,
    Priors,
    for_a_study,
    methods_of,
    models_with,
    prior_notices,
    settled,
    several,
)
from halfpoint.studies.shared.forecastable import check_own_columns
from halfpoint.studies.shared.history import event_for
from halfpoint.studies.shared.tasks import Task, run_tasks
from halfpoint.system.errors import InputError, plural, whole_number

BASE_RATE = ("base-rate", "baseline")
LAST_COLUMNS = ("train_accuracy", "train_confusion", "ess_per_second")
MOST_SPLIT_GAMES = 100_000_000  # splits times games

type Held = list[tuple[np.ndarray, np.ndarray]]  # for each split: the test games, and the chances given them


def compare(
    games: Loadable,
    models: Models = DEFAULT_MODEL,
    methods: str | Sequence[str] = "nuts",
    *,
    priors: Priors = None,
    vary: Mapping[str, Any] | None = None,
    splits: int = 5,
    test_share: float = 0.2,
    forward: bool = False,
    train_size: int | Sequence[int] = (),
    loo: bool = False,
    draws: int = DRAWS,
    seed: int = SEED,
    chains: int | None = None,
    tune: int | None = None,
    step: float | None = None,
    target_accept: float | None = None,
    jobs: int = 1,
    scheduler: Any = None,
) -> Comparison:
    """Score each model under each method on the same held-out games, beside chance and the base rate.

    Parameters
    ----------
    models : one or more. One may come several times, with other priors from `Model.with_priors`.
    vary : for some priors, a list of them or a pattern such as `"Normal(0, {0.2, 1})"`, as in `sensitivity`.
    splits, test_share : how many random splits, stratified by outcome, and the share that each holds out.
    forward : hold out the latest games instead, in `splits` blocks.
    train_size : learn from only so many games. Several sizes show where averaging starts to beat MAP.
    loo : use ArviZ's PSIS-LOO on one fit, in place of splits.
    """
    chosen, methods = models_with(models, priors, namesakes=True), methods_of(methods)
    sampling = sampling_for(methods, chains=chains, tune=tune, step=step, target_accept=target_accept)
    event = event_for(chosen, games)
    notices = [*event.notices, *prior_notices(chosen, [event])]
    varied = variations.named_apart(chosen, variations.expanded(vary or {}, chosen))
    chosen = [settled(for_a_study(model, event), [event]) for model in varied]
    usable, sizes = played(event.games), sorted(set(several(train_size)))
    outcome, cells = outcomes(usable), list(product(chosen, methods))
    splits, seed = whole_number("splits", splits, 1, 10_000), whole_number("seed", seed, 0, 2**63 - 1)
    if not 0 < test_share < 1 or not 0 < round(len(usable) * test_share) < len(usable):
        raise InputError(
            f"A share of {test_share:g} of {plural(len(usable), 'game')} leaves none to test or none to learn from."
        )
    if not loo and splits * len(usable) > MOST_SPLIT_GAMES:
        raise InputError(
            f"{splits:,} splits of {len(usable):,} games are past the limit of {MOST_SPLIT_GAMES:,} in all."
        )
    if loo and (sizes or forward or "map" in methods):
        raise InputError("--loo needs draws from one fit to all the games, so not map, --train-size or --forward.")

    everything = np.arange(len(usable))
    if loo:
        how, parts = "leave-one-out, by Pareto-smoothed importance sampling", [(everything, everything)]
    elif forward:
        for model in chosen:
            check_own_columns(model, event)
        parts = list(splitting.forward(usable, splits, test_share))
        how = f"the latest {test_share:.0%}, in {plural(len(parts), 'block')} forward in time"
    else:
        parts = list(splitting.stratified(outcome, splits, test_share, seed))
        how = f"{plural(splits, 'stratified split')}, each holding out {test_share:.0%}"
    available = min(len(train) for train, _ in parts)
    if not available:
        raise InputError("No game comes before the first held-out ones. Give a smaller --test-share, or more rounds.")
    sizes = [whole_number("The training size", size, 1, available) for size in sizes] or [None]

    def task(model: Model, method: str, train: np.ndarray, test: np.ndarray) -> Task:
        fitting = {"method": method, "draws": draws, "seed": seed, "sampling": sampling[method]}
        if loo:
            return Task(leave_one_out, model, event, fitting)
        return Task(hold_out, model, event, {"train": sorted(train.tolist()), "test": test.tolist(), **fitting})

    tasks = [task(*cell, train[:size], test) for size in sizes for cell in cells for train, test in parts]
    results, rows, findings = iter(run_tasks(tasks, "Fitting", jobs, scheduler)), [], []
    gains: dict[tuple[str, str], dict[int, tuple[float, float]]] = {}
    for size in sizes:
        cut = [(train[:size], test) for train, test in parts]
        held, extras = _baselines(outcome, cut, loo), _baselines_on_training(outcome, cut)
        for model, method in cells:
            own = list(islice(results, len(parts)))
            held[model.name, method] = [(test, np.array(r["chances"])) for (_, test), r in zip(parts, own, strict=True)]
            extras[model.name, method] = own[0].get("figures", {}) | _on_training([r["train_confusion"] for r in own])
            if len(methods) > 1 and own[0]["ess_per_second"] is not None:
                extras[model.name, method]["ess_per_second"] = float(np.median([r["ess_per_second"] for r in own]))
            if complaints := [result["warnings"][0] for result in own if result["warnings"]]:
                fits = f"{len(complaints)} of {len(own)} fits" + (f" to {size:,} games" if size else "")
                notices.append(f"{model.name} by {method} warned in {fits}: {complaints[0]}")
        scored = {cell: _log_liks(each, outcome) for cell, each in held.items()}
        best = max(scored.values(), key=lambda terms: terms.mean())
        for cell, terms in scored.items():
            row = {"model": cell[0], "method": cell[1], "train_size": size or available - loo}
            for name, base in (("log_lik", 0), ("vs_best", best), ("vs_base_rate", scored[BASE_RATE])):
                row[name], row["se" if name == "log_lik" else f"{name}_se"] = _mean_and_error(terms - base)
            if cell[1] not in ("map", "baseline") and (cell[0], "map") in scored:
                gain = gains.setdefault(cell, {})[size or available] = _mean_and_error(terms - scored[cell[0], "map"])
                row["vs_map"], row["vs_map_se"] = gain
            rows.append(row | _by_outcome(held[cell], terms, outcome, cell[0] == "chance") | extras.get(cell, {}))
    about = {"event": event.name, "draws": draws, "seed": seed}
    findings = [_finding(*cell, by_size) for cell, by_size in gains.items()]
    held_out = {
        "splits": splits,
        "test_share": test_share,
        "forward": forward,
        "train_size": sizes if sizes[0] else None,
    }
    provenance = provenance_of(
        chosen,
        [event],
        methods,
        draws=draws,
        seed=seed,
        **settings_of(sampling),
        **({"loo": True} if loo else held_out),
    )
    table = pd.DataFrame(rows)
    table = table[sorted(table, key=LAST_COLUMNS.__contains__)]
    return Comparison(len(usable), how, table, about, tuple(findings), tuple(notices), provenance)


def _baselines(outcome: np.ndarray, parts: Sequence[splitting.Split], loo: bool) -> dict[tuple[str, str], Held]:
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


def _baselines_on_training(
    outcome: np.ndarray, parts: Sequence[splitting.Split]
) -> dict[tuple[str, str], dict[str, Any]]:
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
