"""Who is sure of a place on points and who is out of reach of it, found exactly, with a way there for the rest."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np
import pandas as pd

from halfpoint.data.ledger import numbered
from halfpoint.data.rules import Scoring
from halfpoint.data.squads import LEAD_RANGE
from halfpoint.tournament.ranking.cards import endings, totals

OPEN, CLINCHED, ELIMINATED, INELIGIBLE = "open", "clinched", "eliminated", "ineligible"
_AT_MOST, _AT_LEAST = 1, -1
_SECONDS = 5  # for one integer program, after which nothing is proved
_INFEASIBLE = 2  # SciPy's status
_MOST_TRIED = 20_000  # combinations of endings
_FAR = 10**6


@dataclass(frozen=True, eq=False)
class _Question:
    """Can the games end so that `wanted` of the player's rivals each keep to one `side` of their `bound`?"""

    player: int
    side: int
    bound: np.ndarray
    wanted: int
    first: np.ndarray  # the range of each game's endings
    last: np.ndarray
    binds_player: bool = False  # whether the player must keep to their own bound too


class Race:
    """The points in hand, and the games that can still change them."""

    def __init__(
        self, games: pd.DataFrame, players: Sequence[str], scoring: Scoring, unpaired: np.ndarray | None = None
    ) -> None:
        """`unpaired` is the most that each player may gain in rounds whose pairings are not known."""
        self.waiting = games[games["waiting"]]
        self.points = totals(games[~games["waiting"]], players).astype(int)
        self.unpaired = np.zeros_like(self.points) if unpaired is None else unpaired
        self.who = numbered(self.waiting, players)
        self.outcome, scores = endings(scoring)
        self.scores = scores.astype(int)
        # Endings run from White's best to Black's. A drawn game has only its armageddon's two left.
        self.first = (self.waiting["status"] != "pending").to_numpy(int)
        self.last = len(self.outcome) - 1 - self.first
        if LEAD_RANGE[0] in games:  # a match between teams may be won, or safe, with boards still to play
            self.last, self.first = (1 - np.sign(self.waiting[name].to_numpy(int)) for name in LEAD_RANGE)

    def without(self, players: Iterable[int]) -> "Race":
        """These players still play their games, but start too far behind to take anyone's place."""
        race = copy(self)
        race.points = self.points.copy()
        race.points[list(players)] -= 2 * self.bounds()[1].max() - self.points.min(initial=0) + 1
        return race

    def status(self, player: int, top: int = 1) -> tuple[str, np.ndarray | None]:
        """The player's status for the first `top` places and, if it is open, an ending for each game that serves."""
        if not self.can_miss(player, top):
            return CLINCHED, None
        possible, ways = self._answer(self._getting_in(player, top, False, None))
        return (OPEN, ways) if possible else (ELIMINATED, None)

    def can_reach(self, player: int, top: int, alone: bool = False, score: int | None = None) -> bool:
        """Whether fewer than `top` rivals can end above the player; or, if `alone`, above or level."""
        return self._answer(self._getting_in(player, top, alone, score))[0]

    def can_miss(self, player: int, top: int, by_a_tie: bool = True, score: int | None = None) -> bool:
        """Whether `top` rivals can end above the player, or if `by_a_tie`, level."""
        own = self.who == player
        first, last = self.first, self.last
        if score is None:  # a loss is worst for the player and best for the opponent at once
            first, last = np.where(own[:, 0], last, first), np.where(own[:, 1], first, last)
        bound = (self.bounds()[0][player] if score is None else score) - self.unpaired
        bound += (np.arange(len(bound)) != player) * (not by_a_tie)
        return self._answer(_Question(player, _AT_LEAST, bound, top, first, last, score is not None))[0]

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """Each player's score if they lose all their games, and if they win them all."""
        return self._total(self.last, self.first), self._total(self.first, self.last) + self.unpaired

    def possible_leaders(self) -> set[tuple[int, ...]] | None:
        """Each set of players that can end first on points. None if there are too many endings to try."""
        if prod((self.last - self.first + 1).tolist()) > _MOST_TRIED or self.unpaired.any():
            return None
        ways = np.array(list(product(*map(range, self.first, self.last + 1))), int)
        finals = np.tile(self.points, (len(ways), 1))
        for game, pair in enumerate(self.who):
            finals[:, pair] += self.scores[:, ways[:, game]].T
        return {tuple(np.flatnonzero(row)) for row in np.unique(finals == finals.max(axis=1, keepdims=True), axis=0)}

    def _getting_in(self, player: int, top: int, alone: bool, score: int | None) -> _Question:
        own, count = self.who == player, len(self.points)
        first, last = self.first, self.last
        if score is None:
            first, last = np.where(own[:, 1], last, first), np.where(own[:, 0], first, last)
        bound = (self.bounds()[1][player] if score is None else score) - alone * (np.arange(count) != player)
        return _Question(player, _AT_MOST, bound, count - top, first, last, score is not None)

    def _total(self, for_white: np.ndarray, for_black: np.ndarray) -> np.ndarray:
        gains = np.stack([self.scores[0, for_white], self.scores[1, for_black]], axis=1)
        return self.points + np.bincount(self.who.ravel(), gains.ravel(), len(self.points)).astype(int)

    def _answer(self, asked: _Question) -> tuple[bool, np.ndarray | None]:
        """Whether it is possible, and how. Bounds and a greedy search settle nearly every case."""
        is_rival = np.arange(len(self.points)) != asked.player

        def excess(total: np.ndarray) -> np.ndarray:
            return asked.side * (total - asked.bound)

        def serves(ways: np.ndarray) -> bool:
            keeps = excess(self._total(ways, ways)) <= 0
            return keeps[is_rival].sum() >= asked.wanted and (keeps[asked.player] or not asked.binds_player)

        at_best, at_worst = np.sort(
            [excess(self._total(*ends)) for ends in ((asked.first, asked.last), (asked.last, asked.first))], axis=0
        )
        able = is_rival & (at_best <= 0)
        if able.sum() < asked.wanted:
            return False, None
        if serves(draws := np.clip(1, asked.first, asked.last)):
            return True, draws
        if asked.side == _AT_MOST and asked.wanted == is_rival.sum() and self._too_crowded(asked, at_best):
            return False, None

        chosen = np.zeros(len(able), bool)
        chosen[np.argsort(np.where(able, at_best + at_worst, _FAR), kind="stable")[: asked.wanted]] = True
        chosen[asked.player] = asked.binds_player
        ways = self._greedy(asked, np.where(chosen, excess(self._total(draws, draws)), -_FAR))
        return (True, ways) if serves(ways) else self._searched(asked, at_worst)

    def _too_crowded(self, asked: _Question, at_best: np.ndarray) -> bool:
        """Whether the leaders must hand each other more points than they have room for. It saves most searches."""
        order = np.argsort(-at_best)
        order = order[order != asked.player]
        position = np.full(len(at_best), len(order))
        position[order] = np.arange(len(order))
        spare = (self.scores.sum(axis=0).min() - self.scores[0, asked.last] - self.scores[1, asked.first]).clip(0)
        forced = np.bincount(position[self.who].max(axis=1, initial=0), spare, len(order) + 1)[:-1].cumsum()
        return bool((forced > (-at_best[order]).cumsum()).any())

    def _greedy(self, asked: _Question, excess: np.ndarray) -> np.ndarray:
        """From all draws, change one game at a time while that lowers the greater excess of its two players."""
        ways, first, last = np.clip(1, asked.first, asked.last).tolist(), asked.first.tolist(), asked.last.tolist()
        over, (white_gets, black_gets) = excess.tolist(), (asked.side * self.scores).tolist()
        for _ in range(4):
            for game, (white, black) in enumerate(self.who.tolist()):
                if over[white] < 0 and over[black] < 0:
                    continue
                a, b = over[white] - white_gets[ways[game]], over[black] - black_gets[ways[game]]
                heights = {
                    way: max(a + white_gets[way], b + black_gets[way])
                    for way in (ways[game], *range(first[game], last[game] + 1))
                }
                ways[game] = way = min(heights, key=heights.__getitem__)
                over[white], over[black] = a + white_gets[way], b + black_gets[way]
            if max(over) <= 0:
                break
        return np.array(ways, int)

    def _searched(self, asked: _Question, at_worst: np.ndarray) -> tuple[bool, np.ndarray | None]:
        """An integer program: choose one ending for each game, and the rivals who are let off their bound."""
        from scipy.optimize import Bounds, LinearConstraint, milp
        from scipy.sparse import coo_array, diags_array, hstack

        games, count, players = len(self.who), len(self.outcome), len(self.points)
        game, way = np.divmod(np.arange(games * count), count)
        choice, is_rival = np.arange(len(game)), np.arange(players) != asked.player
        gains = coo_array(
            (self.scores[:, way].ravel(), (self.who[game].T.ravel(), np.tile(choice, 2))), (players, len(game))
        )
        let_off = diags_array(-at_worst.clip(0).astype(float))
        one_each = coo_array((np.ones(len(game)), (game, choice)), (games, len(game) + players))
        allowed = (asked.first[game] <= way) & (way <= asked.last[game])
        solved = milp(
            np.zeros(len(game) + players),
            integrality=1,
            bounds=Bounds(0, np.append(allowed, is_rival | (not asked.binds_player))),
            constraints=[
                LinearConstraint(hstack([asked.side * gains, let_off]), ub=asked.side * (asked.bound - self.points)),
                LinearConstraint(one_each, 1, 1),
                LinearConstraint(np.append(0 * choice, is_rival), ub=players - 1 - asked.wanted),
            ],
            options={"time_limit": _SECONDS},
        )
        ways = None if solved.x is None else solved.x[: len(game)].reshape(games, count).argmax(axis=1)
        return solved.status != _INFEASIBLE, ways
