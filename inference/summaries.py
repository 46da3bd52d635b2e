"""The numbers behind a fit's table and its plots."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from halfpoint.data.games import outcomes, seats
from halfpoint.inference.diagnostics import ess_and_rhat, varies
from halfpoint.inference.methods.prior import NoPriorDraws, prior_draws
from halfpoint.models.building.categories import counts_on
from halfpoint.models.priors.axes import Labels
from halfpoint.system.errors import InputError, unknown

if TYPE_CHECKING:
    from halfpoint.inference.fit import Fit

type Curves = Mapping[str, tuple[np.ndarray, np.ndarray]]  # by label, the draws of the prior and of the posterior

MOST_CURVES = 24
QUANTILES = (0.1, 0.5, 0.9)
MOST_PANELS = 60


def parameter_table(fit: "Fit") -> pd.DataFrame:
    """Sum up the draws of each number that the fit reports."""
    names, draws = fit.flat()
    flat = draws.reshape(fit.size, -1)
    table = pd.DataFrame({"mean": flat.mean(axis=0)}, index=pd.Index(names, name="parameter"))
    table[["sd", "lower_95", "upper_95", "ess", "rhat"]] = np.nan
    if fit.size > 1:
        table["sd"] = flat.std(axis=0, ddof=1)
        table["lower_95"], table["upper_95"] = np.quantile(flat, [0.025, 0.975], axis=0)
    if fit.stats and (moving := varies(draws)).any():
        table.loc[moving, ["ess", "rhat"]] = np.transpose(ess_and_rhat(draws[..., moving]))
    if (is_logit := _are_logits(fit)).any():
        logits = np.where(is_logit[:, None], table[["mean", "lower_95", "upper_95"]].clip(upper=700), np.nan)
        table[["odds_ratio", "odds_ratio_lower_95", "odds_ratio_upper_95"]] = np.exp(logits)
    if fit.truth:
        table["true_value"] = pd.Series(fit.truth.values, dtype=float)
    return table


def is_idle(fit: "Fit", name: str) -> bool:
    """Whether it is there for unrated players, where everyone has a rating. It is then shown last, if at all."""
    ratings = fit.games.filter(["white_rating", "black_rating"])
    return name.startswith("unrated") and not ratings.empty and not ratings.isna().any(axis=None)


def _are_logits(fit: "Fit") -> np.ndarray:
    """Whether each row of the table is a log odds against a White win."""
    names = fit.structure.reported
    is_logit = ["versus_white" in fit.structure.variables[name].dims for name in names]
    return np.repeat(is_logit, [fit.draws[name][0, 0].size for name in names])


def prior_and_posterior(fit: "Fit", name: str | None) -> tuple[str, Curves]:
    """A parameter, by default the largest, and the prior and posterior draws of each of its entries."""
    name = chosen_variable(fit, name, largest=True)
    prior = prior_draws(fit.bound, fit.games, _prior_size(fit), np.random.default_rng(fit.seed))[name]
    labels = [label.removeprefix(name)[1:-1] for label in fit.names_in(name)]
    columns = (draws.reshape(len(draws), -1).T for draws in (prior, fit.by_draw()[name]))
    return name, dict(zip(labels, zip(*columns, strict=True), strict=False))


def one_figure(fit: "Fit", name: str, rows: Curves, which: range) -> tuple[Curves, list[float], str]:
    """Some of a parameter's curves, with any true values, and words for which part of the whole they are."""
    truths = [fit.truth.values.get(each, np.nan) for each in fit.names_in(name)] if fit.truth else []
    some = dict(islice(rows.items(), which.start, which.stop))
    part = f"{which.start + 1} to {which.start + len(some)} of {len(rows):,}" if len(some) < len(rows) else ""
    return some, truths[which.start : which.stop], part


def by_player(fit: "Fit | None") -> pd.DataFrame:
    """The `QUANTILES` of the `prior` and the `posterior` of each parameter that players have a few values of."""
    rows: list[tuple[object, ...]] = []
    if fit and fit.size > 1:
        with suppress(NoPriorDraws):
            rows += _traits(fit)
    return pd.DataFrame(rows, columns=["player", "parameter", "prior", "posterior"])


