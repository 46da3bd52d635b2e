"""A season: several events, each a leg, whose places earn tour points. docs/events.md shows its file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path
from typing import Any

from halfpoint.data.cleaning.spelling import Spelling, find_player, same_people, words
from halfpoint.data.event import Event
from halfpoint.data.games import PHASE_SPEED
from halfpoint.data.load import load
from halfpoint.data.phases.event import side_by_side
from halfpoint.data.reading.settings import NUMBER, checked, read_toml
from halfpoint.data.rules import Rules
from halfpoint.data.sources.event_file import event_described
from halfpoint.system.errors import InputError, listing, whole_number
from halfpoint.system.notices import Notice, collecting, notify

MOST_LEGS = 50
ALIKE = 0.9  # the share of their letters that two names have in common, past which they may be one
_OF_POINTS: dict[str, Any] = {"tour_points": list, "outright": NUMBER, "wild_cards": list}  # a leg may have its own
_OF_A_SEASON: dict[str, Any] = {"name": str, "leg": list, "best": int, "top": int, "ineligible": list}
_OF_A_SEASON |= {"aliases": dict, "distinct": list, **_OF_POINTS}


@dataclass(frozen=True, eq=False)
class Leg:
    name: str
    event: Event
    tour_points: tuple[float, ...]  # by place, from the first
    outright: float  # for a winner who is alone on the top score
    wild_cards: tuple[str, ...]  # who take a place, but score nothing


@dataclass(frozen=True, eq=False)
class Season:
    name: str
    legs: tuple[Leg, ...]
    best: int  # how many of a player's legs count
    rules: Rules  # how many qualify, and who may not
    notices: tuple[Notice, ...]
    file: Path

    @cached_property
    def as_one(self) -> Event:
        """All the legs' games, for one fit."""
        events = [leg.event for leg in self.legs]
        tables = [each.games if each.phases else each.games.assign(**{PHASE_SPEED: each.speed}) for each in events]
        speeds = [table.speed for each in events for table in each.phases or [each]]
        as_read = replace(side_by_side(self.name, events, tables, speeds), rules=self.rules)
        return Event(as_read, (self.file, *(file for each in events for file in each.files)))


def read_season(path: Path) -> Season:
    if path.suffix.lower() != ".toml":
        raise InputError(f"A season is a TOML file of [[leg]] tables, and {path.name} is not.")
    table = read_toml(path)
    if not isinstance(table.get("leg"), list) or not 1 <= len(table["leg"]) <= MOST_LEGS:
        raise InputError(f"{path} must have from 1 to {MOST_LEGS} [[leg]] tables. For one event, use forecast.")
    checked(table, str(path), **_OF_A_SEASON)
    aliases, distinct = table.get("aliases", {}), _texts(table, "distinct", path)
    _texts({"aliases": list(aliases.values())}, "aliases", path)

    legs = list[Leg]()
    with collecting() as notices:
        for number, own in enumerate(table["leg"], 1):
            where = f"{path}, leg {number}"
            event = _under_one_spelling(own, path, where, f"Leg {number}", aliases, legs, distinct)
            legs.append(_leg(table, own, event, where))
    if len({leg.name for leg in legs}) < len(legs):
        legs = [replace(leg, name=f"{number}. {leg.name}") for number, leg in enumerate(legs, 1)]

    players = list(dict.fromkeys(name for leg in legs for name in leg.event.players))
    always_wild = [find_player(text, players) for text in _texts(table, "wild_cards", path)]
    legs = [replace(leg, wild_cards=(*leg.wild_cards, *always_wild)) for leg in legs]
    rules = Rules(
        top=whole_number(f"{path}: top", table["top"], 1, len(players) - 1) if "top" in table else 0,
        ineligible=tuple(find_player(text, players) for text in _texts(table, "ineligible", path)),
    )
    best = whole_number(f"{path}: best", table.get("best", len(legs)), 1, MOST_LEGS)
    notices += (Notice(each.kind, f"{leg.name}: {each}", each.weight) for leg in legs for each in leg.event.notices)
    return Season(table.get("name", path.stem), tuple(legs), best, rules, tuple(notices), path)


