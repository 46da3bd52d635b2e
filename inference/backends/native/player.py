"""A larger posterior's log density and gradient, by one compiled loop that plays any model's tape."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import carray, types

from halfpoint.inference.backends.native.packing import Packing
from halfpoint.inference.backends.native.tape import STEPS, Span, Step, Tape, recorded
from halfpoint.inference.backends.native.unroll import Declined
from halfpoint.inference.density import Density
from halfpoint.system.jit import callback, compiled, compiled_in_any_order, inlined, subroutine

ADD, SUBTRACT, MULTIPLY, DIVIDE, NEGATIVE, SQUARE, EXP, LOG, MAXIMUM, MINIMUM, WHERE = range(11)
LESS, LESS_EQUAL, EQUAL, ABSOLUTE, SIGN, SQRT, POWER, LOG1P, EXPM1, TANH, LOGADDEXP = range(11, 22)
FILL, GATHER, SCATTER, SUM, CUMSUM = range(22, len(STEPS))
_HEADER = 6  # numbers, before the parts that they describe
_STEP = 8  # numbers: the code, the length, where the result and three operands start, and the first two's lengths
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

    packing = Packing(tape.steps, tape.size, outputs)
    steps, indices = _as_numbers(tape.steps, packing)
    numbers = np.concatenate([centre, root.ravel(), *tape.constants])
    length = _HEADER + steps.size + len(indices) + len(numbers)
    header = [length, len(steps), len(indices), root.size, packing.cells, packing.moved(outputs.start)]
    return Player(np.concatenate([header, steps.ravel(), indices, numbers.view(np.int64)]))


def _as_numbers(steps: Sequence[Step], packing: Packing) -> tuple[np.ndarray, np.ndarray]:
    """A row for each step, and all their places end to end. The start of a step's own is its third operand."""
    rows, places, count = np.zeros((len(steps), _STEP), np.int64), [np.empty(0, np.int64)], 0
    for row, step in zip(rows, steps, strict=True):
        first, second, third = (*step.operands, *[Span(0, 0)] * 3)[:3]
        row[:2], row[6:] = (STEPS.index(step.name), step.result.length), (first.length, second.length)
        row[2:6] = packing.moved(np.array([step.result.start, first.start, second.start, third.start]))
        if step.name in ("gather", "scatter"):
            places.append(packing.moved(step.places) if step.name == "gather" else step.places)
            row[5], count = count, count + len(step.places)
    return rows, np.concatenate(places)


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


@inlined
def _arithmetic(operation: Callable[[float, float], float], out: np.ndarray, a: np.ndarray, b: np.ndarray) -> None:
    """One of the operands may be a single number."""
    if len(a) < len(out):
        number = a[0]
        for at in range(len(out)):
            out[at] = operation(number, b[at])
    elif len(b) < len(out):
        number = b[0]
        for at in range(len(out)):
            out[at] = operation(a[at], number)
    else:
        for at in range(len(out)):
            out[at] = operation(a[at], b[at])


@subroutine
def _run(steps: np.ndarray, indices: np.ndarray, constants: np.ndarray, memory: np.ndarray) -> None:
    """Each kind of step has a loop of its own, which the compiler can give to the processor's vector units.

    An address below zero counts back from the end of the constants.
    """
    for step in range(len(steps)):
        code, length, start, first, second, third, length_of_a, length_of_b = steps[step]
        out = memory[start : start + length]
        a = (constants if first < 0 else memory)[first:][:length_of_a]
        b = (constants if second < 0 else memory)[second:][:length_of_b]
        if code == ADD:
            _arithmetic(operator.add, out, a, b)
        elif code == SUBTRACT:
            _arithmetic(operator.sub, out, a, b)
        elif code == MULTIPLY:
            _arithmetic(operator.mul, out, a, b)
        elif code == DIVIDE:
            _arithmetic(operator.truediv, out, a, b)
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
            c = (constants if third < 0 else memory)[third:]
            for at in range(length):
                out[at] = b[at] if a[at] else c[at]
        elif code == FILL:
            value = a[0]
            for at in range(length):
                out[at] = value
        elif code == GATHER:
            places = indices[third:]
            for at in range(length):
                out[at] = constants[places[at]] if places[at] < 0 else memory[np.uint64(places[at])]
        elif code == SCATTER:
            places = indices[third:]
            for at in range(length):
                out[at] = 0
            for at in range(length_of_a):
                out[np.uint64(places[at])] += a[at]
        elif code == SUM:
            out[0] = _sum(a)
        elif code == CUMSUM:
            total = 0.0
            for at in range(length):
                total += a[at]
                out[at] = total
        else:
            for at in range(length):
                out[at] = _rare(code, a[at], b[at] if length_of_b else 0.0)


@compiled
def _play(x: np.ndarray, gradient: np.ndarray, data: np.ndarray) -> float:
    _, count, index_count, root_size, cells, outputs = data[:_HEADER]
    size, end_of_steps = len(x), _HEADER + _STEP * count
    numbers = data[end_of_steps + index_count :].view(np.float64)
    centre, root, constants = numbers[:size], numbers[size : size + root_size], numbers[size + root_size :]

    memory = np.empty(cells)  # its own, since each chain has a thread
    point, results = memory[:size], (constants if outputs < 0 else memory)[outputs:]
    slopes = results[1:]
    for at in range(size):
        point[at] = centre[at] + (root[at] * x[at] if root_size == size else _dot(x, root[at * size :]))
    _run(data[_HEADER:end_of_steps].reshape(count, _STEP), data[end_of_steps:], constants, memory)

    for at in range(size):
        gradient[at] = slopes[at] * root[at] if root_size == size else 0
    for row in range(0 if root_size == size else size):
        slope, pulls = slopes[row], root[row * size :]
        for at in range(size):
            gradient[at] += slope * pulls[at]
    return float(results[0])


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
