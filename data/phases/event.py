"""`PhasedEvent`: its phases as events of their own, and all their games as one table, with rounds counted on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Any

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.as_read import Background, EventAsRead
from halfpoint.data.basis import Question, Sources
from halfpoint.data.cleaning.selection import CHOOSE_A_GROUP
from halfpoint.data.event import Event, with_games
from halfpoint.data.formats.table import format_of
from halfpoint.data.games import PHASE, PHASE_SPEED
from halfpoint.data.rules import Rules, Scoring, Shape
from halfpoint.data.speeds import SPEEDS
from halfpoint.system.errors import InputError, whole_number
from halfpoint.system.notices import Notice

FORMAT = "phases"


@dataclass(frozen=True, eq=False)
class Phase:
    name: str
    groups: tuple[Event, ...]  # one, unless it is played in groups. None while its players are not known
    weight: float = 1
    qualify: int = 0  # how many go on from each group. With 0, the same players do, and their points add up
    # For a phase that has to be qualified for: its groups again, between seats that stand for the qualifiers.
    seats: tuple[Event, ...] = ()
    rounds_before: int = 0

    @property
    def events(self) -> tuple[Event, ...]:
        return self.groups or self.seats

    @property
    def players(self) -> tuple[str, ...]:
        return tuple(name for group in self.groups for name in group.players)

    @property
    def format(self) -> str | None:
        return self.events[0].format

    @property
    def speed(self) -> str:
        return self.events[0].speed

    @property
    def rounds(self) -> int:
        return max(each.rounds or each.reached for each in self.events)

    def worth(self, in_all: Scoring) -> int:
        """One of its own units of score, in those of the whole event."""
        return round(self.weight * in_all.per_point / self.events[0].rules.scoring.per_point)

    def with_each(self, change: Callable[[Event], Event]) -> "Phase":
        return replace(self, groups=tuple(map(change, self.groups)))


@dataclass(frozen=True, eq=False, repr=False)
class PhasedEvent(Event):
    composed_of: tuple[Phase, ...] = ()

    @cached_property
    def phases(self) -> tuple[Phase, ...]:
        """With any columns that `with_games` has since given the whole table."""
        if self._given_schedule is None:
            return self.composed_of
        games, first_row, phases = self.games, 0, []
        for phase in self.composed_of:
            groups = []
            for group in phase.groups:
                own = games.iloc[first_row : (first_row := first_row + len(group.games))].reset_index(drop=True)
                groups.append(with_games(group, own.assign(round=group.games["round"].array)))
            phases.append(replace(phase, groups=tuple(groups)))
        return tuple(phases)

    def after_round(self, number: int) -> Event:
        """A phase that has to be qualified for is not drawn until it begins."""
        if whole_number("The round", number, 0, limits.MOST_ROUNDS) > self.reached:
            raise InputError(f"{self.name} has results up to round {self.reached}, so it can't be cut after {number}.")

        def as_it_stood(phase: Phase) -> Phase:
            own = number - phase.rounds_before
            if own > phase.rounds:
                return phase
            if own <= 0 and phase.seats:
                return replace(phase, groups=())
            return phase.with_each(lambda group: group.after_round(min(max(own, 0), group.reached)))

        return self.with_phases(list(map(as_it_stood, self.composed_of)), self._background_of_a_part)

    def as_whole(self) -> Event:
        phases = [phase.with_each(Event.as_whole) for phase in self.composed_of]
        return self.with_phases(phases) if self.questions else self

    def with_length_of(self, previous: Event) -> Event:
        return self

    def with_phases(self, phases: Sequence[Phase], background: Background | None = None) -> "PhasedEvent":
        as_read = self.as_read
        event = composed(self.name, phases, self.rules, as_read.sources)
        of_the_phases = {notice for phase in self.composed_of for notice in _notices_of(phase)}
        notices = (*(notice for notice in as_read.notices if notice not in of_the_phases), *event.as_read.notices)
        own = replace(
            event.as_read, background=background or as_read.background, history=as_read.history, notices=notices
        )
        return replace(event, as_read=own, files=self.files)

    def with_table(self, old: Event, new: Event) -> "PhasedEvent":
        return self.with_phases([phase.with_each(lambda each: new if each is old else each) for phase in self.phases])


def composed(name: str, phases: Sequence[Phase], rules: Rules, sources: Sources) -> PhasedEvent:
    """`rules` are those of the whole: its play-off for a tie on the total, its prizes, and so on."""
    phases = _counted_on(phases)
    parts = [(phase, group) for phase in phases for group in phase.groups]
    tables = [
        group.games.assign(
            round=group.games["round"] + phase.rounds_before, **{PHASE: phase.name, PHASE_SPEED: phase.speed}
        )
        for phase, group in parts
    ]
    every_event = [each for phase in phases for each in phase.events]
    is_paired = any(phase.qualify for phase in phases) or any(
        format_of(each.shape).paired_by_results for each in every_event
    )
    rounds = phases[-1].rounds_before + phases[-1].rounds if all(each.rounds for each in every_event) else None
    as_read = replace(
        side_by_side(name, [group for _, group in parts], tables, [phase.speed for phase in phases]),
        shape=Shape(FORMAT, rounds, phases="paired" if is_paired else "listed"),
        rules=replace(rules, scoring=_scoring_for(phases), phases=()),
        notices=tuple(dict.fromkeys(notice for phase in phases for notice in _notices_of(phase))),
        sources=sources,
    )
    return PhasedEvent(as_read, composed_of=tuple(phases))


def side_by_side(
    name: str, events: Sequence[Event], tables: Sequence[pd.DataFrame], speeds: Sequence[str]
) -> EventAsRead:
    """These events' games as one table, for one fit. What is known of a player comes from their first event."""

    def earliest_of(own: Callable[[Event], Any]) -> dict[str, Any]:
        return {key: value for event in reversed(events) for key, value in dict(own(event)).items()}

    slowest, *faster = (speed for speed in SPEEDS if speed in speeds)
    background = replace(
        events[0].as_read.background,
        speed=slowest,
        faster=tuple(faster),
        fide_ids=earliest_of(lambda event: event.background.fide_ids),
        births=earliest_of(lambda event: event.background.births),
        rating_doubts=earliest_of(lambda event: event.rating_doubts),
    )
    return EventAsRead(
        name,
        roster=tuple(dict.fromkeys(player for event in events for player in event.players)),
        games=pd.concat(tables, ignore_index=True),
        stated_ratings=earliest_of(lambda event: event.ratings.dropna()),
        background=background,
        is_whole=True,
        is_collection=False,
    )


