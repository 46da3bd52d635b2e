"""`load`: from whatever the user has to an `Event`, step by step."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from halfpoint.data.as_read import Background, EventAsRead, Withdrawals
from halfpoint.data.careers.of_event import NONE, careers_from
from halfpoint.data.catalogue import editions
from halfpoint.data.catalogue.editions import Edition
from halfpoint.data.catalogue.facts import (
    Facts,
    Options,
    ask_about_phases_and_rules,
    rules_in_force,
    shape_in,
    sources_of_shape,
    stated_facts,
    stated_speed,
)
from halfpoint.data.catalogue.rules_file import checked_rewards, find_rules
from halfpoint.data.cleaning import steps
from halfpoint.data.cleaning.events import EVERY_EVENT
from halfpoint.data.cleaning.extra_games import are_only_armageddons
from halfpoint.data.cleaning.selection import EVERY_GROUP, group_of, only_wanted, report_unlisted, roster_of
from halfpoint.data.cleaning.spelling import find_player
from halfpoint.data.event import Event
from halfpoint.data.formats import recognition
from halfpoint.data.formats.format import Evidence, Reading
from halfpoint.data.formats.table import format_of
from halfpoint.data.formats.teams.recognise import teams_meet
from halfpoint.data.games import SIDES, last_round, players_in
from halfpoint.data.reading.columns import typed
from halfpoint.data.reading.dates import Span, first_day
from halfpoint.data.reading.description import Description
from halfpoint.data.reading.true_values import Truth, without_truth
from halfpoint.data.rules import Rules, Shape
from halfpoint.data.sources.gather import Gathered, Source, gather
from halfpoint.data.speeds import CLASSICAL
from halfpoint.data.squads import TEAMS
from halfpoint.system.errors import InputError
from halfpoint.system.notices import collecting, notify, pass_on, remark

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
        gathered = gather(source if isinstance(source, list | tuple) else [source])
        given = _given(gathered.described.options, {**which, **shape, **players, **rewards}, withdrawn)
        draft = _draft(gathered, given, aliases or {})
        as_read = _assembled(draft) if draft.is_collection else _with_the_catalogue(draft)

    as_read = replace(as_read, rules=_with_rewards(as_read, given))
    own_careers = as_read.background.careers if isinstance(careers, str | os.PathLike) else None
    settings = (file for file in (as_read.rules.file, own_careers) if isinstance(file, Path))
    return Event(replace(as_read, notices=tuple(notices)), (*gathered.files, *settings))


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


@dataclass(frozen=True, eq=False)
class _Draft:
    """The games that the user means, before it is known what kind of event they make."""

    name: str
    event: steps.EventGames
    given: Options  # by the user
    began: Span | None
    truth: Truth | None

    @property
    def is_collection(self) -> bool:
        return self.event.online or self.given.get("event") == EVERY_EVENT


def _draft(gathered: Gathered, given: Options, aliases: Mapping[str, str]) -> _Draft:
    described, (rows, truth) = gathered.described, without_truth(gathered.rows)
    if truth and not given.keys() & {"event", "format", "rounds"} and not given.get("keep"):
        described = replace(described, header={**described.header, **truth.shape})

    event = steps.one_events_games(typed(rows), described, given.get("event"), aliases)
    if event.games.empty and not event.described.entrants and not event.described.bracket:
        raise InputError(f"{gathered.label} holds no games between two named players.")
    if given.get("group", EVERY_GROUP) != EVERY_GROUP:
        games = group_of(event.games, given["group"], TEAMS if teams_meet(event.games) else SIDES)
        others = players_in(event.games) - players_in(games)
        event = replace(event, games=games, described=event.described.without(others))

    name = event.described.name or event.name or gathered.label
    began = first_day(event.games, described.began, name)
    if "rules" in given:
        given = {**given, "rules": editions.as_in_its_year(given["rules"], began)}
    return _Draft(name, event, given, began, truth)


def _with_the_catalogue(draft: _Draft) -> EventAsRead:
    """Assemble it as the known event that it is, unless the games or the user contradict that."""
    entry = editions.entry_of(draft.event, draft.name, draft.began)
    if edition := editions.edition_of(entry):
        try:
            with collecting() as notices:
                as_read = _assembled(draft, edition)
        except InputError as error:
            notify("event", f"This is named like {edition.title}, but is not read as that event, since: {error}")
            return _assembled(draft)
        pass_on(notices)
        return as_read

    as_read = _assembled(draft)
    if last_round(as_read.games) == 1 and "rounds" not in draft.given:
        editions.ask_about_the_field(entry)
    if "rules" not in as_read.sources and as_read.background.speed in ("", CLASSICAL):
        editions.ask_about_a_lookalike(entry)
    return as_read


def _assembled(draft: _Draft, edition: Edition | None = None) -> EventAsRead:
    """Tidy the games, and settle the event's speed, format and rules."""
    described, given = draft.event.described, draft.given
    facts = stated_facts(given, described.header, draft.event.games, edition)
    games, shape, reading = _tidied(draft, facts, is_known=bool(edition))
    players = roster_of(games, described)
    report_unlisted(players, described)

    speed = stated_speed(given, facts, edition, replace(draft.event, games=games), draft.name)
    evidence = Evidence(games, len(players), is_fast=speed.value not in ("", CLASSICAL))
    shape = recognition.settle(shape, evidence, reading)
    seeding = format_of(shape).seeding(games, players, shape, reading)
    if not draft.is_collection:
        ask_about_phases_and_rules(given, games, shape, facts, edition)

    rules = rules_in_force(facts.rules, shape, players, draft.began)
    stated_ratings, rapid_ratings = _stated_ratings(described, speed.value)
    return EventAsRead(
        name=draft.name,
        roster=players,
        games=games.drop(columns=[name for name in games if name.startswith("_")]).reset_index(drop=True),
        shape=shape,
        rules=rules,
        stated_ratings=stated_ratings,
        stated_rapid_ratings=rapid_ratings,
        withdrawals=_withdrawals(given, reading.has_gaps, (*seeding.squads.members, *players), shape),
        seeding=seeding,
        background=_background(draft, speed.value, edition),
        truth=draft.truth,
        sources={**facts.sources, **sources_of_shape(facts, shape, evidence), "speed": speed.source},
        is_collection=draft.is_collection,
    )


