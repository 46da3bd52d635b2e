"""Run a translated routine on addresses in place of numbers, which records it as a tape of steps on whole vectors.

An array is known by where its numbers will lie, so indexing, transposing and joining take no step at all.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import accumulate
from math import prod
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from halfpoint.inference.backends.native.unroll import Declined

MOST_STEPS, MOST_NUMBERS = 20_000, 2**24
MOST_COLUMNS, LEAST_ROWS = 4, 32  # of an array that is worked column by column

# NumPy's names for the steps that work number by number. A step's code is its place in STEPS.
ELEMENTWISE = (
    *("add", "subtract", "multiply", "divide", "negative", "square", "exp", "log", "maximum", "minimum", "where"),
    *("less", "less_equal", "equal", "absolute", "sign", "sqrt", "power", "log1p", "expm1", "tanh", "logaddexp"),
)
STEPS = (*ELEMENTWISE, "fill", "gather", "scatter", "sum", "cumsum")
_TAKE_ONE_NUMBER = ("add", "subtract", "multiply", "divide")  # as either operand, in place of a vector of copies
_IN_OTHER_WORDS: dict[str, Callable[..., Any]] = {
    "greater": lambda a, b: np.less(b, a),
    "greater_equal": lambda a, b: np.less_equal(b, a),
    "not_equal": lambda a, b: 1 - np.equal(a, b),
    "isnan": lambda x: np.not_equal(x, x),
    "isinf": lambda x: np.equal(abs(x), np.inf),
    "reciprocal": lambda x: 1 / x,
    "logical_and": lambda a, b: a * b,
    "logical_or": lambda a, b: np.maximum(a, b),
    "logical_not": lambda x: 1 - x,
}


class Span(NamedTuple):
    """Numbers that lie one after another."""

    start: int
    length: int


class Step(NamedTuple):
    name: str
    result: Span
    operands: tuple[Span, ...]
    places: np.ndarray  # the addresses that a gather reads, or the places in its result that a scatter adds to


_NOWHERE = np.empty(0, np.int64)


class Tape:
    """Results lie upwards from address 0, and constants below it. Booleans are held as doubles too."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.constants = [np.zeros(1)]  # a gap, so that no span is partly constants and partly results
        self.size, self.lowest = 0, -1
        self._vectors: dict[bytes, Span] = {}

    def new(self, shape: tuple[int, ...]) -> "Cells":
        start, self.size = self.size, self.size + prod(shape)
        if self.size > MOST_NUMBERS or len(self.steps) > MOST_STEPS:
            raise Declined("it has too many steps for machine code")
        return self.cells(np.arange(start, self.size).reshape(shape, order="F"))

    def cells(self, addresses: np.ndarray) -> "Cells":
        cells = addresses.view(Cells)
        cells.tape = self
        return cells

    def addresses(self, values: Any) -> np.ndarray:
        if isinstance(values, Cells):
            return values.view(np.ndarray)
        values = np.asarray(values, float)
        self.constants.insert(0, values.ravel("F"))
        self.lowest -= values.size
        return np.arange(self.lowest, self.lowest + values.size).reshape(values.shape, order="F")

    def vector(self, addresses: np.ndarray) -> Span:
        """Where these numbers lie one after another, which may take a step."""
        flat = addresses.ravel("F")
        if _are_in_a_row(flat):
            return Span(int(flat[0]) if len(flat) else 0, len(flat))
        if (key := flat.tobytes()) not in self._vectors:
            if _are_one(flat):
                self.step("fill", flat.shape, Span(int(flat[0]), 1))
            else:
                self.step("gather", flat.shape, places=flat)
            self._vectors[key] = self.steps[-1].result
        return self._vectors[key]

    def step(self, name: str, shape: tuple[int, ...], *operands: Span, places: np.ndarray = _NOWHERE) -> "Cells":
        self.steps.append(Step(name, Span(self.size, prod(shape)), operands, places))
        return self.new(shape)

    def elementwise(self, name: str, *values: Any) -> "Cells":
        if name in _IN_OTHER_WORDS:
            return _IN_OTHER_WORDS[name](*values)
        if name not in ELEMENTWISE:
            raise Declined(f"there is no machine code for {name}")
        operands = np.broadcast_arrays(*map(self.addresses, values))
        shape = operands[0].shape
        # An array that was joined from vectors is worked one of them at a time, which spares gathering it.
        rows = shape[0] if shape else 0
        count = prod(shape[1:]) if rows >= LEAST_ROWS and 0 < prod(shape[1:]) <= MOST_COLUMNS else 1
        columns = zip(*(np.split(each.ravel("F"), count) for each in operands), strict=True)
        spans = [self._operands(name, column) for column in columns]
        start_of_result = self.size
        for own in spans:
            self.step(name, (prod(shape) // count,), *own)
        return self.cells(np.arange(start_of_result, self.size).reshape(shape, order="F"))

    def _operands(self, name: str, addresses: Sequence[np.ndarray]) -> list[Span]:
        """One operand of arithmetic may be a single number."""
        are_one = [name in _TAKE_ONE_NUMBER and len(each) > 1 and _are_one(each) for each in addresses]
        single = are_one.index(True) if any(are_one) else None
        return [self.vector(each[:1] if at == single else each) for at, each in enumerate(addresses)]

    def reduced(self, name: str, values: "Cells", axes: tuple[int, ...]) -> "Cells":
        kept = [length for axis, length in enumerate(values.shape) if axis not in axes]
        if not values.size and (name == "add" or not prod(kept)):  # as before the first game
            return self.cells(self.addresses(np.zeros(kept)))
        rows = np.moveaxis(self.addresses(values), axes, range(len(axes))).reshape(-1, *kept, order="F")
        if name != "add" or len(rows) <= prod(kept):
            return reduce(lambda a, b: self.elementwise(name, a, b), map(self.cells, rows))
        sums = [self.step("sum", (1,), self.vector(terms)) for terms in rows.reshape(len(rows), -1).T]
        return self.cells(np.concatenate(list(map(self.addresses, sums))).reshape(kept))

    def joined(self, axis: int, order: str, *parts: Any) -> "Cells":
        return self.cells(np.concatenate(list(map(self.addresses, parts)), axis))

    def updated(self, base: Any, index: tuple[Any, ...], value: Any, how: str) -> "Cells":
        """As `runtime.update`."""
        addresses = self.addresses(base).copy()
        if how == "accumulate":
            places = np.arange(addresses.size).reshape(addresses.shape)[index]
            terms = self.cells(np.broadcast_to(self.addresses(value), places.shape).ravel())
            sums = terms.summed_by(places.ravel(), addresses.size).reshape(addresses.shape)
            return self.elementwise("add", self.cells(addresses), sums)
        addresses[index] = self.addresses(value if how == "set" else self.cells(addresses[index]) + value)
        return self.cells(addresses)


def _are_in_a_row(addresses: np.ndarray) -> bool:
    return bool((np.diff(addresses) == 1).all())


def _are_one(addresses: np.ndarray) -> bool:
    return bool((addresses == addresses[0]).all())


class Cells(np.ndarray):
    """The addresses of some numbers. NumPy's functions of it go on the tape."""

    tape: Tape

    def __array_finalize__(self, parent: Any) -> None:
        self.tape = getattr(parent, "tape", None)  # type: ignore[assignment]

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *values: Any, **options: Any) -> "Cells":
        if method == "reduce":
            return self.tape.reduced(ufunc.__name__, values[0], options["axis"])
        if method != "__call__" or "out" in options:
            raise Declined(f"there is no machine code for {ufunc.__name__}.{method}")
        return self.tape.elementwise(ufunc.__name__, *values)

    def __array_function__(self, function: Any, types: Any, values: Any, options: Any) -> Any:
        tape = self.tape
        if function is np.where:
            return tape.elementwise("where", *values)
        if function is np.broadcast_to:
            return tape.cells(np.broadcast_to(tape.addresses(self), values[1]))
        if function is np.broadcast_arrays:
            shape = np.broadcast_shapes(*(value.shape for value in values))
            return [np.broadcast_to(value, shape) for value in values]
        if function is np.cumsum and self.size == self.shape[values[1]] >= LEAST_ROWS:
            return tape.step("cumsum", self.shape, tape.vector(tape.addresses(self)))
        if function is np.cumsum:
            totals = accumulate(map(tape.cells, np.moveaxis(tape.addresses(self), values[1], 0)))
            return tape.cells(np.stack(list(map(tape.addresses, totals)), values[1]))
        if function is np.einsum:  # a product of two matrices
            return tape.reduced("add", values[1][:, :, None] * values[2][None], (1,))
        raise Declined(f"there is no machine code for {function.__name__}")

    def summed_by(self, index: np.ndarray, size: int) -> "Cells":
        """For `runtime.scatter`."""
        tape, shape = self.tape, (size, *self.shape[1:])
        places = np.arange(prod(shape)).reshape(shape, order="F")[index].ravel("F")
        return tape.step("scatter", shape, tape.vector(tape.addresses(self)), places=places)


def recorded(run: Any, tape: Tape, values: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The results of a bound routine. Each is `Cells`, or a plain array if it doesn't vary."""
    own = {"join": tape.joined, "update": tape.updated, "cast": _cast}
    return FunctionType(run.__code__, run.__globals__ | own, closure=run.__closure__)(*values)


def _cast(values: np.ndarray, dtype: str) -> np.ndarray:
    if not isinstance(values, Cells):
        return values.astype(dtype)
    if dtype not in ("float64", "bool"):
        raise Declined(f"there is no machine code for {dtype}")
    return values if dtype == "float64" else np.not_equal(values, 0)
