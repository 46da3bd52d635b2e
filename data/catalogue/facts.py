"""An event's format, length and rules as they are stated: by the user, by the file, or by the catalogue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date
from typing import Any

import pandas as pd

from halfpoint.data.basis import CATALOGUE, FILE, GIVEN, INFERRED, Sources, Stated, ask
from halfpoint.data.catalogue.editions import Edition
from halfpoint.data.catalogue.rules_file import is_preset
from halfpoint.data.cleaning.spelling import find_player
from halfpoint.data.cleaning.steps import EventGames
from halfpoint.data.formats.format import Evidence
from halfpoint.data.formats.recognition import ask_about_an_uneven_playoff, ask_about_two_speeds
from halfpoint.data.formats.table import checked_shape, format_of
from halfpoint.data.games import last_round, numbers_in
from halfpoint.data.reading.dates import Span
from halfpoint.data.rules import Rules, Shape
from halfpoint.data.speeds import Clue, checked_speed, speed_of_event
from halfpoint.system.errors import InputError
from halfpoint.system.notices import notify, remark

# FIDE's rules for unplayed games changed on these days.
RULES_OF_2026, RULES_OF_2023 = date(2026, 3, 1), date(2023, 9, 1)
_FROM_OPPONENTS = ("buchholz", "buchholz-cut-1", "sonneborn-berger")

type Options = Mapping[str, Any]  # under the names of the arguments of `load`


@dataclass(frozen=True)
class Facts:
    shape: Shape
    rules: Rules
    sources: Sources  # of those that anything states


def stated_facts(given: Options, header: Options, games: pd.DataFrame, edition: Edition | None) -> Facts:
    """Take each fact from the first source that has it. A preset is general, so a file's own header comes before it."""
    in_file = {**_rounds_in_tags(games), **header}
    own_rules: Rules | None = given.get("rules")
    shapes = [Stated(shape_in(given), GIVEN), Stated(shape_in(in_file), FILE)]
    if own_rules:
        shapes.insert(2 if is_preset(own_rules) else 1, Stated(own_rules.shape, GIVEN))
    if edition:
        shapes.append(Stated(edition.shape, CATALOGUE))
    shape, sources = _merged(shapes)

    all_rules = ((own_rules, GIVEN), (in_file.get("rules"), FILE), (edition and edition.rules, CATALOGUE))
    rules, source = next(((rules, source) for rules, source in all_rules if rules), (Rules(), ""))
    return Facts(shape, rules, sources | ({"rules": source} if source else {}))


def shape_in(options: Options) -> Shape:
    """Gather the format and the lengths from these options, and refuse a format that is unknown."""
    parts = {key: options[key] for key in ("format", "rounds", "rounds_a_pairing") if key in options}
    if isinstance(lengths := options.get("match_games"), list | tuple):
        if not lengths:
            raise InputError("match_games must have a length for each stage.")
        parts |= {"stage_games": tuple(lengths)} if len(lengths) > 1 else {"match_games": lengths[0]}
    elif lengths is not None:
        parts["match_games"] = lengths
    return checked_shape(Shape(**parts))


def _merged(shapes: Sequence[Stated[Shape]]) -> tuple[Shape, dict[str, str]]:
    """A length holds only for the format that it was stated with."""
    unstated, parts, sources = Shape(), dict[str, Any](), dict[str, str]()
    for shape, source in shapes:
        if shape.format not in (None, parts.get("format", shape.format)):
            continue
        has_lengths = bool(parts.keys() & {"match_games", "stage_games"})
        for name in (each.name for each in fields(Shape)):
            if getattr(shape, name) != getattr(unstated, name) and not (has_lengths and name.endswith("_games")):
                parts.setdefault(name, getattr(shape, name))
                sources.setdefault(name, source)
    return Shape(**parts), {fact: sources[fact] for fact in ("format", "rounds") if fact in sources}


def _rounds_in_tags(games: pd.DataFrame) -> dict[str, int]:
    """Databases fill in EventRounds from the games that they have, so it counts only if it goes past them."""
    stated = numbers_in(games, "eventrounds").dropna().unique()
    is_ahead = len(stated) == 1 and stated[0].is_integer() and 0 < last_round(games) < stated[0] < 100
    return {"rounds": int(stated[0])} if is_ahead else {}


