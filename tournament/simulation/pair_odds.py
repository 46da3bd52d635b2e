"""Games whose players differ between simulated tournaments. Every pair's chances are held for a few draws at a time."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import fields

import numpy as np

from halfpoint.data.event import Event
from halfpoint.system.errors import InputError
from halfpoint.tournament.odds import MOST_HELD, Odds, thinned
from halfpoint.tournament.simulation.fast_chess import Speed
from halfpoint.tournament.simulation.pending import as_thresholds, chances_of, endings
from halfpoint.tournament.simulation.plan import BATCHES, Finish

MOST_PLAYERS = 1500
_USUAL_WORK, _MOST_WORK = 30_000_000, 100_000_000  # pairs times draws in a whole forecast
_ENOUGH_DRAWS = 320
_ROWS = 2**15  # of a table of pairings

type Roll = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]  # White, Black, lane -> the way that it ends
type Play = Callable[[np.ndarray, np.random.Generator], Finish]


def check_field(event: Event) -> None:
    if (count := len(event.players)) > MOST_PLAYERS:
        raise InputError(f"A {event.format} forecast takes up to {MOST_PLAYERS:,} players, not {count:,}.")


class PairOdds:
    def __init__(self, event: Event, odds: Odds, members: Sequence[int], listed: int) -> None:
        """`members` are the players who may yet be paired, and `listed` counts the games whose players are known."""
        self.event, self.members = event, np.array(members, int)
        pairs = max(len(members) ** 2, 1)
        draws = max(_USUAL_WORK // pairs, min(_ENOUGH_DRAWS, _MOST_WORK // pairs))
        self.speed = Speed(event, thinned(odds, max(listed, MOST_HELD // draws)))
        self.at_once = int(np.clip(MOST_HELD // 2 // pairs, 1, -(-self.speed.odds.size // BATCHES)))
        self.seat = np.zeros(len(event.players), int)
        self.seat[self.members] = range(len(members))
        self._held = threading.local()

    def playing(self, play: Callable[[np.ndarray, np.random.Generator, Roll], Finish]) -> Play:
        """A plan's `play`, from one that is given the dice for any game."""

        def in_blocks(draws: np.ndarray, rng: np.random.Generator) -> Finish:
            blocks = np.split(draws, np.flatnonzero(np.diff(draws // self.at_once)) + 1)
            parts = [play(some, rng, self._dice(some, rng)) for some in blocks]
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
        draws = np.arange(self.speed.odds.size)[block * self.at_once :][: self.at_once]
        ways, pairs = len(endings(self.event.rules.scoring)[0]), len(self.members) ** 2
        thresholds = np.empty((ways - 1, len(draws), pairs), np.uint32)
        speed, step = self.speed.under(draws), min(_ROWS, MOST_HELD // 8 // len(draws))
        names = np.array(self.event.players, object)[self.members]
        for start in range(0, pairs, step):
            white, black = np.divmod(np.arange(start, min(start + step, pairs)), len(names))
            games = self.event._pairings(names[white], names[black]).assign(status="pending")
            thresholds[..., start : start + step] = as_thresholds(chances_of(games, speed)).transpose(1, 2, 0)
        return thresholds
