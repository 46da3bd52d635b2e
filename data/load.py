"""`load`: from whatever the user has to an `Event`, step by step."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from halfpoint.data.as_read import EventAsRead
from halfpoint.data.assembling import Draft, assembled, draft_of
from halfpoint.data.catalogue import editions
from halfpoint.data.catalogue.facts import (
    Options,
    shape_in,
)
from halfpoint.data.catalogue.rules_file import checked_rewards, find_rules
from halfpoint.data.cleaning.events import EVERY_EVENT
from halfpoint.data.cleaning.spelling import find_player
from halfpoint.data.event import Event
from halfpoint.data.games import last_round
from halfpoint.data.rules import Rules
from halfpoint.data.sources.gather import Gathered, Source, gather
from halfpoint.data.speeds import CLASSICAL
from halfpoint.system.errors import InputError
from halfpoint.system.notices import collecting, notify, pass_on

type Loadable = Event | Source | Sequence[Source]

_OF_ONE_PHASE = {"rules", "format", "rounds", "speed", "event", "group", "keep", "match_games"}  # as arguments


def load(
    source: Source | Sequence[Source],
    *,
    event: str | None = None,
    keep: Mapping[str, Any] | None = None,
    columns: Mapping[str, str | int] | None = None,
    format: str | None = None,
    rounds: int | None = None,
    rules: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    aliases: Mapping[str, str] | None = None,
    withdrawal: str | None = None,
    withdrawn: Iterable[str] = (),
    speed: str | None = None,
    careers: Any = None,
    group: str | None = None,
    match_games: int | Sequence[int] | None = None,
    absence: float | None = None,
    ineligible: str | Iterable[str] | None = None,
    prizes: Iterable[float] | None = None,
    prize_sharing: str | None = None,
) -> Event:
    """Read games. All that is merged, dropped or assumed on the way is listed in the event's `notices`.

    Its `basis` says where its format, length, rules and speed came from, and its `questions` what is still open.

    Parameters
    ----------
    source : a built-in name, a file, a folder, a URL, an event's TOML file or a DataFrame; or a list of them.
    event : which event to take from a file of several, by any unambiguous part of its name; `"A + B"` for two as one;
        `"*"` for all.
    keep : the values to keep in some columns, such as `{"victory_status": ["mate", "draw"]}`.
    columns : which of a table's columns is which, by header or number, as in `{"white": "Heim", "result": 4}`.
    format, rounds : the event's shape, where the games don't settle it.
    rules : a preset's name, a TOML file, or a dict of the same form.
    aliases : other spellings, each with the name that it stands for.
    withdrawal : for players who have stopped playing: `"fide"`, `"annul"` or `"forfeit"`; or `"ignore"` if they stay.
    withdrawn : players who have left, though the games don't show it yet.
    speed : `"classical"`, `"rapid"` or `"blitz"`, where the rules, the time control or the name should not decide.
    careers : a table from `halfpoint.careers`, or its file, in place of the shipped one; or `"none"`.
    group : of several groups that never meet, a player of the one to take; or `"*"` if they are one field.
    match_games : the classical games of a knockout's matches, or a list with those of each stage.
    absence : the share of a win, 0, 0.5 or 1, for a round of a Swiss in which a player has no game listed.
    ineligible : those who have qualified already, or may not. The places that qualify pass down over them.
    prizes : the prize for each place, from the first.
    prize_sharing : among those who are level on points: `"equal"`, the default; `"hort"`; or `"tiebreak"`.
    """
    which = {"event": event, "keep": keep, "group": group}
    shape = {"format": format, "rounds": rounds, "match_games": match_games, "rules": rules, "speed": speed}
    players = {"withdrawal": withdrawal, "absence": absence, "careers": careers}
    rewards = {"ineligible": ineligible, "prizes": prizes, "prize_sharing": prize_sharing}
    with collecting() as notices:
        gathered = gather(source if isinstance(source, list | tuple) else [source], columns)
        given = _given(
            gathered.described.options, {**which, **shape, **players, **rewards, "columns": columns}, withdrawn
        )
        if gathered.rows.empty and gathered.described.entrants and given.get("event", EVERY_EVENT) != EVERY_EVENT:
            gathered = replace(gathered, described=replace(gathered.described, name=given.pop("event")))  # of a list
        loaded = _of_phases(gathered, given, aliases or {}) or _of_one_phase(gathered, given, aliases or {})

    as_read = replace(loaded.as_read, rules=_with_rewards(loaded.as_read, given))
    own_careers = as_read.background.careers if isinstance(careers, str | os.PathLike) else None
    settings = (file for file in (as_read.rules.file, own_careers) if isinstance(file, Path))
    as_read = replace(as_read, notices=(*notices, *as_read.notices))
    return replace(loaded, as_read=as_read, files=(*gathered.files, *loaded.files, *settings))


def as_event(games: Loadable) -> Event:
    return games if isinstance(games, Event) else load(games)


def _given(of_event_file: Mapping[str, Any], arguments: Mapping[str, Any], withdrawn: Iterable[str]) -> dict[str, Any]:
    """All that the user has stated. An argument overrides the event file."""
    given = {**of_event_file, **{key: value for key, value in arguments.items() if value is not None}}
    given["withdrawn"] = (*given.get("withdrawn", ()), *([withdrawn] if isinstance(withdrawn, str) else withdrawn))
    if "rules" in given:
        given["rules"] = find_rules(given["rules"])
    shape_in(given)  # so that a slip shows before the games are cleaned
    given |= checked_rewards(given)
    return given


def _of_one_phase(gathered: Gathered, given: Options, aliases: Mapping[str, str]) -> Event:
    draft = draft_of(gathered, given, aliases)
    return Event(assembled(draft) if draft.is_collection else _with_the_catalogue(draft))


def _of_phases(gathered: Gathered, given: Options, aliases: Mapping[str, str]) -> Event | None:
    """If the event file or the rules list phases, or the games are of a known event that has them."""
    is_stated = gathered.described.phases or ("rules" in given and given["rules"].phases)
    is_one_phase = any(given.get(key) for key in _OF_ONE_PHASE)
    known = None if is_stated or is_one_phase else editions.named_with_phases(gathered.rows, gathered.described)
    if not (is_stated or known):
        return None
    from halfpoint.data.phases.loading import as_known_event, load_phases  # which few events need

    return as_known_event(known, gathered, given, aliases) if known else load_phases(gathered, given, aliases)


def _with_the_catalogue(draft: Draft) -> EventAsRead:
    """Assemble it as the known event that it is, unless the games or the user contradict that."""
    entry = editions.entry_of(draft.event, draft.name, draft.began)
    if edition := editions.edition_of(entry):
        try:
            with collecting() as notices:
                as_read = assembled(draft, edition)
        except InputError as error:
            notify("event", f"This is named like {edition.title}, but is not read as that event, since: {error}")
            return assembled(draft)
        pass_on(notices)
        return as_read

    as_read = assembled(draft)
    if last_round(as_read.games) == 1 and "rounds" not in draft.given:
        editions.ask_about_the_field(entry)
    if "rules" not in as_read.sources and as_read.background.speed in ("", CLASSICAL):
        editions.ask_about_a_lookalike(entry)
    return as_read


def _with_rewards(as_read: EventAsRead, given: Options) -> Rules:
    """The rules, with any prizes and ineligible players that the user gave, and those under the event's spelling."""
    rules = replace(as_read.rules, **checked_rewards(given))
    ranked = list(as_read.seeding.squads.members) if as_read.shape.teams else as_read.roster
    names = tuple(dict.fromkeys(find_player(text, ranked, as_read.shape.side) for text in rules.ineligible))
    if names and len(names) == len(ranked):
        raise InputError(f"Every {as_read.shape.side} of {as_read.name} is named as ineligible.")
    return replace(rules, ineligible=names)
