"""Odds that follow the boards: a pending game's are those of its position, or those that were set by hand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from halfpoint.data.games import MATE, SET_BY_HAND, numbers_in, text_in
from halfpoint.data.results import PENDING, RESULTS, as_pregame
from halfpoint.tournament.odds import Odds, OfListed, OfPairs

EARLIEST_MATE = 60  # half-moves. The model has seen few before, and makes little of any eval in the opening


@dataclass(frozen=True, eq=False)
class BoardOdds:
    pregame: Odds
    in_play: Odds | None  # with one draw, for rows that hold a position and its pre-game log odds

    @property
    def size(self) -> int:
        return self.pregame.size

    def take(self, draws: np.ndarray) -> "BoardOdds":
        return replace(self, pregame=self.pregame.take(draws))

    @property
    def columns_read(self) -> Sequence[str]:
        return self.pregame.columns_read

    def of_pairs(self, seats: pd.DataFrame, rounds: Sequence[int]) -> OfPairs:
        return self.pregame.of_pairs(seats, rounds)

    def of_listed(self, games: pd.DataFrame) -> OfListed:
        return self.pregame.of_listed(games)

    def chances(self, games: pd.DataFrame) -> np.ndarray:
        return self.on_the_boards(games, self.pregame.chances(games))

    def on_the_boards(self, games: pd.DataFrame, chances: np.ndarray) -> np.ndarray:
        """From these games' chances before their first move (game, outcome, draw), those that they have now."""
        if games.columns.intersection(["eval", *SET_BY_HAND]).empty:
            return chances
        chances, priced = chances.copy(), how_priced(games)
        if (live := priced["in_play"].to_numpy()).any() and self.in_play:
            positions = pd.DataFrame(
                {name: values.repeat(self.size) for name, values in _positions(games[live]).items()}
            )
            before = chances[live].transpose(1, 0, 2).reshape(3, -1)
            now = self.in_play.chances(positions.assign(**as_pregame(before)))
            chances[live] = now.reshape(-1, self.size, 3).transpose(0, 2, 1)
        if (over := live & text_in(games, "on_the_board").isin(RESULTS).to_numpy()).any():
            chances[over] = np.eye(3)[games["on_the_board"][over].map(RESULTS.index).to_numpy(int), :, None]
        if (by_hand := priced["by_hand"].to_numpy()).any():
            chances[by_hand] = games[list(SET_BY_HAND)].to_numpy(float)[by_hand, :, None]
        return chances


def how_priced(games: pd.DataFrame) -> dict[str, pd.Series]:
    """Whether each game's chances are set `by_hand`, or else it is `in_play`; and then its `eval` and `ply`."""
    evals, plies = numbers_in(games, "eval"), numbers_in(games, "ply")
    is_pending = (games["status"] == "pending") | (text_in(games, "result") == PENDING)  # which an armageddon can be
    by_hand = is_pending & numbers_in(games, SET_BY_HAND[0]).notna()
    in_play = is_pending & ~by_hand & evals.notna() & (plies > 0)
    return {
        "in_play": in_play,
        "eval": evals.where(in_play),
        "ply": plies.where(in_play).round().astype("Int64"),
        "by_hand": by_hand,
    }


def _positions(games: pd.DataFrame) -> dict[str, np.ndarray]:
    """If either clock is not known, they are taken to be level."""
    clocks = np.array([numbers_in(games, f"{side}_clock") for side in ("white", "black")])
    white, black = np.where((clocks >= 0).all(axis=0), clocks, 0)
    ply, evals = (numbers_in(games, name).to_numpy() for name in ("ply", "eval"))
    ply = np.where(abs(evals) >= MATE, np.maximum(ply, EARLIEST_MATE), ply)
    return {"ply": ply, "eval": evals, "white_clock": white, "black_clock": black}
