"""Counts over simulated tournaments, which take the same memory however many there are."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from halfpoint.tournament.ranking.places import among_level
from halfpoint.tournament.simulation.games import Games

if TYPE_CHECKING:
    from halfpoint.tournament.goals.goal import Goal

MOST_GROUPS = 20_000  # distinct groups of joint leaders; past that the rarest are forgotten
_FEW = 4  # who reach a goal in one tournament. More are quicker to count by a product of matrices


type Spans = tuple[np.ndarray, np.ndarray]  # (player, lane): the first of the places that each shares, and how many


@dataclass(frozen=True)
class Finish:
    """How some simulated tournaments ended. Each has a lane, the last axis."""

    points: np.ndarray  # (player, lane), in the scoring's units
    place: np.ndarray  # (player, lane): how many players finished strictly ahead, after every rule
    playoff: np.ndarray  # (lane,): whether first place needed one
    next_round: np.ndarray  # (game, lane): the outcomes of the games in `Pending.next`
    weights: np.ndarray | None = None  # (lane,): how much each counts, unless they all count alike
    games: Callable[[], list[Games]] = list  # those that were simulated, in order. They are gathered only on request
    spans: Spans | None = None  # of those who are level, where neither points nor places show that
    worked_out: dict[object, Any] = field(default_factory=dict)  # from these tournaments, by whatever needed it

    def counting_alike(self, rng: np.random.Generator) -> "Finish":
        """As many tournaments, picked from these in proportion to their weights."""
        if self.weights is None:
            return self
        evenly = (np.arange(len(self.weights)) + rng.random()) / len(self.weights)
        lanes = np.searchsorted(self.weights.cumsum() / self.weights.sum(), evenly).clip(max=len(evenly) - 1)
        points, place, playoff, next_round = (
            each.take(lanes, axis=-1) for each in (self.points, self.place, self.playoff, self.next_round)
        )
        return Finish(points, place, playoff, next_round, games=lambda: [each.only(lanes) for each in self.games()])

    @cached_property
    def sharers(self) -> np.ndarray:
        """(player, lane): how many have the player's place, the player included."""
        return among_level(self.place)


@dataclass(frozen=True)
class TallyShape:
    """What a tally has to make room for."""

    players: int
    scores: int  # that are possible, counting from zero
    next_games: int
    on_points: bool  # whether the leaders are those on the top score, or else just the winner
    goals: Sequence["Goal"]  # the title first


@dataclass
class Tally:
    """How many tournaments ended in each way. Players whom no rule separates share their places, and so the title."""

    sims: int
    playoffs: int
    points: np.ndarray  # (player, score)
    places: np.ndarray  # (player, place)
    outright: np.ndarray  # (player,): as the only leader
    leading: np.ndarray  # (player,): as a leader, alone or not
    leaders: Counter[bytes]  # by the group of joint leaders, as packed bits
    winning_score: np.ndarray  # (score,)
    reached_by_score: np.ndarray  # (goal, player, their score)
    reached_by_outcome: np.ndarray  # (goal, game of the next round, its outcome, player)

    @classmethod
    def empty(cls, shape: TallyShape) -> "Tally":
        players, scores = shape.players, shape.scores
        return cls(
            sims=0,
            playoffs=0,
            points=np.zeros((players, scores)),
            places=np.zeros((players, players)),
            outright=np.zeros(players),
            leading=np.zeros(players),
            leaders=Counter(),
            winning_score=np.zeros(scores),
            reached_by_score=np.zeros((len(shape.goals), players, scores)),
            reached_by_outcome=np.zeros((len(shape.goals), shape.next_games, 3, players)),
        )

    def __iadd__(self, other: "Tally") -> "Tally":
        self.leaders.update(other.leaders)
        self.leaders = _without_the_rarest(self.leaders)
        for count in (count.name for count in fields(self) if count.name != "leaders"):
            setattr(self, count, getattr(self, count) + getattr(other, count))
        return self

    def means(self, goals: Sequence["Goal"]) -> dict[str, np.ndarray]:
        """Each player's headline figures, in the order of the roster."""
        chances = (self.reached_by_score.sum(axis=2) / self.sims).clip(max=1)
        return {
            "expected_points": self.points @ np.arange(self.points.shape[1]) / self.sims,
            "p_outright": self.outright / self.sims,
            "p_first_or_shared": self.leading / self.sims,
            **{goal.chance: own for goal, own in zip(goals, chances, strict=True)},
        }

    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """Each player's central 95% interval of final points."""
        below = self.points.cumsum(axis=1) / self.sims
        return (below >= 0.025).argmax(axis=1), (below >= 0.975).argmax(axis=1)


class Scorer(Protocol):
    """Keeps count in whatever form is quickest, until it is asked for the tally."""

    def add(self, finish: Finish) -> None: ...

    def tally(self) -> Tally: ...


