"""Games whose players differ between simulated tournaments. Every pair's chances are held for a few draws at a time."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import fields

import numpy as np

from halfpoint.data.event import Event
from halfpoint.system.errors import InputError
from halfpoint.tournament.odds import MOST_HELD, Odds, possible_games, thinned
from halfpoint.tournament.ranking.cards import endings
from halfpoint.tournament.simulation.fast_chess import FastChess
from halfpoint.tournament.simulation.loops import Loops
from halfpoint.tournament.simulation.pending import as_thresholds, chances_of
from halfpoint.tournament.simulation.plan import BATCHES, Play
from halfpoint.tournament.simulation.tally import Finish

LARGEST_PAIRED_FIELD = 1500
_USUAL_WORK, _MOST_WORK = 30_000_000, 100_000_000  # pairs times draws in a whole forecast
_ENOUGH_DRAWS = 320
_PAIRS_AT_ONCE = 2**15

type Roll = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]  # White, Black, lane -> the way that it ends


def check_field(event: Event) -> None:
    if (count := len(event.players)) > LARGEST_PAIRED_FIELD:
        raise InputError(f"A {event.format} forecast takes up to {LARGEST_PAIRED_FIELD:,} players, not {count:,}.")


class PairOdds:
    def __init__(self, event: Event, odds: Odds, members: Sequence[int], listed: int) -> None:
        """`members` are the players who may yet be paired, and `listed` counts the games whose players are known."""
        self.event, self.members = event, np.array(members, int)
        pairs = max(len(members) ** 2, 1)
        draws = max(_USUAL_WORK // pairs, min(_ENOUGH_DRAWS, _MOST_WORK // pairs))
        self.fast_chess = FastChess.of(event, thinned(odds, max(listed, MOST_HELD // draws)))
        self.at_once = int(np.clip(MOST_HELD // 2 // pairs, 1, -(-self.fast_chess.odds.size // BATCHES)))
        self.seat = np.zeros(len(event.players), int)
        self.seat[self.members] = range(len(members))
        self._held = threading.local()

    def playing(self, play: Callable[[np.ndarray, np.random.Generator, Loops, Roll], Finish]) -> Play:
        """A plan's `play`, from one that is given the dice for any game."""

        def in_blocks(draws: np.ndarray, rng: np.random.Generator, loops: Loops) -> Finish:
            blocks = np.split(draws, np.flatnonzero(np.diff(draws // self.at_once)) + 1)
            parts = [play(some, rng, loops, self._dice(some, rng)) for some in blocks]
            return Finish(*(np.concatenate([getattr(part, f.name) for part in parts], axis=-1) for f in fields(Finish)))

        return in_blocks

    def _dice(self, draws: np.ndarray, rng: np.random.Generator) -> Roll:
        def roll(white: np.ndarray, black: np.ndarray, lane: np.ndarray) -> np.ndarray:
            if getattr(self._held, "block", None) != (block := draws[0] // self.at_once):
                self._held.block, self._held.thresholds = block, self._thresholds(block)
            pair = self.seat[white] * len(self.members) + self.seat[black]
            cell = draws[lane] % self.at_once * len(self.members) ** 2 + pair
            dice = rng.integers(2**32, size=len(cell), dtype=np.uint32)
            return sum((dice > limits.take(cell) for limits in self._held.thresholds), np.zeros(len(cell), np.int8))

        return roll

    def _thresholds(self, block: int) -> np.ndarray:
        """An array (way, draw, pair), as in `Pending`."""
        draws = np.arange(self.fast_chess.odds.size)[block * self.at_once :][: self.at_once]
        ways, pairs = len(endings(self.event.rules.scoring)[0]), len(self.members) ** 2
        thresholds = np.empty((ways - 1, len(draws), pairs), np.uint32)
        fast_chess, step = self.fast_chess.under(draws), min(_PAIRS_AT_ONCE, MOST_HELD // 8 // len(draws))
        names = np.array(self.event.players, object)[self.members]
        for start in range(0, pairs, step):
            white, black = np.divmod(np.arange(start, min(start + step, pairs)), len(names))
            games = possible_games(self.event, names[white], names[black]).assign(status="pending")
            thresholds[..., start : start + step] = as_thresholds(chances_of(games, fast_chess)).transpose(1, 2, 0)
        return thresholds
