"""The single games of simulated tournaments, for whatever depends on more than points and places."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from halfpoint.data.ledger import numbered

NOT_PLAYED = -1


@dataclass(frozen=True, eq=False)
class Games:
    """Arrays (game, lane). Where the players are the same in every tournament they have one lane.

    Where they are not, nobody has two of these games.
    """

    round: np.ndarray  # (game,), or NaN
    white: np.ndarray  # positions in the roster
    black: np.ndarray
    outcome: np.ndarray  # 0 if White wins, 1 for a draw, 2 if Black wins; or NOT_PLAYED

    @classmethod
    def listed(cls, games: pd.DataFrame, players: Sequence[str], outcome: np.ndarray) -> "Games":
        """The pending games among some rows of the ledger. Any others only await an armageddon."""
        rounds, is_pending = games["round"].to_numpy(float, na_value=np.nan), (games["status"] == "pending").to_numpy()
        rows = np.flatnonzero(is_pending)[rounds[is_pending].argsort(kind="stable")]
        white, black = numbered(games, players)[rows].T[..., None]
        return cls(rounds[rows], white, black, outcome[rows])

    @classmethod
    def of_round(cls, number: float, white: np.ndarray, black: np.ndarray, outcome: np.ndarray) -> "Games":
        return cls(np.full(len(outcome), number, float), white, black, outcome)

    def only(self, lanes: np.ndarray) -> "Games":
        by_lane = {name: own for name in ("white", "black", "outcome") if (own := getattr(self, name)).shape[1] > 1}
        return replace(self, **{name: own.take(lanes, axis=1) for name, own in by_lane.items()})
