"""The fits and simulations behind a forecast's page."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.inference import curves
from halfpoint.inference.fit import Fit
from halfpoint.publish.page.past_rounds import history_of
from halfpoint.studies.forecast.boards import following_the_boards
from halfpoint.studies.forecast.result import Forecast
from halfpoint.studies.standings.result import Standings, standings_of
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.replay import replay_of, why_no_replay
from halfpoint.tournament.simulation.conditional import titles_by_results


@dataclass(frozen=True, eq=False)
class Picks:
    """The odds under every combination of results in some games, counted in base 3 with the first game highest."""

    games: pd.DataFrame
    titles: pd.DataFrame  # the chance of each combination together with each player's title
    variance: np.ndarray  # of each combination's simulated chance
    why: str  # no other game can be set


@dataclass(frozen=True, eq=False)
class Replay:
    """Every game that is left, and what a browser needs to play them."""

    games: pd.DataFrame
    data: Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class History:
    """What was said before each round so far."""

    odds: pd.DataFrame  # `after_round`, `player`, and the goal's chance `p`, its `status` and the `sims` behind it
    said: pd.DataFrame  # each finished game's `round`, players, chances and `outcome`, and its `constant` chance


@dataclass(frozen=True, eq=False)
class Story:
    forecast: Forecast
    standings: Standings  # the real ones, with any assumed results marked
    history: History | None
    scenarios: Picks | Replay | None
    traits: pd.DataFrame  # by `player` and `parameter`: the quantiles of its prior and of its posterior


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
