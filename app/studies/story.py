"""The fits and simulations behind a forecast's page: how the odds have moved, and what the next round could do."""

import numpy as np
import pandas as pd

from halfpoint.inference.fit import Fit
from halfpoint.inference.runner import method_to_refit
from halfpoint.results.story import Picks, Story
from halfpoint.results.timeline import TIMELINE_COLUMNS, Timeline
from halfpoint.studies.boards import following_the_boards
from halfpoint.studies.timeline import timeline
from halfpoint.system.errors import InputError
from halfpoint.tournament.forecast import Forecast
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.simulation.conditional import titles_by_results
from halfpoint.tournament.standings import standings_of

MOST_PICKS = 7
EACH_COMBINATION = 600  # simulations at least, which the page's "<0.5%" needs
EFFORT = 3e8  # roughly, the numbers worked through for the picks


def story_of(forecast: Forecast) -> Story:
    picks = None if forecast.stakes.empty else _picks(forecast)
    return Story(forecast, standings_of(forecast.event), _timeline_up_to(forecast), picks)


def _timeline_up_to(forecast: Forecast) -> Timeline | None:
    """By the forecast's own model and method. None if there can't be one."""
    fit, event, latest = forecast.odds, forecast.real_event or forecast.event, forecast.round_begun
    if not isinstance(fit, Fit) or not latest:
        return None
    try:
        earlier = event.after_round(min(latest - 1, event.reached))
    except InputError:  # some games have no round
        return None
    draws, sims = (
        max(fit.posterior.shape[1] if fit.posterior.sampling else fit.size // 4, 10),
        min(forecast.sims, 20_000),
    )
    before = timeline(
        earlier,
        fit.model,
        method=method_to_refit(fit),
        draws=draws,
        sims=sims,
        seed=fit.seed,
        top=forecast.top or None,
        **fit.posterior.sampling,
    )
    table = forecast.table
    without_what_ifs = {
        name: table.get(f"{name}_before", table[name]) for name in table.columns.intersection(TIMELINE_COLUMNS)
    }
    last = pd.DataFrame(without_what_ifs).rename_axis("player").reset_index().assign(after_round=latest)
    return Timeline(
        event, pd.concat([before.table, last], ignore_index=True), before.notices, before.provenance, forecast.goal
    )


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
    return Picks(games[["white", "black"]], pd.DataFrame(joint, columns=list(event.players)), variance)
