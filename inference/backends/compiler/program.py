"""A compiled model: a few routines that need neither PyMC nor PyTensor to run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from halfpoint.inference.backends.compiler import runtime

type Run = Callable[..., list[np.ndarray]]


@dataclass(frozen=True)
class Routine:
    """A function of named data and of parameters: NumPy source, or else a function of PyTensor's."""

    data: tuple[str, ...]
    code: str | Callable[..., Any]

    @property
    def is_source(self) -> bool:
        return isinstance(self.code, str)

    def bind(self, data: Mapping[str, Any], example: Sequence[np.ndarray], order: runtime.Order = "C") -> Run:
        """Fix the data. The result takes and gives arrays whose last axis counts parameter values."""
        values = [np.asarray(data[name]) for name in self.data]
        if isinstance(self.code, str):
            with np.errstate(all="ignore"):
                return _load(self.code)(order, *(value[..., None] for value in values), *(p[..., :1] for p in example))
        function = self.code

        def one_at_a_time(*parameters: np.ndarray) -> list[np.ndarray]:
            count = max((parameter.shape[-1] for parameter in parameters), default=1)
            rows = [function(*values, *(p[..., i].copy() for p in parameters)) for i in range(count)]
            return [np.stack(column, axis=-1) for column in zip(*rows, strict=True)]

        return one_at_a_time


@dataclass(frozen=True)
class Program:
    """The routines of one model, for any games and any arguments to its priors."""

    start: Routine  # nothing -> the initial point of each free variable, unconstrained; then its rough width
    logp: Routine  # unconstrained values -> log density
    gradient: Routine  # unconstrained values -> log density, and its gradient for each
    constrain: Routine  # unconstrained values -> each of the layout's variables
    log_prior: Routine  # the layout's inputs and free variables -> the log density of each of its `densities`
    log_chances: Routine  # the layout's inputs -> (games, 3)
    declined: str  # why any of them is PyTensor's
    # As `log_chances`, but the columns follow the inputs as parameters, so each draw has games of its own.
    log_chances_apart: Routine | None = None

    @property
    def is_source(self) -> bool:
        """Whether it is all text, and so can be kept."""
        return all(part.is_source for part in vars(self).values() if isinstance(part, Routine))


@cache
def _load(source: str) -> Callable[..., Run]:
    space = {**vars(runtime), "inf": np.inf, "nan": np.nan}
    exec(source, space)
    return space["bind"]
