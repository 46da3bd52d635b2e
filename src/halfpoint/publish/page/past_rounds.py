"""What a forecast's own model would have said before each round so far, for its page."""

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
from halfpoint.publish.page.content import History
from halfpoint.studies.forecast.previous import refit_roughly, roughly, sims_for_change
from halfpoint.studies.forecast.result import Forecast
from halfpoint.studies.timeline import timeline
from halfpoint.system.errors import InputError
from halfpoint.tournament.simulate import check_playable, next_round

CHARTED_SIMS = {False: 20_000, True: 2_500}  # by whether each round has to be paired
_GAME = ["round", "white", "black", "meeting"]

_earlier_of: WeakKeyDictionary[Fit, tuple[object, pd.DataFrame, pd.DataFrame]] = WeakKeyDictionary()  # for --watch


def history_of(forecast: Forecast) -> History | None:
    """The forecast has the last two points already. None if there can't be one."""
    fit, event, latest = forecast.odds, forecast.real_event or forecast.event, forecast.round_begun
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
        earlier, said = _earlier_rounds(fit, event, latest, latest - len(points), sims, forecast.top)
    except InputError as error:  # the forecast itself stands
        announce_once(f"Notice: The page has no chart of the rounds so far. {error}")
        return None
    if len(earlier):
        points.append(earlier.assign(p=earlier[goal.chance], status=earlier[goal.status], sims=sims))
    odds = pd.concat(points, ignore_index=True)[["after_round", "player", "p", "status", "sims"]]
    return History(odds, _against_results(said, event))


def _earlier_rounds(
    fit: Fit, event: Event, latest: int, last_charted: int, sims: int, top: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The odds up to one round, and the chances that were given in each game up to the `latest`."""
    eve = event.after_round(min(latest - 1, event.reached))
    key = (games_digest(eve.games), eve.as_read.seeding, eve.rules, eve.shape, last_charted, sims, top)
    if _earlier_of.get(fit, (None,))[0] != key:
        odds, said = pd.DataFrame(), []
        if last_charted >= 0:
            then = event.after_round(min(last_charted, event.reached))
            charted = timeline(then, fit.model, sims=sims, top=top or None, **roughly(fit))
            odds, said = charted.table, [charted.said]
        if last_charted < eve.reached:
            check_playable(eve, sims)
            said.append(next_round(eve, refit_roughly(fit, eve)))
        _earlier_of[fit] = key, odds, pd.concat(said, ignore_index=True)
    return _earlier_of[fit][1:]


def _against_results(said: pd.DataFrame, event: Event) -> pd.DataFrame:
    def numbered(games: pd.DataFrame) -> pd.DataFrame:
        return games.astype({"round": int}).assign(meeting=games.groupby(_GAME[:3]).cumcount())

    results = played(event.as_ranked.games)
    results = (
        numbered(results).assign(outcome=outcomes(results)).filter([*_GAME, "outcome", "white_halves", "black_halves"])
    )
    said = said.reindex(columns=[*_GAME[:3], *CHANCES])
    both = in_round_order(numbered(said).merge(results, on=_GAME))
    return both.assign(constant=_constant_rates(event)[both["outcome"].to_numpy(int)])


def _constant_rates(event: Event) -> np.ndarray:
    """Those of the backtest's baseline; and for a match between teams, of so many such games."""
    rates, by_lead = np.array(read_estimates().rates[event.speed]), np.ones(1)
    for colour in event.shape.colours or "W":
        by_lead = np.convolve(by_lead, rates if colour == "W" else rates[::-1])
    level = len(by_lead) // 2
    return np.array([by_lead[:level].sum(), by_lead[level], by_lead[level + 1 :].sum()])
