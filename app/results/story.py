"""All that a forecast's page shows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from halfpoint.results.timeline import Timeline
from halfpoint.tournament.forecast import Forecast
from halfpoint.tournament.standings import Standings


@dataclass(frozen=True, eq=False)
class Picks:
    """The odds under every combination of results in some games, counted in base 3 with the first game highest."""

    games: pd.DataFrame
    titles: pd.DataFrame  # the chance of each combination together with each player's title
    variance: np.ndarray  # of each combination's simulated chance


@dataclass(frozen=True, eq=False)
class Story:
    forecast: Forecast
    standings: Standings
    timeline: Timeline | None
    picks: Picks | None
