"""Counts over simulated tournaments, which take the same memory however many there are."""

from collections import Counter
from dataclasses import dataclass, fields
from typing import Protocol

import numpy as np

from halfpoint.tournament.ranking.places import among_level

MOST_GROUPS = 20_000  # distinct groups of joint leaders; past that the rarest are forgotten


@dataclass(frozen=True)
class Finish:
    """How some simulated tournaments ended. Each has a lane, the last axis."""

    points: np.ndarray  # (player, lane), in the scoring's units
    place: np.ndarray  # (player, lane): how many players finished strictly ahead, after every rule
    playoff: np.ndarray  # (lane,): whether first place needed one
    next_round: np.ndarray  # (game, lane): the outcomes of the games in `Pending.next`


@dataclass(frozen=True)
class Structure:
    """What a tally has to make room for."""

    players: int
    scores: int  # that are possible, counting from zero
    next_games: int
    on_points: bool  # whether the leaders are those on the top score, or else just the winner
    top: int = 0  # how many places qualify, if any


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
    titles_by_score: np.ndarray  # (player, their score)
    titles_by_outcome: np.ndarray  # (game of the next round, its outcome, player)
    top_by_score: np.ndarray  # the same two for places that qualify; empty if none does
    top_by_outcome: np.ndarray

    @classmethod
    def empty(cls, layout: Structure) -> "Tally":
        players, scores = layout.players, layout.scores
        return cls(
            sims=0,
            playoffs=0,
            points=np.zeros((players, scores)),
            places=np.zeros((players, players)),
            outright=np.zeros(players),
            leading=np.zeros(players),
            leaders=Counter(),
            winning_score=np.zeros(scores),
            titles_by_score=np.zeros((players, scores)),
            titles_by_outcome=np.zeros((layout.next_games, 3, players)),
            top_by_score=np.zeros((players * bool(layout.top), scores)),
            top_by_outcome=np.zeros((layout.next_games, 3, players * bool(layout.top))),
        )

    def __iadd__(self, other: "Tally") -> "Tally":
        self.leaders.update(other.leaders)
        self.leaders = _without_the_rarest(self.leaders)
        for count in (count.name for count in fields(self) if count.name != "leaders"):
            setattr(self, count, getattr(self, count) + getattr(other, count))
        return self

    def means(self) -> dict[str, np.ndarray]:
        """Each player's headline figures, in the order of the roster."""
        return {
            "expected_points": self.points @ np.arange(self.points.shape[1]) / self.sims,
            "p_outright": self.outright / self.sims,
            "p_first_or_shared": self.leading / self.sims,
            "p_win": self.places[:, 0] / self.sims,
            **({"p_top": self.top_by_score.sum(axis=1) / self.sims} if self.top_by_score.size else {}),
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
    def __init__(self, layout: Structure) -> None:
        self._counts, self._on_points, self._top = Tally.empty(layout), layout.on_points, layout.top
        self._share_steps, self._run_steps = np.zeros((2, layout.players, layout.players + 1))

    def add(self, finish: Finish) -> None:
        counts, sharers = self._counts, among_level(finish.place)
        everyone = np.arange(len(finish.points))[:, None]
        counts.sims += finish.points.shape[1]
        counts.playoffs += int(finish.playoff.sum())
        counts.points += _histogram((everyone, finish.points), counts.points.shape)
        self._add_places(finish.place, sharers)
        _add_shares(finish, sharers, 1, counts.titles_by_score, counts.titles_by_outcome)
        if self._top:
            _add_shares(finish, sharers, self._top, counts.top_by_score, counts.top_by_outcome)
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


def shares_of(top: int, place: np.ndarray, sharers: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Who is in the first `top` places, in which lane, and with what share: three who are level for two get 2/3."""
    player, lane = np.nonzero(place < top)
    return player, lane, np.minimum((top - place[player, lane]) / sharers[player, lane], 1)


def _add_shares(finish: Finish, sharers: np.ndarray, top: int, by_score: np.ndarray, by_outcome: np.ndarray) -> None:
    player, lane, share = shares_of(top, finish.place, sharers)
    outcomes = finish.next_round[:, lane]
    by_score += _histogram((player, finish.points[player, lane]), by_score.shape, share)
    by_outcome += _histogram((np.arange(len(outcomes))[:, None], outcomes, player), by_outcome.shape, share)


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
