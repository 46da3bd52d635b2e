"""How well an event's draws fit each speed; and with its games a day, which speed it has if it states none."""

import numpy as np
import pandas as pd

from halfpoint.data.careers.estimates import Defaults, Estimates, read_estimates
from halfpoint.data.games import SIDES, pairings, played, seats, text_in
from halfpoint.data.reading.columns import ISO_DATE
from halfpoint.data.results import DRAW
from halfpoint.data.speeds import BLITZ, CLASSICAL, RAPID
from halfpoint.system.notices import notify

ODD, VERY_ODD = 2.5, 3.5  # standard deviations: the first beyond those of the speed that fits best
NO_CAREERS = pd.DataFrame(columns=["style", "style_sigma"], dtype=float)
_FEWEST_GAMES, _MOST_GAMES = 10, 5_000
_SHIFTS = np.linspace(-4, 4, 161)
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


def doubt_about_speed(games: pd.DataFrame, speed: str, careers: pd.DataFrame, estimates: Estimates) -> str:
    """Word a warning if the share of draws doesn't fit this speed. It is "" if it does."""
    if (games := _rated(games)).empty:
        return ""
    expected, oddness = _surprise(games, careers, estimates.defaults["davidson"][speed], estimates.careers.spread)
    if oddness < ODD:
        return ""
    others = _oddness_by_speed(games, careers, estimates)
    best = min(others, key=others.__getitem__)
    another_fits = oddness**2 - others[best] ** 2 >= ODD**2
    if not another_fits and oddness < VERY_ODD:
        return ""
    mend = f"If they were {best}, give --speed {best}. Otherwise" if another_fits else "If that is no accident,"
    return (
        f"{(games['result'] == DRAW).mean():.0%} of the games were drawn, where {speed} chess between these "
        f"players has {expected:.0%}. {mend} --prior 'event=Normal(0, 0.4)' lets the draw rate follow them."
    )


def _oddness_by_speed(games: pd.DataFrame, careers: pd.DataFrame, estimates: Estimates) -> dict[str, float]:
    """How many standard deviations the draws are from what each speed expects; 0 with too few rated games to say."""
    games, spread = _rated(games), estimates.careers.spread
    by_speed = estimates.defaults["davidson"].items()
    return {speed: _surprise(games, careers, own, spread)[1] if len(games) else 0 for speed, own in by_speed}


def _rated(games: pd.DataFrame) -> pd.DataFrame:
    """With no ratings, no draw rate is expected of any speed."""
    games = played(games).dropna(subset=["white_rating", "black_rating"])
    return games.iloc[:: len(games) // _MOST_GAMES + 1] if len(games) >= _FEWEST_GAMES else games.head(0)


def _surprise(games: pd.DataFrame, careers: pd.DataFrame, defaults: Defaults, spread: float) -> tuple[float, float]:
    """The share of draws that the priors expect, and how many standard deviations from it the results are.

    The priors let the whole event's log odds of a draw shift a little. The distance is the root of twice the log
    likelihood that the best shift gains when it is free of them.
    """
    styles = sum(games[side].map(careers["style"]).fillna(0).to_numpy(float) for side in SIDES)
    white, black = (games[f"{side}_rating"].to_numpy() for side in SIDES)
    draw = defaults.curve.chances(white - black, (white + black) / 2, defaults.style_carry * styles)[1].clip(
        1e-9, 1 - 1e-9
    )

    shares = seats(games)["name"].value_counts() / len(games)
    widths = defaults.style_width(careers["style_sigma"].reindex(shares.index).fillna(spread).to_numpy(float))
    variance = defaults.event**2 + defaults.shared["draws"][1] ** 2 + ((shares * widths) ** 2).sum()

    log_odds = np.log(draw / (1 - draw))[:, None] + _SHIFTS
    log_likelihood = (log_odds * (games["result"] == DRAW).to_numpy()[:, None] - np.logaddexp(0, log_odds)).sum(axis=0)
    gain = log_likelihood.max() - (log_likelihood - _SHIFTS**2 / (2 * variance)).max()
    return float(draw.mean()), float(np.sqrt(2 * gain))


def speed_by_pace(games: pd.DataFrame) -> str:
    """Find the likeliest speed, given the games a day and the share of draws. "" if that is classical."""
    if "date" not in games:
        return ""
    dated = pairings(games)[lambda games: text_in(games, "date").str.fullmatch(ISO_DATE)]
    if not (sat := seats(dated, shared=["date"])).duplicated(["date", "name"]).any():
        return ""
    in_a_day = sat.groupby(["date", "name"]).size().groupby("date").median()
    if (busy_days := in_a_day[in_a_day >= BUSY]).empty:
        return ""
    table = _OVER_SEVERAL_DAYS if len(busy_days) > 1 else _ON_ONE_DAY
    unlikely = table[max(least for least in table if least <= busy_days.max())]
    oddness = _oddness_by_speed(games, NO_CAREERS, read_estimates())
    if (speed := min(unlikely, key=lambda speed: unlikely[speed] + oddness[speed] ** 2)) == CLASSICAL:
        return ""
    notify(
        "speed",
        f"The speed is {speed}, by its {busy_days.max():.0f} games a day and its share of draws. "
        "If it is not, give --speed.",
    )
    return speed
