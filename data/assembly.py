"""From one event's games, and all that is stated of it, to its `EventAsRead`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from halfpoint.data.as_read import EventAsRead, Withdrawals
from halfpoint.data.background import Background
from halfpoint.data.basis import CATALOGUE, FILE, GIVEN, INFERRED, Question, Stated
from halfpoint.data.careers.of_event import NONE, careers_from
from halfpoint.data.catalogue.editions import Edition
from halfpoint.data.catalogue.rules_file import is_preset
from halfpoint.data.cleaning import phases, ratings, steps
from halfpoint.data.cleaning.earlier_ratings import with_ratings_before_each_game
from halfpoint.data.cleaning.extra_games import are_only_armageddons
from halfpoint.data.cleaning.roster import report_unlisted, roster_of
from halfpoint.data.cleaning.selection import only_wanted
from halfpoint.data.cleaning.spelling import find_player
from halfpoint.data.dates import Span, with_unplayed_rules
from halfpoint.data.facts import Facts, Options, stated_facts
from halfpoint.data.formats.format import Evidence, Reading
from halfpoint.data.formats.table import format_of, recognise_untidied, settle
from halfpoint.data.games import last_round, numbers_in
from halfpoint.data.reading.description import Description
from halfpoint.data.reading.true_values import Truth
from halfpoint.data.rules import Rules
from halfpoint.data.shape import Shape
from halfpoint.data.speeds import CLASSICAL, Clue, checked_speed, speed_of_event
from halfpoint.system.errors import InputError


@dataclass(frozen=True, eq=False)
class Material:
    name: str
    chosen: steps.Chosen
    given: Options  # by the user
    began: Span | None
    is_collection: bool
    truth: Truth | None
    notices: tuple[str, ...]


def assembled(material: Material, edition: Edition | None = None) -> EventAsRead:
    described, given, notices = material.chosen.described, material.given, list(material.notices)
    facts = stated_facts(given, {**_rounds_in_tags(material.chosen.games), **described.header}, edition)
    games, shape, reading = _tidied(material, facts, bool(edition), notices)
    players = roster_of(games, described)
    report_unlisted(players, described, notices)
    speed = _speed(material, games, facts, edition, notices)

    evidence = Evidence(games, len(players), is_fast=speed.value not in ("", CLASSICAL))
    shape = settle(shape, evidence, reading)
    seeding = format_of(shape).seeding(games, players, shape, reading)
    if not material.is_collection:
        notices += _questions(material, games, shape, facts, edition)

    rules = _with_holder_found(facts.rules, players)
    if format_of(shape).has_unplayed_rules:
        rules = with_unplayed_rules(rules, material.began, notices)
    stated_ratings, rapid_ratings = _stated_ratings(described, speed.value, notices)
    return EventAsRead(
        name=material.name,
        roster=players,
        games=games.drop(columns=[name for name in games if name.startswith("_")]).reset_index(drop=True),
        shape=shape,
        rules=rules,
        notices=tuple(notices),
        stated_ratings=stated_ratings,
        stated_rapid_ratings=rapid_ratings,
        withdrawals=_withdrawals(given, reading.has_gaps, (*seeding.squads.members, *players), shape),
        seeding=seeding,
        background=_background(material, speed.value),
        truth=material.truth,
        sources={**facts.sources, **_sources_of_shape(facts, shape, evidence), "speed": speed.source},
        is_collection=material.is_collection,
    )


def _rounds_in_tags(games: pd.DataFrame) -> dict[str, int]:
    """Databases fill in EventRounds from the games that they have, so it counts only if it goes past them."""
    stated = numbers_in(games, "eventrounds").dropna().unique()
    is_ahead = len(stated) == 1 and stated[0].is_integer() and 0 < last_round(games) < stated[0] < 100
    return {"rounds": int(stated[0])} if is_ahead else {}


def _tidied(
    material: Material, facts: Facts, is_known: bool, notices: list[str]
) -> tuple[pd.DataFrame, Shape, Reading]:
    """The games in their rounds, without repeats, and as much of the shape as that has shown."""
    games, is_one_event = material.chosen.games, not material.is_collection
    if not material.chosen.online:
        games = steps.in_their_places(games, facts.rules.scoring.armageddon, is_one_event, notices)
    has_gaps = is_one_event and are_only_armageddons(games, notices)
    is_one_group = is_known or "group" in material.given
    reading = Reading(material.chosen.described, facts.rules, material.is_collection, notices, has_gaps, is_one_group)
    shape = recognise_untidied(games, facts.shape, reading)
    games, shape = format_of(shape).tidy(games, shape, reading)
    if material.chosen.online:
        games = with_ratings_before_each_game(games, notices)
    games = ratings.without_impossible(games, is_one_event, notices)
    ratings.report_unread(games, notices)
    if keep := material.given.get("keep"):
        games = only_wanted(games, keep, notices)
    return games, shape, reading


def _speed(
    material: Material, games: pd.DataFrame, facts: Facts, edition: Edition | None, notices: list[str]
) -> Stated[str]:
    given, chosen = material.given, material.chosen
    if "speed" in given:
        checked_speed(given["speed"])
    of_own_rules = facts.rules.speed if facts.sources.get("rules") == GIVEN else ""
    stated = [Clue(given.get("speed", ""), GIVEN, "--speed or the event file"), Clue(of_own_rules, GIVEN, "the rules")]
    known = Clue(edition.speed if edition else "", CATALOGUE, "")
    name = f"{material.name} {chosen.name}"
    speed = speed_of_event(stated, known, games, chosen.described.clock, name, chosen.online, notices)
    if edition and speed.source == FILE and speed.value != edition.speed:
        raise InputError(f"Its games are {speed.value}.")
    return speed


def _questions(
    material: Material, games: pd.DataFrame, shape: Shape, facts: Facts, edition: Edition | None
) -> Iterator[Question]:
    """Those about the event as a whole. Each format asks its own about the length, and about who has left."""
    if edition and edition.declined and facts.sources.get("rules") != GIVEN:
        mend = f"--rules {edition.event} forecasts its rounds alone, ranked as that preset says."
        yield Question("phases", f"This is {edition.title}, which in that year {edition.declined}. {mend}")
    if not format_of(shape).playoffs_in_rounds:
        if not material.given.keys() >= {"speed", "rounds"}:
            yield from phases.at_two_speeds(games)
        yield from phases.after_the_table(games, facts.rules.scoring)
    if "rules" not in facts.sources and (games["status"] == "armageddon").any():
        yield Question(
            "rules",
            "Drawn games are followed by armageddons here. If those score, give --rules norway-chess, or a rules file "
            "with their points. If they don't, give --rules default.",
        )


def _sources_of_shape(facts: Facts, shape: Shape, evidence: Evidence) -> dict[str, str]:
    """A format that has a length of its own gives it its source."""
    stated = {fact: facts.sources.get(fact) for fact in ("format", "rounds")}
    is_fixed = not format_of(shape).paired_by_results
    if is_fixed and evidence.lists_games_to_come and evidence.last_round in (0, shape.rounds):
        stated = {fact: GIVEN if source == GIVEN else FILE for fact, source in stated.items()}
    follows_from_format = format_of(shape).all_play_all or (shape.teams and is_fixed)
    if follows_from_format and "rounds" not in facts.sources:
        stated["rounds"] = stated["format"]
    return {fact: source or INFERRED for fact, source in stated.items()}


def _with_holder_found(rules: Rules, players: Sequence[str]) -> Rules:
    """A preset's champion doesn't play in the other events that take its rules."""
    try:
        return replace(rules, holder=rules.holder and find_player(rules.holder, players))
    except InputError:
        if is_preset(rules):
            return rules
        raise


def _stated_ratings(
    described: Description, speed: str, notices: list[str]
) -> tuple[dict[str, float], dict[str, float]]:
    """Those for the event's own games, and those for rapid ones."""
    rapid = {one.name: one.rapid_rating for one in described.entrants if one.rapid_rating}
    own = {one.name: one.rating for one in described.entrants if one.rating}
    if rapid and (speed or CLASSICAL) != CLASSICAL:
        own |= rapid
        notices.append(f"This event is {speed}, so a player's rapid_rating stands in for their rating.")
    return own, rapid


def _withdrawals(given: Options, has_gaps: bool, players: Sequence[str], shape: Shape) -> Withdrawals:
    rule = given.get("withdrawal", "ignore" if has_gaps else None)
    if rule == "annul" and format_of(shape).paired_by_results:
        raise InputError("In a Swiss or a knockout, the results of a player who leaves can't be annulled.")
    return Withdrawals(rule, tuple(find_player(text, players) for text in given["withdrawn"]), given.get("absence"))


def _background(material: Material, speed: str) -> Background:
    """An account's name and rating are not FIDE's, so online games have no careers unless they are given."""
    entrants = material.chosen.described.entrants
    return Background(
        speed=speed,
        began=material.began[0] if material.began else None,
        careers=careers_from(material.given.get("careers", NONE if material.chosen.online else None)),
        fide_ids={one.name: str(one.fide_id).lstrip("0") for one in entrants if one.fide_id},
        births={one.name: one.born for one in entrants if one.born},
    )
