"""Play out a season: each leg by its own format, and all under one posterior draw."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import PHASE_SPEED
from halfpoint.data.season import Leg, Season
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.goals.goal import Goal
from halfpoint.tournament.odds import Odds
from halfpoint.tournament.outcomes.prizes import as_it_stands, pooled, who_is_level
from halfpoint.tournament.phases.odds import within
from halfpoint.tournament.phases.parts import JoinedPending, members_of, thinned_for_all
from halfpoint.tournament.ranking.certainty import CLINCHED, ELIMINATED, INELIGIBLE, OPEN
from halfpoint.tournament.ranking.places import by_points
from halfpoint.tournament.simulation.loops import Loops
from halfpoint.tournament.simulation.plan import Plan
from halfpoint.tournament.simulation.run import loops_for
from halfpoint.tournament.simulation.tally import Finish, Spans

_FINEST = 10**6  # totals are compared in millionths, since shared points are fractions
_TOTALS, _PLACES = "totals", "places"  # what a season's `Finish` has worked out


def is_finished(event: Event) -> bool:
    """As far as tour points go, which a play-off between players who are level on points doesn't change."""
    own = format_of(event)
    if own.race:
        race = own.race(event)
        return race.waiting.empty and not race.unpaired.any()
    return CLINCHED in own.prospects(event, 1, ())[0]


def tour_points(leg: Leg, level: Spans) -> np.ndarray:
    """By the leg's own roster."""
    points = np.where((level[0] == 0) & (level[1] == 1), leg.outright, pooled(leg.tour_points, level))
    return points * ~np.isin(leg.event.players, leg.wild_cards)[:, None]


