"""The fits and simulations behind a forecast's page: how the odds have moved, and what the next round could do."""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats import table as data_formats
from halfpoint.data.games import games_digest
from halfpoint.inference.fit import Fit
from halfpoint.results.story import Picks, Story
from halfpoint.results.timeline import Timeline
from halfpoint.studies.boards import following_the_boards
from halfpoint.studies.previous import roughly
from halfpoint.studies.timeline import timeline
from halfpoint.tournament.forecast import Forecast
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.simulation.conditional import titles_by_results
from halfpoint.tournament.standings import standings_of

MOST_PICKS = 7
EACH_COMBINATION = 600  # simulations at least, which the page's "<0.5%" needs
CHARTED_SIMS = {False: 20_000, True: 2_500}  # by whether each round has to be paired
EFFORT = 3e8  # roughly, the numbers worked through for the picks

_earlier_of: WeakKeyDictionary[Fit, tuple[object, pd.DataFrame]] = WeakKeyDictionary()  # for --watch


def story_of(forecast: Forecast) -> Story:
    picks = None if forecast.stakes.empty else _picks(forecast)
    return Story(forecast, standings_of(forecast.event), _timeline_up_to(forecast), picks)


def _timeline_up_to(forecast: Forecast) -> Timeline | None:
    """By the forecast's own model and method, which has the last two points already. None if there can't be one."""
    fit, event, latest = forecast.odds, forecast.real_event or forecast.event, forecast.round_begun
    if not isinstance(fit, Fit) or not latest or event.games["round"][event.games["status"] == "played"].hasnans:
        return None
    table, chance = forecast.table.rename_axis("player"), forecast.goal.chance
    points = {latest: table.get(f"{chance}_before", table[chance])}
    if f"{chance}_previous" in table:
        points[latest - 1] = table[f"{chance}_previous"].dropna()
    rows = [odds.rename(chance).reset_index().assign(after_round=number) for number, odds in points.items()]
    if min(points):
        sims = min(forecast.sims, CHARTED_SIMS[data_formats.format_of(event.shape).paired_by_results])
        rows.append(_earlier_rounds(fit, event, min(min(points) - 1, event.reached), sims, forecast.top))
    return Timeline(event, pd.concat(rows, ignore_index=True), (), forecast.provenance, forecast.goal)


def _earlier_rounds(fit: Fit, event: Event, last: int, sims: int, top: int) -> pd.DataFrame:
    key = (
        games_digest((then := event.after_round(last)).games),
        then.bulletin.seeding,
        then.rules,
        then.shape,
        sims,
        top,
    )
    if _earlier_of.get(fit, (None,))[0] != key:
        _earlier_of[fit] = key, timeline(then, fit.model, sims=sims, top=top or None, **roughly(fit)).table
    return _earlier_of[fit][1]


def _picks(forecast: Forecast) -> Picks:
    """For as many of the games that matter most as there is time for."""
    event = forecast.event
    plan = format_of(event).plan(event, following_the_boards(forecast.odds, event))
    affordable = int(np.clip(EFFORT / plan.width / (1 if plan.fixed_pairings else 2.5), 20_000, 2_000_000))
    count = min(MOST_PICKS, int(np.log(affordable / EACH_COMBINATION) / np.log(3)))
    games = forecast.stakes.drop_duplicates("game").head(count)
    sims = min(affordable, 3 ** len(games) * max(forecast.sims // 10, EACH_COMBINATION))
    joint, variance = titles_by_results(
        plan, games["game"].tolist(), sims, forecast.about["seed"], forecast.goal.places
    )
    return Picks(games[["white", "black"]], pd.DataFrame(joint, columns=list(event.contest.players)), variance)
