"""Sensitivity without refitting: raise a prior to a power, and reweight the draws (Kallioinen and others, 2023)."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.display.json_values import records
from halfpoint.inference import runner
from halfpoint.inference.diagnostics import MOST_PARETO_K, smoothed_weights
from halfpoint.inference.fit import Fit
from halfpoint.inference.settings import FitSettings
from halfpoint.models import Model
from halfpoint.models.building.model import parameters
from halfpoint.models.building.structure import Structure
from halfpoint.models.priors.families import Exponential, Prior
from halfpoint.models.priors.powers import powered, stretch_to_the_power, width_to_the_power
from halfpoint.studies.forecast.in_play.boards import following_the_boards
from halfpoint.system.errors import InputError, listing
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.goals.conditional import odds_by_draw
from halfpoint.tournament.settings import SimSettings
from halfpoint.tournament.simulation.plan import BATCHES

POWERS = (2, 1.25, 1, 0.8, 0.5)
LEAST_CHANCE = 0.02
LEAST_EFFECTIVE = 100


def power_scaled(
    model: Model, event: Event, fitting: FitSettings, simulating: SimSettings | None, scaled: Sequence[str]
) -> dict[str, Any]:
    fit = runner.run(model, event, fitting)
    if fit.size == 1:
        raise InputError(f"{model.name} has no free parameter, so it has no prior to scale.")
    names, flat = fit.flat(free_only=True)
    values = pd.DataFrame(flat.reshape(fit.size, -1), columns=names)
    odds = _odds_under_each_draw(fit, event, simulating) if simulating else None
    goal = simulating.chosen(event) if simulating else None
    groups, structure = fit.with_log_prior().with_log_likelihood().groups, fit.structure
    chosen = [name for name in scaled if name in structure.densities] if scaled else top_level_priors(structure)
    if not chosen:
        raise InputError(f"{model.name} has no prior to scale. Choose among {listing(structure.densities)}.")

    rows, findings = [], []
    for name in chosen:
        table = _at_each_power(model, structure, name, groups["log_prior"][name], values, odds)
        rows += records(table.rename(columns={"p": goal.chance, "p_se": f"{goal.chance}_se"} if goal else {}))
        if doubtful := list(table["power"][~table["reliable"]].unique()):
            findings.append(_out_of_reach(model, structure, name, doubtful))
    if not findings:
        findings.append(f"Every Pareto k is at most {MOST_PARETO_K}. For priors farther from these, refit with --vary.")
    findings += _which_were_scaled(model.name, chosen, structure, by_the_user=bool(scaled))

    if odds is not None and goal:  # each draw's odds are simulated, and a long shot's are mostly noise
        contenders = odds.mean().loc[lambda p: p >= LEAST_CHANCE].sort_values(ascending=False).index
        values = pd.concat([odds[contenders].rename(columns=lambda name: f"{goal.name}[{name}]"), values], axis=1)
    log_prior = sum(groups["log_prior"][name] for name in chosen)
    summary = _psense(values, log_prior, groups["log_likelihood"]["observed"].sum(axis=2))
    return {"rows": rows, "psense": records(summary), "findings": findings, "diagnostics": fit.diagnostics}


def _odds_under_each_draw(fit: Fit, event: Event, settings: SimSettings) -> pd.DataFrame:
    plan = format_of(event).plan(event, following_the_boards(fit, event))
    if plan.draws < fit.size:
        fewer = plan.draws // fit.shape[0]
        raise InputError(f"This event is too large to hold {fit.size:,} draws at once. Give --draws {fewer}.")
    odds = odds_by_draw(plan, settings.chosen(event), 5 * settings.sims, settings.seed)
    return pd.DataFrame(odds, columns=event.as_ranked.players)


def _at_each_power(
    model: Model,
    structure: Structure,
    name: str,
    log_prior: np.ndarray,
    values: pd.DataFrame,
    odds: pd.DataFrame | None,
) -> pd.DataFrame:
    """The odds, or else the parameters, with one prior raised to each of the powers."""
    prior, tables = parameters(model).get(name), []
    printed = structure.variables[name].text if name in structure.variables else "Potential"
    for power in POWERS:
        weights, k = smoothed_weights((power - 1) * log_prior.ravel())
        reliable = bool(k <= MOST_PARETO_K and 1 / (weights**2).sum() >= LEAST_EFFECTIVE)
        size = width_to_the_power(prior, power) if prior else stretch_to_the_power(printed, power)
        labels = {"prior": f"{name}={prior or printed} ^ {power:g}", "varied": name, "width": size, "power": power}
        table = _reweighted(values if odds is None else odds, weights, odds is not None)
        tables.append(table.assign(**labels, pareto_k=k, reliable=reliable))
    return pd.concat(tables)


def _out_of_reach(model: Model, structure: Structure, name: str, powers: Sequence[float]) -> str:
    prior = parameters(model).get(name)
    likes = [like for power in powers if prior and (like := powered(prior, power))]
    refit = _as_vary(model, name, likes) if likes else f"--vary '{name}=...'"
    refit = "that potential changed" if name in structure.potentials else refit
    return f"Reweighting can't reach every power of {name} (see Pareto k). Refit with {refit}."


def _which_were_scaled(model: str, chosen: Sequence[str], structure: Structure, by_the_user: bool) -> list[str]:
    if left := [name for name in structure.densities if name not in chosen]:
        why = "" if by_the_user else ", as the lower levels of a hierarchy. --scaled chooses others"
        return [f"Scaled in {model}: {listing(chosen, 30)}. Left alone: {listing(left, 30)}{why}."]
    return [f"Scaled in {model}: {listing(chosen, 30)}. --scaled chooses some of them."] if len(chosen) > 1 else []


def top_level_priors(structure: Structure) -> list[str]:
    """Under a learnt scale, the effects' own density is part of the model's structure, however it is written."""
    effects = {*structure.offsets, *(name for name, variable in structure.variables.items() if variable.parents)}
    return [name for name in structure.densities if name not in effects]


def _as_vary(model: Model, name: str, priors: list[Prior]) -> str:
    pattern = f"{{{', '.join(map(str, priors))}}}"
    whole = model.whole_priors
    while name not in whole:  # a learnt argument, which is varied inside the prior that it belongs to
        name, _, argument = name.rpartition("_")
        outer = parameters(model)[name]
        stand_in = Exponential(123456789)
        pattern = str(outer.with_values(**{argument: stand_in})).replace(str(stand_in), pattern)
    return f"--vary '{name}={pattern}'"


def _reweighted(values: pd.DataFrame, weights: np.ndarray, are_odds: bool) -> pd.DataFrame:
    mean = weights @ values.to_numpy()
    offsets = values.to_numpy() - mean
    batches = np.array([part.sum(axis=0) for part in np.array_split(weights[:, None] * offsets, BATCHES)])
    error = np.sqrt((batches**2).sum(axis=0))
    if are_odds:
        return pd.DataFrame({"player": values.columns, "p": mean, "p_se": error})
    return pd.DataFrame(
        {"parameter": values.columns, "mean": mean, "sd": np.sqrt(weights @ offsets**2), "mean_se": error}
    )


def _psense(quantities: pd.DataFrame, log_prior: Any, log_likelihood: np.ndarray) -> pd.DataFrame:
    import arviz as az

    quantities = quantities.loc[:, quantities.std() > 0]
    posterior = {"quantity": quantities.to_numpy().reshape(*log_likelihood.shape, -1)}
    tree = az.from_dict(
        {"posterior": posterior, "log_prior": {"all": log_prior}, "log_likelihood": {"all": log_likelihood}}
    )
    table = pd.DataFrame({"quantity": quantities.columns})
    for group, terms in (("prior", log_prior), ("likelihood", log_likelihood)):
        with warnings.catch_warnings(action="ignore"):  # what is flat has no power to move anything
            table[group] = az.psense(tree, group=group)["quantity"].values if np.ptp(terms) > 1e-9 else 0.0
    moved = table[["prior", "likelihood"]] >= 0.05  # the threshold of ArviZ's own summary
    causes = [moved["prior"] & moved["likelihood"], moved["prior"]]
    return table.assign(
        diagnosis=np.select(causes, ["possible prior-data conflict", "possibly a strong prior and weak data"], "")
    )
