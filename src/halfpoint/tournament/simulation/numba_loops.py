"""The `Loops` that call the kernels. They repay loading numba only in a long run, and need a small field."""

from collections import Counter
from dataclasses import replace

import numpy as np

from halfpoint.tournament.ranking.arithmetic import NUMPY_ARITHMETIC, Arithmetic
from halfpoint.tournament.simulation import kernels
from halfpoint.tournament.simulation.loops import Loops
from halfpoint.tournament.simulation.tally import Finish, Tally, TallyShape, count_goal, packed_groups


def _roll(thresholds: np.ndarray, draws: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    keys = rng.bit_generator.random_raw(len(draws)).view(np.uint32).reshape(2, len(draws))
    return kernels.ways(keys, thresholds, draws)


def _write(card: np.ndarray, seats: np.ndarray, by_way: np.ndarray, ways: np.ndarray) -> np.ndarray:
    return kernels.written(card.ravel(), seats, by_way, ways).reshape(*card.shape[:2], -1)


def _against(score: np.ndarray, opponent: np.ndarray, values: np.ndarray) -> np.ndarray:
    if opponent.shape[2] > 1:  # the kernel is for the same opponents in every lane
        return NUMPY_ARITHMETIC.against(score, opponent, values)
    return kernels.against(score, opponent, values.astype(np.int32, copy=False))


def _refine(place: np.ndarray, value: np.ndarray) -> np.ndarray:
    if value.shape != place.shape:  # one value serves every lane
        return NUMPY_ARITHMETIC.refine(place, value)
    return kernels.refine(np.ascontiguousarray(place), np.ascontiguousarray(value, np.int32))


class _Scorer:
    """One count for each player and tournament, from which all of a tally's can be worked out.

    That serves for the goals that are places. Any other is counted by its own function.
    """

    def __init__(self, shape: TallyShape) -> None:
        players = shape.players
        self._counts, self._goals = Tally.empty(shape), shape.goals
        self._finishes = np.zeros((players, players, players, shape.scores), np.int32)  # player, place, others, score
        self._leaders = np.zeros(2**players, np.int64)  # with a bit for each player

    def add(self, finish: Finish) -> None:
        counts = self._counts
        counts.sims += finish.points.shape[1]
        counts.playoffs += int(finish.playoff.sum())
        by_outcome = counts.reached_by_outcome
        kernels.tally(finish.points, finish.place, finish.next_round, self._finishes, by_outcome[0], self._leaders)
        for at, goal in enumerate(self._goals[1:], 1):
            if goal.places and not goal.passed_over:
                kernels.tally_top(finish.place, finish.next_round, goal.places, by_outcome[at])
            else:
                count_goal(goal, finish, counts.reached_by_score[at], by_outcome[at])

    def tally(self) -> Tally:
        players = len(self._finishes)
        share = 1 / np.arange(1, players + 1)  # of a place, by how many others have it too
        first, others, place = np.ogrid[:players, :players, :players]
        spread = ((first <= place) & (place <= first + others)) * share[:, None]
        by_score = self._counts.reached_by_score
        for at, goal in enumerate(self._goals):
            if goal.places and not goal.passed_over:
                by_score[at] = np.einsum("pfos,fo->ps", self._finishes, spread[..., : goal.places].sum(axis=2))

        groups = np.flatnonzero(self._leaders)
        members, times = (groups[:, None] >> np.arange(players) & 1).astype(bool), self._leaders[groups]
        joint = members.sum(axis=1) > 1
        return replace(
            self._counts,
            points=self._finishes.sum(axis=(1, 2), dtype=float),
            places=np.einsum("pfo,for->pr", self._finishes.sum(axis=3), spread),
            winning_score=by_score[0].sum(axis=0).round(),
            leading=times @ members,
            outright=times[~joint] @ members[~joint],
            leaders=Counter(dict(zip(packed_groups(members[joint]), times[joint].tolist(), strict=True))),
        )


NUMBA_LOOPS = Loops(_roll, _write, Arithmetic(kernels.points, _against, _refine), _Scorer)