def _leg(season: Mapping[str, Any], own: Mapping[str, Any], event: Event, where: str) -> Leg:
    points = own.get("tour_points", season.get("tour_points"))
    if not points or not all(type(each) in NUMBER and 0 <= each < 10**6 for each in points):
        raise InputError(
            f"{where} needs tour_points, by place, as in tour_points = [12, 10, 8] at the top of the file."
        )
    outright = own.get("outright", points[0] if "tour_points" in own else season.get("outright", points[0]))
    if sorted(points, reverse=True) != points or not points[0] <= outright < 10**6:
        raise InputError(
            f"{where}: tour_points must not rise from one place to the next, nor outright be under the first."
        )
    if event.shape.teams:
        raise InputError(f"{where} is between teams, and a season is between players.")
    wild_cards = tuple(find_player(text, event.players) for text in _texts(own, "wild_cards", where))
    return Leg(own.get("name") or event.name, event, tuple(points), outright, wild_cards)


def _texts(table: Mapping[str, Any], key: str, where: object) -> list[str]:
    if not all(isinstance(each, str) for each in table.get(key, ())):
        raise InputError(f"{where}: {key} must hold names in quotes.")
    return table.get(key, [])


def _event(own: Any, path: Path, where: str, name: str, aliases: Mapping[str, str]) -> Event:
    if not isinstance(own, dict) or "file" in own:
        checked(own, where, file=str, name=str, **_OF_POINTS)
    checked({key: own[key] for key in own.keys() & _OF_POINTS}, where, **_OF_POINTS)
    keys = {key: value for key, value in own.items() if key not in _OF_POINTS}
    source: Any = path.parent / own["file"] if "file" in own else event_described(keys, path, where, name)
    try:
        return load(source, aliases=aliases)
    except InputError as error:
        raise InputError(f"{where}: {error}") from error


def _under_one_spelling(
    own: Any, path: Path, where: str, name: str, aliases: Mapping[str, str], earlier: Sequence[Leg], distinct: list[str]
) -> Event:
    """Each player keeps the spelling of their first leg. One that only may be the same player's is asked about."""
    event, known = _event(own, path, where, name, {}), {name for leg in earlier for name in leg.event.players}
    stated = {other: usual for other, usual in aliases.items() if other in event.players}
    players = [stated.get(name, name) for name in event.players]
    new, absent = sorted({*players} - known - {*distinct}), sorted(known - {*players} - {*distinct})
    matched = same_people(new, absent)
    for one, other in ((one, other) for one in new if one not in matched for other in absent):
        if other not in matched.values() and _may_be_one(one, other):
            raise InputError(
                f"{where} has '{one}', and an earlier leg has '{other}'. If they are one player, add "
                f'aliases = {{ "{one}" = "{other}" }} at the top of the file. If not, add distinct = ["{one}"].'
            )
    if matched:
        pairs = listing(f"{one} = {other}" for one, other in matched.items())
        notify("names", f"Matched across legs by their spelling: {pairs}. List any that is wrong under distinct.")
    renamed = {name: matched.get(usual, usual) for name, usual in zip(event.players, players, strict=True)}
    renamed = {name: usual for name, usual in renamed.items() if name != usual}
    event = _event(own, path, where, name, renamed) if renamed else event
    if kept := [name for name in renamed if name in event.players]:
        raise InputError(f"{where} must spell {listing(kept, 4)} as the earlier legs do.")
    return event


def _may_be_one(one: str, other: str) -> bool:
    first, second = Spelling.of(one), Spelling.of(other)
    its, theirs = (" ".join(sorted(words(name), key=len)) for name in (one, other))
    is_a_slip = SequenceMatcher(None, its, theirs).ratio() >= ALIKE and not any(map(str.isdigit, one + other))
    return is_a_slip or first.could_be(second) or first.resembles(second) or second.resembles(first)
