"""The games still to be played, and the dice that decide them."""

from itertools import count

import numpy as np
import pandas as pd

from halfpoint.data.games import colours_swapped, players_in
from halfpoint.data.ledger import numbered
from halfpoint.tournament.ranking.cards import endings
from halfpoint.tournament.simulation.fast_chess import FastChess
from halfpoint.tournament.simulation.loops import Loops

MOST_NEXT = 64  # games of the next round whose stakes are kept


class Pending:
    """The waiting rows of a ledger, and the ways in which each may end.

    Ways are described from the side of the players as listed, whichever colour each turns out to have.
    """

    def __init__(
        self,
        games: pd.DataFrame,
        chances: np.ndarray,
        outcome: np.ndarray,
        score: np.ndarray,
        swapped: np.ndarray,
        next_games: np.ndarray,
    ) -> None:
        """`chances` are (game, way, draw). Each way has its `outcome`, its `score` (side, way), and whether colours are
        `swapped`. `next_games` are the positions of the games whose stakes are kept."""
        self.games, self.outcome, self.score, self.swapped, self.next = games, outcome, score, swapped, next_games
        self.by_way = chances.mean(axis=2)
        self.mean = self.by_way @ np.eye(3)[outcome]
        self.thresholds = as_thresholds(chances)

    @classmethod
    def of_games(cls, games: pd.DataFrame, fast_chess: FastChess, next_games: np.ndarray | None = None) -> "Pending":
        """If some have undrawn colours, each ending comes again with colours swapped."""
        (outcome, score), chances = endings(fast_chess.event.rules.scoring), chances_of(games, fast_chess)
        swapped = np.zeros(len(outcome), bool)
        if (undrawn := ~games["colours_known"].to_numpy(bool)).any():
            chances = with_either_colour(chances, undrawn, chances_of(colours_swapped(games[undrawn]), fast_chess))
            outcome, score, swapped = np.tile(outcome, 2), np.tile(score, 2), np.append(swapped, ~swapped)
        next_games = rows_of_next_round(games, fast_chess.event.games) if next_games is None else next_games
        return cls(games, chances, outcome, score, swapped, next_games)

    @property
    def chances(self) -> np.ndarray:
        """An array (game, way, draw)."""
        return np.diff(self.thresholds / 2**32, axis=1, prepend=0, append=1)

    def between_players(self) -> tuple[pd.DataFrame, np.ndarray]:
        """The listed games, with the mean chances of each (game, outcome)."""
        return self.games, self.mean

    def details(self) -> dict[str, object]:
        """Any more columns that a table of these should have."""
        return {}

    def next_round(self, ways: np.ndarray) -> np.ndarray:
        """The outcomes of the next round's games."""
        return ways[self.next] if len(self.outcome) == 3 else self.outcome.take(ways[self.next])

    def play(self, draws: np.ndarray, rng: np.random.Generator, loops: Loops) -> np.ndarray:
        """The way that each game ends in each tournament, under that tournament's posterior draw."""
        return loops.roll(self.thresholds, draws, rng)

    def weights(self, ways: np.ndarray, draws: np.ndarray) -> np.ndarray | None:
        """How much each tournament counts, unless they all count alike."""
        return None


def as_thresholds(chances: np.ndarray) -> np.ndarray:
    """A 32-bit random number passes as many of these as the number of the way that it picks."""
    return np.clip(np.cumsum(chances[:, :-1], axis=1) * 2.0**32, 0, 2**32 - 1).round().astype(np.uint32)


def chances_of(games: pd.DataFrame, fast_chess: FastChess) -> np.ndarray:
    """An array (game, ending, draw)."""
    chances = fast_chess.odds.chances(games.assign(colours_known=True))
    if not fast_chess.event.rules.scoring.armageddon:
        return chances
    chances[(games["status"] != "pending").to_numpy()] = [[0], [1], [0]]
    white, black = numbered(games, fast_chess.event.players).T[..., None]
    prevails = fast_chess.armageddon(white, black, np.arange(fast_chess.odds.size))
    for (first, second), (white_wins, *_) in fast_chess.in_play.items():
        prevails[((games["white"] == first) & (games["black"] == second)).to_numpy()] = white_wins
    return with_armageddons(chances, prevails)


def with_either_colour(chances: np.ndarray, undrawn: np.ndarray, swapped: np.ndarray) -> np.ndarray:
    """`swapped` has the chances of the `undrawn` games with the other colours, which are as likely."""
    both = np.concatenate([chances, np.zeros_like(chances)], axis=1)
    both[undrawn] = np.concatenate([chances[undrawn], swapped[:, ::-1]], axis=1) / 2
    return both


def rolled(chances: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A way for each game and lane, from chances (game, way, lane)."""
    dice = rng.random(chances[:, 0].shape)
    ways = np.zeros(dice.shape, np.int8)
    for way in range(chances.shape[1] - 1):
        dice -= chances[:, way]
        ways += dice >= 0
    return ways


def with_armageddons(chances: np.ndarray, prevails: np.ndarray) -> np.ndarray:
    """A draw's chance is split by White's in the armageddon."""
    return np.stack([chances[:, 0], chances[:, 1] * prevails, chances[:, 1] * (1 - prevails), chances[:, 2]], axis=1)


def rows_of_next_round(waiting: pd.DataFrame, games: pd.DataFrame) -> np.ndarray:
    """The rows of the round that is under way or comes next. With no rounds, those of a last few games."""
    pending = (waiting["status"] == "pending").to_numpy()
    if len(players_in(games)) == 2:
        return np.flatnonzero(pending)[:1]
    rounds = waiting["round"].to_numpy(float, na_value=np.inf)
    # A lone result from a later round, such as a what-if, leaves the round before it unplayed.
    with_results = set(games["round"][games["status"] == "played"].dropna())
    begun = next(number for number in count() if number + 1 not in with_results)
    due = rounds[pending & (rounds >= begun)].min(initial=np.inf)
    if np.isinf(due) and pending.sum() > 12:
        due = rounds[pending & np.isfinite(rounds)].min(initial=10**9)
    return np.flatnonzero(pending & (rounds <= due))[:MOST_NEXT]
