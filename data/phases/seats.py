"""A phase whose players are not known yet is an event between seats, which each simulated tournament fills."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from halfpoint.data.assembling import assembled, draft_of
from halfpoint.data.catalogue.facts import Options
from halfpoint.data.event import Event, with_games
from halfpoint.data.phases.event import Phase
from halfpoint.data.phases.groups import dealt
from halfpoint.data.phases.splitting import stated
from halfpoint.data.reading.description import Description, Entrant, PhaseDescription
from halfpoint.data.sources.gather import gather
from halfpoint.system.errors import InputError
from halfpoint.system.notices import collecting

SEAT = "Seed "  # and a number


def seats_for(wanted: PhaseDescription, options: Options, before: Phase) -> tuple[Event, ...]:
    """Its groups between seats, numbered from the first qualifier. None if its format is not stated."""
    if not stated(wanted, "format"):
        return ()
    count, rating = going_on(before), before.events[0].ratings.median()
    groups = len(wanted.groups) if isinstance(wanted.groups, tuple) else wanted.groups or 1
    most = 2 * groups if stated(wanted, "format") == "match" else count
    if not 2 * groups <= count <= most:
        raise InputError(
            f"{before.name} sends on {count} players, but {wanted.described.name} "
            + (f"can hold only {most}." if count > most else f"needs {2 * groups} or more.")
        )
    events = []
    for seeds in dealt(count, groups):
        entrants = tuple(Entrant(f"{SEAT}{seed + 1}", None if pd.isna(rating) else rating) for seed in seeds)
        described = Description(wanted.described.name, entrants, numbered=True, lists_only_people=True)
        with collecting() as notices:
            as_read = assembled(draft_of(gather([described]), {**options, "careers": "none", "withdrawn": ()}, {}))
        events.append(_with_colours_in_turn(Event(replace(as_read, notices=tuple(notices)))))
    return tuple(events)


def _with_colours_in_turn(table: Event) -> Event:
    """Two games of a match have both colours, whoever begins. Only an odd one is left to be drawn."""
    if len(table.players) != 2:
        return table
    games = table.games
    return with_games(table, games.assign(colours_known=games.index < len(games) // 2 * 2))


def seats_like(
    groups: Sequence[Event], wanted: PhaseDescription, options: Options, before: Phase | None
) -> tuple[Event, ...]:
    """For looking back, where only the games show a phase's format."""
    if not before or not (before.qualify or before.seats) or not groups[0].format:
        return ()
    shape, own = groups[0].shape, groups[0]
    shown = {
        "format": shape.format,
        "speed": own.speed,
        "rounds": shape.rounds,
        "match_games": shape.stage_games or shape.match_games,
    }
    options = {key: value for key, value in shown.items() if value} | dict(options)
    return seats_for(replace(wanted, described=replace(wanted.described, options=options)), options, before)


def checked_seats(name: str, seats: tuple[Event, ...]) -> tuple[Event, ...]:
    if not seats:
        raise InputError(f"{name} has no games yet, so it needs its format in the event file.")
    return seats


def going_on(phase: Phase) -> int:
    return sum(min(phase.qualify or len(each.players), len(each.players)) for each in phase.events)
