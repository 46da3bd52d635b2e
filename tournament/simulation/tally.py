"""Counts over simulated tournaments, which take the same memory however many there are."""

from collections import Counter

import numpy as np

from halfpoint.tournament.ranking.places import among_level
from halfpoint.tournament.simulation.loops import kernels
from halfpoint.tournament.simulation.plan import Finish, Plan

MOST_GROUPS = 20_000  # distinct groups of joint leaders; past that the rarest are forgotten


class Tally:
    """Players whom no rule separates share their places evenly, and so share the title."""

    def __init__(self, players: int, plan: Plan) -> None:
        scores, games = plan.most_points + 1, len(plan.pending.next)
        self.sims, self.playoffs, self._on_points = 0, 0, plan.on_points
        self.points = np.zeros((players, scores))
        self.places = np.zeros((players, players))
        self.outright = np.zeros(players)  # alone first on points
        self.leading = np.zeros(players)
        self.leaders: Counter[bytes] = Counter()  # joint leaders on points, as packed bits
        self.winning_score = np.zeros(scores)
        self.titles_by_score = np.zeros((players, scores))
        self.titles_by_outcome = np.zeros((games, 3, players))
        if kernels():
            self._finishes = np.zeros((players, players, players, scores), np.int32)
            self._by_bits = np.zeros(2**players, np.int64)
        else:
            self._tied = np.zeros((2, players, players + 1))

    def add(self, finish: Finish) -> None:
        points, place = finish.points, finish.place
        players, scores = self.points.shape
        self.sims += points.shape[1]
        self.playoffs += int(finish.playoff.sum())
        if kernels():
            return kernels().tally(
                points, place, finish.next_round, self._finishes, self.titles_by_outcome, self._by_bits
            )
        everyone = np.arange(players)[:, None]
        self.points += _counts((everyone, points), self.points.shape)

        size = among_level(place)
        # A shared place starts a run of equal chances and ends it; `close` adds the runs up.
        for edge, sign in ((place, 1), (place + size, -1)):
            cell = (everyone * (players + 1) + edge).ravel()
            np.add.at(self._tied[0].reshape(-1), cell, (sign / size).ravel())
            np.add.at(self._tied[1].reshape(-1), cell, float(sign))

        who, lane = np.nonzero(place == 0)
        share, games = 1 / size[who, lane], np.arange(len(finish.next_round))[:, None]
        self.titles_by_score += _counts((who, points[who, lane]), self.points.shape, share)
        self.titles_by_outcome += _counts((games, finish.next_round[:, lane], who), self.titles_by_outcome.shape, share)

        leading = points == points.max(axis=0) if self._on_points else place == 0
        top = (points * leading).max(axis=0)
        shared = leading.sum(axis=0) > 1
        self.winning_score += np.bincount(top, minlength=scores)
        self.leading += leading.sum(axis=1)
        self.outright += (leading & ~shared).sum(axis=1)
        packed = np.ascontiguousarray(np.packbits(leading[:, shared], axis=0).T)
        self.leaders.update(packed.view(f"V{(players + 7) // 8}").ravel().tolist())
        return self._forget()

    def close(self) -> None:
        """Spread the compact counts over the usual ones."""
        if not kernels():
            chances, runs = self._tied.cumsum(axis=2)[..., :-1]
            self.places = np.where(runs > 0, chances, 0)  # rounding must not leave a trace of an impossible rank
            return
        players, by_size = len(self.points), 1 / np.arange(1, len(self.points) + 1)
        first, others, rank = np.ogrid[:players, :players, :players]
        spread = ((first <= rank) & (rank <= first + others)) * by_size[:, None]
        self.points = self._finishes.sum(axis=(1, 2), dtype=float)
        self.places = np.einsum("pfo,for->pr", self._finishes.sum(axis=3), spread)
        self.titles_by_score = np.einsum("pos,o->ps", self._finishes[:, 0], by_size)
        self.winning_score = self.titles_by_score.sum(axis=0).round()
        sets = np.flatnonzero(self._by_bits)
        members, counts = (sets[:, None] >> np.arange(players) & 1).astype(bool), self._by_bits[sets]
        shared = members.sum(axis=1) > 1
        self.leading, self.outright = counts @ members, counts[~shared] @ members[~shared]
        self.leaders = Counter(
            dict(zip(map(bytes, np.packbits(members[shared], axis=1)), counts[shared].tolist(), strict=True))
        )

    def merge(self, other: "Tally") -> None:
        for name in (name for name in vars(other) if not name.startswith("_")):
            setattr(self, name, getattr(self, name) + getattr(other, name))
        self._forget()

    def means(self) -> dict[str, np.ndarray]:
        """Each player's headline figures, in the order of the roster."""
        return {
            "expected_points": self.points @ np.arange(self.points.shape[1]) / self.sims,
            "p_outright": self.outright / self.sims,
            "p_first_or_shared": self.leading / self.sims,
            "p_win": self.places[:, 0] / self.sims,
        }

    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """Each player's central 95% interval of final points."""
        below = self.points.cumsum(axis=1) / self.sims
        return (below >= 0.025).argmax(axis=1), (below >= 0.975).argmax(axis=1)

    def _forget(self) -> None:
        if len(self.leaders) > MOST_GROUPS:
            self.leaders = Counter(dict(self.leaders.most_common(MOST_GROUPS // 2)))


def _counts(index: tuple[np.ndarray, ...], shape: tuple[int, ...], weights: np.ndarray | None = None) -> np.ndarray:
    """A histogram of whole numbers, with an axis for each array of `index`."""
    cell = index[0]
    for positions, length in zip(index[1:], shape[1:], strict=True):
        cell = cell * length + positions
    spread = None if weights is None else np.broadcast_to(weights, cell.shape).ravel()
    return np.bincount(cell.ravel(), spread, int(np.prod(shape))).reshape(shape)
