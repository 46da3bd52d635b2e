"""Draws that another sampler made from `Model.to_pymc`, matched to a model and its games by their labels."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from halfpoint.data.event import Event
from halfpoint.data.games import outcomes
from halfpoint.inference.backends.routes import NO_ROUTE
from halfpoint.inference.backends.whitened import STATS
from halfpoint.inference.density import blaming
from halfpoint.inference.diagnostics import EXTERNAL, NO_CHAINS, check_chains, with_warnings
from halfpoint.inference.fit import Fit
from halfpoint.inference.settings import SEED
from halfpoint.models.building.bound_model import BoundModel, bind, bind_to_labels
from halfpoint.models.building.design import as_fitted
from halfpoint.models.building.model import Model, parameters
from halfpoint.models.building.prior_notices import notices_of
from halfpoint.models.priors.axes import AXES, as_text, distinct_axes, plain_labels
from halfpoint.models.priors.draws import with_offsets
from halfpoint.system.errors import InputError, listing, plural
from halfpoint.system.versions import versions

SHORTEST_CHAIN = 10  # that can be checked
SAME_PRIORS = "Give the model with the priors that were sampled."
GAMES_UNCHECKED = (
    "The draws lack `observed_data` or `constant_data`, so nothing shows that they were fitted to these games. "
    "The odds are right only if these are the games that were sampled, in the same order."
)


def from_tree(tree: xr.DataTree, model: Model, event: Event) -> Fit:
    if not {"chain", "draw"} <= set(tree["posterior"].dims):
        raise InputError("The draws need a `posterior` group with the axes chain and draw, as `pm.sample` gives.")
    bound = bind(model, event)
    games, sampled = bound.played(event), tree["posterior"].to_dataset()
    _check_size(sampled, bound)
    _check_same_priors(sampled, bound)
    draws, fitted_to = _kept_variables(sampled, bound), _games_sampled(tree, bound)
    _check_same_results(tree, games, event.name)
    as_sampled = bound if fitted_to is None else _as_sampled(fitted_to, sampled, bound, event)
    if as_sampled is not bound:
        bound, draws = as_sampled, _kept_variables(sampled, as_sampled)

    stats = tree["sample_stats"].to_dataset() if "sample_stats" in tree.children else xr.Dataset()
    fit = Fit(
        bound=bound,
        method=EXTERNAL,
        seed=SEED,
        draws=_with_derived(bound, games, draws, (sampled.sizes["chain"], sampled.sizes["draw"])),
        fitted_games=as_fitted(games, bound.structure.needs),
        versions=versions(),
        stats={name: stats[name].transpose("chain", "draw").values for name in STATS if name in stats},
        notices=notices_of(bound, games),
    )
    _check_supports(fit)
    return replace(fit, diagnostics=_diagnostics(fit, games_checked=fitted_to is not None))


def _check_size(sampled: xr.Dataset, bound: BoundModel) -> None:
    count = sampled.sizes["chain"] * sampled.sizes["draw"]
    if count == 0:
        raise InputError("The `posterior` group holds no draws.")
    if count == 1 and (scales := bound.structure.scales):
        raise InputError(
            f"The draws are one point, as `pm.find_MAP` gives. With the scale '{scales[0]}' free, the peak lies "
            "far from the posterior's bulk. Use `pm.sample`."
        )


def _check_same_priors(sampled: xr.Dataset, bound: BoundModel) -> None:
    """Another prior can give a parameter companions, whose names show it."""
    strangers = set(sampled.data_vars) - bound.structure.variables.keys()
    for name in bound.structure.inputs:
        if f"{name}_offset" in strangers or f"{name}_sigma" in strangers:
            raise InputError(f"The draws learnt the scale of {name}. {SAME_PRIORS}")
        if f"{name}_by_label" in strangers or f"{name}_mu" in strangers:
            raise InputError(f"The draws had another prior for {name}. {SAME_PRIORS}")


def _kept_variables(sampled: xr.Dataset, bound: BoundModel) -> dict[str, np.ndarray]:
    """The free variables, and whichever others the sampler kept."""
    structure = bound.structure
    draws = {name: _by_labels(sampled, name, bound) for name in structure.variables if name in sampled}
    if all(name in draws for name in structure.free if not name.endswith("_offset")):
        draws = with_offsets(parameters(bound.model), draws)
    for name in structure.free:
        if name not in draws:
            raise InputError(f"The draws have no variable '{name}'. They have: {listing(sampled.data_vars)}.")
    return draws


def _with_derived(
    bound: BoundModel, games: pd.DataFrame, kept: Mapping[str, np.ndarray], shape: tuple[int, int]
) -> dict[str, np.ndarray]:
    """All that is not free is worked out again, and must agree with what was kept."""
    structure, draws = bound.structure, dict(kept)
    if derived := [name for name in structure.variables if name not in structure.free]:
        from halfpoint.models.priors import by_pymc

        built = bound.to_pymc(games)
        free = {name: np.concatenate(kept[name]) for name in structure.free}
        with blaming(bound.model.name):
            values = by_pymc.evaluated(built, [built[name] for name in derived], free, shape[0] * shape[1])
        draws |= {name: each.reshape(*shape, *each.shape[1:]) for name, each in zip(derived, values, strict=True)}
    for name in kept.keys() & set(derived) & set(structure.reported):
        if kept[name].shape != draws[name].shape or not np.allclose(kept[name], draws[name], 1e-4, 1e-5, True):
            expected = parameters(bound.model).get(name, "what the model derives")
            raise InputError(f"The draws of {name} are not {expected}. {SAME_PRIORS}")
    return {name: draws[name] for name in structure.variables}


def _check_supports(fit: Fit) -> None:
    with blaming(fit.model.name):
        log_priors = fit.log_priors()
    for name in fit.structure.named("parameter"):
        values, variable = fit.draws[name], fit.structure.variables[name]
        sums_to_one = variable.support != "simplex" or np.allclose(values.sum(axis=-1), 1)
        if not (np.isfinite(values).all() and (log_priors[name] > -np.inf).all() and sums_to_one):
            prior = parameters(fit.model).get(name, variable.text)
            raise InputError(f"Some draws of {name} are not values that {prior} allows.")


def _by_labels(sampled: xr.Dataset, name: str, bound: BoundModel) -> np.ndarray:
    variable, dims = sampled[name], bound.structure.variables[name].dims
    needed = ("chain", "draw", *distinct_axes(dims))
    if set(variable.dims) != set(needed):
        raise InputError(
            f"The draws of {name} have the axes {listing(variable.dims)}, and need {listing(needed)}. "
            "Convert them with the `coords` and `dims` of the model from `to_pymc`."
        )
    for axis, own_name in zip(dims, distinct_axes(dims), strict=True):
        if axis not in bound.labels:
            variable = variable.sortby(own_name) if own_name in variable.coords else variable
            continue
        theirs, ours = _labels(variable[own_name]), bound.labels[axis]
        if Counter(theirs) != Counter(ours):
            raise InputError(
                f"The draws of {name} are for the {axis} {listing(theirs)}, but these games have {listing(ours)}."
            )
        variable = variable.isel({own_name: pd.Index(theirs).get_indexer(ours)})
    return np.array(variable.transpose(*needed).values, float)


def _labels(axis: xr.DataArray) -> tuple[str, ...]:
    return as_text({"": plain_labels(axis.values)})[""]


def _check_same_results(tree: xr.DataTree, games: pd.DataFrame, event: str) -> None:
    if "observed_data" not in tree.children or "observed" not in tree["observed_data"]:
        return
    observed = tree["observed_data"].to_dataset()["observed"].values.ravel().tolist()
    if Counter(observed) != Counter(outcomes(games).tolist()):
        raise InputError(
            f"The draws were fitted to {plural(len(observed), 'game')} with other results than the {len(games):,} of "
            f"{event}. Give the games that were sampled; the fit can then forecast any others."
        )


def _games_sampled(tree: xr.DataTree, bound: BoundModel) -> np.ndarray | None:
    """A row for each game, with the columns that the model reads and then the outcome. None if they weren't kept."""
    kept = {name: node.to_dataset() for name, node in tree.children.items()}
    places = [
        *(("constant_data", f"games.{column}") for column in bound.structure.needs),
        ("observed_data", "observed"),
    ]
    if not all(name in kept.get(group, ()) for group, name in places):
        return None
    return np.column_stack([kept[group][name].values for group, name in places]).astype(float)


