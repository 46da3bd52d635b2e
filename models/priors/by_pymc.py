"""A prior as PyMC's distribution, and PyMC's draws, worked out one operation at a time so that nothing is compiled."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import RLock
from typing import Any

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from pymc.distributions.distribution import support_point
from pymc.pytensorf import compile as compile_with_dice
from pytensor.compile import Mode
from pytensor.graph import clone_replace

from halfpoint.models.priors.families import BOUNDS, Prior

type Tensor = Any  # a symbolic array, with NumPy's operators and indexing
type Draws = Mapping[str, np.ndarray]  # each variable, as an array (draw, ...)

ONE_AT_A_TIME = RLock()  # PyTensor's settings are global, and a function keeps its inputs in itself


def distribution(prior: Prior, arguments: Mapping[str, Any], shape: Sequence[Any]) -> Tensor:
    """PyMC's own, as yet in no model."""
    arguments, family = dict(arguments), getattr(pm, prior.family)
    if prior.family == "Dirichlet":
        arguments["a"] = arguments["a"] * pt.ones(shape[-1])
    if not prior.truncated:
        return family.dist(**arguments, shape=tuple(shape))
    bounds = {name: arguments.pop(name) for name in BOUNDS if name in arguments}
    if prior.limits[0] >= 0:  # or PyMC's transform would let a positive variable go below zero
        bounds.setdefault("lower", 0.0)
    if prior.family == "Beta":
        bounds.setdefault("upper", 1.0)
    return pm.Truncated.dist(family.dist(**arguments), **bounds, shape=tuple(shape))


@contextmanager
def quietly() -> Iterator[None]:
    """Use PyTensor on one thread at a time, and with no warnings."""
    # It would spend seconds compiling C to fold constants, and would record a stack trace for each variable.
    lean = pytensor.config.change_flags(cxx="", traceback__limit=0)
    with ONE_AT_A_TIME, lean, warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield


def evaluated(
    built: pm.Model, outputs: Sequence[Tensor], given: Draws, count: int, rng: np.random.Generator | None = None
) -> list[np.ndarray]:
    """Each output under each draw of the given variables. Any other random variable is drawn afresh every time."""
    inputs = {built[name]: built[name].type() for name in given}
    with quietly(), pytensor.config.change_flags(mode="FAST_COMPILE"):
        function = compile_with_dice(
            list(inputs.values()),
            clone_replace(list(outputs), inputs),
            random_seed=int(rng.integers(2**32)) if rng else 0,
            mode=Mode("py", "fast_compile"),
            on_unused_input="ignore",
            allow_input_downcast=True,
        )
        rows = [function(*(value[draw] for value in given.values())) for draw in range(count)]
    return [np.stack(column) for column in zip(*rows, strict=True)]


def typical(variable: Tensor) -> Tensor:
    """The value at which PyMC would start it: most often its mean."""
    return support_point(variable)


def drawn(prior: Prior, arguments: Mapping[str, Any], shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    return evaluated(pm.Model(model=None), [distribution(prior, arguments, shape)], {}, 1, rng)[0][0]
