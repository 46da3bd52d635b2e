"""Odds that another tool worked out, from a labelled array of every pair's chances."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from halfpoint.data.cleaning.spelling import Spelling
from halfpoint.data.results import OUTCOMES, RESULTS
from halfpoint.data.so_far.standing import State
from halfpoint.system.errors import InputError, listing
from halfpoint.system.notices import notify
from halfpoint.tournament.odds import OfListed, OfPairs

if TYPE_CHECKING:
    from xarray import DataArray

GAME_AXES = ("white", "black", "outcome")
MOST_ROUNDING = 0.002  # in the sum of three chances, as when each is written to three places


@dataclass(frozen=True, eq=False)
class GivenOdds:
    players: pd.Index
    table: np.ndarray  # (white, black, outcome, draw)
    columns_read = ()

    @property
    def size(self) -> int:
        return self.table.shape[-1]

    @property
    def digest(self) -> str:
        by_name = self.players.argsort()
        return hashlib.sha256(self.table[np.ix_(by_name, by_name)].astype("<f4").tobytes()).hexdigest()[:16]

    def chances(self, games: pd.DataFrame) -> np.ndarray:
        return self.table[self.players.get_indexer(games["white"]), self.players.get_indexer(games["black"])]

    def of_pairs(self, seats: pd.DataFrame, rounds: Sequence[int]) -> OfPairs:
        own = self.players.get_indexer(seats["white"])

        def chances(
            white: np.ndarray, black: np.ndarray, draws: np.ndarray, number: int, state: State | None = None
        ) -> np.ndarray:
            return self.table[own[white], own[black], :, draws].transpose(0, 2, 1)

        return chances

    def of_listed(self, games: pd.DataFrame) -> OfListed:
        return lambda rows, draws, state: self.chances(games.iloc[rows])[..., draws]

    def take(self, draws: np.ndarray) -> "GivenOdds":
        return replace(self, table=self.table[..., draws])


def given_odds(array: "DataArray", players: Sequence[str]) -> GivenOdds:
    """Players and outcomes are matched by their labels. Every other axis counts draws."""
    if missing := [axis for axis in GAME_AXES if axis not in array.dims]:
        raise InputError(
            f"The chances need the axes {listing(GAME_AXES)}, but lack {listing(missing)}. "
            f"They have: {listing(array.dims)}."
        )
    if not array.size or array.dtype.kind not in "fiu":
        raise InputError("The array of chances is empty, or doesn't hold numbers.")
    places = {side: _places_of_players(array, side, players) for side in ("white", "black")}
    ordered = array.isel({**places, "outcome": _places_of_outcomes(array)}).transpose(*GAME_AXES, ...)
    table = np.array(ordered.values, float).reshape(len(players), len(players), 3, -1)

    valid = (table >= 0).all(axis=2) & (abs(table.sum(axis=2) - 1) <= MOST_ROUNDING)
    against_others = ~np.eye(len(players), dtype=bool)
    for white, black, draw in np.argwhere(~valid & against_others[..., None])[:1]:
        raise InputError(
            f"For {players[white]} - {players[black]}, draw {draw + 1:,}, the array holds "
            f"{listing(f'{p:.4g}' for p in table[white, black, :, draw])}. Chances lie from 0 to 1, and sum to 1."
        )
    # Nobody plays themselves, but the simulator asks, as a yardstick. Where the array doesn't say, take the usual game.
    if not valid.all():
        table[~against_others] = table[against_others].mean(axis=0)
    return GivenOdds(pd.Index(players, dtype="str"), table / table.sum(axis=2, keepdims=True))


def _places_of_players(array: "DataArray", side: str, players: Sequence[str]) -> list[int]:
    if side not in array.coords:
        raise InputError(f"The axis '{side}' of the chances has no labels. Give it the players' names as coordinates.")
    labels = [str(label) for label in array[side].values]
    spellings = [Spelling.of(label) for label in labels]
    places = []
    for player in players:
        own = Spelling.of(player)
        matches = [at for at, label in enumerate(labels) if label == player]
        matches = matches or [
            at for at, other in enumerate(spellings) if other.same_words(own) and other.text not in players
        ]
        if len(matches) != 1 or matches[0] in places:
            fault = "has no single label for" if matches else "lacks"
            raise InputError(f"The axis '{side}' of the chances {fault} {player}. It has: {listing(labels)}.")
        places += matches
    return places


def _places_of_outcomes(array: "DataArray") -> list[int]:
    labels = [str(label).lower() for label in array["outcome"].values]
    for names in (OUTCOMES, RESULTS):
        if sorted(labels) == sorted(names):
            return [labels.index(name) for name in names]
    if labels not in (["0", "1", "2"], ["1", "2", "3"]):
        raise InputError(f"Label the axis 'outcome' of the chances {listing(OUTCOMES)}. It has: {listing(labels)}.")
    notify("chances", "The outcomes of the chances have no names, so they are taken as White wins, draw, Black wins.")
    return [0, 1, 2]
