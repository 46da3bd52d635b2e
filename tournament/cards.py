"""Score cards for many tournaments at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from halfpoint.data.results import HALVES


@dataclass(frozen=True)
class Cards:
    """Arrays (player, slot, lane): a slot for each of a player's games, and a lane for each tournament.

    An array that is the same in every tournament has one lane. Lanes come last so that they lie together
    in memory, and one machine instruction serves many tournaments.
    """

    opponent: np.ndarray  # -1 for nobody
    score: np.ndarray

    @property
    def points(self) -> np.ndarray:
        return self.score.sum(axis=1, dtype=np.int32)


def deal(games: pd.DataFrame, players: Sequence[str]) -> tuple[Cards, np.ndarray]:
    """The cards as they stand, and each game's two seats (game, side), which number players times slots."""
    roster = pd.Index(players, dtype="str")
    who = np.stack([roster.get_indexer(games[side]) for side in ("white", "black")], axis=1)
    slot = pd.Series(who.ravel()).groupby(who.ravel()).cumcount().to_numpy().reshape(who.shape)
    seated = who >= 0
    slots = int(slot[seated].max(initial=0)) + 1
    seats = who * slots + slot

    def card(values: np.ndarray, empty: int, dtype: type) -> np.ndarray:
        filled: np.ndarray = np.full(len(players) * slots, empty, dtype)
        filled[seats[seated]] = np.broadcast_to(values, who.shape)[seated]
        return filled.reshape(len(players), slots, 1)

    halves = np.array([*HALVES.values(), (0, 0)])[pd.Index(list(HALVES)).get_indexer(games["result"])]
    return Cards(card(who[:, ::-1], -1, np.int32), card(halves, 0, np.int16)), seats
