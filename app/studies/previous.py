"""The odds as they stood a round earlier, from which a forecast gives each player's change."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats.table import format_of
from halfpoint.data.games import games_digest, played
from halfpoint.inference import runner
from halfpoint.inference.fit import Fit
from halfpoint.studies.choices import for_a_study
from halfpoint.studies.what_if import likelihoods, resampled
from halfpoint.system.errors import InputError
from halfpoint.tournament.odds import Odds, thinned
from halfpoint.tournament.simulate import check_playable, headline

LEAST_SHARE = 0.5  # of the draws that must stay effective. Undoing games needs more than assuming them does
FEWEST_SIMS, MOST_SIMS = 2_000, 25_000
FEW_BATCHES = 10  # since so few simulations would spend their time in starting each
FEW_DRAWS = 250  # in each chain

_last_of: WeakKeyDictionary[Fit, tuple[object, pd.DataFrame]] = WeakKeyDictionary()  # since --watch asks at every move


def odds_after(number: int, event: Event, fit: Fit, sims: int, seed: int, top: int) -> pd.DataFrame | None:
    """`p_win_previous`, and so on. `fit` is of all the event's results. None if that round has no forecast."""
    try:
        check_playable(then := event.after_round(number), sims)
    except InputError:
        return None
    key = (games_digest(then.games), then.bulletin.seeding, then.rules, then.shape, sims, seed, top)
    if _last_of.get(fit, (None,))[0] != key:
        sims = sims_for_change(then, sims)
        odds = _posterior_then(fit, event, then, number)
        table = headline(then, odds, sims, seed, min(top, len(then.contest.players)), FEW_BATCHES)
        names = {f"{goal}{error}": f"{goal}_previous{error}" for goal in ("p_win", "p_top") for error in ("", "_se")}
        _last_of[fit] = key, table.filter(list(names)).rename(columns=names)
    return _last_of[fit][1]


def sims_for_change(event: Event, sims: int) -> int:
    share = 8 if format_of(event.shape).paired_by_results else 4
    return int(np.clip(sims // share, min(sims, FEWEST_SIMS), MOST_SIMS))


def _posterior_then(fit: Fit, event: Event, then: Event, number: int) -> Odds:
    """Each draw is weighted against the later games' likelihood. If too few then count, the model is fitted again."""
    games = played(event.games)
    later = games[games["round"] > number]
    if later.empty:
        return fit
    some = thinned(fit, len(later))
    weights, effective = likelihoods(some, later, power=-1)
    if fit.size > 1 and effective >= LEAST_SHARE * some.size:
        return resampled(some, weights)
    return refit_roughly(fit, then, is_short=format_of(then.shape).paired_by_results)


def refit_roughly(fit: Fit, then: Event, is_short: bool = True) -> Fit:
    settings = roughly(fit, is_short)
    method, draws, seed = settings.pop("method"), settings.pop("draws"), settings.pop("seed")
    return runner.run(for_a_study(fit.model, then), then, method, draws, seed, settings, cached=True)


def roughly(fit: Fit, is_short: bool = True) -> dict[str, Any]:
    """The settings for fitting an earlier round, whose odds are shown only in whole points or on a chart."""
    method, sampling = runner.method_to_refit(fit), dict(fit.posterior.sampling)
    draws = max(fit.posterior.shape[1] if sampling else fit.size // 4, 10)
    if method == "nuts" and is_short:
        draws, sampling = min(draws, FEW_DRAWS), sampling | {"chains": 2}
    return {"method": method, "draws": draws, "seed": fit.seed, **sampling}
