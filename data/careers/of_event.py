"""The careers of one event's players, as they stood on its first day."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.as_read import Background, EventAsRead
from halfpoint.data.careers.estimates import read_estimates
from halfpoint.data.careers.matching import identities, matched
from halfpoint.data.careers.ratings import FAR_FROM_CAREER, report_doubted_ratings
from halfpoint.data.careers.table import SHIPPED, age_on, as_table, careers_on, checked, read_table
from halfpoint.data.cleaning.spelling import words
from halfpoint.system.errors import InputError, listing, plural
from halfpoint.system.notices import Notice, collecting, notify, remark

NONE, DEFAULT = "none", "default"
YOUNGEST, OLDEST = 3, 105
_PRIORS = ["style", "style_sigma", "form"]
_UNKNOWN = pd.DataFrame(columns=["career", *_PRIORS], dtype=float)


@dataclass(frozen=True, eq=False)
class EventCareers:
    """What the table of careers and the years of birth say of an event's players."""

    players: pd.DataFrame  # by the event's name for each of whom anything is known: the table's name, and the priors
    notices: tuple[Notice, ...] = ()
    rating_notices: tuple[Notice, ...] = ()  # of ratings that the careers put in doubt


def careers_from(given: Any) -> Path | pd.DataFrame | None:
    """What `careers=` names: the shipped table, none, a file, or what `halfpoint.careers` made."""
    if given is None or (isinstance(given, str) and given.lower() == DEFAULT):
        return SHIPPED
    if given is False or (isinstance(given, str) and given.lower() == NONE):
        return None
    if isinstance(given, str | os.PathLike):
        if not (path := Path(given).expanduser()).is_file():
            raise InputError(f"There is no table of careers at {path}. `halfpoint careers` makes one; or give 'none'.")
        read_table(path)  # so that a fault shows now, whichever model is fitted
        return path.absolute()
    if not isinstance(table := getattr(given, "table", given), pd.DataFrame):
        raise InputError(f"careers must be a file, 'none', or a table of careers, not {type(given).__name__}.")
    return checked(table, "The table of careers")


def careers_of(as_read: EventAsRead, ratings: pd.Series, is_over: bool) -> EventCareers:
    """Find the career of each player in `ratings`, as of the first day, since later rows may hold the results."""
    background, players = as_read.background, identities(as_read, ratings)
    can_match = players["rating"].notna().any() or (players["fide_id"] != "").any()
    if background.careers is None or not (can_match or background.births):
        return EventCareers(_UNKNOWN)
    if background.began is None and is_over:
        text = "No careers are used, since this event has no date, and they may hold its results. Give it one."
        return EventCareers(_UNKNOWN, (Notice("careers", text),))

    with collecting() as notices:
        found = _matching_rows(players, background.careers, background.began)
        priors = pd.DataFrame({"career": found["name"], **{name: found[name] for name in _PRIORS}})
        careers = _with_form_by_age(priors, players.index, background)
    with collecting() as rating_notices:
        given = ratings.to_dict()
        agree = [name for name, rating in found["rating"].items() if not abs(rating - given[name]) > FAR_FROM_CAREER]
        report_doubted_ratings(as_read, ratings, list(ratings.index.difference(agree)))
    return EventCareers(careers, tuple(notices), tuple(rating_notices))


def _matching_rows(players: pd.DataFrame, careers: Path | pd.DataFrame, began: date | None) -> pd.DataFrame:
    table = as_table(careers)
    day = began or (table["date"].max().date() if len(table) else date.today())
    rows = careers_on(careers, day, read_estimates().careers)
    found = matched(players, rows)
    when = f", as of {rows['date'].max():%Y-%m-%d}" if len(rows) else f": none is dated by {day}"
    remark("careers", f"Careers were found for {len(found):,} of {plural(len(players), 'player')}{when}.")
    if strangers := [f"{own} as {name}" for own, name in found["name"].items() if not {*words(own)} & {*words(name)}]:
        notify("careers", f"By FIDE id alone, since the names differ, these were matched: {listing(strangers, 4)}.")
    if began is None and len(found):
        notify("careers", "This event has no date, so the latest careers are used. If it is in the past, give it one.")
    return found


def _with_form_by_age(careers: pd.DataFrame, players: pd.Index, background: Background) -> pd.DataFrame:
    day, settings = background.began or date.today(), read_estimates().careers
    if not background.births or not (births := _credible_births(background.births, players, day)):
        return careers
    careers = careers.reindex([name for name in players if name in careers.index or name in births])
    careers = careers.fillna({"style": 0, "style_sigma": settings.spread})
    careers.loc[list(births), "form"] = settings.form_at(age_on(day, np.array(list(births.values()))))
    remark("careers", f"The form of {plural(len(births), 'player')} starts from their year of birth.")
    return careers


def _credible_births(births: Mapping[str, int], players: pd.Index, day: date) -> dict[str, float]:
    born = pd.Series(dict(births), dtype=float).reindex(players).dropna()
    is_credible = (day.year - born).between(YOUNGEST, OLDEST)
    if slips := [f"{name} in {year:g}" for name, year in born[~is_credible].items()]:
        notify("careers", f"These years of birth can't be right, and are not used: {listing(slips, 4)}.")
    return born[is_credible].to_dict()
