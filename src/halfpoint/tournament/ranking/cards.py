"""Score cards for many tournaments at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from halfpoint.data.games import PAIR, by_pair
from halfpoint.data.ledger import numbered
from halfpoint.data.rules import Scoring
from halfpoint.data.squads import EXTRA_GAME_POINTS, GAME_POINTS, LEAD_RANGE
from halfpoint.tournament.ranking.arithmetic import NUMPY_ARITHMETIC, Arithmetic, of_opponents


@dataclass(frozen=True)
class Cards:
    """Arrays (player, slot, lane): a slot for each of a player's games, and a lane for each tournament.

    An array that is the same in every tournament has one lane. Lanes come last so that they lie together
    in memory, and one machine instruction serves many tournaments. Scores are in the scoring's whole units.
    """

    opponent: np.ndarray  # -1 for nobody
    score: np.ndarray
    black: np.ndarray
    played: np.ndarray  # over the board
    counted: np.ndarray  # played, forfeited or a bye
    away: np.ndarray = field(default_factory=lambda: np.zeros((1, 1, 1), bool))  # a forfeit lost, or a bye asked for
    arithmetic: Arithmetic = NUMPY_ARITHMETIC
    extra: np.ndarray | None = None  # (player, 1): penalties and bonuses, which belong to no game
    game_points: np.ndarray | None = None  # where the games are matches between teams, in half-points
    extra_game_points: np.ndarray | None = None  # (team, 1), likewise

    @cached_property
    def points(self) -> np.ndarray:
        points = self.arithmetic.points(self.score)
        return points if self.extra is None else points + self.extra.astype(points.dtype)

    @cached_property
    def opposition(self) -> dict[object, np.ndarray]:
        """Where the tie-breaks keep the opponents' scores, under each set of rules."""
        return {}

    def of_opponents(self, values: np.ndarray) -> np.ndarray:
        return of_opponents(self.opponent, values)

    def against(self, values: np.ndarray) -> np.ndarray:
        """The sum over each player's games of the score times the opponent's entry in `values`."""
        return self.arithmetic.against(self.score, self.opponent, values)

    def most_points(self, most_in_a_game: int) -> int:
        return most_in_a_game * self.score.shape[1] + (0 if self.extra is None else max(int(self.extra.max()), 0))

    def only(self, lanes: np.ndarray) -> "Cards":
        """The cards of just these tournaments."""
        by_lane = ("opponent", "score", "black", "played", "counted", "away", "game_points")
        cards = {name: card for name in by_lane if (card := getattr(self, name)) is not None and card.shape[2] > 1}
        return replace(self, **{name: card.take(lanes, axis=2) for name, card in cards.items()})

    def in_lanes(self, lanes: int) -> "Cards":
        """With a copy for each tournament of all that its own pairings will change."""
        opponent, score, black, played = (
            np.repeat(card, lanes, axis=2) for card in (self.opponent, self.score, self.black, self.played)
        )
        game_points = None if self.game_points is None else np.repeat(self.game_points, lanes, axis=2)
        return replace(self, opponent=opponent, score=score, black=black, played=played, game_points=game_points)

    def write_games(
        self, slot: int, pairs: np.ndarray, score: np.ndarray, game_points: np.ndarray | None = None
    ) -> None:
        """Fill a slot of cards from `in_lanes`. The players and their scores are arrays (side, game, lane)."""
        _, slots, lanes = self.score.shape
        seats = pairs * (slots * lanes) + (slot * lanes + np.arange(lanes))
        self.opponent.ravel()[seats] = pairs[::-1].astype(self.opponent.dtype)
        self.score.ravel()[seats] = score
        self.black.ravel()[seats[1]] = self.played.ravel()[seats] = True
        if self.game_points is not None:
            self.game_points.ravel()[seats] = game_points


def endings(scoring: Scoring) -> tuple[np.ndarray, np.ndarray]:
    """The ways that a game can end, best for White first: each one's classical outcome, and the scores (side, way)."""
    middle = [scoring.armageddon_win, scoring.armageddon_loss] if scoring.armageddon else [scoring.draw]
    white = np.array(scoring.units(scoring.win, *middle, scoring.loss), np.int16)
    return np.array([0, *[1] * len(middle), 2], np.int8), np.array([white, white[::-1]])


def extra_of(games: pd.DataFrame, players: Sequence[str]) -> np.ndarray:
    """Each player's penalties and bonuses in some rows of the ledger."""
    if "white_extra" not in games:
        return np.zeros(len(players), np.int32)
    return _by_player(games, ["white_extra", "black_extra"], players)


def extra_halves_of(matches: pd.DataFrame, teams: Sequence[str]) -> np.ndarray:
    """Each team's penalties and bonuses in game points, as half-points."""
    if EXTRA_GAME_POINTS[0] not in matches:
        return np.zeros(len(teams), np.int32)
    return _by_player(matches, EXTRA_GAME_POINTS, teams)


def _by_player(games: pd.DataFrame, columns: list[str], players: Sequence[str]) -> np.ndarray:
    values = games[columns].to_numpy().ravel()
    return np.bincount(numbered(games, players).ravel() + 1, values, len(players) + 1)[1:].astype(np.int32)


def totals(games: pd.DataFrame, players: Sequence[str]) -> np.ndarray:
    """Each player's score from some rows of the ledger."""
    return _by_player(games, ["white_score", "black_score"], players) + extra_of(games, players)


def deal(
    games: pd.DataFrame, players: Sequence[str], finished: bool = False, rounds: int | None = None, each: int = 1
) -> tuple[Cards, np.ndarray]:
    """The cards from a ledger, and each game's two seats (game, side), which number players times slots.

    With `finished`, pending games are marked as played, ready for their scores to be written in. Given a number
    of `rounds`, as in a Swiss, each has its own slot, or `each` of them.
    """
    who = numbered(games, players)
    slot = pd.Series(who.ravel()).groupby(who.ravel()).cumcount().to_numpy().reshape(who.shape)
    seated = who >= 0
    slots = int(slot[seated].max(initial=0)) + 1
    if rounds:
        in_round = by_pair(games).groupby(["round", *PAIR]).cumcount().to_numpy()[:, None] if each > 1 else 0
        slot, slots = (games[["round"]].to_numpy(int) - 1) * each + in_round, rounds * each
    seats = who * slots + slot

    def card(values: np.ndarray, dtype: type, empty: int = 0) -> np.ndarray:
        filled: np.ndarray = np.full(len(players) * slots, empty, dtype)
        filled[seats[seated]] = np.broadcast_to(values, who.shape)[seated]
        return filled.reshape(len(players), slots, 1)

    status = games["status"].to_numpy(str)[:, None]
    counted = (status != "pending") | finished
    cards = Cards(
        opponent=card(np.where(counted, who[:, ::-1], -1), np.int32, -1),
        score=card(games[["white_score", "black_score"]].to_numpy(), np.int16),
        black=card(np.array([False, True]), bool),
        played=card(counted & (status != "unplayed"), bool),
        counted=card(counted, bool),
        away=card(games[["white_away", "black_away"]].to_numpy(), bool),
        extra=extra[:, None] if (extra := extra_of(games, players)).any() else None,
        game_points=card(games[GAME_POINTS].to_numpy() * counted, np.int16) if LEAD_RANGE[0] in games else None,
        extra_game_points=halves[:, None] if (halves := extra_halves_of(games, players)).any() else None,
    )
    return cards, seats