def _as_sampled(fitted_to: np.ndarray, sampled: xr.Dataset, bound: BoundModel, event: Event) -> BoundModel:
    """The order of labels under which the event's games are the rows that were sampled.

    Those rows hold positions on each axis, and a model may read a position itself, as `games.white == 0` does.
    The order is the event's own if the draws were sorted since, or that of the draws if the games were.
    """
    games, model, ours, needs = bound.played(event), bound.model, bound.design, bound.structure.needs
    open_axes = ours.labels.keys() - {*AXES, *ours.closed}
    theirs = {axis: _labels(sampled[axis]) for axis in open_axes if axis in sampled.dims}
    for design in (ours, replace(ours, labels={**ours.labels, **theirs})):
        rows = np.column_stack([*design.arrays(model, needs, games).values(), outcomes(games)]).astype(float)
        if np.allclose(rows[np.lexsort(rows.T)], fitted_to[np.lexsort(fitted_to.T)], rtol=1e-9):
            return bound if design is ours else bind_to_labels(model, design, bound.structure.axes) or bound
    or_order = ", or in the order of the players" if any(ours.axis_of(need) == "player" for need in needs) else ""
    raise InputError(
        f"The draws were fitted to other games than those of {event.name}: they differ in one of "
        f"{listing([*needs, 'result'])}{or_order}. Give the games as they were sampled; "
        "the fit can then forecast any others."
    )


def _diagnostics(fit: Fit, games_checked: bool) -> dict[str, Any]:
    names, draws = fit.flat(free_only=True)
    figures, complaints = dict(NO_CHAINS), list[str]()
    if names and fit.shape[1] >= SHORTEST_CHAIN:
        figures, complaints = check_chains(draws, names, fit.stats, EXTERNAL)
    elif names:
        complaints.append(
            f"With {plural(fit.shape[1], 'draw')} to a chain, the draws can't be checked, "
            "and the odds may leave out the doubt about the parameters."
        )
    if not games_checked:
        complaints.append(GAMES_UNCHECKED)
    return with_warnings({**figures, **NO_ROUTE}, *complaints)
