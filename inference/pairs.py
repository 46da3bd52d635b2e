"""The chances of games that are paired within a simulation: each tournament has its own, and its own draw."""

import math
import threading
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from halfpoint.data.games import SIDES
from halfpoint.data.own_columns import PART
from halfpoint.inference.backends import agreement
from halfpoint.inference.backends.routes import announce_once
from halfpoint.inference.density import games_data
from halfpoint.inference.prediction import Draws, checked, predictor_for
from halfpoint.models.building.bound_model import BoundModel
from halfpoint.models.building.design import sources_of

_CHECKED_DRAWS = 3
# Lanes are priced in blocks of at most this size, so that the model's working arrays stay in the CPU's cache.
_GAMES_AT_ONCE, _PARAMETERS_AT_ONCE = 30_000, 250_000
_BLOCKS_KEPT = 8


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
        self._numbers_a_draw = sum(value[..., 0].size for value in self._predictor.values)
        self._latest = threading.local()
        self._is_quick = not rounds or self._agrees()
        if not self._is_quick and self._predictor.program.log_chances.is_source:
            announce_once(
                f"Notice: {self._model.name} is predicted a draw at a time, which is slow. The answer is the same."
            )

    def __call__(self, white: np.ndarray, black: np.ndarray, draws: np.ndarray, number: int) -> np.ndarray:
        """An array (game, outcome, lane), from the players (game, lane), each lane's draw, and the round."""
        chances = np.empty((len(white), 3, len(draws)))
        for lanes, values in self._blocks(len(white), draws):
            columns = self._columns(white[:, lanes].copy(), black[:, lanes].copy(), number)
            with np.errstate(all="ignore"):
                if self._is_quick:
                    log_chances = self._together(columns, values, len(white))
                else:
                    log_chances = self._draw_by_draw(columns, draws[lanes], len(white))
            chances[..., lanes] = np.exp(checked(log_chances, self._model.name))
        return chances

    def _blocks(self, games: int, draws: np.ndarray) -> Iterable[tuple[slice, list[np.ndarray]]]:
        """Runs of lanes, each with its parameters. A thread plays round after round under the same draws, so it
        keeps its latest blocks if they are few."""
        share_of_a_block = max(games / _GAMES_AT_ONCE, self._numbers_a_draw / _PARAMETERS_AT_ONCE)
        count = min(math.ceil(len(draws) * share_of_a_block), len(draws))
        runs = [slice(at * len(draws) // count, (at + 1) * len(draws) // count) for at in range(count)]
        blocks = ((lanes, self._values_under(draws[lanes])) for lanes in runs)
        if count > _BLOCKS_KEPT:
            return blocks
        if getattr(self._latest, "key", None) != (key := (count, draws.tobytes())):
            vars(self._latest).clear()  # first, so that both are never held at once
            self._latest.blocks, self._latest.key = list(blocks), key
        return self._latest.blocks

    def _values_under(self, draws: np.ndarray) -> list[np.ndarray]:
        return [value.take(draws, axis=-1) for value in self._predictor.values]

    def _columns(self, white: np.ndarray, black: np.ndarray, number: int) -> list[np.ndarray]:
        """Each as an array (game, lane), with one lane if all are alike."""
        players, columns = {"white": white, "black": black}, []
        for name, sides in self._sides.items():
            if f"white_{PART}{name}" in self._seats:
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

    def _together(self, columns: list[np.ndarray], values: list[np.ndarray], games: int) -> np.ndarray:
        predictor, routine = self._predictor, self._predictor.program.log_chances_apart
        assert routine
        parameters = [*values, *columns]
        return routine.bind({**predictor.settings, **games_data({}, games)}, parameters)(*parameters)[0]

    def _draw_by_draw(self, columns: list[np.ndarray], draws: np.ndarray, games: int) -> np.ndarray:
        predictor, log_chances = self._predictor, np.empty((games, 3, len(draws)))
        columns = [np.broadcast_to(column, (games, len(draws))) for column in columns]
        for draw in np.unique(draws):
            lanes = np.flatnonzero(draws == draw)
            own = {name: column[:, lanes].ravel() for name, column in zip(self._needs, columns, strict=True)}
            case = agreement.Case(
                predictor.settings, own, games * len(lanes), [v[..., [draw]] for v in predictor.values]
            )
            flat = case.log_chances(predictor.program.log_chances)
            log_chances[..., lanes] = flat.reshape(games, len(lanes), 3).transpose(0, 2, 1)
        return log_chances

    def _agrees(self) -> bool:
        """Whether there is a routine for games apart, and it agrees with the one that was checked against PyTensor."""
        if not self._predictor.program.log_chances_apart:
            return False
        draws = agreement.evenly_spaced(self._predictor.values[0].shape[-1], _CHECKED_DRAWS).repeat(2)
        white = (np.arange(self._players)[:, None] + np.arange(len(draws))) % self._players
        columns = self._columns(white, np.roll(white, 1, axis=0), self._rounds[-1])
        with np.errstate(all="ignore"):
            expected = np.exp(self._draw_by_draw(columns, draws, self._players))
            try:
                ours = np.exp(self._together(columns, self._values_under(draws), self._players))
                return np.allclose(
                    ours, expected, agreement.RELATIVE_TOLERANCE, agreement.ABSOLUTE_TOLERANCE, equal_nan=True
                )
            except (IndexError, TypeError, ValueError):
                return False


def _side_of(column: str) -> str:
    return column.partition("_")[0]


def _sides_of(column: str, seats: pd.DataFrame) -> set[str]:
    """Whose it is: White's, Black's, worked out from both, or the game's."""
    return {_side_of(name) for name in ([column] if column in seats else sources_of([column]))} & set(SIDES)