def _traits(fit: "Fit") -> Iterator[tuple[object, ...]]:
    if not (names := [name for name in fit.structure.named("parameter") if _is_a_trait(fit, name)]):
        return
    priors = prior_draws(fit.bound, fit.games, _prior_size(fit), np.random.default_rng(fit.seed))
    for name in names:
        players, draws = fit.bound.labels["player"], fit.by_draw()[name]
        before, after = (
            np.quantile(each.reshape(len(each), -1), QUANTILES, axis=0).T for each in (priors[name], draws)
        )
        owners = [player for player in players for _ in range(draws[0, 0].size)]
        labels = [
            full.replace(f"[{own}]", "").replace(f"[{own}, ", "[")
            for full, own in zip(fit.names_in(name), owners, strict=True)
        ]
        yield from zip(owners, labels, map(tuple, before), map(tuple, after), strict=True)


def _prior_size(fit: "Fit") -> int:
    """PyMC's draws take longer than NumPy's, and a large field's take room."""
    return 4000 if fit.structure.in_body or len(fit.bound.labels["player"]) > 100 else 20_000


def _is_a_trait(fit: "Fit", name: str) -> bool:
    return fit.structure.variables[name].dims[:1] == ("player",) and fit.by_draw()[name][0, 0].size <= 3


def chosen_variable(fit: "Fit", name: str | None, largest: bool = False) -> str:
    """The one that was named, or else the first parameter or the largest."""
    if fit.size == 1:
        raise InputError("A single estimate has no posterior to plot. Use --method nuts.")
    learnt = fit.structure.named("parameter")
    name = name or (max(learnt, key=lambda each: fit.draws[each].size) if largest else learnt[0])
    if name not in (names := fit.structure.named("parameter", "derived")):
        raise unknown("parameter", name, names)
    return name


def over_time(fit: "Fit", name: str | None) -> tuple[str, pd.DataFrame, int]:
    """A variable; its mean and 80% interval by player and time, the highest peak first; and the players left out."""
    variables, labels = fit.structure.variables, fit.bound.labels
    if not (names := changing_over_time(fit)):
        raise InputError(
            f"{fit.model.name} has nothing here that changes by player and by year or round. "
            "Fit --model drift to games that have dates."
        )
    name = name or ("strength" if "strength" in names else names[-1])
    if name not in names:
        raise unknown("parameter that changes over time", name, names)
    axis, dims = str(_time_axis(variables[name].dims, labels)), variables[name].dims
    draws = np.moveaxis(fit.by_draw()[name], 1 + dims.index("player"), 1)
    cells = pd.MultiIndex.from_product([labels["player"], list(map(int, labels[axis]))], names=["player", "time"])
    lower, upper = np.quantile(draws, [0.1, 0.9], axis=0)
    table = pd.DataFrame({"mean": draws.mean(axis=0).ravel(), "lower": lower.ravel(), "upper": upper.ravel()}, cells)

    times = fit.games[axis] if axis in fit.games else pd.Series(dtype=float)
    appearances = seats(fit.games.assign(time=pd.to_numeric(times, errors="coerce")), shared=["time"])
    table["played"] = cells.isin(list(zip(appearances["name"], appearances["time"], strict=True)))
    busiest = appearances["name"].value_counts().reindex(labels["player"], fill_value=0).nlargest(MOST_PANELS).index
    peaks = table["mean"].where(table["played"]).groupby("player").max()[busiest]
    return name, table.loc[peaks.sort_values(ascending=False).index], len(labels["player"]) - len(busiest)


def changing_over_time(fit: "Fit") -> list[str]:
    """The variables that have a value by player, and by year or round."""
    return [name for name in fit.structure.reported if _time_axis(fit.structure.variables[name].dims, fit.bound.labels)]


def _time_axis(dims: tuple[str, ...], labels: Labels) -> str | None:
    others = [axis for axis in dims if axis != "player"]
    return others[0] if len(dims) == 2 and len(others) == 1 and counts_on(labels.get(others[0], ())) else None


def against_rating(fit: "Fit") -> tuple[np.ndarray, np.ndarray, pd.DataFrame]:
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