def stated_speed(given: Options, facts: Facts, edition: Edition | None, event: EventGames, name: str) -> Stated[str]:
    """Find the speed and its source. A known event whose games have another speed is refused."""
    if "speed" in given:
        checked_speed(given["speed"])
    of_own_rules = facts.rules.speed if facts.sources.get("rules") == GIVEN else ""
    stated = [Clue(given.get("speed", ""), GIVEN, "--speed or the event file"), Clue(of_own_rules, GIVEN, "the rules")]
    known = Clue(edition.speed if edition else "", CATALOGUE, "")
    speed = speed_of_event(stated, known, event.games, event.described.clock, f"{name} {event.name}", event.online)
    if edition and speed.source == FILE and speed.value != edition.speed:
        raise InputError(f"Its games are {speed.value}.")
    return speed


def sources_of_shape(facts: Facts, shape: Shape, evidence: Evidence) -> dict[str, str]:
    """Say where the settled format and length came from. A format with a length of its own gives it its source."""
    stated = {fact: facts.sources.get(fact) for fact in ("format", "rounds")}
    is_fixed = not format_of(shape).paired_by_results
    if is_fixed and evidence.lists_games_to_come and evidence.last_round in (0, shape.rounds):
        stated = {fact: GIVEN if source == GIVEN else FILE for fact, source in stated.items()}
    follows_from_format = format_of(shape).all_play_all or (shape.teams and is_fixed)
    if follows_from_format and "rounds" not in facts.sources:
        stated["rounds"] = stated["format"]
    return {fact: source or INFERRED for fact, source in stated.items()}


def rules_in_force(rules: Rules, shape: Shape, players: Sequence[str], began: Span | None) -> Rules:
    """Fit the rules to this event: to its spelling of the title's holder, and to FIDE's rules of its date."""
    rules = _with_holder_found(rules, players)
    return _with_unplayed_rules(rules, began) if format_of(shape).has_unplayed_rules else rules


def _with_holder_found(rules: Rules, players: Sequence[str]) -> Rules:
    """A preset's champion doesn't play in the other events that take its rules."""
    try:
        return replace(rules, holder=rules.holder and find_player(rules.holder, players))
    except InputError:
        if is_preset(rules):
            return rules
        raise


def _with_unplayed_rules(rules: Rules, began: Span | None) -> Rules:
    """For a Swiss whose rules name no year: those in force on its first day."""
    if rules.unplayed_rules or not began or not set(rules.tiebreaks).intersection(_FROM_OPPONENTS):
        return rules
    earliest, latest = began
    if latest < RULES_OF_2023:
        remark(
            "rules",
            "Unplayed games count in the tie-breaks by FIDE's rules of 2023. This event had an older rule, the "
            "virtual opponent, so its official tie-breaks may differ where there are byes or forfeits.",
        )
    elif latest < RULES_OF_2026:
        remark("rules", "Unplayed games count in the tie-breaks by FIDE's rules of 2023, which held until March 2026.")
    elif earliest < RULES_OF_2026:
        notify(
            "rules",
            "The dates don't say whether this event began before March 2026, so unplayed games count by the rules "
            "since then. If it did, set unplayed_rules = 2023 in the rules.",
        )
    return replace(rules, unplayed_rules=2023 if latest < RULES_OF_2026 else 2026)


def ask_about_phases_and_rules(
    given: Options, games: pd.DataFrame, shape: Shape, facts: Facts, edition: Edition | None
) -> None:
    """Ask what is open about the event as a whole. Each format asks about its own length, and about who has left."""
    if edition and edition.declined and facts.sources.get("rules") != GIVEN:
        mend = (
            f"--rules {edition.event}-knockout forecasts the whole of it, and --rules {edition.event} its rounds alone."
        )
        ask("phases", f"This is {edition.title}, which in that year {edition.declined}. {mend}")
    if not format_of(shape).playoffs_in_rounds:
        if not given.keys() >= {"speed", "rounds"}:
            ask_about_two_speeds(games)
        ask_about_an_uneven_playoff(games, facts.rules.scoring)
    if "rules" not in facts.sources and (games["status"] == "armageddon").any():
        ask(
            "rules",
            "Drawn games are followed by armageddons here. If those score, give --rules norway-chess, or a rules file "
            "with their points. If they don't, give --rules default.",
        )