@dataclass(frozen=True, eq=False)
class Tour:
    """Where a season stands. Arrays are by the roster of all its players."""

    season: Season

    @cached_property
    def open_legs(self) -> list[Leg]:
        return [leg for leg in self.season.legs if not is_finished(leg.event)]

    @cached_property
    def earned(self) -> pd.DataFrame:
        """By player and finished leg. NaN for one who did not play, or was a wild card."""
        finished = (leg for leg in self.season.legs if leg not in self.open_legs)
        columns = {
            leg.name: pd.Series(tour_points(leg, as_it_stands(leg.event)[1])[:, 0], leg.event.players).drop(
                list(leg.wild_cards), errors="ignore"
            )
            for leg in finished
        }
        return pd.DataFrame(columns, pd.Index(self.season.as_one.players, name="name"), dtype=float)

    @cached_property
    def is_ranked(self) -> np.ndarray:
        """Unless they are a wild card in every leg that they play."""
        regulars = {name for leg in self.season.legs for name in leg.event.players if name not in leg.wild_cards}
        return np.isin(self.season.as_one.players, list(regulars))

    def totals(self, to_come: Sequence[np.ndarray] = (), lanes: int = 1) -> np.ndarray:
        """(player, lane): the sum of each player's best legs, given the points from each open one."""
        by_leg = np.zeros((len(self.season.legs), len(self.earned), lanes))
        by_leg[: self.earned.shape[1]] = self.earned.fillna(0).to_numpy().T[..., None]
        for at, (leg, points) in enumerate(zip(self.open_legs, to_come, strict=False), self.earned.shape[1]):
            by_leg[at, members_of(leg.event, self.season.as_one)[:, 0]] = points
        return (np.sort(by_leg, axis=0)[-self.season.best :] if self.season.best < len(by_leg) else by_leg).sum(axis=0)

    def statuses(self, goal: Goal) -> list[str]:
        """Proved as if anyone could come first or last in each leg that is still open."""
        ends = [np.array([[len(leg.event.players) - 1, 0]]).repeat(len(leg.event.players), 0) for leg in self.open_legs]
        to_come = [
            tour_points(leg, (first, np.ones_like(first))) for leg, first in zip(self.open_legs, ends, strict=True)
        ]
        least, most = (self.totals(to_come, 2) * _FINEST).round().T
        can_have_it = self.is_ranked & ~np.isin(self.season.as_one.players, goal.passed_over)
        is_a_rival = can_have_it & ~np.eye(len(least), dtype=bool)
        may_catch, are_past = (
            (is_a_rival & each).sum(axis=1) for each in (most >= least[:, None], least > most[:, None])
        )
        cases = [~can_have_it, may_catch < (goal.places or 0), are_past >= (goal.places or 0)]
        return np.select(cases, [INELIGIBLE, CLINCHED, ELIMINATED], OPEN).tolist()

    def finish(self, to_come: Sequence[np.ndarray], lanes: int) -> Finish:
        totals = self.totals(to_come, lanes)
        place = by_points(np.where(self.is_ranked[:, None], (totals * _FINEST).round().astype(np.int64), -1))
        nothing = np.zeros((0, lanes), np.int8)
        return Finish(np.zeros_like(place), place, np.zeros(lanes, bool), nothing, worked_out={_TOTALS: totals})

    def plan(self, odds: Odds, sims: int) -> Plan:
        odds, events = (
            thinned_for_all(odds, self.season.as_one),
            [_for_tour_points(leg.event) for leg in self.open_legs],
        )
        plans = [
            format_of(each).plan(each, odds if each.phases else within(odds, 0, **{PHASE_SPEED: each.speed}))
            for each in events
        ]
        own_loops = [loops_for(plan, sims) for plan in plans]

        def play(draws: np.ndarray, rng: np.random.Generator, loops: Loops) -> Finish:
            ended = (plan.play(draws, rng, own) for plan, own in zip(plans, own_loops, strict=True))
            level = [
                each.spans or who_is_level(event, each.place, each.points)
                for event, each in zip(events, ended, strict=True)
            ]
            finish = self.finish(list(map(tour_points, self.open_legs, level)), len(draws))
            finish.worked_out[_PLACES] = level[0][0]
            return finish

        pending = JoinedPending(plans, [0] * len(plans))
        pending.next = pending.next[:0]
        width = max(plan.width for plan in plans) + len(self.season.legs) * len(self.earned)
        return Plan(
            pending,
            len(self.earned),
            odds.size,
            0,
            width,
            play,
            fixed_pairings=False,
            on_points=False,
            batches=min(plan.batches for plan in plans),
        )


def _for_tour_points(event: Event) -> Event:
    """Those who are level on points share them, so no tie needs breaking."""
    return event if format_of(event).stages else event.under(replace(event.rules, tiebreaks=(), playoff=()))


class TourTally:
    """Sums over simulated seasons: of the totals, and by each player's place in the first leg that is open."""

    def __init__(self, tour: Tour, goals: Sequence[Goal]) -> None:
        self._goals, self._lock = goals, threading.Lock()
        self._members = members_of(tour.open_legs[0].event, tour.season.as_one)[:, 0]
        self._by_batch: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def watch(self, finish: Finish, batch: int, first: int) -> None:
        count = len(self._members)
        cells = (np.arange(count)[:, None] * count + finish.worked_out[_PLACES]).ravel()
        weights = [None, *(goal.reached(finish)[self._members].ravel() for goal in self._goals)]
        by_place = np.array([np.bincount(cells, each, count**2).reshape(count, count) for each in weights])
        with self._lock:
            totals, earlier = self._by_batch.get(batch, (0, 0))
            self._by_batch[batch] = totals + finish.worked_out[_TOTALS].sum(axis=1), earlier + by_place

    def sums(self) -> tuple[np.ndarray, np.ndarray]:
        """Of each player's total. And (kind, player, place): how often it came, and then with each goal reached."""
        totals, by_place = zip(*(own for _, own in sorted(self._by_batch.items())), strict=True)
        return np.sum(totals, axis=0), np.sum(by_place, axis=0)
