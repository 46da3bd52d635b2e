"""Counts over simulated tournaments, which take the same memory however many there are."""

from collections import Counter

import numpy as np

from halfpoint.tournament.formats.plan import Finish

MOST_GROUPS = 20_000  # distinct groups of joint leaders; past that the rarest are forgotten


class Tally:
    def __init__(self, players: int, most_points: int) -> None:
        self.sims = 0
        self.points = np.zeros((players, most_points + 1))
        self.places = np.zeros((players, players))  # players who tie share their places evenly
        self.outright = np.zeros(players)
        self.leading = np.zeros(players)
        self.leaders: Counter[bytes] = Counter()  # joint leaders, as packed bits

    def add(self, finish: Finish) -> None:
        points, place = finish.points, finish.place
        players, lanes = points.shape
        self.sims += lanes
        self.points += _histogram(points, self.points.shape[1])

        cell = place + players * np.arange(lanes)
        tied = np.bincount(cell.ravel(), minlength=players * lanes)[cell]
        self.places += _histogram(place, players, 1 / tied)
        who, lane = np.nonzero(tied > 1)
        at, size = place[who, lane], tied[who, lane]
        for step in range(1, int(size.max(initial=0))):
            who, at, size = who[size > step], at[size > step], size[size > step]
            self.places += np.bincount(who * players + at + step, 1 / size, players**2).reshape(players, players)

        leading = points == points.max(axis=0)
        shared = leading.sum(axis=0) > 1
        self.leading += leading.sum(axis=1)
        self.outright += (leading & ~shared).sum(axis=1)
        packed = np.ascontiguousarray(np.packbits(leading[:, shared], axis=0).T)
        self.leaders.update(packed.view(f"V{(players + 7) // 8}").ravel().tolist())
        self._forget()

    def merge(self, other: "Tally") -> None:
        for name, counts in vars(other).items():
            setattr(self, name, getattr(self, name) + counts)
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


def _histogram(values: np.ndarray, size: int, weights: np.ndarray | None = None) -> np.ndarray:
    """Counts (player, value) from values (player, lane)."""
    cells = (values + size * np.arange(len(values))[:, None]).ravel()
    return np.bincount(cells, None if weights is None else weights.ravel(), len(values) * size).reshape(-1, size)
