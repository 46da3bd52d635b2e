"""Yesterday's posterior as today's prior: yesterday's priors, times the likelihood of yesterday's games.

That is the joint distribution itself, so nothing is approximated, whatever the model or the earlier fit's method.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from halfpoint.data.games import colours_known
from halfpoint.inference.fit import Fit
from halfpoint.models.building.design import DERIVED
from halfpoint.models.building.model import EarlierFit, Model, in_zoo
from halfpoint.system.errors import InputError, listing


def with_priors_from(model: Model, earlier_fit: Fit) -> Model:
    """A player or a category that the earlier fit lacks gets the prior that it would have had there."""
    then = earlier_fit.model
    _check_can_be_carried(model, then)
    if not in_zoo(model):
        from halfpoint.inference.storage.edit_check import with_same_body

        changed = f"The model {model.name} has changed since the earlier fit. Fit all the games together."
        with_same_body(earlier_fit, model, InputError(changed))
    inherited = {name: [replace(entry, inherited=True) for entry in own] for name, own in then.by_label.items()}
    by_label = {
        name: (*inherited.get(name, ()), *(entry for entry in model.by_label.get(name, ()) if not entry.inherited))
        for name in {**model.by_label, **inherited}
    }
    draws, structure = earlier_fit.by_draw(), earlier_fit.structure
    means = {name: (structure.variables[name].dims, draws[name].mean(axis=0)) for name in structure.inputs}
    return replace(
        model,
        priors={**model.priors, **then.priors},
        replaced={**model.replaced, **then.replaced},
        by_label={name: entries for name, entries in by_label.items() if entries},
        earlier_fit=EarlierFit(
            _games_behind(earlier_fit), earlier_fit.design.labels, means, learnt=earlier_fit.design.learnt
        ),
        chosen=model.chosen | then.chosen,
        event_defaults=None,
    )


def _check_can_be_carried(model: Model, then: Model) -> None:
    for name, prior in then.priors.items():
        if name not in model.priors or model.priors[name].dims != prior.dims:
            raise InputError(f"The model {model.name} has changed since the earlier fit: '{name}' is not as it was.")
    if overruled := _set_aside(then):
        raise InputError(
            f"The earlier fit set aside what a still earlier one knew of {listing(overruled)}, so it can't be "
            "carried over in turn. Fit all the games together."
        )


def _set_aside(model: Model) -> list[str]:
    """The parameters that its own earlier games don't see as they are. One that is fixed at its old value they do."""
    if not (earlier_fit := model.earlier_fit):
        return []

    def is_as_it_was(name: str) -> bool:
        prior = model.whole_priors.get(name)
        if not prior or prior.family != "Fixed" or name in model.by_label:
            return False
        return np.allclose(prior.values["value"], earlier_fit.means[name][1])

    return [name for name in earlier_fit.overruled if not is_as_it_was(name)]


def _games_behind(earlier_fit: Fit) -> pd.DataFrame:
    """With those of any fit before it. What stood in for a missing rating then still does."""
    games, design = earlier_fit.games, earlier_fit.design
    derived = [need for need in earlier_fit.structure.needs if need in DERIVED and not design.axis_of(need)]
    games = games.assign(**design.arrays(earlier_fit.model, derived, games) | {"colours_known": colours_known(games)})
    before = earlier_fit.model.earlier_fit
    return pd.concat([before.games, games] if before else [games], ignore_index=True)
