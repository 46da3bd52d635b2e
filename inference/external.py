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
from halfpoint.inference.whitened import STATS
from halfpoint.models.declaration import Model
from halfpoint.models.design import Design, as_fitted
from halfpoint.models.parameters import distinct_axes, parameters
from halfpoint.models.priors import FAMILIES, Prior
from halfpoint.system.errors import InputError, listing, plural
from halfpoint.system.versions import versions

SHORTEST_CHAIN = 10  # that can be checked


def from_tree(tree: xr.DataTree, model: Model, event: Event) -> Posterior:
    if "posterior" not in tree.children or not {"chain", "draw"} <= set(tree["posterior"].dims):
        raise InputError("The draws need a `posterior` group with the axes chain and draw, as `pm.sample` gives.")
    design, games, sampled = Design.of(model, event), played(event.games), tree["posterior"].to_dataset()
    draws: dict[str, np.ndarray] = {}
    for name, prior in parameters(model).items():
        draws[name] = _parameter(sampled, name, prior, design, draws)
    _check_same_games(tree, games, event.name)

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
    return replace(posterior, diagnostics=_diagnostics(posterior))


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
    must_be_positive = FAMILIES[prior.family].support in ("positive", "simplex")
    if not np.isfinite(values).all() or (must_be_positive and (values < 0).any()):
        raise InputError(f"Some draws of {name} are not values that {prior} allows.")
    return values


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


def _check_same_games(tree: xr.DataTree, games: pd.DataFrame, event: str) -> None:
    """By the count of each result, since the games may be in another order."""
    if "observed_data" not in tree.children or "observed" not in tree["observed_data"]:
        return
    observed = tree["observed_data"].to_dataset()["observed"].values.ravel().tolist()
    if Counter(observed) != Counter(outcomes(games).tolist()):
        raise InputError(
            f"The draws were fitted to {plural(len(observed), 'game')} with other results than the {len(games):,} of "
            f"{event}. Give the games that were sampled; the fit can then forecast any others."
        )


def _diagnostics(posterior: Posterior) -> dict[str, Any]:
    names, draws = posterior.flat(free_only=True)
    figures, complaints = dict(NO_CHAINS), list[str]()
    if names and posterior.shape[1] >= SHORTEST_CHAIN:
        figures, complaints = check_chains(draws, names, posterior.stats, "nuts")
    return {**figures, "route": None, "slow_because": None, "warnings": complaints}
