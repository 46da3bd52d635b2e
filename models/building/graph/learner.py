"""Let a body look at the fitted games, and remember what it saw, so that it sees the same for any other games.

`hp.standardize` and `hp.spline` do so, and so does `.eval()` on a summary of a column, as in `pm.gp.HSGP`.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

import numpy as np
import pytensor
import pytensor.tensor as pt
from pytensor.compile import Mode
from pytensor.graph import clone_replace
from pytensor.graph.traversal import ancestors
from pytensor.tensor import TensorVariable

from halfpoint.data.so_far.columns import with_standings
from halfpoint.models.building.categories import are_numbers, as_numbers
from halfpoint.models.building.design import Design
from halfpoint.models.building.graph.axis_columns import give_own_values
from halfpoint.models.building.graph.variables import Variables
from halfpoint.models.building.model import Model
from halfpoint.models.priors.by_pymc import ONE_AT_A_TIME, Tensor, quietly
from halfpoint.system.errors import InputError, listing

type Summary = Callable[[np.ndarray, str], np.ndarray]  # of some values, given the names of their columns for a message

FEWEST_GAMES = 2  # played. With fewer, the games to come are learnt from too


@dataclass
class Learner:
    model: Model
    design: Design
    variables: Variables
    columns: Mapping[str, Tensor]  # that the body has read so far
    asked: int = 0

    def as_data(self, column: Tensor, summary: Summary) -> Tensor:
        """As data, so that one compiled model serves any games."""
        is_real = self.design.to_learn_from is not None
        numbers = self._remembered(column, summary if is_real else lambda _, names: summary(np.arange(2.0), names))
        return pt.specify_shape(self.variables.number(f"learnt.{self.asked - 1}", numbers), numbers.shape)

    @contextmanager
    def answering_eval(self) -> Iterator[None]:
        usual = TensorVariable.eval

        def evaluated(symbol: Tensor, *arguments: Any, **options: Any) -> Any:
            if arguments or options.get("inputs_to_values") or not self._read_by(symbol):
                return usual(symbol, *arguments, **options)
            if None in symbol.type.shape:
                raise InputError("a column has no values yet, since a model must serve any games. Use `hp.math` on it.")
            return self._remembered(symbol, lambda values, _: values)

        with ONE_AT_A_TIME, patch.object(TensorVariable, "eval", evaluated):
            yield

    def _remembered(self, symbol: Tensor, summary: Summary) -> np.ndarray:
        if self.asked == len(self.design.learnt):
            columns = listing(f"'{name}'" for name in self._read_by(symbol))
            self.design.learnt.append(summary(self._on_the_games(symbol), columns).tolist())
        self.asked += 1
        return np.array(self.design.learnt[self.asked - 1])

    def _read_by(self, symbol: Tensor) -> dict[str, Tensor]:
        above = set(ancestors([symbol]))
        return {name: column for name, column in self.columns.items() if column in above}

    def _on_the_games(self, symbol: Tensor) -> np.ndarray:
        read = self._read_by(symbol)
        if not read or not set(ancestors([symbol])).isdisjoint(self.variables.built.free_RVs):
            raise InputError("a transform learns from the games' columns alone, before any parameter has a value.")
        arrays = self._arrays(list(read))
        inputs = {name: column.type() for name, column in read.items()}
        as_floats = symbol * np.float64(1)
        output = clone_replace(as_floats, {read[name]: each for name, each in inputs.items()})
        give_own_values([output], {inputs[name]: own for name in read if (own := self._own_values(name, arrays))})
        with quietly():
            function = pytensor.function(list(inputs.values()), output, Mode("py", None), on_unused_input="ignore")
            values = np.asarray(function(*arrays.values()))
        if not np.isfinite(values).all():
            raise InputError(f"what is worked out from {listing(read)} is not a number in some games.")
        return values

    def _own_values(self, name: str, arrays: Mapping[str, np.ndarray]) -> Callable[[], Tensor] | None:
        """For a column of numbers that is also an axis."""
        axis = self.design.axis_of(name)
        if not axis or axis == "player" or not are_numbers(labels := self.design.labels[axis]):
            return None
        return lambda: pytensor.shared(as_numbers(labels)[arrays[name]])

    def _arrays(self, names: list[str]) -> dict[str, np.ndarray]:
        if (event := self.design.to_learn_from) is None:  # as when a model is only being described
            return self.design.made_up_games(names)[0]
        games = with_standings(event, names).games
        is_played = games["status"] == "played"
        games = games[is_played if is_played.sum() >= FEWEST_GAMES else is_played | (games["status"] == "pending")]
        if games.empty:
            raise InputError(f"a transform of {listing(names)} needs some games to learn from, and none is listed.")
        return self.design.arrays(self.model, names, games)
