"""Priors as small frozen values that print and parse exactly."""

import ast
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from halfpoint.system.errors import InputError, listing, unknown

type Value = float | tuple[float, ...] | Prior


@dataclass(frozen=True, repr=False)
class Prior:
    """A distribution and its arguments. `dims` names the axes over which it is repeated."""

    family: str
    arguments: tuple[tuple[str, Value], ...]
    dims: tuple[str, ...] = ()

    def __str__(self) -> str:
        texts = [f"tau={_show(value)}" if name == "tau" else _show(value) for name, value in self.arguments]
        return f"{self.family}({', '.join(texts)})"

    def __repr__(self) -> str:
        return f"{str(self)[:-1]}, dims={self.dims!r})" if self.dims else str(self)

    @property
    def values(self) -> dict[str, Any]:
        """The arguments under PyMC's names, with a precision turned into a standard deviation."""
        given = {name: v if isinstance(v, Prior) else np.asarray(v) for name, v in self.arguments}
        if "tau" in given:
            given["sigma"] = np.asarray(np.asarray(given.pop("tau")) ** -0.5)
        return given

    @property
    def learnt_scale(self) -> "Prior | None":
        """The prior of its sigma, if that has one."""
        return next((value for _, value in self.arguments if isinstance(value, Prior)), None)

    def over(self, dims: tuple[str, ...]) -> "Prior":
        return replace(self, dims=dims)


@dataclass(frozen=True)
class Family:
    """A kind of distribution, named and parametrised as in PyMC. Call it to get a `Prior`."""

    name: str
    parameters: tuple[str, ...]
    support: str
    draw: Callable[..., Any]  # (generator, size, *arguments)

    def __call__(self, *positional: Any, dims: str | tuple[str, ...] = (), **named: Any) -> Prior:
        if self.name == "Dirichlet" and len(positional) > 1:
            positional = (positional,)
        names = list(self.parameters)
        if "tau" in named and self.name in ("Normal", "HalfNormal", "LogNormal"):
            names[-1] = "tau"
        if len(positional) > len(names) or set(named) != set(names[len(positional) :]):
            raise InputError(f"Write this prior as {self.name}({', '.join(self.parameters)}).")
        given = dict(zip(names, positional, strict=False)) | named
        arguments = tuple((name, self._checked(name, given[name])) for name in names)
        prior = Prior(self.name, arguments, (dims,) if isinstance(dims, str) else tuple(dims))
        if len({len(value) for _, value in arguments if isinstance(value, tuple)}) > 1:
            raise InputError(f"The lists in {prior} differ in length.")
        if self.name == "Uniform" and np.any(prior.values["lower"] >= prior.values["upper"]):
            raise InputError(f"In {prior}, lower must be less than upper.")
        return prior

    def _checked(self, name: str, value: Any) -> Value:
        if isinstance(value, Prior):
            if (self.name, name) != ("Normal", "sigma") or FAMILIES[value.family].support != "positive":
                raise InputError("Only the sigma of a Normal can have a prior, and it must be a positive one.")
            return value
        try:
            array = np.asarray(value, dtype=float)
        except (TypeError, ValueError, OverflowError):
            array = np.asarray(np.nan)
        if array.ndim > 1 or not array.size or not np.isfinite(array).all():
            raise InputError(f"{self.name}'s {name} must be a finite number or a list of them, not {value!r}.")
        if name not in ("mu", "lower", "upper", "value") and (array <= 0).any():
            raise InputError(f"{self.name}'s {name} must be above zero, not {_show(array.tolist())}.")
        return tuple(array.tolist()) if array.ndim else float(array)


def _simplex(rng: np.random.Generator, size: tuple[int, ...], a: Any) -> Any:
    return rng.dirichlet(np.broadcast_to(a, size[-1]), size[:-1])


Normal = Family("Normal", ("mu", "sigma"), "real", lambda r, n, mu, s: r.normal(mu, s, n))
StudentT = Family("StudentT", ("nu", "mu", "sigma"), "real", lambda r, n, v, m, s: m + s * r.standard_t(v, n))
HalfNormal = Family("HalfNormal", ("sigma",), "positive", lambda r, n, s: abs(r.normal(0, s, n)))
LogNormal = Family("LogNormal", ("mu", "sigma"), "positive", lambda r, n, mu, s: r.lognormal(mu, s, n))
Exponential = Family("Exponential", ("lam",), "positive", lambda r, n, lam: r.exponential(1 / lam, n))
Gamma = Family("Gamma", ("alpha", "beta"), "positive", lambda r, n, a, b: r.gamma(a, 1 / b, n))
Uniform = Family("Uniform", ("lower", "upper"), "interval", lambda r, n, a, b: r.uniform(a, b, n))
Beta = Family("Beta", ("alpha", "beta"), "interval", lambda r, n, a, b: r.beta(a, b, n))
Dirichlet = Family("Dirichlet", ("a",), "simplex", _simplex)
Fixed = Family("Fixed", ("value",), "point", lambda r, n, value: np.broadcast_to(value, n))

FAMILIES: Mapping[str, Family] = {
    family.name: family
    for family in (
        Normal,
        StudentT,
        HalfNormal,
        LogNormal,
        Exponential,
        Gamma,
        Uniform,
        Beta,
        Dirichlet,
        Fixed,
    )
}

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
    """Read a prior such as `Normal(0, 0.2)`. The text is walked as a syntax tree and never run."""
    try:
        prior = _read(ast.parse(text.strip().replace("−", "-"), mode="eval").body)
    except InputError:
        raise
    except (SyntaxError, ValueError, TypeError, KeyError, ArithmeticError, RecursionError, MemoryError):
        prior = None
    if not isinstance(prior, Prior):
        raise InputError(
            f"Can't read the prior '{text[:80]}'. Write it like Normal(0, 0.2), with one of {listing(FAMILIES)}."
        )
    return prior


def _read(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return tuple(map(_read, items))
        case ast.UnaryOp(op=op, operand=operand):
            return _ARITHMETIC[type(op)](_read(operand))
        case ast.BinOp(op=op, left=left, right=right):
            return float(_ARITHMETIC[type(op)](_read(left), _read(right)))
        case ast.Call(func=ast.Name(id=name), args=args, keywords=keywords):
            if name not in FAMILIES:
                raise unknown("prior family", name, FAMILIES)
            named = {str(k.arg): (ast.literal_eval if k.arg == "dims" else _read)(k.value) for k in keywords}
            return FAMILIES[name](*map(_read, args), **named)
    raise ValueError(node)


def _show(value: Any) -> str:
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(_show, value))}]"
    return str(value).removesuffix(".0")
