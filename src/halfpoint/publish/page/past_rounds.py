"""Refit the model before each past round, for the page's chart and its record."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from halfpoint.data.careers.estimates import read_estimates
from halfpoint.data.event import Event
from halfpoint.data.formats import table as data_formats
from halfpoint.data.games import games_digest, in_round_order, outcomes, played
from halfpoint.data.results import CHANCES
from halfpoint.inference.backends.routes import announce_once
from halfpoint.inference.fit import Fit
from halfpoint.studies.forecast.by_round import by_round, odds_at
from halfpoint.studies.forecast.previous import refit_roughly, rough_settings, sims_for_change
from halfpoint.studies.forecast.result import Forecast
from halfpoint.studies.shared.forecastable import check_own_columns, pairs_in_simulations
from halfpoint.studies.shared.refitting import with_labels_resolved
from halfpoint.studies.shared.tasks import Workers
from halfpoint.system.errors import InputError
from halfpoint.tournament.settings import SimSettings
from halfpoint.tournament.simulate import check_playable, next_round

CHARTED_SIMS = {False: 20_000, True: 2_500}  # by whether each round has to be paired
_GAME = ["round", "white", "black", "meeting"]

_last_of: WeakKeyDictionary[Fit, tuple[object, pd.DataFrame, pd.DataFrame]] = WeakKeyDictionary()  # for --watch


@dataclass(frozen=True, eq=False)
class PastRounds:
    """The odds before each round so far."""

    odds: pd.DataFrame  # `after_round`, `player`, and the goal's chance `p`, its `status` and the `sims` behind it
    game_odds: pd.DataFrame  # each finished game's `round`, players, chances and `outcome`, and its `constant` chance


def past_rounds_of(forecast: Forecast) -> PastRounds | None:
    """None if the rounds can't be replayed. The forecast has the last two points of the chart already."""
    fit, event, latest = forecast.odds, forecast.as_played, forecast.round_begun
    if not isinstance(fit, Fit) or not latest or played(event.games)["round"].hasnans:
        return None
    table, goal = forecast.table.rename_axis("player"), forecast.goal
    real = "_before" if forecast.real_event else ""
    now = table[[goal.chance + real, goal.status + real]].set_axis(["p", "status"], axis=1)
    points = [now.reset_index().assign(after_round=latest, sims=forecast.sims)]
    sims = min(forecast.sims, CHARTED_SIMS[data_formats.format_of(event.shape).paired_by_results])
    if f"{goal.chance}_previous" in table:
        previous = table[f"{goal.chance}_previous"].dropna().rename("p")
        points.append(previous.reset_index().assign(after_round=latest - 1, sims=sims_for_change(event, forecast.sims)))
    try:
        charted, game_odds = _rounds_before(
            fit, event, latest, latest - len(points), replace(forecast.settings, sims=sims)
        )
    except InputError as error:  # the forecast itself stands
        announce_once(f"Notice: The page has no chart of the rounds so far. {error}")
        return None
    if len(charted):
        points.append(charted.assign(p=charted[goal.chance], status=charted[goal.status], sims=sims))
    odds = pd.concat(points, ignore_index=True)[["after_round", "player", "p", "status", "sims"]]
    return PastRounds(odds, _against_results(game_odds, event))


def _rounds_before(
    fit: Fit, event: Event, latest: int, last_charted: int, settings: SimSettings
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The odds up to one round, and the chances that were given in each game up to the `latest`."""
    eve = event.after_round(min(latest - 1, event.reached))
    key = (games_digest(eve.games), eve.as_read.seeding, eve.rules, eve.shape, last_charted, settings)
    if _last_of.get(fit, (None,))[0] != key:
        odds, game_odds = pd.DataFrame(), []
        if last_charted >= 0:
            moments = [event.after_round(number) for number in range(min(last_charted, event.reached) + 1)]
            model = with_labels_resolved(fit.model, moments[-1:])
            check_own_columns(model, moments[-1], simulated=pairs_in_simulations(event))
            results = odds_at(moments, model, rough_settings(fit), replace(settings, seed=fit.seed), Workers())
            odds, game_odds = by_round(results), [pd.DataFrame([game for each in results for game in each["games"]])]
        if last_charted < eve.reached:
            check_playable(eve)
            game_odds.append(next_round(eve, refit_roughly(fit, eve)))
        _last_of[fit] = key, odds, pd.concat(game_odds, ignore_index=True)
    return _last_of[fit][1:]


def _against_results(game_odds: pd.DataFrame, event: Event) -> pd.DataFrame:
    def numbered(games: pd.DataFrame) -> pd.DataFrame:
        return games.astype({"round": int}).assign(meeting=games.groupby(_GAME[:3]).cumcount())

    results = played(event.as_ranked.games)
    results = (
        numbered(results).assign(outcome=outcomes(results)).filter([*_GAME, "outcome", "white_halves", "black_halves"])
    )
    game_odds = game_odds.reindex(columns=[*_GAME[:3], *CHANCES])
    both = in_round_order(numbered(game_odds).merge(results, on=_GAME))
    return both.assign(constant=_constant_rates(event)[both["outcome"].to_numpy(int)])


def _constant_rates(event: Event) -> np.ndarray:
    """Those of the backtest's baseline; and for a match between teams, of so many such games."""
    rates, by_lead = np.array(read_estimates().rates[event.speed]), np.ones(1)
    for colour in event.shape.colours or "W":
        by_lead = np.convolve(by_lead, rates if colour == "W" else rates[::-1])
    level = len(by_lead) // 2
    return np.array([by_lead[:level].sum(), by_lead[level], by_lead[level + 1 :].sum()])
