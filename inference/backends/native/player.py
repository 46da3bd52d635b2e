"""A larger posterior's log density and gradient, by one compiled loop that plays any model's tape."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import carray, types

from halfpoint.inference.backends.native.tape import STEPS, Tape, recorded
from halfpoint.inference.backends.native.unroll import Declined
from halfpoint.inference.density import Density
from halfpoint.system.jit import callback, compiled, compiled_in_any_order

ADD, SUBTRACT, MULTIPLY, DIVIDE, NEGATIVE, SQUARE, EXP, LOG, MAXIMUM, MINIMUM, WHERE = range(11)
LESS, LESS_EQUAL, EQUAL, ABSOLUTE, SIGN, SQRT, POWER, LOG1P, EXPM1, TANH, LOGADDEXP = range(11, 22)
FILL, GATHER, SCATTER, SUM = range(22, len(STEPS))
_HEADER = 7  # numbers, before the parts that they describe
_NOT_FINITE = 4  # nutpie's code for a point to be stepped back from


@dataclass(frozen=True)
class Player:
    """The density at `centre + root @ x`, and its gradient in x."""

    data: np.ndarray

    def address(self, function: str) -> int:
        return {"logp": _logp, "copy": _copy}[function].address

    def __call__(self, x: np.ndarray) -> tuple[float, np.ndarray]:
        gradient = np.empty(len(x))
        return _play(np.ascontiguousarray(x, float), gradient, self.data), gradient


def player(density: Density, centre: np.ndarray, root: np.ndarray) -> Player:
    """A vector as `root` stands for a diagonal matrix. It raises `Declined` if there can be none."""
    tape = Tape()
    try:
        with np.errstate(all="ignore"):
            results = recorded(density.bound_gradient[0], tape, density.split(tape.new((density.size, 1))))
        outputs = tape.vector(np.concatenate([tape.addresses(result).ravel() for result in results]))
    except (ArithmeticError, AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        raise Declined("one of its functions has no machine code") from error

    # In memory the constants come first. A gather's, a scatter's and a sum's other operands are no addresses.
    shift, steps = -tape.lowest, np.array(tape.steps, np.int64).reshape(-1, 6)
    steps[:, 2:4] += shift
    steps[steps[:, 0] < FILL, 4:] += shift
    gathered, scattered = (np.concatenate([np.empty(0, np.int64), *each]) for each in (tape.gathered, tape.scattered))
    steps[steps[:, 0] == SCATTER, 4] += len(gathered)
    indices, numbers = np.append(gathered + shift, scattered), np.concatenate([centre, root.ravel(), *tape.constants])
    length = _HEADER + steps.size + len(indices) + len(numbers)
    header = [length, len(steps), len(indices), root.size, shift, shift + tape.size, shift + outputs]
    return Player(np.concatenate([header, steps.ravel(), indices, numbers.view(np.int64)]))


@compiled_in_any_order
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for at in range(len(a)):
        total += a[at] * b[at]
    return total


@compiled_in_any_order
def _sum(values: np.ndarray) -> float:
    total = 0.0
    for at in range(len(values)):
        total += values[at]
    return total


@compiled
def _rare(code: int, a: float, b: float) -> float:
    if code == ABSOLUTE:
        return abs(a)
    if code == SIGN:
        return np.sign(a)
    if code == SQRT:
        return np.sqrt(a)
    if code == POWER:
        return a**b
    if code == LOG1P:
        return np.log1p(a)
    if code == EXPM1:
        return np.expm1(a)
    if code == TANH:
        return np.tanh(a)
    if code == LOGADDEXP:
        return np.logaddexp(a, b)
    if code == MINIMUM:
        return np.minimum(a, b)
    return 1.0 * (a < b if code == LESS else a <= b if code == LESS_EQUAL else a == b)


@compiled
def _run(steps: np.ndarray, indices: np.ndarray, memory: np.ndarray) -> None:
    """Each kind of step has a loop of its own, which the compiler can give to the processor's vector units."""
    for step in range(len(steps)):
        code, length, start, first, second, third = steps[step]
        out, a, b, c = memory[start:], memory[first:], memory[second:], memory[third:]
        if code == ADD:
            for at in range(length):
                out[at] = a[at] + b[at]
        elif code == SUBTRACT:
            for at in range(length):
                out[at] = a[at] - b[at]
        elif code == MULTIPLY:
            for at in range(length):
                out[at] = a[at] * b[at]
        elif code == DIVIDE:
            for at in range(length):
                out[at] = a[at] / b[at]
        elif code == NEGATIVE:
            for at in range(length):
                out[at] = -a[at]
        elif code == SQUARE:
            for at in range(length):
                out[at] = a[at] * a[at]
        elif code == EXP:
            for at in range(length):
                out[at] = np.exp(a[at])
        elif code == LOG:
            for at in range(length):
                out[at] = np.log(a[at])
        elif code == MAXIMUM:
            for at in range(length):
                out[at] = np.maximum(a[at], b[at])
        elif code == WHERE:
            for at in range(length):
                out[at] = b[at] if a[at] else c[at]
        elif code == FILL:
            value = a[0]
            for at in range(length):
                out[at] = value
        elif code == GATHER:
            places = indices[second:]
            for at in range(length):
                out[at] = memory[places[at]]
        elif code == SCATTER:
            out[:length], places = 0, indices[second:]
            for at in range(third):
                out[places[at]] += a[at]
        elif code == SUM:
            out[0] = _sum(a[:third])
        else:
            for at in range(length):
                out[at] = _rare(code, a[at], b[at])


@compiled
def _play(x: np.ndarray, gradient: np.ndarray, data: np.ndarray) -> float:
    _, count, index_count, root_size, constant_count, cells, outputs = data[:_HEADER]
    size, end_of_steps = len(x), _HEADER + 6 * count
    numbers = data[end_of_steps + index_count :].view(np.float64)
    centre, root, constants = numbers[:size], numbers[size : size + root_size], numbers[size + root_size :]

    memory = np.empty(cells + size)  # its own, since each chain has a thread
    point, slopes = memory[constant_count:], memory[outputs + 1 :]
    for at in range(constant_count):
        memory[at] = constants[at]
    for at in range(size):
        point[at] = centre[at] + (root[at] * x[at] if root_size == size else _dot(x, root[at * size :]))
    _run(data[_HEADER:end_of_steps].reshape(count, 6), data[end_of_steps:].view(np.uint64), memory)

    for at in range(size):
        gradient[at] = slopes[at] * root[at] if root_size == size else 0
    for row in range(0 if root_size == size else size):
        slope, pulls = slopes[row], root[row * size :]
        for at in range(size):
            gradient[at] += slope * pulls[at]
    return float(memory[outputs])


_DOUBLES, _WHOLE = types.CPointer(types.float64), types.int64


@callback(_WHOLE(_WHOLE, _DOUBLES, _DOUBLES, _DOUBLES, types.CPointer(_WHOLE)))
def _logp(size: int, x: Any, gradient: Any, value: Any, data: Any) -> int:
    slopes = carray(gradient, size)
    value[0] = _play(carray(x, size), slopes, carray(data, data[0]))
    return 0 if np.isfinite(value[0] + _sum(slopes)) else _NOT_FINITE


@callback(_WHOLE(_WHOLE, _WHOLE, _DOUBLES, _DOUBLES, types.voidptr))
def _copy(size: int, same: int, x: Any, out: Any, data: Any) -> int:
    for at in range(size):
        out[at] = x[at]
    return 0
