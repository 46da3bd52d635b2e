"""The odds as they stood a round earlier, from which a forecast gives each player's change."""

import json
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats.table import format_of
from halfpoint.inference import runner
from halfpoint.inference.fit import Fit
from halfpoint.inference.settings import FitSettings
from halfpoint.studies.forecast.count_cache import forecast_key
from halfpoint.studies.forecast.reweighting import likelihoods, resampled
from halfpoint.studies.shared.refitting import for_a_study, settings_to_refit
from halfpoint.studies.shared.tasks import event_digest
from halfpoint.system import cache
from halfpoint.system.errors import InputError
from halfpoint.tournament.odds import Odds, thinned
from halfpoint.tournament.settings import SimSettings
from halfpoint.tournament.simulate import chances_of_goals, check_playable
from halfpoint.tournament.simulation.plan import FEW_BATCHES

LEAST_SHARE = 0.5  # of the draws that must stay effective. Undoing games needs more than assuming them does
FEWEST_SIMS, MOST_SIMS = 2_000, 25_000
FEW_DRAWS = 250  # in each chain

type Columns = dict[str, dict[str, float]]  # by column, and then by name


_last_of: WeakKeyDictionary[Fit, tuple[object, Columns]] = WeakKeyDictionary()  # since --watch asks at every move


def previous_odds(number: int, event: Event, fit: Fit, settings: SimSettings) -> pd.DataFrame | None:
    """`p_win_previous`, and so on. `fit` is of all the event's results. None if that round has no forecast."""
    try:
        then = event.after_round(number)
    except InputError:
        return None
    if _last_of.get(fit, (None,))[0] != (asked := (event_digest(then), settings)):
        key = (whole := forecast_key(then, fit, settings)) and cache.digest("previous", whole)
        if not (kept := cache.fetch(key)):
            cache.keep(key, kept := json.dumps(_worked_out(number, event, then, fit, settings)).encode())
        _last_of[fit] = asked, json.loads(kept)
    return pd.DataFrame(columns).rename_axis("name") if (columns := _last_of[fit][1]) else None


def _worked_out(number: int, event: Event, then: Event, fit: Fit, settings: SimSettings) -> Columns:
    try:
        check_playable(then)
    except InputError:
        return {}
    fewer = replace(settings, sims=sims_for_change(then, settings.sims))
    table = chances_of_goals(then, _posterior_then(fit, event, then, number), fewer, FEW_BATCHES)
    chances = [goal.chance for goal in settings.goals(then).values()]
    names = {f"{chance}{error}": f"{chance}_previous{error}" for chance in chances for error in ("", "_se")}
    return table.filter(list(names)).rename(columns=names).to_dict()


def sims_for_change(event: Event, sims: int) -> int:
    share = 8 if format_of(event.shape).paired_by_results else 4
    return int(np.clip(sims // share, min(sims, FEWEST_SIMS), MOST_SIMS))


def _posterior_then(fit: Fit, event: Event, then: Event, number: int) -> Odds:
    """Each draw is weighted against the later games' likelihood. If too few then count, the model is fitted again."""
    games = fit.bound.played(event)
    later = games[games["round"] > number]
    if set(then.players) - set(event.players):  # someone has since left, and their results with them
        return refit_roughly(fit, then)
    if later.empty:
        return fit
    some = thinned(fit, len(later))
    weights, effective = likelihoods(some, later, power=-1)
    if fit.size > 1 and effective >= LEAST_SHARE * some.size:
        return resampled(some, weights)
    return refit_roughly(fit, then, is_short=format_of(then.shape).paired_by_results)


def refit_roughly(fit: Fit, then: Event, is_short: bool = True) -> Fit:
    return runner.run(for_a_study(fit.model, then), then, rough_settings(fit, is_short), cached=True)


def rough_settings(fit: Fit, is_short: bool = True) -> FitSettings:
    """The settings for fitting an earlier round, whose odds are shown only in whole points or on a chart."""
    settings = settings_to_refit(fit)
    draws = max(fit.shape[1] if fit.sampling else fit.size // 4, 10)
    if settings.method == "nuts" and is_short:
        return replace(settings, draws=min(draws, FEW_DRAWS), sampling={**settings.sampling, "chains": 2})
    return replace(settings, draws=draws)
