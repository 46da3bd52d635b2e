"""Games whose players differ between simulated tournaments. Only those that are played are predicted."""

from collections.abc import Sequence

import numpy as np

from halfpoint.data.event import Event
from halfpoint.data.so_far.names import reads_standings
from halfpoint.data.so_far.standing import State
from halfpoint.system.errors import InputError
from halfpoint.tournament.odds import Odds, possible_games, thinned
from halfpoint.tournament.simulation.fast_chess import FastChess
from halfpoint.tournament.simulation.pending import rolled, with_armageddons

LARGEST_PAIRED_FIELD = 1500


def check_field(event: Event) -> None:
    if (count := len(event.players)) > LARGEST_PAIRED_FIELD:
        raise InputError(f"A {event.format} forecast takes up to {LARGEST_PAIRED_FIELD:,} players, not {count:,}.")


class PairOdds:
    def __init__(self, event: Event, odds: Odds, members: Sequence[int], listed: int, rounds: Sequence[int]) -> None:
        """`members` are the players who may be paired in these `rounds`, and `listed` counts the games that are."""
        plays_fast = event.rules.playoff or event.rules.scoring.armageddon
        self.fast_chess = FastChess.of(event, thinned(odds, max(listed, 3 * len(event.players) * bool(plays_fast))))
        self.reads_standings = reads_standings(odds.columns_read)
        self._seat = np.zeros(len(event.players), int)
        self._seat[list(members)] = range(len(members))
        names = np.array(event.players, object)[list(members)]
        if len(names) > 1 and rounds:
            seats = possible_games(event, names, names, odds.columns_read).assign(status="pending")
            self._chances = self.fast_chess.odds.of_pairs(seats, rounds)

    def roll(
        self,
        white: np.ndarray,
        black: np.ndarray,
        draws: np.ndarray,
        number: int,
        rng: np.random.Generator,
        state: State | None = None,
    ) -> np.ndarray:
        """The way that each game (game, lane) of this round ends, under its lane's posterior draw."""
        chances = self._chances(self._seat.take(white), self._seat.take(black), draws, number, state)
        if self.fast_chess.event.rules.scoring.armageddon:
            chances = with_armageddons(chances, self.fast_chess.armageddon(white, black, draws))
        return rolled(chances, rng)
