"""Draws that another sampler made from `Model.to_pymc`, matched to a model and its games by their labels."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from halfpoint.data.event import Event
from halfpoint.data.games import outcomes, played
from halfpoint.inference.diagnostics import NO_CHAINS, check_chains
from halfpoint.inference.posterior import EXTERNAL, SEED, Posterior
from halfpoint.inference.programs import columns_needed
from halfpoint.inference.routes import NO_ROUTE
from halfpoint.inference.whitened import STATS
from halfpoint.models.declaration import Model
from halfpoint.models.design import Design, as_fitted, axis_of
from halfpoint.models.parameters import AXES, distinct_axes, parameters, with_learnt_scales
from halfpoint.models.priors import FAMILIES, Prior
from halfpoint.system.errors import InputError, listing, plural
from halfpoint.system.versions import versions

SHORTEST_CHAIN = 10  # that can be checked
GAMES_UNCHECKED = (
    "The draws lack `observed_data` or `constant_data`, so nothing shows that they were fitted to these games. "
    "The odds are right only if these are the games that were sampled, in the same order."
)


def from_tree(tree: xr.DataTree, model: Model, event: Event) -> Posterior:
    if not {"chain", "draw"} <= set(tree["posterior"].dims):
        raise InputError("The draws need a `posterior` group with the axes chain and draw, as `pm.sample` gives.")
    games, sampled = played(event.games), tree["posterior"].to_dataset()
    _check_size(sampled, model)
    design, fitted_to = Design.of(model, event), _games_sampled(tree, model)
    draws = _parameters(sampled, model, design)
    _check_same_results(tree, games, event.name)
    as_sampled = design if fitted_to is None else _design_sampled(fitted_to, sampled, model, design, event)
    if as_sampled is not design:
        design, draws = as_sampled, _parameters(sampled, model, as_sampled)

    stats = tree["sample_stats"].to_dataset() if "sample_stats" in tree.children else xr.Dataset()
    posterior = Posterior(
        model=model,
        method=EXTERNAL,
        seed=SEED,
        design=design,
        draws=draws,
        games=as_fitted(games, columns_needed(model)),
        versions=versions(),
        stats={name: stats[name].transpose("chain", "draw").values for name in STATS if name in stats},
    )
    return replace(posterior, diagnostics=_diagnostics(posterior, games_checked=fitted_to is not None))


def _check_size(sampled: xr.Dataset, model: Model) -> None:
    count = sampled.sizes["chain"] * sampled.sizes["draw"]
    if count == 0:
        raise InputError("The `posterior` group holds no draws.")
    if count == 1 and (nested := with_learnt_scales(model)):
        raise InputError(
            f"The draws are one point, as `pm.find_MAP` gives. With the scale of '{nested[0]}' free, the peak lies "
            "far from the posterior's bulk. Use `pm.sample`."
        )


def _parameters(sampled: xr.Dataset, model: Model, design: Design) -> dict[str, np.ndarray]:
    draws: dict[str, np.ndarray] = {}
    for name, prior in parameters(model).items():
        draws[name] = _parameter(sampled, name, prior, design, draws)
    return draws


def _parameter(
    sampled: xr.Dataset, name: str, prior: Prior, design: Design, earlier: Mapping[str, np.ndarray]
) -> np.ndarray:
    """A sampler may have kept only the free variables, from which the others follow."""
    shape = (sampled.sizes["chain"], sampled.sizes["draw"], *(len(design.labels[axis]) for axis in prior.dims))
    if prior.family == "Fixed":
        fixed = np.broadcast_to(prior.values["value"], shape)
        if name in sampled and not np.allclose(_by_labels(sampled, name, prior, design), fixed):
            raise InputError(f"The draws of {name} are not {prior}. Give the model with the priors that were sampled.")
        return fixed
    if name not in sampled and prior.learnt_scale:
        scale = earlier[f"{name}_sigma"].reshape(*shape[:2], *[1] * len(prior.dims))
        return prior.values["mu"] + scale * _by_labels(sampled, f"{name}_offset", prior, design)
    if f"{name}_offset" in sampled and not prior.learnt_scale:
        raise InputError(f"The draws learnt the scale of {name}. Give the model with the priors that were sampled.")
    values = _by_labels(sampled, name, prior, design)
    if not (np.isfinite(values).all() and _in_support(values, prior)):
        raise InputError(f"Some draws of {name} are not values that {prior} allows.")
    return values


def _in_support(values: np.ndarray, prior: Prior) -> bool:
    match FAMILIES[prior.family].support:
        case "positive":
            return bool((values >= 0).all())
        case "interval":
            return bool(((prior.values.get("lower", 0) <= values) & (values <= prior.values.get("upper", 1))).all())
        case "simplex":
            return bool((values >= 0).all()) and np.allclose(values.sum(axis=-1), 1)
    return True


def _by_labels(sampled: xr.Dataset, name: str, prior: Prior, design: Design) -> np.ndarray:
    if name not in sampled:
        raise InputError(f"The draws have no variable '{name}'. They have: {listing(sampled.data_vars)}.")
    variable, axes = sampled[name], distinct_axes(prior.dims)
    needed = ("chain", "draw", *axes)
    if set(variable.dims) != set(needed):
        raise InputError(
            f"The draws of {name} have the axes {listing(variable.dims)}, and need {listing(needed)}. "
            "Convert them with the `coords` and `dims` of the model from `to_pymc`."
        )
    for axis, own_name in zip(prior.dims, axes, strict=True):
        theirs, ours = [str(label) for label in variable[own_name].values], design.labels[axis]
        if Counter(theirs) != Counter(ours):
            raise InputError(
                f"The draws of {name} are for the {axis} {listing(theirs)}, but these games have {listing(ours)}."
            )
        variable = variable.isel({own_name: pd.Index(theirs).get_indexer(ours)})
    return np.array(variable.transpose(*needed).values, float)


def _check_same_results(tree: xr.DataTree, games: pd.DataFrame, event: str) -> None:
    if "observed_data" not in tree.children or "observed" not in tree["observed_data"]:
        return
    observed = tree["observed_data"].to_dataset()["observed"].values.ravel().tolist()
    if Counter(observed) != Counter(outcomes(games).tolist()):
        raise InputError(
            f"The draws were fitted to {plural(len(observed), 'game')} with other results than the {len(games):,} of "
            f"{event}. Give the games that were sampled; the fit can then forecast any others."
        )


def _games_sampled(tree: xr.DataTree, model: Model) -> np.ndarray | None:
    """A row for each game, with the columns that the model reads and then the outcome. None if they weren't kept."""
    kept = {name: node.to_dataset() for name, node in tree.children.items()}
    places = [
        *(("constant_data", f"games.{column}") for column in columns_needed(model)),
        ("observed_data", "observed"),
    ]
    if not all(name in kept.get(group, ()) for group, name in places):
        return None
    return np.column_stack([kept[group][name].values for group, name in places]).astype(float)


