"""The games still to be played, and the dice that decide them."""

import numpy as np
import pandas as pd

from halfpoint.tournament.odds import Odds, colours_swapped


class Pending:
    """Each game can end in several ways: three outcomes, and as many again if its colours are undrawn.

    Ways are described from the side of the players as listed, whichever colour each turns out to have.
    """

    def __init__(self, games: pd.DataFrame, odds: Odds) -> None:
        self.games = games
        chances = odds.chances(games)
        self.mean = chances.mean(axis=2)
        self.outcome = np.array([0, 1, 2], np.int8)
        self.swapped = np.zeros(3, bool)
        if (undrawn := ~games["colours_known"].to_numpy(bool)).any():
            reverse = np.zeros_like(chances)
            reverse[undrawn] = odds.chances(colours_swapped(games[undrawn]))[:, ::-1] / 2
            chances[undrawn] /= 2
            chances = np.concatenate([chances, reverse], axis=1)
            self.mean = self.mean * np.where(undrawn, 0.5, 1)[:, None] + reverse.mean(axis=2)
            self.outcome, self.swapped = np.tile(self.outcome, 2), np.repeat([False, True], 3)
        self.score = np.array([2 - self.outcome, self.outcome], np.int16)  # (side, way)
        # A 32-bit random number passes as many thresholds as the number of the way that it picks.
        self.thresholds = np.clip(np.cumsum(chances[:, :-1], axis=1) * 2.0**32, 0, 2**32 - 1).round().astype(np.uint32)

    def play(self, draws: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The way that each game ends in each tournament, under that tournament's posterior draw."""
        games, lanes = len(self.games), len(draws)
        dice = rng.bit_generator.random_raw((games, (lanes + 1) // 2)).view(np.uint32)[:, :lanes]
        ways = np.zeros((games, lanes), np.int8)
        for way in range(self.thresholds.shape[1]):
            ways += dice > self.thresholds[:, way].take(draws, axis=1)
        return ways
