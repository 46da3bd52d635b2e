"""`load`: from whatever the user has to an `Event`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from halfpoint.data.as_read import EventAsRead, median_ratings
from halfpoint.data.assembly import Material, assembled
from halfpoint.data.catalogue.editions import (
    Entry,
    as_in_its_year,
    ask_about_a_lookalike,
    ask_about_the_field,
    edition_of,
)
from halfpoint.data.catalogue.rules_file import find_rules
from halfpoint.data.cleaning import steps
from halfpoint.data.cleaning.events import EVERY_EVENT
from halfpoint.data.cleaning.groups import EVERY_GROUP, group_of
from halfpoint.data.dates import first_day
from halfpoint.data.event import Event
from halfpoint.data.facts import shape_in
from halfpoint.data.formats.teams.recognise import teams_meet
from halfpoint.data.games import SIDES, last_round, players_in, text_in
from halfpoint.data.reading.columns import typed
from halfpoint.data.reading.true_values import without_truth
from halfpoint.data.sources.gather import Source, gather
from halfpoint.data.squads import TEAMS
from halfpoint.system.errors import InputError

type Loadable = Event | Source | Sequence[Source]


def load(
    source: Source | Sequence[Source],
    *,
    event: str | None = None,
    keep: Mapping[str, Any] | None = None,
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
) -> Event:
    """Read games. All that is merged, dropped or assumed on the way is listed in the event's `notices`.

    Its `basis` says where its format, length, rules and speed came from, and its `questions` what is still open.

    Parameters
    ----------
    source : a built-in name, a file, a folder, a URL, an event's TOML file or a DataFrame; or a list of them.
    event : which event to take from a file of several, by any unambiguous part of its name; `"A + B"` for two as one;
        `"*"` for all.
    keep : the values to keep in some columns, such as `{"victory_status": ["mate", "draw"]}`.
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
    """
    notices: list[str] = []
    gathered = gather(source if isinstance(source, list | tuple) else [source], notices)
    described, (rows, truth) = gathered.described, without_truth(gathered.rows, notices)
    which = {"event": event, "keep": keep, "group": group}
    shape = {"format": format, "rounds": rounds, "match_games": match_games, "rules": rules, "speed": speed}
    players = {"withdrawal": withdrawal, "absence": absence, "careers": careers}
    given = _given(described.options, {**which, **shape, **players}, withdrawn)
    if truth and not given.keys() & {"event", "format", "rounds"} and not keep:
        described = replace(described, header={**described.header, **truth.shape})

    chosen = steps.one_events_games(typed(rows, notices), described, given.get("event"), aliases or {}, notices)
    if chosen.games.empty and not chosen.described.entrants and not chosen.described.bracket:
        raise InputError(f"{gathered.label} holds no games between two named players.")
    if given.get("group", EVERY_GROUP) != EVERY_GROUP:
        chosen = _one_group(chosen, given["group"], notices)

    name = chosen.described.name or chosen.name or gathered.label
    began = first_day(chosen.games, described.began, name)
    if "rules" in given:
        given["rules"] = as_in_its_year(given["rules"], began, notices)
    is_collection = chosen.online or given.get("event") == EVERY_EVENT
    material = Material(name, chosen, given, began, is_collection, truth, tuple(notices))
    as_read = assembled(material) if is_collection else _with_the_catalogue(material)

    own_careers = as_read.background.careers if isinstance(careers, str | os.PathLike) else None
    settings = (file for file in (as_read.rules.file, own_careers) if isinstance(file, Path))
    return Event(as_read, (*gathered.files, *settings))


def as_event(games: Loadable) -> Event:
    return games if isinstance(games, Event) else load(games)


def _given(of_event_file: Mapping[str, Any], arguments: Mapping[str, Any], withdrawn: Iterable[str]) -> dict[str, Any]:
    """All that the user has stated. An argument overrides the event file."""
    given = {**of_event_file, **{key: value for key, value in arguments.items() if value is not None}}
    given["withdrawn"] = (*given.get("withdrawn", ()), *([withdrawn] if isinstance(withdrawn, str) else withdrawn))
    if "rules" in given:
        given["rules"] = find_rules(given["rules"])
    shape_in(given)  # so that a slip shows before the games are cleaned
    return given


def _one_group(chosen: steps.Chosen, member: str, notices: list[str]) -> steps.Chosen:
    games = group_of(chosen.games, member, TEAMS if teams_meet(chosen.games) else SIDES, notices)
    others = players_in(chosen.games) - players_in(games)
    entrants = tuple(one for one in chosen.described.entrants if one.name not in others)
    return replace(chosen, games=games, described=replace(chosen.described, entrants=entrants))


def _with_the_catalogue(material: Material) -> EventAsRead:
    """As the known event that it is, unless the games or the user contradict that."""
    entry = _entry_of(material)
    if edition := edition_of(entry):
        try:
            return assembled(material, edition)
        except InputError as error:
            notice = f"This is named like {edition.title}, but is not read as that event, since: {error}"
            return assembled(replace(material, notices=(*material.notices, notice)))
    as_read, questions = assembled(material), list[str]()
    if last_round(as_read.games) == 1 and "rounds" not in material.given:
        questions += ask_about_the_field(entry)
    if "rules" not in as_read.sources and as_read.background.speed in ("", "classical"):
        questions += ask_about_a_lookalike(entry)
    return replace(as_read, notices=(*as_read.notices, *questions))


def _entry_of(material: Material) -> Entry:
    games, described = material.chosen.games, material.chosen.described
    stated = pd.Series({one.name: one.rating for one in described.entrants}, dtype=float)
    players = sorted({*players_in(games), *stated.index, *described.bracket} - {""})
    ratings = stated.reindex(players).fillna(median_ratings(games)).astype(float)
    tags = [material.chosen.name, described.title, *text_in(games, "broadcastname").head(1)]
    names = [described.name, *(tags if any(tags) else [material.name.partition(".")[0]])]
    return Entry([name for name in names if name], material.began, ratings)
