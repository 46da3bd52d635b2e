"""Priors as small frozen values that print exactly, and the families that make them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.system.errors import InputError

type Value = float | tuple[float, ...] | Prior  # an argument as a prior keeps it,
type Argument = float | Sequence[float] | np.ndarray | pd.Series | Prior  # and as it may be given
type Dims = str | tuple[str, ...]

BOUNDS = ("lower", "upper")


@dataclass(frozen=True, repr=False)
class Prior:
    """A distribution and its arguments. `dims` names the axes over which it is repeated."""

    family: str
    arguments: tuple[tuple[str, Value], ...]
    dims: tuple[str, ...] = ()
    labels: tuple[Any, ...] = ()  # of the entries of its lists, if those came as Series

    def __str__(self) -> str:
        cut = [f"{name}={_show(value)}" for name, value in self.arguments if self.truncated and name in BOUNDS]
        own = [f"tau={_show(v)}" if name == "tau" else _show(v) for name, v in self.whole.arguments]
        if not cut:
            return f"{self.family}({', '.join(own)})"
        if self.family == "Normal":
            return f"TruncatedNormal({', '.join([*own, *cut])})"
        return f"Truncated({self.whole}, {', '.join(cut)})"

    def __repr__(self) -> str:
        return f"{str(self)[:-1]}, dims={self.dims!r})" if self.dims else str(self)

    @property
    def values(self) -> dict[str, Any]:
        """The arguments under PyMC's names, with a known precision turned into a standard deviation."""
        given: dict[str, Any] = {}
        for name, value in self.arguments:
            if isinstance(value, Prior):
                given[name] = value
            elif name == "tau":
                given["sigma"] = np.asarray(np.asarray(value) ** -0.5)
            else:
                given[name] = np.asarray(value)
        return given

    @property
    def hyperpriors(self) -> dict[str, "Prior"]:
        """The arguments that are learnt, each with its own prior."""
        return {name: value for name, value in self.arguments if isinstance(value, Prior)}

    @property
    def non_centred(self) -> bool:
        """Whether it is built from standard normal offsets, as a walk is, or a Normal with a learnt scale."""
        has_learnt_scale = bool(self.hyperpriors.keys() & {"sigma", "tau"})
        return self.is_a_walk or (self.family == "Normal" and not self.truncated and has_learnt_scale)

    @property
    def is_a_walk(self) -> bool:
        return self.family == "RandomWalk"

    @property
    def truncated(self) -> bool:
        return self.family != "Uniform" and any(name in BOUNDS for name, _ in self.arguments)

    @property
    def whole(self) -> "Prior":
        """Without its truncation."""
        if not self.truncated:
            return self
        return replace(self, arguments=tuple(pair for pair in self.arguments if pair[0] not in BOUNDS))

    @property
    def joint(self) -> bool:
        """Whether the entries along its last axis are tied by their sum."""
        return self.family in ("Dirichlet", "ZeroSumNormal")

    @property
    def limits(self) -> tuple[float, float]:
        """The least and the most that it allows."""
        given, (least, most) = dict(self.arguments), FAMILIES[self.family].limits
        if self.family == "Fixed":
            return _limits(given["value"])
        return max(least, _limits(given.get("lower", -inf))[0]), min(most, _limits(given.get("upper", inf))[1])

    @property
    def kind(self) -> tuple[Any, ...]:
        """All but its numbers. Priors of one kind share a compiled model."""
        shapes = ((name, v.kind if isinstance(v, Prior) else v.ndim) for name, v in self.values.items())
        return self.family, self.dims, *shapes

    def over(self, dims: tuple[str, ...]) -> "Prior":
        return replace(self, dims=dims)

    def with_values(self, **values: Any) -> "Prior":
        """With other values for some of the arguments, as `values` names them."""
        given = self.values | values
        if not self.truncated:
            return FAMILIES[self.family](**given, dims=self.dims)
        bounds = {name: given.pop(name) for name in BOUNDS if name in given}
        return Truncated(FAMILIES[self.family](**given), **bounds, dims=self.dims)


