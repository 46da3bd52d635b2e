"""Who has clinched first place and who is out of it, found exactly, with a way to first for each of the rest."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from halfpoint.data.rules import Scoring
from halfpoint.tournament.ranking.cards import endings, numbered, totals

OPEN, CLINCHED, ELIMINATED = "open", "clinched", "eliminated"


class Race:
    """The points in hand, and the games that can still change them."""

    def __init__(self, games: pd.DataFrame, players: Sequence[str], scoring: Scoring) -> None:
        self.waiting = games[games["waiting"]]
        self.points = totals(games[~games["waiting"]], players).astype(int)
        self.who = numbered(self.waiting, players)
        self.outcome, scores = endings(scoring)
        self.scores = scores.astype(int)
        # Endings run from White's best to Black's. A drawn game has only its armageddon's two left.
        self.first = (self.waiting["status"] != "pending").to_numpy(int)
        self.last = len(self.outcome) - 1 - self.first

    def status(self, player: int) -> tuple[str, np.ndarray | None]:
        """The player's status and, if it is open, an ending for each game that leaves nobody above them."""
        own = self.who == player
        # Against one rival the worst case is each game's own: the player loses all, and the rival wins all.
        least, ceiling = self.bounds()
        if (least[player] > np.delete(ceiling, player)).all():
            return CLINCHED, None

        # A win is best for the player and worst for the opponent at once, so their own games are settled.
        first = np.where(own[:, 1], self.last, self.first)
        last = np.where(own[:, 0], self.first, self.last)
        target, floor = ceiling[player], self._total(last, first)
        if floor.max() > target or self._too_crowded(player, first, last, floor, target):
            return ELIMINATED, None
        ways = self._greedy(first, last)
        if self._total(ways, ways).max() > target:
            ways = self._best(player, first, last)
        return (OPEN, ways) if self._total(ways, ways).max() <= target else (ELIMINATED, None)

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """Each player's score if they lose all these games, and if they win them all."""
        return self._total(self.last, self.first), self._total(self.first, self.last)

    def _total(self, for_white: np.ndarray, for_black: np.ndarray) -> np.ndarray:
        gains = np.stack([self.scores[0, for_white], self.scores[1, for_black]], axis=1)
        return self.points + np.bincount(self.who.ravel(), gains.ravel(), len(self.points)).astype(int)

    def _too_crowded(self, player: int, first: np.ndarray, last: np.ndarray, floor: np.ndarray, target: int) -> bool:
        """Whether the leaders must hand each other more points than they have room for. It saves most searches."""
        order = np.argsort(-floor)
        order = order[order != player]
        position = np.full(len(floor), len(order))
        position[order] = np.arange(len(order))
        spare = (self.scores.sum(axis=0).min() - self.scores[0, last] - self.scores[1, first]).clip(0)
        forced = np.bincount(position[self.who].max(axis=1, initial=0), spare, len(order) + 1)[:-1].cumsum()
        return bool((forced > (target - floor[order]).cumsum()).any())

    def _greedy(self, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        """From all draws, change one game at a time while that lowers the higher of its two players."""
        ways = np.clip(1, first, last)
        total, (white_gets, black_gets) = self._total(ways, ways).tolist(), self.scores.tolist()
        for _ in range(4):
            for game, (white, black) in enumerate(self.who.tolist()):
                a, b = total[white] - white_gets[ways[game]], total[black] - black_gets[ways[game]]
                heights = {
                    way: max(a + white_gets[way], b + black_gets[way])
                    for way in (ways[game], *range(first[game], last[game] + 1))
                }
                ways[game] = way = min(heights, key=heights.__getitem__)
                total[white], total[black] = a + white_gets[way], b + black_gets[way]
        return ways

    def _best(self, player: int, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        """An integer program: choose one ending for each game so that the best rival's score is least."""
        from scipy.optimize import Bounds, LinearConstraint, milp
        from scipy.sparse import coo_array, hstack

        games, count = len(self.who), len(self.outcome)
        game, way = np.divmod(np.arange(games * count), count)
        choice = np.arange(len(game))
        gains = coo_array(
            (self.scores[:, way].ravel(), (self.who[game].T.ravel(), np.tile(choice, 2))), (len(self.points), len(game))
        )
        one_each = coo_array((np.ones(len(game)), (game, choice)), (games, len(game) + 1))
        room = np.where(np.arange(len(self.points)) == player, np.inf, -self.points)
        solved = milp(
            np.append(np.zeros(len(game)), 1),
            integrality=np.ones(len(game) + 1),
            bounds=Bounds(0, np.append((first[game] <= way) & (way <= last[game]), np.inf)),
            constraints=[
                LinearConstraint(hstack([gains, -np.ones((len(room), 1))]), ub=room),
                LinearConstraint(one_each, 1, 1),
            ],
            options={"mip_rel_gap": 0},
        )
        return solved.x[:-1].reshape(games, count).argmax(axis=1)
