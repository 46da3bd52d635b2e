"""The speed of an event that states none, from how many games its players have in a day."""

import pandas as pd

from halfpoint.data.careers.draw_rate import NO_CAREERS, oddness_by_speed
from halfpoint.data.careers.estimates import read_estimates
from halfpoint.data.games import pairings, seats, text_in
from halfpoint.data.reading.columns import ISO_DATE
from halfpoint.data.speeds import BLITZ, CLASSICAL, RAPID

BUSY = 3  # games in a day

# How unlikely each speed is beforehand, as twice the log of the odds against it, from so many games in a day on.
_OVER_SEVERAL_DAYS = {
    8: {BLITZ: 0, RAPID: 8, CLASSICAL: 16},
    4: {RAPID: 0, BLITZ: 4, CLASSICAL: 12},
    BUSY: {CLASSICAL: 0, RAPID: 1, BLITZ: 10},
}
# Many files give every game the first day's date. So on one day alone, it takes the draws to rule out classical chess.
_ON_ONE_DAY = {
    7: {CLASSICAL: 0, BLITZ: 2, RAPID: 4},
    BUSY: {CLASSICAL: 0, RAPID: 5, BLITZ: 6},
}


def speed_by_pace(games: pd.DataFrame, notices: list[str]) -> str:
    """The likeliest, given the dates and the share of draws. "" if that is classical."""
    if "date" not in games:
        return ""
    dated = pairings(games)[lambda games: text_in(games, "date").str.fullmatch(ISO_DATE)]
    in_a_day = seats(dated, shared=["date"]).groupby(["date", "name"]).size().groupby("date").median()
    if (busy_days := in_a_day[in_a_day >= BUSY]).empty:
        return ""
    table = _OVER_SEVERAL_DAYS if len(busy_days) > 1 else _ON_ONE_DAY
    unlikely = table[max(least for least in table if least <= busy_days.max())]
    oddness = oddness_by_speed(games, NO_CAREERS, read_estimates())
    if (speed := min(unlikely, key=lambda speed: unlikely[speed] + oddness[speed] ** 2)) == CLASSICAL:
        return ""
    notices.append(
        f"The speed is {speed}, by its {busy_days.max():.0f} games a day and its share of draws. "
        "If it is not, give --speed."
    )
    return speed
