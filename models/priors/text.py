"""Read a prior from text such as `Normal(0, HalfCauchy(1))`. The text is walked as a syntax tree and never run."""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

from halfpoint.models.priors.families import MAKERS, Prior
from halfpoint.system.errors import InputError, listing, unknown

_UNREADABLE = (SyntaxError, ValueError, TypeError, KeyError, ArithmeticError, RecursionError, MemoryError)
_ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


def parse(text: str) -> Prior:
    try:
        prior = _read(ast.parse(text.strip().replace("−", "-"), mode="eval").body)
    except InputError:
        raise
    except _UNREADABLE:
        prior = None
    if not isinstance(prior, Prior):
        raise InputError(
            f"Can't read the prior '{text[:80]}'. Write it like Normal(0, 0.2), with one of {listing(MAKERS, 30)}."
        )
    return prior


def parse_numbers(text: str) -> Any:
    """A number, or a list of them, which may be nested."""
    try:
        return _read(ast.parse(text.strip().replace("−", "-"), mode="eval").body)
    except _UNREADABLE:
        raise InputError(f"Can't read '{text[:80]}' as a number, or a list such as [0.3, 0.5, 0.2].") from None


def as_prior(given: object) -> Prior:
    return given if isinstance(given, Prior) else parse(str(given))


def _read(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.Constant(value=None):  # an open end
            return None
        case ast.Name(id="inf"):
            return math.inf
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return tuple(map(_read, items))
        case ast.UnaryOp(op=op, operand=operand):
            return _ARITHMETIC[type(op)](_read(operand))
        case ast.BinOp(op=op, left=left, right=right):
            return float(_ARITHMETIC[type(op)](_read(left), _read(right)))
        case ast.Call(func=ast.Name(id=name), args=args, keywords=keywords):
            if name not in MAKERS:
                raise unknown("prior family", name, MAKERS)
            named = {str(k.arg): (ast.literal_eval if k.arg == "dims" else _read)(k.value) for k in keywords}
            return MAKERS[name](*map(_read, args), **named)
    raise ValueError(node)
