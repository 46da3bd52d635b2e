"""Which events a backtest can replay."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats import table as data_formats
from halfpoint.data.games import played
from halfpoint.data.load import Loadable, load
from halfpoint.data.sources.gather import events_in
from halfpoint.studies.shared.arguments import several
from halfpoint.system.cache import digest
from halfpoint.system.errors import InputError, listing
from halfpoint.system.notices import collecting, notify, pass_on, remark
from halfpoint.tournament.simulate import check_playable


def load_events(sources: Loadable | Sequence[Loadable], rules: Any = None) -> Iterable[Event]:
    for source in [sources] if isinstance(sources, pd.DataFrame) else several(sources):
        if isinstance(source, Event) and rules is not None:
            raise InputError("An Event has its rules already. Give them to `load`, or give `backtest` the file.")
        if isinstance(source, str | os.PathLike) and (folder := Path(source).expanduser()).is_dir():
            yield from (load(file, rules=rules) for file in events_in(folder))
        else:
            yield source if isinstance(source, Event) else load(source, rules=rules)


def replayable(events: Iterable[Event]) -> list[Event]:
    """The user is told of each that is left out."""
    distinct: dict[str, Event] = {}
    with collecting() as notices:
        for event in map(_as_scheduled, events):
            key = digest(event.games[["round", "white", "black", "result"]])
            if reason := "it was given twice" if key in distinct else _why_not(event):
                notify("events", f"Left out {event.name}: {reason}.")
            else:
                distinct[key] = event
    if not distinct:
        raise InputError(f"There is no event to replay. {listing(notices, 3)}")
    pass_on(notices)
    if unfinished := [event.name for event in distinct.values() if not is_finished(event)]:
        notify("events", f"Only the games so far are scored, and no winner, in {listing(unfinished, 3)}.")
    if noticed := [event.name for event in distinct.values() if event.notices]:
        remark("events", f"`halfpoint standings` shows what was merged, dropped or assumed in {listing(noticed, 3)}.")
    return list(distinct.values())


def is_finished(event: Event) -> bool:
    event_format = data_formats.format_of(event.shape)
    if event_format.paired_by_results and event.reached < (event.rounds or event.reached + 1):
        return False
    return not event.as_ranked.counts["pending"] or event_format.is_decided(event.as_read)


def _why_not(event: Event) -> str:
    """Why it can't be replayed, or ""."""
    event_format = data_formats.format_of(event.shape)
    if not event.format:
        return event_format.why_unnamed
    if not event.counts["played"]:
        return "it has no result yet"
    if played(event.games)["round"].isna().any():
        return "some games have no round"
    if not is_finished(event):
        return ""
    if why := event_format.why_scores_unknown(event.games):
        return why
    try:
        for number in (0, event.reached - 1):
            check_playable(event.after_round(number))
    except InputError as error:
        return str(error).partition("\n")[0].rstrip(".")
    return ""


def _as_scheduled(event: Event) -> Event:
    """As its players knew it beforehand. A finished event has no careers unless it has a date."""
    whole = event if data_formats.format_of(event.shape).paired_by_results and not event.rounds else event.as_whole()
    if whole is not event and (whole.rounds or 0) > event.reached:
        notify("rounds", f"{event.name} is taken to have been of {whole.rounds} games, and won early.")
    as_read = whole.as_read
    return replace(whole, as_read=replace(as_read, background=replace(as_read.background, is_over=True)))
