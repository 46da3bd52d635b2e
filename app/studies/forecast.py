"""`halfpoint.forecast`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import KNOWN_ONLY_AFTERWARDS, played
from halfpoint.data.load import Loadable, as_event
from halfpoint.data.what_if import assuming
from halfpoint.inference import runner
from halfpoint.inference.fit import Fit
from halfpoint.inference.programs import columns_needed
from halfpoint.inference.record import provenance_of
from halfpoint.models import Model
from halfpoint.models.design import sources_of
from halfpoint.models.registry import find
from halfpoint.studies.choices import several
from halfpoint.studies.what_if import LEAST_SHARE, updated
from halfpoint.system.errors import InputError, listing, plural, whole_number
from halfpoint.system.provenance import Provenance
from halfpoint.tournament.forecast import Forecast
from halfpoint.tournament.simulate import SIMS, check_playable, simulate

DEFAULT_MODEL = "davidson"


def forecast(
    event: Loadable,
    fit: Fit | Model | str = DEFAULT_MODEL,
    *,
    assume: str | Sequence[str] = (),
    top: int | None = None,
    sims: int = SIMS,
    seed: int = runner.SEED,
) -> Forecast:
    """Play out the rest of an event under the posterior.

    Parameters
    ----------
    event : an `Event`, or anything that `load` takes.
    fit : a `Fit`, or a model to fit to the event with the default settings.
    assume : results such as `"Caruana beats Nepo"`. The table then has `p_win_before` as well.
    top : adds `p_top`, the chance of finishing in so many places. Some rules set it.
    sims : how many tournaments to simulate.
    """
    event, assume = as_event(event), several(assume)
    imagined = assuming(event, assume) if assume else event
    if top is not None:
        top = whole_number("top", top, 1, len(event.players))
    elif (event.rules.top or 0) < len(event.players):
        top = event.rules.top
    check_forecastable(fit.model if isinstance(fit, Fit) else find(fit), event, sims)
    if not isinstance(fit, Fit):
        fit = runner.warn(runner.run(find(fit), event, seed=seed, cached=True))
    mismatches = _mismatches(event, fit)
    result, about, notices = simulate(event, fit, sims, seed), fit.about, [*_unrated(event, fit), *mismatches]
    if result.rounds_unpaired:
        notices += _held_fixed(event, fit.model)
    if assume:
        after, how = updated(fit, event, imagined, may_refit=not mismatches)
        before, result = result.table["p_win"], simulate(imagined, after, sims, seed)
        result = replace(result, table=result.table.assign(p_win_before=before), real_event=event)
        about = (after.about if how["update"] == "refitted" else about) | {"what_if": {"assumed": assume, **how}}
        if how.get("effective_draws", fit.size) < LEAST_SHARE * fit.size:
            notices.append("Few draws fit the assumed results, and a fit to other games can't be redone here.")
    if top:
        result = replace(result, table=result.table.assign(p_top=result.ranks.iloc[:, :top].sum(axis=1).clip(upper=1)))
        about["top"] = top
    provenance = provenance_from(fit, event, sims=sims, sims_seed=seed, rules=event.rules.name, assumed=assume or None)
    return replace(result, about=about, notices=(*result.notices, *notices), provenance=provenance)


def provenance_from(fit: Fit, event: Event, **settings: Any) -> Provenance:
    """Of a study of this event under this fit, which may be of other games, or from another release."""
    own = fit.record
    made = provenance_of([fit.model], [event], [fit.method], draws=own["draws"], seed=fit.seed, **settings)
    otherwise = {name: own[name] for name in ("games_digest", "versions") if own[name] != made.record[name]}
    return Provenance({**made.record, **({"fit": otherwise} if otherwise else {})}, (*made.files, *fit.files))


def hindsight(model: Model) -> list[str]:
    """The columns that a model reads which are known only once a game is over."""
    return [column for column in columns_needed(model) if column in KNOWN_ONLY_AFTERWARDS]


def check_forecastable(model: Model, event: Event, sims: int) -> None:
    if late := hindsight(model):
        raise InputError(
            f"{model.name} can't forecast: it needs {listing(late)}, which is known only once a game is over. "
            "Use it with `fit` to describe games, and forecast with a model such as 'davidson'."
        )
    check_playable(event, sims)


def _unrated(event: Event, fit: Fit) -> list[str]:
    unrated = event.ratings.index[event.ratings.isna()]
    if unrated.empty or "white_unrated" not in columns_needed(fit.model):
        return []
    who = "Nobody has a rating" if len(unrated) == len(event.players) else f"No rating for {listing(unrated, 6)}"
    return [f"{who}, so strength is learnt from the results, starting from the middle of the field."]


def _held_fixed(event: Event, model: Model) -> list[str]:
    """A game that is paired in a simulation has its players' own columns, and for the rest those of a real game."""
    games = event.games
    shared = [name for name in sources_of(columns_needed(model)) if name.partition("_")[0] not in ("white", "black")]
    changing = [name for name in shared if name == "round" or (name in games and games[name].nunique() > 1)]
    if not changing:
        return []
    return [
        f"{model.name} reads {listing(changing)}, which the rounds not yet paired keep as in the next listed game, "
        "or else the last. If that matters to the model, these odds are off."
    ]


def _mismatches(event: Event, fit: Fit) -> list[str]:
    def results(games: pd.DataFrame) -> Counter[tuple[str, ...]]:
        return Counter(zip(games["white"], games["black"], games["result"], strict=True))

    real, fitted = results(played(event.games)), results(fit.games)
    notices = []
    if extra := (fitted - real).total():
        notices.append(
            f"The fit has seen {plural(extra, 'result')} that this event doesn't have. "
            "If they are from its later rounds, this forecast looks ahead."
        )
    if unseen := (real - fitted).total():
        notices.append(f"The fit has not seen {plural(unseen, 'result')} of this event, which count only as points.")
    return notices
