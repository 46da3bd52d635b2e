"""Some of a run's tournaments, kept one by one, so that odds can later be found under any results of the next round."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from halfpoint.tournament.simulation.tally import Finish

if TYPE_CHECKING:
    from halfpoint.tournament.goals.goal import Goal


class KeptTournaments(NamedTuple):
    outcomes: np.ndarray  # (game of the next round, tournament)
    reached: np.ndarray  # (goal, player, tournament), with eight players packed into each byte

    @property
    def size(self) -> int:
        return self.outcomes.shape[1]

    def reached_by(self, goal: int, player: int) -> np.ndarray:
        return (self.reached[goal, player // 8] & (128 >> player % 8)) > 0


class Keeper:
    """Watches a run of `sims` tournaments, and keeps `most` of them, spread evenly over the posterior draws."""

    def __init__(self, goals: Sequence["Goal"], sims: int, most: int) -> None:
        self._goals, self._share = goals, min(most / sims, 1)
        self._chunks: dict[int, KeptTournaments] = {}

    def watch(self, finish: Finish, batch: int, first: int) -> None:
        so_far = np.floor((first + np.arange(len(finish.playoff) + 1)) * self._share)
        lanes = np.flatnonzero(np.diff(so_far))
        shares = np.array([goal.reached(finish)[:, lanes] for goal in self._goals])
        # A goal that is split goes by lot, which leaves each player's mean as it was.
        reached, is_split = shares > 0, (shares > 0) & (shares < 1)
        reached[is_split] = np.random.default_rng(first).random(is_split.sum()) < shares[is_split]
        self._chunks[first] = KeptTournaments(finish.next_round[:, lanes].astype(np.int8), np.packbits(reached, axis=1))

    def kept(self) -> KeptTournaments:
        in_order = [self._chunks[first] for first in sorted(self._chunks)]
        return KeptTournaments(*(np.concatenate(parts, axis=-1) for parts in zip(*in_order, strict=True)))
