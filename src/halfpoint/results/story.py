"""All that a forecast's page shows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.tournament.forecast import Forecast
from halfpoint.tournament.standings import Standings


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
