"""The chances of games whose columns differ between simulated tournaments. Each has a lane, and its own draw."""

import math
import threading
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from halfpoint.data.so_far.standing import State
from halfpoint.inference.backends import agreement
from halfpoint.inference.backends.routes import announce_once
from halfpoint.inference.density import games_data
from halfpoint.inference.prediction import Draws, Predictor, checked, predictor_for
from halfpoint.models.building.bound_model import BoundModel

type ColumnsIn = Callable[[slice], list[np.ndarray]]  # for some lanes, each as an array (game, lane), or with one lane

CHECKED_LANES = 6
# Lanes are priced in blocks of at most this size, so that the model's working arrays stay in the CPU's cache.
_GAMES_AT_ONCE, _PARAMETERS_AT_ONCE = 30_000, 250_000
_BLOCKS_KEPT = 8


class Lanes:
    def __init__(self, bound: BoundModel, predictor: Predictor, example: list[np.ndarray] | None) -> None:
        """The quick way is tried on the `example`: columns of `CHECKED_LANES` lanes."""
        self._model, self._needs, self._predictor = bound.model.name, bound.structure.needs, predictor
        self._numbers_a_draw = sum(value[..., 0].size for value in predictor.values)
        self._latest = threading.local()
        self._is_quick = example is None or self._agrees(example)
        if not self._is_quick and predictor.program.log_chances.is_source:
            announce_once(
                f"Notice: {self._model} is predicted a draw at a time, which is slow. The answer is the same."
            )

    def chances(self, columns_in: ColumnsIn, games: int, draws: np.ndarray) -> np.ndarray:
        """An array (game, outcome, lane)."""
        chances = np.empty((games, 3, len(draws)))
        for lanes, values in self._blocks(games, draws):
            columns = columns_in(lanes)
            with np.errstate(all="ignore"):
                if self._is_quick:
                    log_chances = self._together(columns, values, games)
                else:
                    log_chances = self._draw_by_draw(columns, draws[lanes], games)
            chances[..., lanes] = np.exp(checked(log_chances, self._model))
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

    def _agrees(self, columns: list[np.ndarray]) -> bool:
        """Whether there is a routine for games apart, and it agrees with the one that was checked against PyTensor."""
        if not self._predictor.program.log_chances_apart:
            return False
        draws = np.linspace(0, self._predictor.values[0].shape[-1] - 1, CHECKED_LANES // 2).astype(int).repeat(2)
        games = len(columns[0]) if columns else 1
        with np.errstate(all="ignore"):
            expected = np.exp(self._draw_by_draw(columns, draws, games))
            try:
                ours = np.exp(self._together(columns, self._values_under(draws), games))
                return np.allclose(
                    ours, expected, agreement.RELATIVE_TOLERANCE, agreement.ABSOLUTE_TOLERANCE, equal_nan=True
                )
            except (IndexError, TypeError, ValueError):
                return False


class Listed:
    """Games that are the same in every tournament, but for the standings before them."""

    def __init__(self, bound: BoundModel, draws: Draws, seed: int, games: pd.DataFrame) -> None:
        predictor = predictor_for(bound, draws, seed, games, False)
        self._columns = predictor.columns
        shuffled = np.random.default_rng(0).integers(len(games), size=(min(len(games), 8), CHECKED_LANES))
        self._lanes = Lanes(bound, predictor, [column[shuffled] for column in self._columns.values()])

    def __call__(self, rows: np.ndarray, draws: np.ndarray, state: State) -> np.ndarray:
        """An array (game, outcome, lane), for the games at these positions."""

        def columns_in(lanes: slice) -> list[np.ndarray]:
            return [of_lanes(state.get(name, column[rows, None]), lanes) for name, column in self._columns.items()]

        return self._lanes.chances(columns_in, len(rows), draws)


def of_lanes(column: np.ndarray, lanes: slice | np.ndarray) -> np.ndarray:
    return column if column.shape[1] == 1 else column[:, lanes]
