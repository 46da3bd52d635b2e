"""Dates as files write them, and when an event began."""

import re
from calendar import monthrange
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

import numpy as np
import pandas as pd

from halfpoint.data.games import A_YEAR, text_in

_NUMBERS = re.compile(r"\s*(\d{1,4})\W+(\d\d?)\W+(\d{1,4})(?!\d).*")
_YEAR_FIRST = re.compile(r"\s*\d{4}\W")
_ORDERS = ("dmy", "mdy")
_LAST_CENTURY = 69  # from which a year of two digits is of the 1900s, as in POSIX
_RATING_LIMIT = r"(?i)(?:\bu|under|sub|<)[ -]?\d{4}|\d{4}\+"
_DATE_COLUMNS = ("_written_date", "eventdate")

type Span = tuple[date, date]


def first_day(games: pd.DataFrame, stated: str = "", name: str = "") -> Span | None:
    """Find the earliest and the latest that an event's first day can have been.

    With no date, a year in the event's name will do.
    """
    spans = [_span(stated, _ORDERS)]
    for column in filter(games.__contains__, _DATE_COLUMNS):
        written = text_in(games, column).str.replace(r"[ T]\d\d?:.*", "", regex=True)
        by_text = spans_of(written.unique().tolist())
        dated = written[~written.isin([text for text, span in by_text.items() if not span])]
        spans += [by_text[text] for text in _of_first_round(dated, games).unique().tolist()]
    if not any(spans):
        names = re.sub(_RATING_LIMIT, "", " ".join([name, *text_in(games, "event").unique().tolist()]))
        spans = [_span(year, _ORDERS) for year in re.findall(A_YEAR, names)]
    known = list(filter(None, spans))
    return (min(first for first, _ in known), min(last for _, last in known)) if known else None


def _of_first_round(values: pd.Series, games: pd.DataFrame) -> pd.Series:
    """Those of the earliest round that has any, so that no later game bears on what is read from them."""
    rounds = games["round"].loc[values.index].to_numpy(float, na_value=np.inf)
    return values[rounds == rounds.min(initial=np.inf)]


def last_possible_days(column: pd.Series) -> pd.Series:
    """Find the last day that each date can mean: NaT for one that has no year."""
    codes, texts = pd.factorize(column)
    spans = spans_of(texts.tolist()).values()
    return pd.Series(np.array([span and span[1] for span in spans], "datetime64[s]")[codes], column.index)


def spans_of(texts: Sequence[str]) -> dict[str, Span | None]:
    """Read one column's distinct dates, with the day and the month in an order that fits them all, if any does."""
    in_figures = [text for text in texts if not _YEAR_FIRST.match(text) and _readings(text, _ORDERS)]
    orders = [order for order in _ORDERS if all(_readings(text, [order]) for text in in_figures)]
    return {text: _span(text, orders or _ORDERS) for text in texts}


def _span(text: str, orders: Sequence[str]) -> Span | None:
    """The first and the last day that it can mean, since 01/02 reads two ways and a day or a month may be missing."""
    if readings := _readings(text, orders):
        return min(readings), max(readings)
    if not (written := re.search(A_YEAR, text)):
        return None
    year, month = int(written[1]), re.match(r"\s*\d{4}\W(0[1-9]|1[0-2])\b", text)
    first, last = (int(month[1]),) * 2 if month else (1, 12)
    return date(year, first, 1), date(year, last, monthrange(year, last)[1])


def _readings(text: str, orders: Sequence[str]) -> list[date]:
    if not (numbers := _NUMBERS.fullmatch(text)):
        return []
    readings = []
    for order in ["ymd"] if _YEAR_FIRST.match(text) else orders:
        year, month, day = (int(numbers[order.index(part) + 1]) for part in "ymd")
        with suppress(ValueError):
            readings += [date(year if year > 99 else 2000 + year - 100 * (year >= _LAST_CENTURY), month, day)]
    return [day for day in readings if 1800 < day.year < 2200]


def days_of(games: pd.DataFrame) -> pd.Series:
    """Each game's day, as 2022-06-17. It is "" where the date is missing, partial or can be read two ways."""
    days = pd.Series("", games.index, "str")
    for column in filter(games.__contains__, ("date", "utcdate")):
        written = text_in(games, column)
        spans = spans_of(written.unique().tolist())
        known = {text: span[0].isoformat() if span and span[0] == span[1] else "" for text, span in spans.items()}
        days = days.mask(days == "", written.map(known).astype("str"))
    return days


def first_day_as_written(rows: pd.DataFrame, stated: str, name: str) -> Span | None:
    """The same as `first_day`, for rows that are still text, and whose rounds may start again."""
    return first_day(rows.assign(round=pd.NA, _written_date=text_in(rows, "date")), stated, name)