def _tidied(draft: _Draft, facts: Facts, is_known: bool) -> tuple[pd.DataFrame, Shape, Reading]:
    """Put the games in their rounds, without repeats, and return as much of the shape as that has shown."""
    event, is_one_event = draft.event, not draft.is_collection
    games = event.games
    if not event.online:
        games = steps.in_their_places(games, facts.rules.scoring.armageddon, is_one_event)

    has_gaps, is_one_group = is_one_event and are_only_armageddons(games), is_known or "group" in draft.given
    reading = Reading(event.described, facts.rules, draft.is_collection, has_gaps, is_one_group)
    shape = recognition.recognise_untidied(games, facts.shape, reading)
    games, shape = format_of(shape).tidy(games, shape, reading)

    games = steps.with_ratings_checked(games, event.online, is_one_event)
    if keep := draft.given.get("keep"):
        games = only_wanted(games, keep)
    return games, shape, reading


def _stated_ratings(described: Description, speed: str) -> tuple[dict[str, float], dict[str, float]]:
    """Those for the event's own games, and those for rapid ones."""
    rapid = {one.name: one.rapid_rating for one in described.entrants if one.rapid_rating}
    own = {one.name: one.rating for one in described.entrants if one.rating}
    if rapid and (speed or CLASSICAL) != CLASSICAL:
        own |= rapid
        remark("ratings", f"This event is {speed}, so a player's rapid_rating stands in for their rating.")
    return own, rapid


def _with_rewards(as_read: EventAsRead, given: Options) -> Rules:
    """The rules, with any prizes and ineligible players that the user gave, and those under the event's spelling."""
    rules = replace(as_read.rules, **checked_rewards(given))
    ranked = list(as_read.seeding.squads.members) if as_read.shape.teams else as_read.roster
    names = tuple(dict.fromkeys(find_player(text, ranked, as_read.shape.side) for text in rules.ineligible))
    if names and len(names) == len(ranked):
        raise InputError(f"Every {as_read.shape.side} of {as_read.name} is named as ineligible.")
    return replace(rules, ineligible=names)


def _withdrawals(given: Options, has_gaps: bool, players: Sequence[str], shape: Shape) -> Withdrawals:
    rule = given.get("withdrawal", "ignore" if has_gaps else None)
    if rule == "annul" and format_of(shape).paired_by_results:
        raise InputError("In a Swiss or a knockout, the results of a player who leaves can't be annulled.")
    return Withdrawals(rule, tuple(find_player(text, players) for text in given["withdrawn"]), given.get("absence"))


def _background(draft: _Draft, speed: str, edition: Edition | None) -> Background:
    """An account's name and rating are not FIDE's, so online games have no careers unless they are given."""
    entrants = draft.event.described.entrants
    return Background(
        speed=speed,
        began=draft.began[0] if draft.began else None,
        kind=edition.kind if edition else "",
        careers=careers_from(draft.given.get("careers", NONE if draft.event.online else None)),
        fide_ids={one.name: str(one.fide_id).lstrip("0") for one in entrants if one.fide_id},
        births={one.name: one.born for one in entrants if one.born},
        credentials={
            trait: {one.name: value for one in entrants if (value := getattr(one, trait))}
            for trait in ("title", "federation", "sex", "k")
        },
    )
