"""An event in which players qualify is a series of blocks: a phase, or several that add up, and then a cut."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from halfpoint.data.event import Event
from halfpoint.data.phases.event import Phase, composed
from halfpoint.data.rules import Rules, Stage
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.odds import Odds
from halfpoint.tournament.phases.odds import in_phase, within
from halfpoint.tournament.ranking.places import among_level, by_points, refine
from halfpoint.tournament.simulation.tally import Spans


@dataclass(frozen=True, eq=False)
class Block:
    phases: tuple[Phase, ...]
    tables: tuple[Event, ...]  # between seats, unless it `is_drawn`

    @property
    def is_drawn(self) -> bool:
        return bool(self.phases[0].groups)

    @property
    def qualify(self) -> int:
        return self.phases[-1].qualify

    @property
    def rounds_before(self) -> int:
        return self.phases[0].rounds_before

    @cached_property
    def size(self) -> int:
        return sum(len(table.players) for table in self.tables)

    def odds_in(self, odds: Odds) -> Odds:
        return in_phase(odds, self.phases[0]) if len(self.phases) == 1 else within(odds, self.rounds_before)

    def worth(self, event: Event) -> int:
        """One of its units of score, in those of the whole event."""
        if len(self.phases) == 1:
            return self.phases[0].worth(event.rules.scoring)
        return event.rules.scoring.per_point // self.tables[0].rules.scoring.per_point


@lru_cache(8)
def blocks_of(event: Event) -> list[Block]:
    """The whole event's play-off is that of the last block, unless that has its own."""
    blocks, phases = list[Block](), list[Phase]()
    for phase in event.phases:
        phases.append(phase)
        if phase.qualify or phase is event.phases[-1]:
            playoff = () if phase.qualify else event.rules.playoff
            blocks.append(Block(tuple(phases), _tables(phases, phase.events[0].rules.playoff or playoff)))
            phases = []
    return blocks


def _tables(phases: Sequence[Phase], playoff: tuple[Stage, ...]) -> tuple[Event, ...]:
    if len(phases) == 1:
        tables = phases[0].events
        return tuple(
            each if each.rules.playoff == playoff else each.under(replace(each.rules, playoff=playoff))
            for each in tables
        )
    as_drawn = [replace(phase, groups=phase.events, seats=(), qualify=0) for phase in phases]
    return (composed(" and ".join(phase.name for phase in phases), as_drawn, Rules(playoff=playoff), {}),)


class Placing:
    """The whole event's places, from those in each table. Going further counts first, and then the place in a table."""

    def __init__(self, players: int, lanes: int) -> None:
        self._merit = np.zeros((players, lanes), np.int32)
        self._first, self._past = np.zeros((2, players, lanes), np.int32)

    def add(self, block: Block, table: Event, members: np.ndarray, place: np.ndarray, points: np.ndarray) -> None:
        """Blocks come in order, so a player who goes on is placed again."""
        seats = members, np.arange(place.shape[1])
        self._merit[seats] = (block.rounds_before + 1) * len(self._merit) - place

        # Second place in each of four groups is fifth to eighth in all.
        level = place if format_of(table).stages else by_points(points)
        down_to = np.minimum.outer(np.arange(len(members) + 1), [len(each.players) for each in block.tables]).sum(
            axis=1
        )
        past = (level + among_level(level)).clip(min=min(block.qualify + 1, len(members)))
        self._first[seats], self._past[seats] = down_to[level.clip(min=block.qualify)], down_to[past]

    @property
    def place(self) -> np.ndarray:
        return refine(np.zeros(self._merit.shape, np.int32), self._merit)

    @property
    def spans(self) -> Spans:
        return self._first, (self._past - self._first).clip(min=1)
