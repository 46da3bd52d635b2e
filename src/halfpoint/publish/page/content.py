"""All that a forecast's page shows, with the fits and simulations that it takes beyond the forecast's own."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.inference import summaries
from halfpoint.inference.fit import Fit
from halfpoint.publish.page.past_rounds import PastRounds, past_rounds_of
from halfpoint.publish.page.replay import replay_of, why_no_replay
from halfpoint.studies.forecast.in_play.boards import following_the_boards
from halfpoint.studies.forecast.result import Forecast
from halfpoint.studies.standings.function import standings
from halfpoint.studies.standings.result import Standings
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.goals.conditional import OddsByResults, odds_by_results


@dataclass(frozen=True, eq=False)
class Picks:
    """The odds under every combination of results in some games."""

    games: pd.DataFrame
    odds: OddsByResults
    why: str  # no other game can be set


@dataclass(frozen=True, eq=False)
class Replay:
    """Every game that is left, and what a browser needs to play them."""

    games: pd.DataFrame
    data: Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class PageContent:
    forecast: Forecast
    standings: Standings  # the real ones, with any assumed results marked
    past: PastRounds | None
    scenarios: Picks | Replay | None
    traits: pd.DataFrame  # by `player` and `parameter`: the quantiles of its prior and of its posterior


MOST_PICKS = 7
EACH_COMBINATION = 600  # simulations at least, which the page's "<0.5%" needs
EFFORT = 3e8  # roughly, the numbers worked through for the picks


def content_of(forecast: Forecast) -> PageContent:
    ranks = replace(standings(forecast.as_played), imagined=forecast.real_event and forecast.event)
    fit = forecast.odds if isinstance(forecast.odds, Fit) else None
    return PageContent(forecast, ranks, past_rounds_of(forecast), _scenarios(forecast), summaries.by_player(fit))


def _scenarios(forecast: Forecast) -> Picks | Replay | None:
    event = forecast.event
    if why := why_no_replay(event, forecast.goal, forecast.odds):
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
    odds = odds_by_results(plan, forecast.goal, games["game"].tolist(), sims, forecast.about["seed"])
    return Picks(games[["white", "black"]], odds, why)
