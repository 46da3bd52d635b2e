"""`load`: from whatever the user has to an `Event`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from halfpoint.data.background import Background
from halfpoint.data.bulletin import Bulletin, Withdrawals
from halfpoint.data.careers.lost_ratings import with_lost_ratings
from halfpoint.data.careers.of_event import NONE, careers_from
from halfpoint.data.cleaning import ratings, steps
from halfpoint.data.cleaning.events import EVERY_EVENT
from halfpoint.data.cleaning.extra_games import are_only_armageddons
from halfpoint.data.cleaning.groups import report_separate_groups
from halfpoint.data.cleaning.roster import report_unlisted, roster_of
from halfpoint.data.cleaning.selection import only_wanted
from halfpoint.data.cleaning.spelling import find_player
from halfpoint.data.dates import first_day, with_unplayed_rules
from halfpoint.data.event import Event
from halfpoint.data.formats.format import Evidence, Reading
from halfpoint.data.formats.table import format_of, recognise_untidied, settle
from halfpoint.data.reading.columns import typed
from halfpoint.data.rules import Rules
from halfpoint.data.shape import Shape
from halfpoint.data.simulation import without_truth
from halfpoint.data.sources.gather import Source, gather
from halfpoint.data.sources.rules_file import edition_for, find_rules
from halfpoint.data.speeds import CLASSICAL, speed_of_event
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
) -> Event:
    """Read games. All that is merged, dropped or assumed on the way is listed in the event's `notices`.

    Parameters
    ----------
    source : a built-in name, a file, a folder, a URL, an event's TOML file or a DataFrame; or a list of them.
    event : which event to take from a file of several, by any unambiguous part of its name; `"A + B"` for two as one;
        `"*"` for all.
    keep : the values to keep in some columns, such as `{"victory_status": ["mate", "draw"]}`.
    format, rounds : the event's shape, where the games don't settle it.
    rules : a preset's name, a TOML file, or a dict of the same form.
    aliases : other spellings, each with the name that it stands for.
    withdrawal : `"fide"` (the default), `"annul"`, `"forfeit"` or `"ignore"`.
    withdrawn : players who have left, though the games don't show it yet.
    speed : `"classical"`, `"rapid"` or `"blitz"`, where the rules, the time control or the name should not decide.
    careers : a table from `halfpoint.careers`, or its file, in place of the shipped one; or `"none"`.
    """
    notices: list[str] = []
    gathered = gather(source if isinstance(source, list | tuple) else [source], notices)
    described, (rows, truth) = gathered.described, without_truth(gathered.rows, notices)
    given = {"event": event, "format": format, "rounds": rounds, "rules": rules, "withdrawal": withdrawal}
    options: dict[str, Any] = {**described.options, **{key: value for key, value in given.items() if value is not None}}
    if truth and not options.keys() & {"event", "format", "rounds"} and not keep:
        options |= truth.shape
    rules_in_force = find_rules(options.get("rules", Rules()))
    stated = _stated_shape(options, rules_in_force)

    # Which rows are this event's games, and who played them.
    chosen = steps.one_events_games(typed(rows, notices), described, options.get("event"), aliases or {}, notices)
    games, described = chosen.games, chosen.described
    if games.empty and not described.entrants and not described.bracket:
        raise InputError(f"{gathered.label} holds no games between two named players.")
    is_collection = chosen.online or options.get("event") == EVERY_EVENT
    if not chosen.online:
        games = steps.in_their_places(games, rules_in_force.scoring.armageddon, not is_collection, notices)
    has_gaps = not is_collection and are_only_armageddons(games, notices)

    # What kind of event they make.
    name = described.name or chosen.name or gathered.label
    began = first_day(games, described.began, name)
    rules_in_force = edition_for(rules_in_force, began, notices)
    reading = Reading(described, rules_in_force, is_collection, notices, has_gaps)
    shape = recognise_untidied(games, stated, reading)
    games, shape = format_of(shape).tidy(games, shape, reading)
    if not is_collection:
        games = ratings.with_slips_replaced(games, notices)
    ratings.refuse_impossible(games)
    ratings.report_unread(games, notices)
    if keep:
        games = only_wanted(games, keep, notices)
    players = roster_of(games, described)
    report_unlisted(players, described, notices)
    shape = settle(shape, Evidence(games, len(players)), reading)
    if shape.format and not shape.teams:
        report_separate_groups(games, 2 if format_of(shape).all_play_all else 4, notices)
    seeding = format_of(shape).seeding(games, players, shape, reading)
    if format_of(shape).has_unplayed_rules:
        rules_in_force = with_unplayed_rules(rules_in_force, began, notices)

    # What was known before the first move.
    speeds = [(speed, "--speed"), (options.get("speed"), "the event file"), (rules_in_force.speed, "the rules")]
    if careers is None and chosen.online:  # an account's name and rating are not FIDE's
        careers = NONE
    background = Background(
        speed=speed_of_event(speeds, games, described.clock, f"{name} {chosen.name}", chosen.online, notices),
        began=began[0] if began else None,
        careers=careers_from(careers),
        fide_ids={one.name: str(one.fide_id).lstrip("0") for one in described.entrants if one.fide_id},
        births={one.name: one.born for one in described.entrants if one.born},
    )

    rapid_ratings = {one.name: one.rapid_rating for one in described.entrants if one.rapid_rating}
    stated_ratings = {one.name: one.rating for one in described.entrants if one.rating}
    if rapid_ratings and (background.speed or CLASSICAL) != CLASSICAL:
        stated_ratings |= rapid_ratings
        notices.append(f"This event is {background.speed}, so a player's rapid_rating stands in for their rating.")

    bulletin = Bulletin(
        name=name,
        roster=players,
        games=_without_working_columns(games),
        shape=shape,
        rules=rules_in_force,
        notices=tuple(notices),
        stated_ratings=stated_ratings,
        stated_rapid_ratings=rapid_ratings,
        withdrawals=_withdrawals(
            ({"withdrawal": "ignore"} if has_gaps else {}) | options,
            withdrawn,
            (*seeding.squads.members, *players),
            shape,
        ),
        seeding=seeding,
        background=background,
        truth=truth,
    )
    own_careers = background.careers if isinstance(careers, str | os.PathLike) else None
    return Event(
        with_lost_ratings(bulletin),
        (*gathered.files, *(file for file in (rules_in_force.file, own_careers) if isinstance(file, Path))),
    )


def as_event(games: Loadable) -> Event:
    return games if isinstance(games, Event) else load(games)


def _stated_shape(options: Mapping[str, Any], rules: Rules) -> Shape:
    """The options override the rules. A length that the rules give holds only for the format that they give."""
    default = rules.shape
    if default.format and options.get("format", default.format) != default.format:
        default = Shape()
    stated = replace(
        default, **{key: options[key] for key in ("format", "rounds", "rounds_a_pairing") if key in options}
    )
    format_of(stated)  # which refuses a name that it doesn't know
    return stated


def _withdrawals(
    options: Mapping[str, Any], withdrawn: Iterable[str], players: Sequence[str], shape: Shape
) -> Withdrawals:
    rule = options.get("withdrawal", "fide")
    if rule == "annul" and format_of(shape).paired_by_results:
        raise InputError("In a Swiss or a knockout, the results of a player who leaves can't be annulled.")
    named = [*options.get("withdrawn", ()), *([withdrawn] if isinstance(withdrawn, str) else withdrawn)]
    return Withdrawals(rule, tuple(find_player(text, players) for text in named))


def _without_working_columns(games: pd.DataFrame) -> pd.DataFrame:
    return games.drop(columns=[name for name in games if name.startswith("_")]).reset_index(drop=True)
