"""The players' state as an event goes on, in the real event or in many simulated ones. Each of those has a lane."""

import numpy as np

from halfpoint.data.so_far.names import BEHIND, LAST, POINTS, ROUNDS_LEFT
from halfpoint.data.so_far.order import InOrder

type State = dict[str, np.ndarray]  # each column of `games.so_far` for some games: (game, lane), or one lane for all


def as_state(points: np.ndarray, leader: np.ndarray, last: np.ndarray, rounds_left: np.ndarray | int) -> State:
    """`points` and `last` are arrays (side, game, lane)."""
    columns = zip((*POINTS, *BEHIND, *LAST), (*points, *(leader - points), *last), strict=True)
    return {**dict(columns), ROUNDS_LEFT: np.full((points.shape[1], 1), rounds_left, float)}


class Standing:
    """Each seat's points, and each player's last result. The last row of either is nobody's."""

    def __init__(self, order: InOrder) -> None:
        self._order = order
        self.points, self.last = np.zeros((len(order.table) + 1, 1)), np.zeros((order.player.max(initial=0) + 2, 1))
        _, self._first_seats, self._table = np.unique(order.table, return_index=True, return_inverse=True)

    def in_lanes(self, lanes: int) -> "Standing":
        own = Standing(self._order)
        own.points, own.last = self.points.repeat(lanes, axis=1), self.last.repeat(lanes, axis=1)
        return own

    def before(self, rows: np.ndarray) -> State:
        seats, points = self._order.seat[rows].T, self.points[:-1]
        if len(self._first_seats) == 1:
            leader = points.max(axis=0)
        else:
            leader = np.maximum.reduceat(points, self._first_seats)[self._table[seats[0]]]
        last = self.last[self._order.player[rows].T]
        return as_state(self.points[seats], leader, last, self._order.rounds_left[rows, None])

    def add_real(self, rows: np.ndarray) -> None:
        order = self._order
        np.add.at(self.points, order.seat[rows].T, order.points[rows].T[..., None])
        played = rows[~np.isnan(order.margin[rows])]
        self._set_last(played, order.margin[played, None])

    def add_simulated(self, rows: np.ndarray, points: np.ndarray, outcome: np.ndarray) -> None:
        """`points` are (side, game, lane), and `outcome` (game, lane)."""
        for seats, gained in zip(self._order.seat[rows].tolist(), points.swapaxes(0, 1), strict=True):
            self.points[seats] += gained
        self._set_last(rows, (1 - outcome) / 2)

    def _set_last(self, rows: np.ndarray, margin: np.ndarray) -> None:
        white, black = self._order.player[rows].T
        self.last[white], self.last[black] = margin, 0 - margin