@dataclass(frozen=True)
class Family:
    """A kind of distribution, named and parametrised as in PyMC. Call it to get a `Prior`.

    An argument is a number, a list with one for each outcome, a Series by label, or another prior.
    """

    name: str
    parameters: tuple[str, ...]
    limits: tuple[float, float] = (-inf, inf)
    location: str | None = None  # the parameter that moves it,
    scale: str | None = None  # and the one that stretches it

    def __call__(self, *arguments: Argument, dims: Dims = (), **named: Argument) -> Prior:
        positional = (arguments,) if self.name == "Dirichlet" and len(arguments) > 1 else arguments
        names = list(self.parameters)
        if "tau" in named and self.name in ("Normal", "HalfNormal", "LogNormal"):
            names[-1] = "tau"
        if len(positional) > len(names) or set(named) != set(names[len(positional) :]):
            raise InputError(f"Write this prior as {self.name}({', '.join(self.parameters)}).")
        given = dict(zip(names, positional, strict=False)) | named
        return _prior(self, {name: given[name] for name in names}, dims)


_POSITIVE = (0, inf)
_NEVER_CUT = ("Fixed", "Uniform", "RandomWalk")

Normal = Family("Normal", ("mu", "sigma"), location="mu", scale="sigma")
StudentT = Family("StudentT", ("nu", "mu", "sigma"), location="mu", scale="sigma")
Cauchy = Family("Cauchy", ("alpha", "beta"), location="alpha", scale="beta")
Laplace = Family("Laplace", ("mu", "b"), location="mu", scale="b")
Logistic = Family("Logistic", ("mu", "s"), location="mu", scale="s")
ZeroSumNormal = Family("ZeroSumNormal", ("sigma",), scale="sigma")
HalfNormal = Family("HalfNormal", ("sigma",), _POSITIVE, scale="sigma")
HalfStudentT = Family("HalfStudentT", ("nu", "sigma"), _POSITIVE, scale="sigma")
HalfCauchy = Family("HalfCauchy", ("beta",), _POSITIVE, scale="beta")
LogNormal = Family("LogNormal", ("mu", "sigma"), _POSITIVE, location="mu", scale="sigma")
Exponential = Family("Exponential", ("lam",), _POSITIVE)
Gamma = Family("Gamma", ("alpha", "beta"), _POSITIVE)
InverseGamma = Family("InverseGamma", ("alpha", "beta"), _POSITIVE, scale="beta")
Uniform = Family("Uniform", BOUNDS)
Beta = Family("Beta", ("alpha", "beta"), (0, 1))
Dirichlet = Family("Dirichlet", ("a",), (0, 1))
# Each player's first value is Normal(0, start), and each later one Normal(the one before, pace √years between them).
RandomWalk = Family("RandomWalk", ("start", "pace"), scale="pace")
Fixed = Family("Fixed", ("value",), location="value")

FAMILIES: Mapping[str, Family] = {family.name: family for family in [*globals().values()] if isinstance(family, Family)}


def Truncated(dist: Prior, lower: Argument | None = None, upper: Argument | None = None, *, dims: Dims = ()) -> Prior:
    """Another prior, cut off at one end or both: `Truncated(StudentT(4, 0, 1), lower=0)`."""
    if not isinstance(dist, Prior) or dist.joint or dist.truncated or dist.family in _NEVER_CUT:
        raise InputError(f"Truncated takes a prior such as StudentT(4, 0, 1), and then lower or upper, not {dist!r}.")
    ends = {"lower": (lower, -inf), "upper": (upper, inf)}
    bounds = {name: end for name, (end, open_end) in ends.items() if end is not None and not _equals(end, open_end)}
    cut = _prior(FAMILIES[dist.family], dict(dist.arguments) | bounds, dims or dist.dims)
    if dist.labels and cut.labels not in ((), dist.labels):
        raise InputError("The Series in one prior must have the same labels, in the same order.")
    return replace(cut, labels=dist.labels or cut.labels)