def _design_sampled(fitted_to: np.ndarray, sampled: xr.Dataset, model: Model, ours: Design, event: Event) -> Design:
    """The order of labels under which the event's games are the rows that were sampled.

    Those rows hold positions on each axis, and a model may read a position itself, as `games.white == 0` does.
    The order is the event's own if the draws were sorted since, or that of the draws if the games were.
    """
    games, needs = played(event.games), columns_needed(model)
    theirs = {axis: tuple(map(str, sampled[axis].values)) for axis in ours.labels.keys() - AXES if axis in sampled.dims}
    for design in (ours, replace(ours, labels={**ours.labels, **theirs})):
        rows = np.column_stack([*design.arrays(model, needs, games).values(), outcomes(games)]).astype(float)
        if np.allclose(rows[np.lexsort(rows.T)], fitted_to[np.lexsort(fitted_to.T)], rtol=1e-9):
            return design
    or_order = ", or in the order of the players" if any(axis_of(model, need) == "player" for need in needs) else ""
    raise InputError(
        f"The draws were fitted to other games than those of {event.name}: they differ in one of "
        f"{listing([*needs, 'result'])}{or_order}. Give the games as they were sampled; "
        "the fit can then forecast any others."
    )


def _diagnostics(posterior: Posterior, games_checked: bool) -> dict[str, Any]:
    names, draws = posterior.flat(free_only=True)
    figures, complaints = dict(NO_CHAINS), list[str]()
    if names and posterior.shape[1] >= SHORTEST_CHAIN:
        figures, complaints = check_chains(draws, names, posterior.stats, EXTERNAL)
    elif names:
        complaints.append(
            f"With {plural(posterior.shape[1], 'draw')} to a chain, the draws can't be checked, "
            "and the odds may leave out the doubt about the parameters."
        )
    if not games_checked:
        complaints.append(GAMES_UNCHECKED)
    return {**figures, **NO_ROUTE, "warnings": complaints}