class NumpyScorer:
    def __init__(self, shape: TallyShape) -> None:
        self._counts, self._on_points, self._goals = Tally.empty(shape), shape.on_points, shape.goals
        self._share_steps, self._run_steps = np.zeros((2, shape.players, shape.players + 1))

    def add(self, finish: Finish) -> None:
        counts = self._counts
        everyone = np.arange(len(finish.points))[:, None]
        counts.sims += finish.points.shape[1]
        counts.playoffs += int(finish.playoff.sum())
        counts.points += _histogram((everyone, finish.points), counts.points.shape)
        self._add_places(finish.place, finish.sharers)
        for at, goal in enumerate(self._goals):
            count_goal(goal, finish, counts.reached_by_score[at], counts.reached_by_outcome[at])
        self._add_leaders(finish)

    def tally(self) -> Tally:
        shares, runs = (steps.cumsum(axis=1)[:, :-1] for steps in (self._share_steps, self._run_steps))
        self._counts.places = np.where(runs > 0, shares, 0)  # rounding must not leave a trace of an impossible rank
        return self._counts

    def _add_places(self, place: np.ndarray, sharers: np.ndarray) -> None:
        """Three who share second place each get a third of places 2, 3 and 4. That is noted as a step up where the
        run begins and a step down after it, in the share and in the number of runs, which `tally` sums."""
        row_start = np.arange(len(place))[:, None] * (len(place) + 1)
        for edge, sign in ((place, 1), (place + sharers, -1)):
            cell = (row_start + edge).ravel()
            np.add.at(self._share_steps.reshape(-1), cell, (sign / sharers).ravel())
            np.add.at(self._run_steps.reshape(-1), cell, float(sign))

    def _add_leaders(self, finish: Finish) -> None:
        counts, points = self._counts, finish.points
        leading = points == points.max(axis=0) if self._on_points else finish.place == 0
        lead_is_shared = leading.sum(axis=0) > 1
        counts.winning_score += np.bincount((points * leading).max(axis=0), minlength=len(counts.winning_score))
        counts.leading += leading.sum(axis=1)
        counts.outright += (leading & ~lead_is_shared).sum(axis=1)
        counts.leaders.update(packed_groups(leading[:, lead_is_shared].T))
        counts.leaders = _without_the_rarest(counts.leaders)


def who_reached(goal: "Goal", finish: Finish) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each player who has any share of the goal, the lane in which they have it, and that share."""
    shares = goal.reached(finish)
    player, lane = np.nonzero(shares > 0)
    return player, lane, shares[player, lane]


def count_goal(goal: "Goal", finish: Finish, by_score: np.ndarray, by_outcome: np.ndarray) -> None:
    player, lane, share = who_reached(goal, finish)
    by_score += _histogram((player, finish.points[player, lane]), by_score.shape, share)
    if len(lane) > _FEW * finish.points.shape[1]:
        shares = np.zeros(finish.points.shape)
        shares[player, lane] = share
        by_outcome += summed_by_outcome(shares, finish)
        return
    outcomes = finish.next_round[:, lane]
    by_outcome += _histogram((np.arange(len(outcomes))[:, None], outcomes, player), by_outcome.shape, share)


def summed_by_outcome(values: np.ndarray, finish: Finish) -> np.ndarray:
    """From values (player, lane), their sums over the tournaments with each outcome: (next game, outcome, player)."""
    has_outcome = finish.next_round[:, None] == np.arange(3)[:, None]
    return (has_outcome.reshape(-1, values.shape[1]).astype(float) @ values.T).reshape(-1, 3, len(values))


def packed_groups(members: np.ndarray) -> list[bytes]:
    """The keys of `Tally.leaders`, from whether each player is in each group (group, player)."""
    bits = np.ascontiguousarray(np.packbits(members, axis=1))
    return bits.view(f"V{bits.shape[1]}").ravel().tolist()


def members_of(group: bytes) -> np.ndarray:
    return np.flatnonzero(np.unpackbits(np.frombuffer(group, np.uint8)))


def _without_the_rarest(leaders: Counter[bytes]) -> Counter[bytes]:
    return leaders if len(leaders) <= MOST_GROUPS else Counter(dict(leaders.most_common(MOST_GROUPS // 2)))


def _histogram(index: tuple[np.ndarray, ...], shape: tuple[int, ...], weights: np.ndarray | None = None) -> np.ndarray:
    """Counts of whole numbers, with an axis for each array of `index`."""
    cell = index[0]
    for positions, length in zip(index[1:], shape[1:], strict=True):
        cell = cell * length + positions
    spread = None if weights is None else np.broadcast_to(weights, cell.shape).ravel()
    return np.bincount(cell.ravel(), spread, int(np.prod(shape))).reshape(shape)
