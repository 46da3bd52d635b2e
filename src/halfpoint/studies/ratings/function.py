"""`halfpoint.ratings`."""

from collections.abc import Sequence

import numpy as np

from halfpoint.data.cleaning.spelling import find_player
from halfpoint.data.load import Loadable
from halfpoint.inference import runner
from halfpoint.inference.methods.sample import CHAINS
from halfpoint.inference.settings import DRAWS, SEED
from halfpoint.models import Model
from halfpoint.models.building.bound_model import structure_on
from halfpoint.models.building.registry import find
from halfpoint.studies.ratings.field import widened_to_the_field
from halfpoint.studies.ratings.result import Ratings
from halfpoint.studies.ratings.strengths import Strengths, strength_in
from halfpoint.studies.shared.arguments import Priors, event_for, fit_settings, models_with, several
from halfpoint.system.errors import InputError
from halfpoint.system.notices import collecting

HISTORY_MODEL = "through-time"  # any model is given the games as this one would be: all events, as one history
GAMES_TIMES_DRAWS, FEWEST_DRAWS, MOST_DRAWS = 20_000_000, 25, 250  # in each chain, where the draws are independent


def ratings(
    games: Loadable,
    model: Model | str = "through-time",
    *,
    method: str = "laplace",
    priors: Priors = None,
    players: str | Sequence[str] = (),
    draws: int | None = None,
    seed: int = SEED,
    chains: int | None = None,
    tune: int | None = None,
    step: float | None = None,
    target_accept: float | None = None,
) -> Ratings:
    """Rate the players from their results: on the last date of the games, and on each date that they played.

    Parameters
    ----------
    model : one with a `strength` or a `skill` by appearance, by player and year, or by player.
    players : those whose history is plotted. By default the strongest.
    draws : in each chain. By default 1,000 for a sampler, and for `laplace` from 250 down to 25 as the games grow.
    """
    (chosen,) = models_with([model], priors)
    event = event_for([find(HISTORY_MODEL)], games)
    if not (count := event.counts["played"]):
        raise InputError(f"{event.name} has no played game to rate.")
    if draws is None:
        enough = int(np.clip(GAMES_TIMES_DRAWS // count // CHAINS, FEWEST_DRAWS, MOST_DRAWS))
        draws = enough if method == "laplace" else DRAWS
    (fitting,) = fit_settings(method, draws, seed, chains=chains, tune=tune, step=step, target_accept=target_accept)
    variable = strength_in(chosen.name, structure_on(chosen, event))
    shown = tuple(find_player(text, event.players) for text in several(players))

    with collecting() as notices:
        chosen = widened_to_the_field(chosen, variable, event, fitting)
    fit = runner.warn(runner.run(chosen, event, fitting, cached=True))
    strengths = Strengths(fit, variable)
    return Ratings(
        event.name, strengths.today(), strengths.history(), fit, shown, (*event.notices, *notices, *fit.notices)
    )