def _counted_on(phases: Sequence[Phase]) -> list[Phase]:
    counted, rounds = [], 0
    for phase in phases:
        counted.append(replace(phase, rounds_before=rounds))
        rounds += phase.rounds
    return counted


def _scoring_for(phases: Sequence[Phase]) -> Scoring:
    """One whose units are fine enough for every phase's points, once they are weighted."""
    least = (Fraction(phase.weight) / phase.events[0].rules.scoring.per_point for phase in phases)
    units = lcm(2, *(each.denominator for each in least))
    try:
        return Scoring() if units == 2 else Scoring(bye=1 / units)
    except InputError:
        raise InputError("The phases' weights and scorings make points too fine to add up. Use rounder ones.") from None


def _notices_of(phase: Phase) -> list[Notice]:
    """A phase's speed is stated with it, and its field is checked against who went on, so those need no notice."""
    told = [
        each
        for group in phase.groups
        for each in group.notices
        if "by --speed" not in each and "by the rules" not in each and not (phase.seats and each.kind == "bracket")
    ]
    asked = [each for event in phase.events for each in event.questions if {*each.about} != {"phases"}]
    return [
        *(Notice(each.kind, f"{phase.name}: {each}", each.weight) for each in told),
        *(Question(each.about, f"{phase.name}: {_for_a_phase(each)}") for each in asked),
    ]


def _for_a_phase(question: Question) -> str:
    if "groups" in question.about:
        return (
            f"{question.partition(CHOOSE_A_GROUP)[0]}Give its [[phase]] their number, as in groups = 2, or their "
            'players, as in groups = [["Ann", "Bob"], ["Cy", "Di"]]. If they are one field, give groups = 1.'
        )
    return f"{question.partition('\n')[0]} In an event file, that is a key of its [[phase]]."
