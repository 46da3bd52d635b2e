"""The games that came before an event, for a model that follows players from one event to the next."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from halfpoint.data.as_read import EventAsRead
from halfpoint.data.cleaning.events import EVERY_EVENT
from halfpoint.data.cleaning.spelling import same_people
from halfpoint.data.event import Event
from halfpoint.data.games import SIDES, YEAR, played, players_in, years_of
from halfpoint.data.load import load
from halfpoint.data.reading.columns import ISO_DATE
from halfpoint.system.errors import plural
from halfpoint.system.notices import Notice, Weight


def as_one(events: Sequence[Event]) -> Event:
    """Join these events' played games, with one spelling for each player."""
    tables = []
    for number, event in enumerate(events):
        games = played(event.games).assign(event=event.name)
        games = games.assign(**{YEAR: years_of(games)}, event=f"Event {number}")
        tables.append(games.drop(columns=["status", "colours_known"], errors="ignore"))
    return load(pd.concat(tables, ignore_index=True), event=EVERY_EVENT)


def with_history(event: Event, collection: Event) -> Event:
    """Give an event those of the collection's games that came before it, under its spellings of the names."""
    games, own = played(collection.games), event.games.assign(event=event.name)
    first_day, first_year = _dates(own).min(), years_of(own).min()
    if pd.isna(first_year):
        return event
    in_earlier_year = (years_of(games) < first_year).fillna(False)
    past = games[in_earlier_year | (pd.notna(first_day) & (_dates(games) < str(first_day)))]
    if past.empty:
        return event
    spellings = same_people(sorted(players_in(past)), event.players)
    past = past.assign(**{side: past[side].replace(spellings) for side in SIDES}, **{YEAR: years_of(past)})
    text = (
        f"A model that follows players over the years still learns from {plural(len(past), 'earlier game')}, "
        f"in which {len(spellings)} of these {len(event.players)} players appear."
    )
    as_read = replace(
        event.as_read, history=past, notices=(*event.as_read.notices, Notice("history", text, Weight.REMARK))
    )
    return replace(event, as_read=as_read, files=tuple(dict.fromkeys([*event.files, *collection.files])))


def after_its_history(event: Event) -> Event:
    """The earlier games and the event's own, as one collection."""
    if (history := event.as_read.history) is None:
        return event
    own = event.games.assign(**{YEAR: years_of(event.games.assign(event=event.name))})
    roster = (*event.players, *sorted(players_in(history).difference(event.players)))
    return Event(EventAsRead(event.name, roster, pd.concat([history, own], ignore_index=True)), event.files)


def _dates(games: pd.DataFrame) -> pd.Series:
    dates = games["date"].astype("str") if "date" in games else pd.Series(None, games.index, "str")
    return dates.where(dates.str.fullmatch(ISO_DATE))
