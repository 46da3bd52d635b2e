"""All that a forecast's page shows, with the fits and simulations that it takes beyond the forecast's own."""

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from halfpoint.inference import summaries
from halfpoint.inference.fit import Fit
from halfpoint.publish.ledger import Published, published_of
from halfpoint.publish.page.past_rounds import PastRounds, past_rounds_of
from halfpoint.studies.forecast.result import Forecast
from halfpoint.studies.standings.function import standings
from halfpoint.studies.standings.result import Standings


@dataclass(frozen=True, eq=False)
class PageContent:
    forecast: Forecast
    standings: Standings  # the real ones, with any assumed results marked
    published: Published | None
    past: PastRounds | None = None
    traits: pd.DataFrame | None = None  # by `player` and `parameter`: the quantiles of its prior and its posterior


def first_screen_of(forecast: Forecast, ledger: Path | None) -> PageContent:
    ranks = replace(standings(forecast.as_played), imagined=forecast.real_event and forecast.event)
    return PageContent(forecast, ranks, published_of(forecast.as_played, ledger) if ledger else None)


def content_of(forecast: Forecast, ledger: Path | None) -> PageContent:
    content, fit = first_screen_of(forecast, ledger), forecast.odds if isinstance(forecast.odds, Fit) else None
    return replace(content, past=past_rounds_of(forecast, content.published), traits=summaries.by_player(fit))
