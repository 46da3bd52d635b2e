"""`Event`: who plays, what has happened, and what is still to come."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from halfpoint.data.as_read import Background, EventAsRead
from halfpoint.data.basis import (
    FACTS,
    FILE,
    GIVEN,
    INFERRED,
    OF_THE_LENGTH,
    OPEN,
    Question,
    questions_in,
)
from halfpoint.data.careers.of_event import EventCareers, careers_from, careers_of
from halfpoint.data.formats.looking_back import as_it_stood, taken_as_whole
from halfpoint.data.formats.schedule import Schedule, schedule_of
from halfpoint.data.formats.table import format_of
from halfpoint.data.games import last_round, players_in
from halfpoint.data.rules import Rules, Shape
from halfpoint.data.speeds import CLASSICAL, checked_speed
from halfpoint.system.notices import Notice, Weight, to_check

if TYPE_CHECKING:
    from halfpoint.data.phases.event import Phase


@dataclass(frozen=True, eq=False, repr=False)
class Event:
    """Games, and the tournament that they belong to if there is one. `halfpoint.load` makes it.

    It is immutable, and holds only what its source said. The pairings still to come are worked out
    from that, so `after_round` can't leak anything through them.
    """

    as_read: EventAsRead
    files: tuple[Path, ...] = ()  # all that were read to make it
    _given_schedule: Schedule | None = None

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {status}" for status, count in self.counts.items() if count)
        head = f"<Event {self.name!r}: {len(self.players):,} players; {counts or 'no games'}>"
        return "\n".join([head, *to_check(self.notices)])

    @property
    def name(self) -> str:
        return self.as_read.name

    @property
    def shape(self) -> Shape:
        return self.as_read.shape

    @property
    def format(self) -> str | None:
        """None if the games don't settle it, or are no tournament."""
        return self.shape.format

    @property
    def rounds(self) -> int | None:
        return self.shape.rounds

    @property
    def rules(self) -> Rules:
        return self.as_read.rules

    @property
    def reached(self) -> int:
        """The last round that has a result."""
        return self.as_read.reached

    @property
    def players(self) -> tuple[str, ...]:
        return self._schedule.players

    @property
    def ratings(self) -> pd.Series:
        """Each player's rating: as stated, or the median over their games, or their career's. NaN if they have none."""
        return self._schedule.ratings.reindex(list(self.players))

    @property
    def rapid_ratings(self) -> Mapping[str, float]:
        return self.as_read.rapid_ratings

    @property
    def speed(self) -> str:
        """`classical`, unless something says `rapid` or `blitz`."""
        return self._schedule.speed or CLASSICAL

    @property
    def background(self) -> Background:
        """The source's, with what the games have shown, for a part or a variation of this event to keep."""
        return replace(self._background_of_a_part, speed=self._schedule.speed, rating_doubts=self.rating_doubts)

    @property
    def rating_doubts(self) -> Mapping[str, float]:
        """The standard deviation of each rating that was taken from a career."""
        return self._schedule.rating_doubts

    @property
    def basis(self) -> pd.DataFrame:
        """Each `fact` that a forecast rests on, its `value`, and its `source`: `open`, if nothing settles it."""
        values = (self.format, self.rounds, self.rules.name, self.speed)
        in_doubt = {fact for question in self.questions for fact in question.about}
        rows = [
            (fact, None, OPEN)
            if value is None or fact in in_doubt
            else (fact, value, self.as_read.sources.get(fact, INFERRED))
            for fact, value in zip(FACTS, values, strict=True)
        ]
        return pd.DataFrame(rows, columns=["fact", "value", "source"], dtype=object)

    @property
    def questions(self) -> tuple[Question, ...]:
        """What must be answered before it can be forecast. Each names its readings, and the flag for each."""
        return questions_in(self._notices_and_questions)

    @property
    def careers(self) -> pd.DataFrame:
        """For each player of whom anything was known beforehand: whose `career` they were given, and its priors."""
        return self._careers.players.copy()

    @property
    def career_notices(self) -> tuple[Notice, ...]:
        return self._careers.notices

    @property
    def rating_notices(self) -> tuple[Notice, ...]:
        return self._careers.rating_notices

    @property
    def games(self) -> pd.DataFrame:
        """A row for each game. Only those whose `status` is `played` are fitted.

        The others are `unplayed` (a forfeit, or a bye with "" as Black), `pending`, `due` (a bye to
        come), `absent` (from a round of a Swiss), `armageddon`, `playoff` or `annulled`.
        """
        return self._schedule.games.copy(deep=False)

    @property
    def counts(self) -> dict[str, int]:
        return dict(self._schedule.counts)

    @property
    def notices(self) -> tuple[Notice, ...]:
        """All that was merged, dropped or assumed."""
        return tuple(notice for notice in self._notices_and_questions if notice.weight < Weight.QUESTION)

    @property
    def squads(self) -> dict[str, tuple[str, ...]]:
        """In a team event, each team's players in board order."""
        return dict(self.as_read.seeding.squads.members)

    @property
    def has_matches(self) -> bool:
        return self.shape.teams and bool(self.shape.colours)

    @property
    def as_ranked(self) -> "Event":
        """What is ranked: this event, or for teams one whose players are the teams and whose games are matches."""
        return self._of_matches if self.has_matches else self

    @property
    def phases(self) -> "tuple[Phase, ...]":
        """Those of an event that has several. Each has a `name`, a `weight` and `groups`, which are events."""
        return ()

    @property
    def tables(self) -> "tuple[Event, ...]":
        """Each group of each phase that has players; or else just this event."""
        return tuple(group for phase in self.phases for group in phase.groups) or (self,)

    @property
    def true_values(self) -> pd.Series | None:
        """The parameters from which `halfpoint.simulate` made these results, under the names of a fit's table."""
        truth = self.as_read.truth
        return pd.Series(truth.values, dtype=float, name="true_value").rename_axis("parameter") if truth else None

    def after_round(self, number: int) -> "Event":
        """The event as it stood when that round ended. Round 0 is the eve of the first."""
        cut = as_it_stood(self.as_read, number)
        return Event(replace(cut, background=self._background_of_a_part), self.files)

    def as_whole(self) -> "Event":
        """For a study that looks back: with an open length taken from the file, unless the games deny it."""
        whole = taken_as_whole(self.as_read)
        return self if whole is self.as_read else Event(whole, self.files)

    def with_length_of(self, previous: "Event") -> "Event":
        """A file that listed its games to come no longer does once they are played, but its length is the same."""
        asked = [question for question in questions_in(self.as_read.notices) if question.is_of_the_length]
        is_the_same = self.format == previous.format and len(self.as_ranked.players) == len(previous.as_ranked.players)
        was_listed = previous.as_read.sources.get("rounds") == FILE
        still_fits = last_round(self.as_read.games) <= (previous.rounds or 0)
        if not (asked and is_the_same and was_listed and still_fits):
            return self
        notices = tuple(notice for notice in self.as_read.notices if notice not in asked)
        sources = {**self.as_read.sources, **{fact: previous.as_read.sources[fact] for fact in OF_THE_LENGTH}}
        return Event(replace(self.as_read, shape=previous.shape, notices=notices, sources=sources), self.files)

    def under(self, rules: Rules) -> "Event":
        """The same schedule under other tie-breaks and play-offs."""
        return replace(self, as_read=replace(self.as_read, rules=rules), _given_schedule=self._schedule)

    def with_only(self, games: pd.DataFrame, everyone: bool = False) -> "Event":
        """Some of the rows of `games`, as a plain collection that knows nothing of the others."""
        present = players_in(games)
        roster = tuple(name for name in self.players if everyone or name in present)
        as_read = EventAsRead(self.name, roster, games.reset_index(drop=True), history=self.as_read.history)
        return Event(replace(as_read, background=self.background), self.files)

    @property
    def _notices_and_questions(self) -> tuple[Notice, ...]:
        own = self.as_read.notices + self._schedule.notices
        of_matches = self.as_ranked.as_read.notices if self.has_matches else ()
        return (*own, *(notice for notice in of_matches if notice not in own))

    @cached_property
    def _of_matches(self) -> "Event":
        return Event(format_of(self.shape).as_ranked(self.as_read, self.games, self.ratings), self.files)

    @cached_property
    def _careers(self) -> EventCareers:
        return careers_of(self.as_read, self.ratings, self._is_over)

    @property
    def _is_over(self) -> bool:
        if (whole_is_over := self.as_read.background.is_over) is not None:
            return whole_is_over
        rounds_to_pair = format_of(self.shape).paired_by_results and self.reached < (self.rounds or 0)
        return bool(self.counts["played"]) and not self.as_ranked.counts["pending"] and not rounds_to_pair

    @property
    def _background_of_a_part(self) -> Background:
        background = self.as_read.background
        return background if background.began else replace(background, is_over=self._is_over)

    @cached_property
    def _schedule(self) -> Schedule:
        return self._given_schedule or schedule_of(self.as_read)


def with_background(event: Event, speed: str | None = None, careers: Any = None) -> Event:
    """Give an event another speed or other careers, as `load` takes them. None leaves either as it is."""
    background, sources, files = event.as_read.background, event.as_read.sources, event.files
    if speed is not None:
        background, sources = replace(background, speed=checked_speed(speed)), {**sources, "speed": GIVEN}
    if careers is not None:
        background = replace(background, careers=careers_from(careers))
        files += (background.careers,) if isinstance(background.careers, Path) else ()
    return replace(event, as_read=replace(event.as_read, background=background, sources=sources), files=files)


def with_games(event: Event, games: pd.DataFrame, notices: Sequence[Notice] = ()) -> Event:
    """Give an event a fuller table of the same games, and more notices. An earlier round of it has neither."""
    schedule = event._schedule  # noqa: SLF001
    return replace(event, _given_schedule=replace(schedule, games=games, notices=(*schedule.notices, *notices)))


def without_playoff(event: Event) -> Event:
    return with_games(event.under(replace(event.rules, playoff=())), event.games[event.games["status"] != "playoff"])
