"""Phases that send their leaders on. A later one has its real players, or else each tournament's own."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats.playoff import Verdict
from halfpoint.data.phases.seats import SEAT
from halfpoint.tournament.formats.format import Format, Prospects, prospects_by_stages
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.odds import Odds
from halfpoint.tournament.phases.added import awaits_deciders
from halfpoint.tournament.phases.blocks import Block, Placing, blocks_of
from halfpoint.tournament.phases.odds import Seated, between_any_two
from halfpoint.tournament.phases.parts import JoinedPending, Played, members_of, thinned_for_all
from halfpoint.tournament.phases.standing import ranked_by_phase, real_spans, stages_of, who_left
from halfpoint.tournament.simulation.loops import NUMPY_LOOPS, Loops
from halfpoint.tournament.simulation.pair_odds import check_field
from halfpoint.tournament.simulation.plan import BATCHES, FEW_BATCHES, Plan
from halfpoint.tournament.simulation.tally import Finish

_LEAST_WIDTH = 16  # numbers for each game between seats, so that no table has to thin its tournaments


class _Drawn:
    """A block whose players are known."""

    def __init__(self, block: Block, event: Event, odds: Odds) -> None:
        self.block, self._members = block, [members_of(table, event) for table in block.tables]
        self.plans = [format_of(table).plan(table, block.odds_in(odds)) for table in block.tables]

    def play(self, seeds: np.ndarray, draws: np.ndarray, rng: np.random.Generator) -> list[Played]:
        return [
            Played(plan.play(draws, rng, NUMPY_LOOPS), members, self.block.rounds_before)
            for plan, members in zip(self.plans, self._members, strict=True)
        ]


class _ToDraw:
    """A block between seats. Its plans are drawn up afresh for the players who fill them."""

    def __init__(self, block: Block, before: Block, event: Event, odds: Odds) -> None:
        self.block, self._seeds = block, _seeds_in(block, before)
        self._by_phase = {phase.name: (phase, between_any_two(event, odds, phase)) for phase in block.phases}
        self.plans = self._plans(np.arange(block.size)[:, None], np.zeros(1, int))  # for their sizes

    def play(self, seeds: np.ndarray, draws: np.ndarray, rng: np.random.Generator) -> list[Played]:
        """`seeds` are the players who have qualified (seed, lane)."""
        return [
            Played(plan.play(np.arange(len(draws)), rng, NUMPY_LOOPS), seeds[own], self.block.rounds_before)
            for plan, own in zip(self._plans(seeds, draws), self._seeds, strict=True)
        ]

    def _plans(self, seeds: np.ndarray, draws: np.ndarray) -> list[Plan]:
        return [
            format_of(table).plan(
                table, self.block.odds_in(Seated(self._by_phase, pd.Index(table.players), seeds[own], draws))
            )
            for table, own in zip(self.block.tables, self._seeds, strict=True)
        ]


def _seeds_in(block: Block, before: Block) -> list[np.ndarray]:
    """Which qualifier fills each seat of each table. The winners of groups meet in order: A plays B, and C plays D."""
    first = block.tables[0]
    if before.qualify == 1 and len(block.tables) == 1 and (bracket := first.as_read.seeding.bracket):
        return [pd.Index(list(filter(None, bracket))).get_indexer(first.players)]
    return [np.array([int(name.removeprefix(SEAT)) - 1 for name in table.players]) for table in block.tables]


def _qualifiers(played: Sequence[Played], qualify: int, has_left: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(seed, lane): each group's winner, then each one's second, and so on. Lots part those whom no rule does."""
    by_group = []
    for each in played:
        place = each.finish.place + has_left[each.members] * len(each.members)
        order = (place + rng.random(place.shape)).argsort(axis=0)[:qualify]
        by_group.append(np.take_along_axis(each.members, order, axis=0))
    return np.stack(by_group, axis=1).reshape(-1, by_group[0].shape[1])


def _plan(event: Event, odds: Odds) -> Plan:
    odds, blocks, has_left = thinned_for_all(odds, event), blocks_of(event), np.isin(event.players, who_left(event))
    drawn = [_Drawn(block, event, odds) for block in blocks if block.is_drawn]
    steps: list[_Drawn | _ToDraw] = [
        *drawn,
        *(_ToDraw(blocks[at], blocks[at - 1], event, odds) for at in range(len(drawn), len(blocks))),
    ]
    pending = JoinedPending(
        [plan for step in drawn for plan in step.plans],
        [step.block.rounds_before for step in drawn for _ in step.plans],
    )

    def play(draws: np.ndarray, rng: np.random.Generator, loops: Loops) -> Finish:
        points, placing = np.zeros((len(event.players), len(draws)), np.int32), Placing(len(event.players), len(draws))
        played, seeds = list[Played](), np.empty(0)
        for at, step in enumerate(steps):
            played += (own := step.play(seeds, draws, rng))
            for table, each in zip(step.block.tables, own, strict=True):
                points[each.members, np.arange(len(draws))] += step.block.worth(event) * each.finish.points.astype(
                    np.int32
                )
                placing.add(step.block, table, each.members, each.finish.place, each.finish.points)
            if len(drawn) <= at + 1 < len(steps):
                seeds = _qualifiers(own, step.block.qualify, has_left, rng)
        return Finish(
            points,
            placing.place,
            played[-1].finish.playoff,
            pending.next_round_in(played),
            games=lambda: [games for each in played for games in each.games()],
            spans=placing.spans,
        )

    between_seats = [plan for step in steps[len(drawn) :] for plan in step.plans]
    width = sum(plan.width for step in steps for plan in step.plans)
    return Plan(
        pending,
        players=len(event.players),
        draws=odds.size,
        most_points=sum(step.block.worth(event) * max(plan.most_points for plan in step.plans) for step in steps),
        width=width + _LEAST_WIDTH * sum(max(len(plan.pending.games), plan.players) for plan in between_seats),
        play=play,
        fixed_pairings=False,
        on_points=False,
        batches=FEW_BATCHES if between_seats else BATCHES,
    )


def _check(event: Event) -> None:
    check_field(event)
    for table in (table for block in blocks_of(event) for table in block.tables):
        format_of(table).check(table)


def _prospects(event: Event, top: int, passed_over: Collection[str]) -> Prospects:
    return prospects_by_stages(stages_of(event), event, top, passed_over)


def _playoff(event: Event, pair: set[str]) -> Verdict | None:
    latest = [block for block in blocks_of(event) if block.is_drawn][-1]
    return next((format_of(table).playoff(table, pair) for table in latest.tables if pair <= set(table.players)), None)


QUALIFYING = Format(
    _plan,
    _prospects,
    check=_check,
    rank=ranked_by_phase,
    stages=stages_of,
    spans=real_spans,
    playoff=_playoff,
    awaits_deciders=awaits_deciders,
    pairing_note="A phase that has not begun is drawn in each simulation, from who qualified there.",
)
