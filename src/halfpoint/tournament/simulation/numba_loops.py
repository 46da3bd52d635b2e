"""The `Loops` that call the kernels. They repay loading numba only in a long run, and need a small field."""

from collections import Counter
from dataclasses import replace

import numpy as np

from halfpoint.tournament.ranking.arithmetic import NUMPY_ARITHMETIC, Arithmetic
from halfpoint.tournament.simulation import kernels
from halfpoint.tournament.simulation.loops import Loops
from halfpoint.tournament.simulation.tally import Finish, Structure, Tally, packed_groups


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
    """One count for each player and tournament, from which all of a tally's can be worked out."""

    def __init__(self, layout: Structure) -> None:
        players = layout.players
        self._counts, self._top = Tally.empty(layout), layout.top
        self._finishes = np.zeros((players, players, players, layout.scores), np.int32)  # player, place, others, score
        self._leaders = np.zeros(2**players, np.int64)  # with a bit for each player

    def add(self, finish: Finish) -> None:
        counts = self._counts
        counts.sims += finish.points.shape[1]
        counts.playoffs += int(finish.playoff.sum())
        kernels.tally(
            finish.points, finish.place, finish.next_round, self._finishes, counts.titles_by_outcome, self._leaders
        )
        if self._top:
            kernels.tally_top(finish.place, finish.next_round, self._top, counts.top_by_outcome)

    def tally(self) -> Tally:
        players = len(self._finishes)
        share = 1 / np.arange(1, players + 1)  # of a place, by how many others have it too
        first, others, place = np.ogrid[:players, :players, :players]
        spread = ((first <= place) & (place <= first + others)) * share[:, None]
        in_top = spread[..., : self._top].sum(axis=2)
        titles_by_score = np.einsum("pos,o->ps", self._finishes[:, 0], share)

        groups = np.flatnonzero(self._leaders)
        members, times = (groups[:, None] >> np.arange(players) & 1).astype(bool), self._leaders[groups]
        joint = members.sum(axis=1) > 1
        return replace(
            self._counts,
            points=self._finishes.sum(axis=(1, 2), dtype=float),
            places=np.einsum("pfo,for->pr", self._finishes.sum(axis=3), spread),
            titles_by_score=titles_by_score,
            top_by_score=np.einsum("pfos,fo->ps", self._finishes, in_top)[: players * bool(self._top)],
            winning_score=titles_by_score.sum(axis=0).round(),
            leading=times @ members,
            outright=times[~joint] @ members[~joint],
            leaders=Counter(dict(zip(packed_groups(members[joint]), times[joint].tolist(), strict=True))),
        )


NUMBA_LOOPS = Loops(_roll, _write, Arithmetic(kernels.points, _against, _refine), _Scorer)
