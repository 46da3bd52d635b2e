"""Play-offs: games already played count as they fell, and the rest are simulated as faster chess."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from halfpoint.data.results import HALVES, OUTCOMES
from halfpoint.data.rules import Stage
from halfpoint.tournament.cards import numbered

type Expect = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]  # (player, opponent, lane) -> expected score
type Played = Sequence[tuple[int, int, int]]  # White, Black, and White's half-points


def recorded(games: pd.DataFrame, players: Sequence[str]) -> Played:
    """The finished ones among these play-off games, in the order of play."""
    games = games[games["result"].isin(OUTCOMES)]
    if games["round"].notna().all():
        games = games.sort_values("round", kind="stable")
    seats = numbered(games, players).tolist()
    return [(white, black, HALVES[result][0]) for (white, black), result in zip(seats, games["result"], strict=True)]


class Playoff:
    """One run of the stages over many lanes. Colours are left out: they alternate, or are drawn by lot."""

    def __init__(self, stages: Sequence[Stage], played: Played, expect: Expect, rng: np.random.Generator) -> None:
        self.stages, self.played, self.expect, self.rng = stages, played, expect, rng
        self.unused = list(played)

    def decide(self, tied: np.ndarray) -> np.ndarray:
        """From who is level (player, lane), who is left."""
        left = tied.copy()
        for stage in self.stages:
            count = left.sum(axis=0)
            for size in np.unique(count[count > 1]):
                lanes = np.flatnonzero(count == size)
                who = np.nonzero(left[:, lanes].T)[1].reshape(-1, size).T
                left[who, lanes] = self.stage(stage, who, lanes)
        return self._by_total(tied) if self.unused else left

    def stage(self, stage: Stage, who: np.ndarray, lanes: np.ndarray) -> np.ndarray:
        """Which of the players `who` (seat, lane) come through one stage."""
        if stage.decisive:
            alive = list(who if len(who) == 2 else self.rng.permuted(who, axis=0))
            while len(alive) > 1:
                a, b, *alive = alive
                alive.append(np.where(self._game(stage, a, b, lanes) == 2, a, b))
            return who == alive[0]
        score = np.zeros(who.shape, int)
        for i, j in combinations(range(len(who)), 2):
            for _ in range(stage.games if len(who) == 2 else stage.cycles):
                halves = self._game(stage, who[i], who[j], lanes)
                score[i] += halves
                score[j] += 2 - halves
        return score == score.max(axis=0)

    def _game(self, stage: Stage, a: np.ndarray, b: np.ndarray, lanes: np.ndarray) -> np.ndarray:
        """Half-points to `a`. A decisive stage gives no draw."""
        if self.unused and (a == a[0]).all() and (b == b[0]).all():
            for game in [game for game in self.unused if {game[0], game[1]} == {a[0], b[0]}]:
                self.unused.remove(game)
                white, _, halves = game
                if halves == 1 and stage.decisive == "sudden-death":
                    continue
                halves = 0 if halves == 1 and stage.decisive else halves  # a drawn armageddon is Black's
                return np.full(len(a), halves if white == a[0] else 2 - halves)
        expected, dice = self.expect(a, b, lanes), self.rng.random(len(a))
        if stage.decisive == "armageddon":
            return 2 * (dice < expected)
        # The stage's draw rate holds between equals, and falls away as the players grow unequal.
        draw = np.minimum(stage.draw_rate * 4 * expected * (1 - expected), 2 * np.minimum(expected, 1 - expected))
        win = expected - draw / 2
        return 2 * (dice * (1 - draw) < win) if stage.decisive else (dice < win).astype(int) + (dice < win + draw)

    def _by_total(self, tied: np.ndarray) -> np.ndarray:
        """Games were played that the stages don't account for, so their total decides."""
        total = np.zeros((len(tied), 1))
        for white, black, halves in self.played:
            total[white] += halves
            total[black] += 2 - halves
        total = np.where(tied, total, -1)
        return total == total.max(axis=0)


def can_still_win(stages: Sequence[Stage], played: Played, tied: np.ndarray) -> np.ndarray:
    """Who would come through if they won all their remaining play-off games. `tied` is (player, 1)."""
    able = np.zeros_like(tied)
    for player in np.flatnonzero(tied[:, 0]).tolist() if played else ():

        def favoured(a: np.ndarray, b: np.ndarray, lanes: np.ndarray, player: int = player) -> np.ndarray:
            return 0.5 + (a == player) / 2 - (b == player) / 2

        tries = np.repeat(tied, 64, axis=1)  # of the games between others
        able[player] = Playoff(stages, played, favoured, np.random.default_rng(0)).decide(tries)[player].any()
    return able if played else tied
