"""Run a translated routine on symbols in place of numbers, which writes it out as straight-line LLVM code."""

import operator
import struct
from collections.abc import Callable
from functools import reduce
from math import prod
from types import FunctionType
from typing import Any

import numpy as np

# Unoptimised code gives each instruction its own eight bytes of stack, and nutpie's threads have 2 MiB.
MOST_INSTRUCTIONS = 150_000

# NumPy's names for the C library's functions of one number.
FUNCTIONS = {
    **{name: name for name in ("exp", "expm1", "log", "log1p", "log2", "log10", "sqrt", "sin", "cos", "tanh")},
    **{name: name for name in ("floor", "ceil", "rint")},
    "abs": "fabs",
    "absolute": "fabs",
}
_COMPARISONS = {
    "less": "olt",
    "less_equal": "ole",
    "greater": "ogt",
    "greater_equal": "oge",
    "equal": "oeq",
    "not_equal": "une",
}
_OPERATORS = {"add": operator.add, "subtract": operator.sub, "multiply": operator.mul, "true_divide": operator.truediv}


class Declined(Exception):
    """The message says why there is no machine code."""


class Instructions:
    """The instructions so far. One that is asked for twice is written once."""

    def __init__(self) -> None:
        self.written: dict[str, Symbol] = {}

    def write(self, instruction: str) -> "Symbol":
        if len(self.written) >= MOST_INSTRUCTIONS:
            raise Declined(f"its machine code would pass {MOST_INSTRUCTIONS:,} instructions")
        return self.written.setdefault(instruction, Symbol(self, f"%v{len(self.written)}"))

    def __str__(self) -> str:
        return "\n".join(f"{symbol.name} = {instruction}" for instruction, symbol in self.written.items())


