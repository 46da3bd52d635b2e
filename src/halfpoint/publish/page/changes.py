"""How each player's odds have moved lately, for the arrows on the first screen."""

import numpy as np
import pandas as pd

from halfpoint.data.games import played
from halfpoint.inference.fit import Fit
from halfpoint.publish.page.content import PageContent
from halfpoint.publish.page.wording import in_a_sentence
from halfpoint.studies.forecast.odds_view import changes_since
from halfpoint.studies.forecast.previous import previous_odds
from halfpoint.studies.forecast.result import Forecast


def changes_of(content: PageContent) -> tuple[pd.Series, str]:
    """By name; and since when, in words. What was published comes before what is worked out afterwards."""
    forecast, chance = content.forecast, content.forecast.goal.chance
    if forecast.real_event:
        return changes_since(forecast, "_before"), "from the real odds"
    if not (latest := _latest_with_news(forecast)):
        return pd.Series(dtype=float), ""
    since = f"since before {in_a_sentence(forecast.event, latest)}"
    if content.published and len(then := content.published.of(forecast.goal).query("after_round == @latest - 1")):
        return (forecast.table[chance] - then.set_index("player")["p"]).dropna(), since
    if f"{chance}_previous" not in forecast.table or not isinstance(forecast.odds, Fit):
        return pd.Series(dtype=float), ""
    if latest == forecast.round_begun:
        return changes_since(forecast, "_previous").dropna(), since
    if (before := previous_odds(latest - 1, forecast.event, forecast.odds, forecast.settings)) is None:
        return pd.Series(dtype=float), ""
    change = (forecast.table[chance] - before[f"{chance}_previous"]).dropna()
    error = np.hypot(forecast.table[f"{chance}_se"], before[f"{chance}_previous_se"])
    return change.mask(abs(change) < 3 * error[change.index], 0), since


def _latest_with_news(forecast: Forecast) -> int:
    """A round that has begun, but has no result and no position that is priced, has moved nothing yet."""
    begun, games = forecast.round_begun or 0, forecast.games
    has_news = (played(forecast.event.games)["round"] == begun).any() or (games["in_play"] | games["by_hand"]).any()
    return begun if has_news or begun == forecast.after_round else begun - 1
