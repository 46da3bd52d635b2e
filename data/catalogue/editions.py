"""The editions of known events, as `events.toml` lists them, and which one some games are of."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from halfpoint.data.as_read import median_ratings
from halfpoint.data.basis import ask
from halfpoint.data.careers.ratings import ratings_by_name
from halfpoint.data.careers.table import SHIPPED
from halfpoint.data.catalogue.rules_file import find_rules, is_preset
from halfpoint.data.cleaning.spelling import words
from halfpoint.data.cleaning.steps import EventGames
from halfpoint.data.games import players_in, text_in
from halfpoint.data.reading.dates import Span, first_day_as_written
from halfpoint.data.reading.description import Description
from halfpoint.data.reading.true_values import MARK
from halfpoint.data.rules import Rules, Shape
from halfpoint.data.speeds import CLASSICAL
from halfpoint.system.notices import remark

if TYPE_CHECKING:
    from halfpoint.data.event import Event

_SAY_NOTHING = frozenset(
    ["the", "fide", "chess", "tournament", "open", "men", "mens", "section", "st", "nd", "rd", "th", "v", "vs"]
)
_PLURALS = {"championships": "championship"}
_MOST_TAGS = 20
_FAR_FUTURE = 2200
_NEAR = timedelta(days=2)


@dataclass(frozen=True, eq=False)
class Entry:
    """What is compared with the catalogue."""

    names: Sequence[str]  # any of which may be the event's
    began: Span | None
    players: Sequence[str]
    event: EventGames

    @cached_property
    def strength(self) -> float:
        """The field's median rating; by their careers, if most have none. NaN if most are unknown there too."""
        stated = self.event.described.ratings.reindex(list(self.players))
        ratings = stated.fillna(median_ratings(self.event.games)).astype(float)
        if ratings.count() < len(ratings) / 2 and self.began:
            ratings = ratings.fillna(ratings_by_name(ratings.index, SHIPPED, self.began[0]))
        return float(ratings.median()) if ratings.count() >= max(len(ratings) / 2, 1) else float("nan")

    @property
    def month(self) -> int | None:
        """None if the dates leave more than one."""
        months = {day.month for day in self.began or ()}
        return months.pop() if len(months) == 1 else None


@dataclass(frozen=True)
class Edition:
    """A known event in the years that it had one field, length and set of rules."""

    event: str  # as `--rules` names it
    title: str
    kind: str  # whose priors it shares
    names: tuple[frozenset[str], ...]
    also: frozenset[str]
    years: frozenset[int]
    players: range
    months: Sequence[int] = range(1, 13)
    began: Sequence[date] = ()
    rating: float = 0
    preset: str = "default"
    format: str | None = None
    rounds: int | None = None
    declined: str = ""
    has_phases: bool = False

    @cached_property
    def rules(self) -> Rules:
        return find_rules(self.preset)

    @property
    def shape(self) -> Shape:
        own = self.rules.shape
        return replace(own, format=self.format or own.format, rounds=self.rounds or own.rounds)

    @property
    def speed(self) -> str:
        return self.rules.speed or CLASSICAL

    def is_called(self, name: str) -> bool:
        own = _words_of(name.removesuffix(MARK))  # a replay of it has its rules and its priors
        return any(needed <= own for needed in self.names) and own <= self.also.union(*self.names)

    def has_the_field_of(self, event: "Event") -> bool:
        """For an event of phases, which is read before it is compared."""
        began, strength = event.background.began, event.ratings.median()
        return bool(
            began and began.year in self.years and len(event.players) in self.players and strength >= self.rating
        )

    def agrees_with(self, entry: Entry) -> bool:
        return len(entry.players) in self.players and self.agrees_but_for_its_size(entry)

    def agrees_but_for_its_size(self, entry: Entry) -> bool:
        """In its year and month, and in the strength of its field."""
        if not entry.began or entry.began[0].year not in self.years:
            return False
        return entry.month in (None, *self.months) and (not self.rating or entry.strength >= self.rating)


def entry_of(event: EventGames, name: str, began: Span | None) -> Entry:
    """Gather an event's names, dates and field. Its `name` may be only its file's, which counts if it has no other."""
    games, described = event.games, event.described
    players = sorted({*players_in(games), *(one.name for one in described.entrants), *described.bracket} - {""})
    tags = [event.name, described.title, *text_in(games, "broadcastname").head(1)]
    names = [described.name, *(tags if any(tags) else [name.partition(".")[0]])]
    return Entry(list(filter(None, names)), began, players, event)


