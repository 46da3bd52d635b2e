"""The chances of games that are paired within a simulation: each tournament has its own, and its own draw."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from halfpoint.data.games import SIDES
from halfpoint.data.own_columns import PART
from halfpoint.data.so_far.standing import State
from halfpoint.inference.lanes import CHECKED_LANES, Lanes, of_lanes
from halfpoint.inference.prediction import Draws, predictor_for
from halfpoint.models.building.bound_model import BoundModel
from halfpoint.models.building.design import sources_of


class Pairs:
    """Each row of `seats` is one player's game against themselves, and so holds all their columns for each colour."""

    def __init__(self, bound: BoundModel, draws: Draws, seed: int, seats: pd.DataFrame, rounds: Sequence[int]) -> None:
        self._model, self._needs, self._players = bound.model, bound.structure.needs, len(seats)
        self._seats, self._rounds = seats, list(rounds)
        # The model is checked on real games: everyone against their neighbour, and one game for each round.
        everyone = np.arange(len(seats))
        of_black = [name for name in seats if _side_of(name) == "black"]
        games = seats.assign(**{name: seats[name].array.take(everyone - 1) for name in of_black})
        in_each_round = games.iloc[[0] * len(rounds)].assign(round=pd.array(self._rounds, "Int64"))
        self._predictor = predictor_for(bound, draws, seed, pd.concat([games, in_each_round]), False)
        self._sides = {name: _sides_of(name, seats) for name in self._needs}
        self._by_player = {
            name: np.roll(column[: len(seats)], -(self._sides[name] == {"black"}))
            for name, column in self._predictor.columns.items()
        }
        white = (everyone[:, None] + np.arange(CHECKED_LANES)) % len(seats)
        example = self._columns(white, np.roll(white, 1, axis=0), self._rounds[-1], {}) if rounds else None
        self._lanes = Lanes(bound, self._predictor, example)

    def __call__(
        self, white: np.ndarray, black: np.ndarray, draws: np.ndarray, number: int, state: State | None = None
    ) -> np.ndarray:
        """An array (game, outcome, lane), from the players (game, lane), each lane's draw, and the round."""

        def columns_in(lanes: slice) -> list[np.ndarray]:
            own = {name: of_lanes(column, lanes) for name, column in (state or {}).items()}
            return self._columns(white[:, lanes].copy(), black[:, lanes].copy(), number, own)

        return self._lanes.chances(columns_in, len(white), draws)

    def _columns(self, white: np.ndarray, black: np.ndarray, number: int, state: State) -> list[np.ndarray]:
        """Each as an array (game, lane), with one lane if all are alike."""
        players, columns = {"white": white, "black": black}, []
        for name, sides in self._sides.items():
            if name in state:
                columns.append(state[name])
            elif f"white_{PART}{name}" in self._seats:
                total = sum(
                    self._seats[f"{side}_{PART}{name}"].to_numpy().take(players[side].ravel()) for side in SIDES
                )
                columns.append(self._as_read(name, {name: np.round(total, 6)}).reshape(white.shape))
            elif len(sides) == 1:
                columns.append(self._by_player[name].take(players[min(sides)]))
            elif sides:
                own = {
                    each: self._seats[each].to_numpy().take(players[_side_of(each)].ravel())
                    for each in sources_of([name])
                }
                columns.append(self._as_read(name, own).reshape(white.shape))
            else:
                row = self._players + self._rounds.index(number)
                columns.append(np.full((len(white), 1), self._predictor.columns[name][row]))
        return columns

    def _as_read(self, name: str, sources: dict[str, np.ndarray]) -> np.ndarray:
        return self._predictor.design.arrays(self._model, [name], pd.DataFrame(sources))[name]


def _side_of(column: str) -> str:
    return column.partition("_")[0]


def _sides_of(column: str, seats: pd.DataFrame) -> set[str]:
    """Whose it is: White's, Black's, worked out from both, or the game's."""
    return {_side_of(name) for name in ([column] if column in seats else sources_of([column]))} & set(SIDES)
