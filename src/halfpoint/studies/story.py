"""The fits and simulations behind a forecast's page."""

from dataclasses import replace

import numpy as np
import pandas as pd

from halfpoint.inference import curves
from halfpoint.inference.fit import Fit
from halfpoint.results.story import Picks, Replay, Story
from halfpoint.studies.boards import following_the_boards
from halfpoint.studies.said import history_of
from halfpoint.tournament.forecast import Forecast
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.replay import replay_of, why_no_replay
from halfpoint.tournament.simulation.conditional import titles_by_results
from halfpoint.tournament.standings import standings_of

MOST_PICKS = 7
EACH_COMBINATION = 600  # simulations at least, which the page's "<0.5%" needs
EFFORT = 3e8  # roughly, the numbers worked through for the picks


def story_of(forecast: Forecast) -> Story:
    standings = standings_of(forecast.real_event or forecast.event)
    standings = replace(standings, imagined=forecast.event) if forecast.real_event else standings
    posterior = forecast.odds if isinstance(forecast.odds, Fit) else None
    return Story(forecast, standings, history_of(forecast), _scenarios(forecast), curves.by_player(posterior))


def _scenarios(forecast: Forecast) -> Picks | Replay | None:
    event = forecast.event
    if why := why_no_replay(event):
        return None if forecast.stakes.empty else _picks(forecast, why)
    if forecast.is_over:
        return None
    return Replay(*replay_of(event, following_the_boards(forecast.odds, event), forecast.odds))


def _picks(forecast: Forecast, why: str) -> Picks:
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
    titles = pd.DataFrame(joint, columns=list(event.as_ranked.players))
    return Picks(games[["white", "black"]], titles, variance, why)
