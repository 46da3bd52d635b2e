"""From the rows that were gathered to all that they say of one event."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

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
    sources_of_shape,
    stated_facts,
    stated_speed,
)
from halfpoint.data.cleaning import steps
from halfpoint.data.cleaning.events import EVERY_EVENT
from halfpoint.data.cleaning.extra_games import are_only_armageddons
from halfpoint.data.cleaning.selection import (
    EVERY_GROUP,
    ask_to_choose,
    group_of,
    listed_groups,
    only_wanted,
    report_unlisted,
    roster_of,
)
from halfpoint.data.cleaning.spelling import find_player
from halfpoint.data.cleaning.variants import only_chess, refuse_sets
from halfpoint.data.formats import recognition
from halfpoint.data.formats.format import Evidence, Reading
from halfpoint.data.formats.table import format_of
from halfpoint.data.formats.teams.recognise import teams_meet
from halfpoint.data.games import SIDES, players_in
from halfpoint.data.reading.columns import typed
from halfpoint.data.reading.dates import Span, first_day
from halfpoint.data.reading.description import Description
from halfpoint.data.reading.headers import standard_name
from halfpoint.data.reading.true_values import Truth, without_truth
from halfpoint.data.rules import Shape
from halfpoint.data.sources.gather import Gathered
from halfpoint.data.speeds import CLASSICAL
from halfpoint.data.squads import TEAMS
from halfpoint.system.errors import InputError
from halfpoint.system.notices import remark


@dataclass(frozen=True, eq=False)
class Draft:
    """The games that the user means, before it is known what kind of event they make."""

    name: str
    event: steps.EventGames
    given: Options  # by the user
    began: Span | None
    truth: Truth | None

    @property
    def is_collection(self) -> bool:
        return self.event.online or self.given.get("event") == EVERY_EVENT


def draft_of(gathered: Gathered, given: Options, aliases: Mapping[str, str]) -> Draft:
    described, (rows, truth) = gathered.described, without_truth(gathered.rows)
    if truth and not given.keys() & {"event", "format", "rounds"} and not given.get("keep"):
        described = replace(described, header={**described.header, **truth.shape})

    event = steps.one_events_games(typed(rows), described, given.get("event"), aliases)
    if "variant" not in map(standard_name, given.get("keep") or ()):
        event = replace(event, games=only_chess(event.games))
    if event.games.empty and not (
        event.described.entrants or event.described.bracket or event.described.squads.members
    ):
        raise InputError(f"{gathered.label} holds no games between two named players.")
    if given.get("group", EVERY_GROUP) != EVERY_GROUP and (groups := listed_groups(event.described, event.games)):
        member = find_player(given["group"], [name for group in groups for name in group])
        others = {name for group in groups if member not in group for name in group}
        games = event.games[~event.games["white"].isin(others)].reset_index(drop=True)
        event = replace(event, games=games, described=event.described.without(others))
        remark("event", f"Took the group of {member}, and left out the {len(others):,} players of others.")
    elif given.get("group", EVERY_GROUP) != EVERY_GROUP:
        games = group_of(event.games, given["group"], TEAMS if teams_meet(event.games) else SIDES)
        others = players_in(event.games) - players_in(games)
        event = replace(event, games=games, described=event.described.without(others))

    name = event.described.name or event.name or described.title or gathered.label
    began = first_day(event.games, described.began, name)
    if "rules" in given:
        given = {**given, "rules": editions.as_in_its_year(given["rules"], began)}
    return Draft(name, event, given, began, truth)


def assembled(draft: Draft, edition: Edition | None = None) -> EventAsRead:
    """Tidy the games, and settle the event's speed, format and rules."""
    described, given = draft.event.described, draft.given
    facts = stated_facts(given, described.header, draft.event.games, edition)
    games, shape, reading = _tidied(draft, facts, is_known=bool(edition))
    players = roster_of(games, described)
    report_unlisted(players, described)

    speed = stated_speed(given, facts, edition, replace(draft.event, games=games), draft.name)
    evidence = Evidence(games, len(players), is_fast=speed.value not in ("", CLASSICAL))
    if "group" not in given and not draft.is_collection and (groups := listed_groups(described, games)):
        ask_to_choose(groups, "The list of players has them in groups or sections")
        shape = Shape()  # so that no game is added
    else:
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


def _tidied(draft: Draft, facts: Facts, is_known: bool) -> tuple[pd.DataFrame, Shape, Reading]:
    """Put the games in their rounds, without repeats, and return as much of the shape as that has shown."""
    event, is_one_event = draft.event, not draft.is_collection
    games = event.games
    if not event.online:
        games = steps.in_their_places(games, facts.rules.scoring.armageddon, is_one_event)

    has_gaps, is_one_group = is_one_event and are_only_armageddons(games), is_known or "group" in draft.given
    reading = Reading(event.described, facts.rules, draft.is_collection, has_gaps, is_one_group, is_known)
    shape = recognition.recognise_untidied(games, facts.shape, reading)
    games, shape = format_of(shape).tidy(games, shape, reading)

    games = steps.with_ratings_checked(games, event.online, is_one_event)
    if keep := draft.given.get("keep"):
        games = only_wanted(games, keep)
    if is_one_event:
        refuse_sets(games)
    return games, shape, reading


def _stated_ratings(described: Description, speed: str) -> tuple[dict[str, float], dict[str, float]]:
    """Those for the event's own games, and those for rapid ones."""
    rapid = {one.name: one.rapid_rating for one in described.entrants if one.rapid_rating}
    own = {one.name: one.rating for one in described.entrants if one.rating}
    if rapid and (speed or CLASSICAL) != CLASSICAL:
        own |= rapid
        remark("ratings", f"This event is {speed}, so a player's rapid_rating stands in for their rating.")
    return own, rapid


def _withdrawals(given: Options, has_gaps: bool, players: Sequence[str], shape: Shape) -> Withdrawals:
    rule = given.get("withdrawal", "ignore" if has_gaps else None)
    if rule == "annul" and format_of(shape).paired_by_results:
        raise InputError("In a Swiss or a knockout, the results of a player who leaves can't be annulled.")
    return Withdrawals(rule, tuple(find_player(text, players) for text in given["withdrawn"]), given.get("absence"))


def _background(draft: Draft, speed: str, edition: Edition | None) -> Background:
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
