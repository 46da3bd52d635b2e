"""Fit a walk's `start` to the field, which in a club is several times as wide as among the elite."""

from dataclasses import replace

import numpy as np

from halfpoint.data.event import Event
from halfpoint.inference import runner
from halfpoint.inference.fit import Fit
from halfpoint.inference.settings import FitSettings
from halfpoint.models import Model
from halfpoint.models.building.appearances import steps_of
from halfpoint.models.priors.axes import APPEARANCE
from halfpoint.system.notices import remark

STRIDE = 1.5  # since the estimate falls short, where players meet mostly their equals
MOST_TRIES, TRIAL_DRAWS = 5, 10  # in each chain
CLOSE_ENOUGH = 1.1  # as a ratio of widths
PRIOR_PLAYERS = 4  # for whom the declared width counts


def widened_to_the_field(model: Model, name: str, event: Event, fitting: FitSettings) -> Model:
    """By empirical Bayes. A prior that the user has stated, or that learns its own scales, is left as it is."""
    prior = declared = model.priors.get(name)
    if not prior or not prior.is_a_walk or prior.hyperpriors or name in model.chosen or model.earlier_fit:
        return model
    trial = FitSettings("laplace", TRIAL_DRAWS, fitting.seed)
    for _ in range(MOST_TRIES):
        ratio = _spread_over_start(runner.run(model, event, trial, cached=True), name)
        if ratio < CLOSE_ENOUGH:
            break
        prior = prior.with_values(start=float(f"{ratio**STRIDE * prior.values['start']:.2g}"))
        model = replace(model, priors={**model.priors, name: prior})
    if prior != declared:
        remark("priors", f"These players are further apart than {model.name} expects, so {name} has the prior {prior}.")
    return model


def _spread_over_start(fit: Fit, name: str) -> float:
    """MacKay's estimate: the players' squared distances from 0, over the number of them that the games have settled."""
    firsts = fit.by_draw()[f"{name}_offset"][:, steps_of(fit.bound.labels[APPEARANCE]).is_first]
    variances = firsts.var(axis=0, ddof=1)
    squares, settled = (firsts.mean(axis=0) ** 2 - variances / fit.size).sum(), (1 - variances).sum()
    return float(np.sqrt((max(squares, 0) + PRIOR_PLAYERS) / (max(settled, 0) + PRIOR_PLAYERS)))
