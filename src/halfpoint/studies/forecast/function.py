"""`halfpoint.forecast`."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.load import Loadable, as_event
from halfpoint.inference import runner
from halfpoint.inference.backends.routes import NO_ROUTE
from halfpoint.inference.diagnostics import EXTERNAL, NO_CHAINS
from halfpoint.inference.fit import Fit
from halfpoint.inference.record import provenance_of
from halfpoint.inference.settings import SEED, FitSettings
from halfpoint.models import Model
from halfpoint.models.building.design import sources_of
from halfpoint.models.building.registry import find
from halfpoint.studies.forecast.count_cache import forecast_key
from halfpoint.studies.forecast.fit_notices import has_the_same_results, notify_of_fit
from halfpoint.studies.forecast.in_play.boards import following_the_boards, with_boards_priced
from halfpoint.studies.forecast.in_play.by_hand import Chances
from halfpoint.studies.forecast.previous import previous_odds
from halfpoint.studies.forecast.result import Forecast
from halfpoint.studies.forecast.reweighting import LEAST_SHARE, updated
from halfpoint.studies.forecast.summary import played_out
from halfpoint.studies.shared.arguments import DEFAULT_MODEL, several
from halfpoint.studies.shared.forecastable import (
    check_forecastable,
)
from halfpoint.system.errors import InputError
from halfpoint.system.notices import Notice, Weight, collecting, notify, pass_on
from halfpoint.system.provenance import Provenance
from halfpoint.tournament.odds import Odds
from halfpoint.tournament.settings import SIMS, GoalAsked, SimSettings
from halfpoint.tournament.simulate import chances_of_goals, check_playable

if TYPE_CHECKING:
    from xarray import DataArray

    from halfpoint.tournament.outcomes.tally import OutcomeTally


def forecast(
    event: Loadable,
    fit: "Fit | Model | str | Sequence[Fit | Model | str] | DataArray" = DEFAULT_MODEL,
    *,
    assume: str | Sequence[str] = (),
    top: int | None = None,
    sims: int = SIMS,
    seed: int = SEED,
    goal: GoalAsked | None = None,
    outcomes: bool = False,
    engine: str | os.PathLike[str] | None = None,
    chances: Chances | None = None,
) -> Forecast:
    """Play out the rest of an event under the posterior.

    Parameters
    ----------
    event : an `Event`, or anything that `load` takes.
    fit : a `Fit`, or a model to fit to the event with the default settings. A list of them is stacked into one
        forecast. Or else any tool's chances, as a DataArray with the axes `white` and `black`, labelled by player, and
        `outcome`. Its other axes count draws.
    assume : results such as `"Caruana beats Nepo"`. The table then has `p_win_before` as well.
    top : adds `p_top`, the chance of finishing in so many places. Some rules set it.
    sims : how many tournaments to simulate.
    goal : what the order and the views are about. `"title"`, or `"top"`, which is the default if the rules set it.
        Any other adds `p_goal`: text such as `"points>=7"`, `"rating>=2800"` or `"norm:GM"`, or a function of the
        Dataset that `tournaments` gives, such as `lambda t: t.points >= 7`.
    outcomes : adds each player's rating change, performance and norms, and any board medals.
    engine : a UCI engine's program, for the games in play that have no eval.
    chances : games set by hand, such as `{"Caruana-Nepo": (0.7, 0.3, 0)}`: the first player's win, draw and loss.
    """
    event, assumed = with_boards_priced(as_event(event), engine, chances), several(assume)
    imagined = _assuming(event, assumed) if assumed else None
    settings = SimSettings.for_event(event, sims, seed, top, goal)
    personal = outcomes or (isinstance(goal, str) and settings.chosen(event).reads_games)
    recorded = {"sims": sims, "sims_seed": seed, "rules": event.rules.name, "assumed": assumed or None}
    recorded |= rewards_in(event)
    with collecting() as notices:
        source = source_of(fit)(event, fit, settings.seed, recorded)
        result = _under(source.odds, event, settings, source.about, None if imagined else _tally_for(event, personal))
        change = _odds_a_round_ago(result) if source.may_refit else None
        if imagined:
            result = _what_if(result, imagined, assumed, source.may_refit, _tally_for(imagined, personal))
        by_model = _each_models_own(source.stacked, imagined, result)
    return replace(
        result,
        table=result.table if change is None else result.table.join(change),
        by_model=by_model,
        about={**result.about, **({"top": settings.top} if settings.top else {})},
        notices=(*result.notices, *sorted(dict.fromkeys(notices), key=lambda notice: notice.weight == Weight.CAUTION)),
        provenance=source.provenance,
    )


def _assuming(event: Event, results: Sequence[str]) -> Event:
    from halfpoint.tournament.what_if import assuming

    return assuming(event, results)


def rewards_in(event: Event) -> dict[str, Any]:
    """For a result's record."""
    rules = event.rules
    prizes = {"prizes": list(rules.prizes), "prize_sharing": rules.prize_sharing} if rules.prizes else {}
    return {"ineligible": list(rules.ineligible) or None, **prizes}


def _tally_for(event: Event, personal: bool) -> "OutcomeTally | None":
    """Whoever gives prizes has asked for them."""
    if not personal and not event.rules.prizes:
        return None
    from halfpoint.tournament.outcomes.reckoning import reckoner_of
    from halfpoint.tournament.outcomes.tally import OutcomeTally

    return OutcomeTally(reckoner_of(event), personal)


def _under(
    odds: Odds, event: Event, settings: SimSettings, about: Mapping[str, Any], also: "OutcomeTally | None"
) -> Forecast:
    result = played_out(event, following_the_boards(odds, event), settings, forecast_key(event, odds, settings), also)
    return replace(result, odds=odds, about=about)


