"""Count ratings, norms, prizes and board medals over simulated tournaments, in memory that doesn't grow with them."""

import threading
from collections import defaultdict

import numpy as np

from halfpoint.tournament.outcomes.medals import MEDALS
from halfpoint.tournament.outcomes.reckoning import Reckoner, Reckoning
from halfpoint.tournament.ranking.places import share_within
from halfpoint.tournament.simulation.tally import Finish, summed_by_outcome


class Histogram:
    """For each row, how often each whole number came up. It widens to hold whatever comes."""

    def __init__(self, rows: int) -> None:
        self.counts, self.least = np.zeros((rows, 0), np.int64), 0

    def add(self, values: np.ndarray, weights: np.ndarray | int = 1) -> None:
        """Both are (row, lane)."""
        least, most, width = int(values.min()), int(values.max()), self.counts.shape[1]
        self.least = self.least if width else least
        before, after = max(self.least - least, 0), max(most - self.least - width + 1, 0)
        if before or after:
            self.counts, self.least = np.pad(self.counts, ((0, 0), (before, after))), self.least - before
        cells = values + (np.arange(len(values)) * self.counts.shape[1] - self.least)[:, None]
        np.add.at(
            self.counts.reshape(-1), cells.ravel(), np.broadcast_to(weights, cells.shape).astype(np.int64).ravel()
        )

    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's central 95%, or NaN if it has no counts."""
        total = self.counts.sum(axis=1, keepdims=True)
        lower, upper = (
            np.where(total[:, 0], (self.counts.cumsum(axis=1) >= share * total).argmax(axis=1) + self.least, np.nan)
            for share in (0.025, 0.975)
        )
        return lower, upper


class OutcomeTally:
    """Whole numbers are counted together. Other sums are kept by batch, so that they are alike on any threads."""

    def __init__(self, reckoner: Reckoner, personal: bool) -> None:
        """Without `personal`, only prizes are counted."""
        self.reckoner, self.personal, self._lock = reckoner, personal, threading.Lock()
        self.titles = list(reckoner.norms.seekers) if personal else []
        self._sums = defaultdict[str, dict[int, np.ndarray]](dict)  # by name, and then by batch
        self.surplus, self.performance = (Histogram(len(reckoner.event.players)) for _ in range(2))
        # By title, for each seeker: the half-points from here, those with which the norm came, and what failed.
        self.scored, self.reached, self.failed = (
            {title: Histogram(len(reckoner.norms.seekers[title])) for title in self.titles} for _ in range(3)
        )

    def watch(self, finish: Finish, batch: int, first: int) -> None:
        reckoning = self.reckoner.of(finish)
        sums = {"sims": np.array(len(finish.playoff))}
        if self.reckoner.event.rules.prizes:
            sums |= {
                "prize": reckoning.prize.sum(axis=1),
                "prize_by_outcome": summed_by_outcome(reckoning.prize, finish),
            }
        if self.personal:
            sums |= self._count_personal(reckoning)
        with self._lock:
            for name, own in sums.items():
                self._sums[name][batch] = self._sums[name].get(batch, 0) + own

    def _count_personal(self, reckoning: Reckoning) -> dict[str, np.ndarray]:
        has_one = ~np.isnan(reckoning.performance)
        performance = np.where(has_one, reckoning.performance, 0).astype(np.int32)
        sums = {"rating_change": reckoning.rating_change.sum(axis=1)}
        sums |= {"performance": performance.sum(axis=1), "has_a_performance": has_one.sum(axis=1)}
        failures = {title: reckoning.norm_failures(title) for title in self.titles}
        sums |= {f"norm {title}": (own == 0).sum(axis=1) for title, own in failures.items()}
        if self.reckoner.boards is not None:
            for name, places in (("board_gold", 1), ("board_medal", MEDALS)):
                sums[name] = share_within(places, *reckoning.places_on_boards).sum(axis=1)
        from_here = reckoning.half_points - self.reckoner.so_far.half_points
        scored = {title: from_here[self.reckoner.norms.seekers[title]] for title in self.titles}
        with self._lock:
            self.surplus.add(reckoning.surplus)
            self.performance.add(performance, has_one)
            for title, own in failures.items():
                self.scored[title].add(scored[title])
                self.reached[title].add(scored[title], own == 0)
                self.failed[title].add(own)
        return sums

    def total(self, name: str) -> np.ndarray:
        return self._by_batch(name).sum(axis=0)

    def mean(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """With its Monte Carlo error, from the spread between batches."""
        sums, sims = self._by_batch(name), self._by_batch("sims")
        return sums.sum(axis=0) / sims.sum(), (sums / sims[:, None]).std(axis=0) / np.sqrt(max(len(sims) - 1, 1))

    def _by_batch(self, name: str) -> np.ndarray:
        return np.array([own for _, own in sorted(self._sums[name].items())])
