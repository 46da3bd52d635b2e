"""`halfpoint.forecast`."""

from collections import Counter
from dataclasses import replace
from typing import Any

import pandas as pd

from halfpoint.data.errors import InputError, listing, plural
from halfpoint.data.event import KNOWN_ONLY_AFTERWARDS, Event
from halfpoint.data.load import as_event
from halfpoint.inference import runner
from halfpoint.inference.compiler.store import program_for
from halfpoint.inference.fit import Fit
from halfpoint.models import Model
from halfpoint.models.design import played_games
from halfpoint.models.registry import find
from halfpoint.tournament.forecast import Forecast
from halfpoint.tournament.simulate import SIMS, check_playable, simulate

DEFAULT_MODEL = "davidson"


def forecast(
    event: Any, fit: Fit | Model | str = DEFAULT_MODEL, *, sims: int = SIMS, seed: int = runner.SEED
) -> Forecast:
    """Play out the rest of an event under the posterior.

    Parameters
    ----------
    event : an `Event`, or anything that `load` takes.
    fit : a `Fit`, or a model to fit to the event with the default settings.
    sims : how many tournaments to simulate.
    """
    event = as_event(event)
    check_forecastable(fit.model if isinstance(fit, Fit) else find(fit), event, sims)
    if not isinstance(fit, Fit):
        fit = runner.warn(runner.run(find(fit), event, seed=seed))
    result = simulate(event, fit, sims, seed)
    return replace(result, about=fit.about(), notices=(*result.notices, *_caveats(event, fit)))


def check_forecastable(model: Model, event: Event, sims: int) -> None:
    if hindsight := [column for column in program_for(model).needs if column in KNOWN_ONLY_AFTERWARDS]:
        raise InputError(
            f"{model.name} can't forecast: it needs {listing(hindsight)}, which is known only once a game is over. "
            "Use it with `fit` to describe games, and forecast with a model such as 'rating'."
        )
    check_playable(event, sims)


def _caveats(event: Event, fit: Fit) -> list[str]:
    def results(games: pd.DataFrame) -> Counter[tuple[str, ...]]:
        return Counter(zip(games["white"], games["black"], games["result"], strict=True))

    played, fitted = results(played_games(event)), results(fit.games)
    notices = []
    if "white_unrated" in program_for(fit.model).needs and len(unrated := event.ratings.index[event.ratings.isna()]):
        who = "Nobody has a rating" if len(unrated) == len(event.players) else f"No rating for {listing(unrated, 6)}"
        notices.append(f"{who}, so strength is learnt from the results, starting from the middle of the field.")
    if extra := (fitted - played).total():
        notices.append(
            f"The fit has seen {plural(extra, 'result')} that this event doesn't have. "
            "If they are from its later rounds, this forecast looks ahead."
        )
    if unseen := (played - fitted).total():
        notices.append(f"The fit has not seen {plural(unseen, 'result')} of this event, which count only as points.")
    return notices