def edition_of(entry: Entry) -> Edition | None:
    """Find the known event that this is, if any. A name is only a hint, so the games must agree."""
    named = (edition for edition in editions() if any(map(edition.is_called, entry.names)) and not edition.has_phases)
    return next((edition for edition in named if edition.agrees_with(entry)), None)


def named_with_phases(rows: pd.DataFrame, described: Description) -> Edition | None:
    """Find the known event of several phases whose name every Event tag here is, in its year."""
    tags = text_in(rows, "event").unique().tolist() if len(rows) else [described.name or described.title]
    if len(tags) > _MOST_TAGS:
        return None
    named = [each for each in editions() if each.has_phases and all(map(each.is_called, tags))]
    began = named and first_day_as_written(rows, described.began, tags[0])
    return next((each for each in named if began and began[0].year in each.years), None)


def ask_about_a_lookalike(entry: Entry) -> None:
    """Ask for the rules if the games, under another name, may be of a known event where a win isn't one point."""
    for edition in editions():
        is_at_its_time = entry.began and any(abs(day - own) <= _NEAR for day in edition.began for own in entry.began)
        if is_at_its_time and edition.agrees_with(entry):
            ask(
                "rules",
                f"The dates and the field are those of {edition.title}, where a win scores "
                f"{edition.rules.scoring.win:g}. If it is that event, give --rules {edition.event}. "
                "For one point a win, give --rules default.",
            )


def ask_about_the_field(entry: Entry) -> None:
    """Ask for the rest of a known event's first round, since its file may list only the games that have ended."""
    for edition in editions():
        is_short = len(entry.players) < edition.players.start and not edition.has_phases
        if is_short and any(map(edition.is_called, entry.names)) and edition.agrees_but_for_its_size(entry):
            ask(
                "field",
                f"This is named like {edition.title}, which has more players than these {len(entry.players)}. List "
                "the rest of round 1, with the result *. If it is another event, give its --format and --rounds.",
            )


def as_in_its_year(rules: Rules, began: Span | None) -> Rules:
    """Swap a preset that is named after an event for that event's rules in the year of the games."""
    of_that_year = (each for each in editions() if each.event == rules.name and began and began[0].year in each.years)
    edition = next(of_that_year, None) if is_preset(rules) else None
    if not (began and edition) or edition.preset in (rules.name, "default"):
        return rules
    remark("rules", f"This event is of {began[0].year}, so the rules are {edition.preset}.")
    return edition.rules


@cache
def editions() -> tuple[Edition, ...]:
    events = tomllib.loads(Path(__file__).with_name("events.toml").read_text("utf-8"))
    return tuple(_edition(key, {**event, **row}) for key, event in events.items() for row in event["editions"])


def _edition(event: str, row: Mapping[str, Any]) -> Edition:
    return Edition(
        event,
        kind=row["kind"],
        names=tuple(map(_words_of, row["names"])),
        also=frozenset(row["also"]),
        years=_years(row["years"]),
        players=_players(row["players"]),
        preset=row.get("rules", "default"),
        **{
            key: row[key]
            for key in ("title", "months", "began", "rating", "format", "rounds", "declined", "has_phases")
            if key in row
        },
    )


def _years(text: str) -> frozenset[int]:
    """From `2013 2015-2017 2021-`."""
    spans = (part.partition("-") for part in text.split())
    return frozenset(
        year
        for first, dash, last in spans
        for year in range(int(first), int(last or (_FAR_FUTURE if dash else first)) + 1)
    )


def _players(count: int | Sequence[int]) -> range:
    """Files leave out a player who withdrew. In an even field of five or more, the number of rounds stays the same."""
    if isinstance(count, int):
        return range(count - (count % 2 == 0 and count > 4), count + 1)
    return range(count[0], count[1] + 1)


@lru_cache(256)
def _words_of(name: str) -> frozenset[str]:
    spelt = words(re.sub(r"[\d_]+", " ", name))
    return frozenset(_PLURALS.get(word, word) for word in spelt) - _SAY_NOTHING