def _odds_a_round_ago(now: Forecast) -> pd.DataFrame | None:
    if not now.round_begun or not isinstance(now.odds, Fit):
        return None
    return previous_odds(now.round_begun - 1, now.event, now.odds, now.settings)


def _what_if(
    real: Forecast, imagined: Event, assumed: list[str], may_refit: bool, also: "OutcomeTally | None"
) -> Forecast:
    """The forecast under the assumed results, with the real chances beside it."""
    odds, how = updated(real.odds, imagined, may_refit)
    if how.get("effective_draws", real.odds.size) < LEAST_SHARE * real.odds.size:
        notify(
            "what-if", "Few draws fit the assumed results, and these draws can't be made again here.", Weight.CAUTION
        )
    about = odds.about if isinstance(odds, Fit) and how["update"] == "refitted" else real.about
    result = _under(odds, imagined, real.settings, {**about, "what_if": {"assumed": assumed, **how}}, also)

    before = real.table[[column for goal in real.goals for column in (goal.chance, goal.status)]]
    table = result.table.join(before.add_suffix("_before"))
    table.insert(table.columns.get_loc("p_win_se") + 1, "p_win_before", table.pop("p_win_before"))  # its place in a CSV
    return replace(result, table=table, real_event=real.event)


class _OddsSource(NamedTuple):
    """The chances that a forecast plays with, and how they were made."""

    odds: Odds
    about: dict[str, Any]
    provenance: Provenance
    may_refit: bool
    stacked: Mapping[str, Fit] | None = None


def source_of(fit: object) -> Callable[[Event, Any, int, dict[str, Any]], _OddsSource]:
    return _from_several if isinstance(fit, list | tuple) else _from_chances if hasattr(fit, "dims") else _from_fit


def _from_several(event: Event, given: Sequence[Any], seed: int, recorded: dict[str, Any]) -> _OddsSource:
    from halfpoint.studies.forecast import stacking

    if not given:
        raise InputError("forecast needs one or more fits or models, and the list is empty.")
    sources = [_from_fit(event, each, seed, recorded) for each in given]
    if len(sources) == 1:
        return sources[0]
    fits = stacking.named_apart([cast(Fit, source.odds) for source in sources])
    weights = stacking.stacking_weights(fits, event)
    stack = stacking.Stack.of(list(fits.values()), list(weights.values()))
    models, methods = (
        [replace(fit.model, name=name) for name, fit in fits.items()],
        [fit.method for fit in fits.values()],
    )
    record = provenance_of(models, [event], dict.fromkeys(methods), seed=seed, **recorded).record
    provenance = Provenance(record, tuple(file for source in sources for file in source.provenance.files))
    return _OddsSource(stack, stacking.about_stack(fits, weights, stack, seed), provenance, False, fits)


def _each_models_own(fits: Mapping[str, Fit] | None, imagined: Event | None, blend: Forecast) -> pd.DataFrame | None:
    """The chance of the goal under each model of a stack, by itself."""
    if not fits:
        return None
    columns = {}
    for name, fit in fits.items():
        odds = updated(fit, imagined, may_refit=False)[0] if imagined else fit
        table = chances_of_goals(blend.event, following_the_boards(odds, blend.event), blend.settings)
        columns[name] = table[blend.goal.chance]
    return pd.DataFrame(columns).loc[blend.table.index]


def _from_fit(event: Event, fit: Any, seed: int, recorded: dict[str, Any]) -> _OddsSource:
    if not isinstance(fit, Fit | Model | str | os.PathLike) and not callable(fit):
        raise InputError(
            f"forecast takes a Fit, a model, or a labelled DataArray of chances, not {type(fit).__name__}."
        )
    model = fit.model if isinstance(fit, Fit) else find(fit)
    check_forecastable(model, event)
    if not isinstance(fit, Fit):
        fit = runner.warn(runner.run(model, event, FitSettings(seed=seed), cached=True))
    notify_of_fit(fit, event)
    may_refit = has_the_same_results(fit, event)
    if "white_rating" in sources_of(fit.structure.needs):
        pass_on(Notice("ratings", text, Weight.CAUTION) for text in event.rating_notices)
    return _OddsSource(fit, fit.about, provenance_from(fit, event, **recorded), may_refit)


def _from_chances(event: Event, chances: Any, seed: int, recorded: dict[str, Any]) -> _OddsSource:
    if not hasattr(chances, "dtype"):
        raise InputError("forecast takes one DataArray of chances. For a sampler's draws of parameters, use load_fit.")
    from halfpoint.tournament.given_odds import given_odds

    check_playable(event)
    odds = given_odds(chances, event.players)
    diagnostics: dict[str, Any] = {**NO_CHAINS, **NO_ROUTE, "warnings": []}
    about = {"model": str(chances.name or "given"), "priors": {}, "method": EXTERNAL, "draws": odds.size, "seed": seed}
    provenance = provenance_of([], [event], [EXTERNAL], chances_digest=odds.digest, **recorded)
    return _OddsSource(odds, about | {"diagnostics": diagnostics}, provenance, may_refit=False)


def provenance_from(fit: Fit, event: Event, **settings: Any) -> Provenance:
    """Of a study of this event under this fit, which may be of other games, or from another release."""
    own = fit.record
    made = provenance_of(
        [fit.model], [event], [fit.method], draws=own["draws"], seed=fit.seed, **fit.sampling, **settings
    )
    otherwise = {name: own[name] for name in ("games_digest", "versions") if own[name] != made.record[name]}
    return Provenance({**made.record, **({"fit": otherwise} if otherwise else {})}, (*made.files, *fit.files))