class Symbol:
    """A number that will be known only when the code runs. Booleans and integers are held as doubles too."""

    __slots__ = ("instructions", "name")

    def __init__(self, instructions: Instructions, name: str) -> None:
        self.instructions, self.name = instructions, name

    def binary(self, instruction: str, left: Any, right: Any) -> "Symbol":
        return self.instructions.write(f"{instruction} double {text(left)}, {text(right)}")

    def __add__(self, other: Any) -> "Symbol":
        return self if _is(other, 0) else self.binary("fadd", self, other)

    def __mul__(self, other: Any) -> Any:
        return 0.0 if _is(other, 0) else self if _is(other, 1) else self.binary("fmul", self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Symbol":
        return self.instructions.write(f"fneg double {self.name}")

    def __sub__(self, other: Any) -> "Symbol":
        return self if _is(other, 0) else self.binary("fsub", self, other)

    def __rsub__(self, other: Any) -> "Symbol":
        return self.binary("fsub", other, self)

    def __truediv__(self, other: Any) -> Any:
        return self if _is(other, 1) else self.binary("fdiv", self, other)

    def __rtruediv__(self, other: Any) -> Any:
        return 0.0 if _is(other, 0) else self.binary("fdiv", other, self)

    def __bool__(self) -> bool:
        raise TypeError("a symbol is neither true nor false")


def text(value: Any) -> str:
    return value.name if isinstance(value, Symbol) else f"0x{struct.pack('>d', value).hex()}"


def on_symbols(run: Any) -> Callable[..., list[np.ndarray]]:
    """A bound routine that takes arrays of symbols. It raises if it needs an operation that isn't here."""
    return FunctionType(run.__code__, run.__globals__ | {"np": _NumPy(), "cast": _cast}, closure=run.__closure__)


def _is(value: Any, number: int) -> bool:
    return not isinstance(value, Symbol) and value == number


def _call(name: str, x: Any) -> Any:
    return (
        x.instructions.write(f"call double @{name}(double {x.name})")
        if isinstance(x, Symbol)
        else getattr(np, name)(float(x))
    )


def _compare(name: str, a: Any, b: Any) -> Any:
    if not (symbols := [value for value in (a, b) if isinstance(value, Symbol)]):
        return float(getattr(np, name)(a, b))
    test = symbols[0].binary(f"fcmp {_COMPARISONS[name]}", a, b)
    return test.instructions.write(f"uitofp i1 {test.name} to double")  # so that every symbol is a number


def _where(test: Any, a: Any, b: Any) -> Any:
    if not isinstance(test, Symbol):
        return a if test else b
    return test.instructions.write(
        f"select i1 {test.binary('fcmp une', test, 0).name}, double {text(a)}, double {text(b)}"
    )


def _extreme(comparison: str, a: Any, b: Any) -> Any:
    """The greater or the less of two. As in NumPy, it is NaN if either is."""
    if not (symbols := [value for value in (a, b) if isinstance(value, Symbol)]):
        return (np.maximum if comparison == "greater" else np.minimum)(a, b)
    write, pair = symbols[0].instructions.write, f"double {text(a)}, {text(b)}"
    first = write(f"fcmp {_COMPARISONS[comparison]} {pair}")
    chosen = write(f"select i1 {first.name}, double {text(a)}, double {text(b)}")
    return write(f"select i1 {write(f'fcmp uno {pair}').name}, double {text(np.nan)}, double {chosen.name}")


def _power(base: Any, exponent: Any) -> Any:
    if not (symbols := [value for value in (base, exponent) if isinstance(value, Symbol)]):
        return np.power(float(base), exponent)
    return symbols[0].instructions.write(f"call double @pow(double {text(base)}, double {text(exponent)})")


def _converted(value: Any, dtype: str) -> Any:
    """The number that a value of that type would hold."""
    if not isinstance(value, Symbol):
        return float(np.asarray(value).astype(dtype))
    write = value.instructions.write
    if dtype == "bool":
        return _compare("not_equal", value, 0)
    if dtype == "float32":
        return write(f"fpext float {write(f'fptrunc double {value.name} to float').name} to double")
    if np.dtype(dtype).kind not in "iu":
        raise Declined(f"there is no machine code for {dtype}")
    whole, bits = write(f"fptosi double {value.name} to i64"), 8 * np.dtype(dtype).itemsize
    wrapped = whole if bits == 64 else write(f"trunc i64 {whole.name} to i{bits}")
    return write(f"{'uitofp' if dtype.startswith('u') else 'sitofp'} i{bits} {wrapped.name} to double")


def _cast(values: np.ndarray, dtype: str) -> np.ndarray:
    if values.dtype != object:
        return values.astype(dtype)
    return values if dtype == "float64" else np.frompyfunc(lambda value: _converted(value, dtype), 1, 1)(values)


def _log_add_exp(a: Any, b: Any) -> Any:
    larger = _where(_compare("greater", a, b), a, b)
    return larger + _call("log1p", _call("exp", -_call("fabs", a - b)))


_SCALAR: dict[str, Callable[..., Any]] = {
    **_OPERATORS,
    **{name: lambda x, function=function: _call(function, x) for name, function in FUNCTIONS.items()},
    **{name: lambda a, b, name=name: _compare(name, a, b) for name in _COMPARISONS},
    "negative": operator.neg,
    "isinf": lambda x: _compare("equal", _call("fabs", x), np.inf),
    "isnan": lambda x: _compare("not_equal", x, x),
    "logical_and": operator.mul,
    "logical_or": lambda a, b: _where(a, 1.0, b),
    "logical_not": lambda x: 1 - x,
    "sign": lambda x: _compare("greater", x, 0) - _compare("less", x, 0),
    "square": lambda x: x * x,
    "reciprocal": lambda x: 1.0 / x,
    "power": _power,
    "where": _where,
    "maximum": lambda a, b: _extreme("greater", a, b),
    "minimum": lambda a, b: _extreme("less", a, b),
    "logaddexp": _log_add_exp,
}


class _Elementwise:
    """Stands in for one of NumPy's ufuncs."""

    def __init__(self, name: str) -> None:
        if name not in _SCALAR:
            raise Declined(f"there is no machine code for {name}")
        self.name = name

    def __call__(self, *arrays: Any, order: str = "") -> np.ndarray:
        return np.frompyfunc(_SCALAR[self.name], len(arrays), 1)(*arrays)

    def reduce(self, array: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
        kept = [length for axis, length in enumerate(array.shape) if axis not in axes]
        rows = np.moveaxis(array, axes, range(len(axes))).reshape(prod(array.shape[axis] for axis in axes), *kept)
        return reduce(self, rows) if len(rows) else np.full(kept, float(getattr(np, self.name).identity))


class _NumPy:
    def __getattr__(self, name: str) -> Any:
        uses_only_operators = name in ("broadcast_to", "broadcast_arrays", "cumsum", "cumprod", "einsum")
        return getattr(np, name) if uses_only_operators else _Elementwise(name)
