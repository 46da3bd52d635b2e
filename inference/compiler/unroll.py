"""Run a translated routine on symbols in place of numbers, which writes it out as straight-line LLVM code."""

import operator
import struct
from collections.abc import Callable
from functools import reduce
from math import prod
from types import FunctionType
from typing import Any

import numpy as np

# NumPy's names for the C library's functions of one number.
FUNCTIONS = {name: name for name in ("exp", "expm1", "log", "log1p", "log2", "sqrt", "tanh")} | {
    "abs": "fabs",
    "absolute": "fabs",
}
_COMPARISONS = {"less": "olt", "less_equal": "ole", "greater": "ogt", "greater_equal": "oge", "equal": "oeq"}
_ARITHMETIC = {"add": operator.add, "subtract": operator.sub, "multiply": operator.mul, "true_divide": operator.truediv}


class Listing:
    """The instructions so far. One that is asked for twice is written once."""

    def __init__(self) -> None:
        self.written: dict[str, Symbol] = {}

    def write(self, instruction: str) -> "Symbol":
        return self.written.setdefault(instruction, Symbol(self, f"%v{len(self.written)}"))

    def __str__(self) -> str:
        return "\n".join(f"{symbol.name} = {instruction}" for instruction, symbol in self.written.items())


class Symbol:
    """A number that will be known only when the code runs."""

    __slots__ = ("listing", "name")

    def __init__(self, listing: Listing, name: str) -> None:
        self.listing, self.name = listing, name

    def _with(self, instruction: str, left: Any, right: Any) -> "Symbol":
        return self.listing.write(f"{instruction} double {text(left)}, {text(right)}")

    def __add__(self, other: Any) -> "Symbol":
        return self if _is(other, 0) else self._with("fadd", self, other)

    def __mul__(self, other: Any) -> Any:
        return 0.0 if _is(other, 0) else self if _is(other, 1) else self._with("fmul", self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Symbol":
        return self.listing.write(f"fneg double {self.name}")

    def __sub__(self, other: Any) -> "Symbol":
        return self if _is(other, 0) else self._with("fsub", self, other)

    def __rsub__(self, other: Any) -> "Symbol":
        return self._with("fsub", other, self)

    def __truediv__(self, other: Any) -> Any:
        return self._with("fdiv", self, other) if isinstance(other, Symbol) else self * (1 / other)

    def __rtruediv__(self, other: Any) -> Any:
        return 0.0 if _is(other, 0) else self._with("fdiv", other, self)

    def __bool__(self) -> bool:
        raise TypeError("a symbol is neither true nor false")


def text(value: Any) -> str:
    return value.name if isinstance(value, Symbol) else f"0x{struct.pack('>d', value).hex()}"


def on_symbols(run: Any) -> Callable[..., list[np.ndarray]]:
    """A bound routine that takes arrays of symbols. It raises if it needs an operation that isn't here."""
    return FunctionType(run.__code__, run.__globals__ | {"np": _NumPy()}, closure=run.__closure__)


def _is(value: Any, number: int) -> bool:
    return not isinstance(value, Symbol) and value == number


def _call(name: str, x: Any) -> Any:
    return (
        x.listing.write(f"call double @{name}(double {x.name})")
        if isinstance(x, Symbol)
        else getattr(np, name)(float(x))
    )


def _compare(name: str, a: Any, b: Any) -> Any:
    if not (symbols := [value for value in (a, b) if isinstance(value, Symbol)]):
        return float(getattr(np, name)(a, b))
    test = symbols[0]._with(f"fcmp {_COMPARISONS[name]}", a, b)
    return test.listing.write(f"uitofp i1 {test.name} to double")  # so that every symbol is a number


def _where(test: Any, a: Any, b: Any) -> Any:
    if not isinstance(test, Symbol):
        return a if test else b
    return test.listing.write(f"select i1 {test._with('fcmp une', test, 0).name}, double {text(a)}, double {text(b)}")


def _maximum(a: Any, b: Any) -> Any:
    return _where(_compare("greater", a, b), a, b)


_SCALAR: dict[str, Callable[..., Any]] = {
    **_ARITHMETIC,
    **{name: lambda x, function=function: _call(function, x) for name, function in FUNCTIONS.items()},
    **{name: lambda a, b, name=name: _compare(name, a, b) for name in _COMPARISONS},
    "negative": operator.neg,
    "isinf": lambda x: _compare("equal", _call("fabs", x), np.inf),
    "bitwise_and": operator.mul,
    "bitwise_or": _maximum,
    "invert": lambda x: 1 - x,
    "isnan": lambda x: 1 - _compare("equal", x, x),
    "sign": lambda x: _compare("greater", x, 0) - _compare("less", x, 0),
    "square": lambda x: x * x,
    "reciprocal": lambda x: 1.0 / x,
    "where": _where,
    "maximum": _maximum,
    "minimum": lambda a, b: _where(_compare("less", a, b), a, b),
    "logaddexp": lambda a, b: _maximum(a, b) + _call("log1p", _call("exp", -_call("fabs", a - b))),
}


class _Elementwise:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def __call__(self, *arrays: Any, order: str = "") -> np.ndarray:
        return np.frompyfunc(self.function, len(arrays), 1)(*arrays)

    def reduce(self, array: np.ndarray, axes: tuple[int, ...], dtype: str) -> np.ndarray:
        kept = [length for axis, length in enumerate(array.shape) if axis not in axes]
        rows = np.moveaxis(array, axes, range(len(axes))).reshape(prod(array.shape[axis] for axis in axes), *kept)
        return reduce(self, rows) if len(rows) else np.zeros(kept)


class _NumPy:
    def __getattr__(self, name: str) -> Any:
        moves_only = name in ("broadcast_to", "broadcast_arrays", "cumsum", "einsum")
        return getattr(np, name) if moves_only else _Elementwise(_SCALAR[name])
