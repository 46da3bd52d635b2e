"""The careers of one event's players, as they stood on its first day."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.as_read import EventAsRead
from halfpoint.data.careers.estimates import read_estimates
from halfpoint.data.careers.matching import identities, matched
from halfpoint.data.careers.ratings import FAR_FROM_CAREER, doubted_ratings
from halfpoint.data.careers.table import SHIPPED, age_on, as_of, as_table, checked, read_table
from halfpoint.data.cleaning.spelling import words
from halfpoint.system.errors import InputError, listing, plural

NONE, DEFAULT = "none", "default"
YOUNGEST, OLDEST = 3, 105
_KNOWN = ["career", "style", "style_sigma", "form"]


@dataclass(frozen=True, eq=False)
class Known:
    """By the event's name for each player of whom anything is known: the table's name, if any, and the priors."""

    players: pd.DataFrame
    notices: tuple[str, ...] = ()
    of_ratings: tuple[str, ...] = ()  # notices of those that the careers put in doubt


def careers_from(given: Any, folder: Path = Path()) -> Path | pd.DataFrame | None:
    """What `careers=` names: the shipped table, none, a file, or what `halfpoint.careers` made."""
    if given is None or (isinstance(given, str) and given.lower() == DEFAULT):
        return SHIPPED
    if given is False or (isinstance(given, str) and given.lower() == NONE):
        return None
    if isinstance(given, str | os.PathLike):
        if not (path := folder / Path(given).expanduser()).is_file():
            raise InputError(f"There is no table of careers at {path}. `halfpoint careers` makes one; or give 'none'.")
        read_table(path)  # so that a fault shows now, whichever model is fitted
        return path.absolute()
    if not isinstance(table := getattr(given, "table", given), pd.DataFrame):
        raise InputError(f"careers must be a file, 'none', or a table of careers, not {type(given).__name__}.")
    return checked(table, "The table of careers")


def known_of(as_read: EventAsRead, ratings: pd.Series, is_over: bool) -> Known:
    """`ratings` has every player. Rows dated after the first day may hold its results, so they are never used."""
    background, nobody = as_read.background, pd.DataFrame(columns=_KNOWN, dtype=float)
    players = identities(as_read, ratings)
    can_match = players["rating"].notna().any() or (players["fide_id"] != "").any()
    if background.careers is None or not (can_match or background.births):
        return Known(nobody)
    if background.began is None and is_over:
        notice = "No careers are used, since this event has no date, and they may hold its results. Give it one."
        return Known(nobody, (notice,))

    table = as_table(background.careers)
    settings, latest = read_estimates().careers, table["date"].max()
    day = background.began or (latest.date() if len(table) else date.today())
    rows = as_of(table, day, settings)
    found = matched(players, rows)
    agree = found.index[~((found["rating"] - ratings[found.index]).abs() > FAR_FROM_CAREER)]
    of_ratings = tuple(doubted_ratings(as_read, ratings, list(ratings.index.difference(agree))))
    known = found.rename(columns={"name": "career"})[_KNOWN]

    notices = [f"Careers were found for {len(known):,} of {plural(len(players), 'player')}"]
    notices[0] += f", as of {rows['date'].max():%Y-%m-%d}." if len(rows) else f": none is dated by {day}."
    if strangers := [f"{own} as {name}" for own, name in known["career"].items() if not {*words(own)} & {*words(name)}]:
        notices.append(f"By FIDE id alone, since the names differ, these were matched: {listing(strangers, 4)}.")
    if background.began is None and len(known):
        notices.append("This event has no date, so the latest careers are used. If it is in the past, give it one.")
    if births := _credible_births(background.births, players.index, background.began or date.today(), notices):
        known = known.reindex([name for name in players.index if name in known.index or name in births])
        known = known.fillna({"style": 0, "style_sigma": settings.spread})
        ages = age_on(background.began or date.today(), np.array(list(births.values())))
        known.loc[list(births), "form"] = settings.form_at(ages)
        notices.append(f"The form of {plural(len(births), 'player')} starts from their year of birth.")
    return Known(known, tuple(notices), of_ratings)


def _credible_births(births: Mapping[str, int], players: pd.Index, day: date, notices: list[str]) -> dict[str, float]:
    born = pd.Series(dict(births), dtype=float).reindex(players).dropna()
    is_credible = (day.year - born).between(YOUNGEST, OLDEST)
    if slips := [f"{name} in {year:g}" for name, year in born[~is_credible].items()]:
        notices.append(f"These years of birth can't be right, and are not used: {listing(slips, 4)}.")
    return born[is_credible].to_dict()