def TruncatedNormal(
    mu: Argument, sigma: Argument, lower: Argument | None = None, upper: Argument | None = None, *, dims: Dims = ()
) -> Prior:
    """A Normal, cut off at one end or both: `TruncatedNormal(0, 1, lower=0)`."""
    return Truncated(Normal(mu, sigma), lower, upper, dims=dims)


MAKERS: Mapping[str, Callable[..., Prior]] = {**FAMILIES, "TruncatedNormal": TruncatedNormal, "Truncated": Truncated}


def with_hyperpriors(name: str, prior: Prior) -> Iterator[tuple[str, Prior]]:
    """A parameter, after each of its prior's arguments that is learnt: `skill_sigma`, then `skill`."""
    for argument, hyperprior in prior.hyperpriors.items():
        yield from with_hyperpriors(f"{name}_{argument}", hyperprior)
    yield name, prior


def _prior(family: Family, given: Mapping[str, Any], dims: Dims) -> Prior:
    labels, given = _aligned(given)
    arguments = tuple((name, _argument(family, name, value)) for name, value in given.items())
    prior = Prior(family.name, arguments, (dims,) if isinstance(dims, str) else tuple(dims), labels)
    if len({len(value) for _, value in arguments if isinstance(value, tuple)}) > 1:
        raise InputError(f"The lists in {prior} differ in length.")
    if given.keys() & set(BOUNDS):
        _check_bounds(prior)
    return prior


def _aligned(given: Mapping[str, Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """The labels of any Series among the arguments, and the arguments with each Series in that order."""
    series = {name: value for name, value in given.items() if isinstance(value, pd.Series)}
    if not series:
        return (), dict(given)
    index = next(iter(series.values())).index
    if any(set(each.index) != set(index) or each.index.has_duplicates for each in series.values()):
        raise InputError("The Series in one prior must have the same labels, each of them once.")
    return tuple(index), {**given, **{name: each[index].tolist() for name, each in series.items()}}


def _argument(family: Family, name: str, value: Any) -> Value:
    must_be_positive = name not in (family.location, *BOUNDS)
    if isinstance(value, Prior) and value.family == "Fixed":
        value = value.values["value"].tolist()
    if isinstance(value, Prior):
        if family is Fixed or value.joint or value.labels or (must_be_positive and value.limits[0] < 0):
            wanted = "a number" if family is Fixed else "a positive prior" if must_be_positive else "one number's prior"
            raise InputError(f"{family.name}'s {name} takes {wanted}, unlike {value}.")
        return value.over(())
    try:
        array = np.asarray(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        array = np.asarray(np.nan)
    if array.ndim > 1 or not array.size or not np.isfinite(array).all():
        raise InputError(f"{family.name}'s {name} must be a finite number or a list of them, not {value!r:.200}.")
    if must_be_positive and (array <= 0).any():
        raise InputError(f"{family.name}'s {name} must be above zero, not {_show(array.tolist()):.200}.")
    return tuple(array.tolist()) if array.ndim else float(array)


def _check_bounds(prior: Prior) -> None:
    least, most = FAMILIES[prior.family].limits
    lower, upper = prior.values.get("lower", least), prior.values.get("upper", most)
    if isinstance(lower, Prior) or isinstance(upper, Prior):
        in_order = _limits(lower)[1] <= _limits(upper)[0]
    else:
        in_order = bool(np.all(lower < upper))
    if not in_order:
        raise InputError(f"In {prior}, lower must be less than upper.")
    if _limits(lower)[0] < least or _limits(upper)[1] > most:
        raise InputError(f"The bounds of {prior} must lie from {least:g} to {most:g}, as its values do.")


def _limits(value: Any) -> tuple[float, float]:
    return value.limits if isinstance(value, Prior) else (float(np.min(value)), float(np.max(value)))


def _equals(value: Any, number: float) -> bool:
    return isinstance(value, float) and value == number


def _show(value: Any) -> str:
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(_show, value))}]"
    return str(value).removesuffix(".0")
