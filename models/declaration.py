"""`Model`, the record that describes a model, and the decorator that declares one."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from halfpoint.data.load import Loadable, as_event
from halfpoint.models.parameters import AXES, distinct_axes
from halfpoint.models.priors import Prior, parse
from halfpoint.system.errors import InputError, listing, unknown

type Games = Any  # `games.NAME` is a column, as a symbolic vector with an entry for each game
type Tensor = Any  # a symbolic array, with NumPy's operators and indexing

_RESERVED = {"chain", "draw", "game", "games", "observed", "player", *AXES}


@dataclass(frozen=True, repr=False)
class Model:
    """Named priors, and one function from games and parameters to the three outcomes' log-weights."""

    name: str
    priors: Mapping[str, Prior]
    log_weights: Callable[..., Any]
    players: int | None = None

    def __repr__(self) -> str:
        return f"<Model {self.name}: {', '.join(f'{name} ~ {prior}' for name, prior in self.priors.items())}>"

    @property
    def maths(self) -> str:
        """The declaration's docstring."""
        return inspect.getdoc(self.log_weights) or ""

    @property
    def needs(self) -> tuple[str, ...]:
        """The columns of the games that the model reads."""
        from halfpoint.models.builder import columns_read

        return columns_read(self)

    def with_priors(self, priors: Mapping[str, Prior | str] | None) -> "Model":
        """A copy with some priors replaced by name. Each keeps its axes."""
        if not isinstance(priors or {}, Mapping):
            raise InputError('priors must be a dict, such as {"strength": "Normal(0, 0.2)"}.')
        merged = dict(self.priors)
        for name, given in (priors or {}).items():
            if name not in merged:
                raise unknown(f"prior of {self.name}", name, merged)
            prior, default = given if isinstance(given, Prior) else parse(str(given)), merged[name]
            if prior.dims not in ((), default.dims):
                raise InputError(f"The prior '{name}' has the axes {default.dims}, which can't be changed.")
            if default.family == "Dirichlet" and not _gives_chances(prior):
                raise InputError(f"'{name}' holds chances that sum to 1, so it needs a Dirichlet, not {prior}.")
            merged[name] = _checked(name, prior.over(default.dims))
        _check_names(merged)
        return replace(self, priors=merged)

    def to_pymc(self, games: Loadable) -> Any:
        """The `pymc.Model` of an event's played games."""
        from halfpoint.models.builder import build_for

        return build_for(self, as_event(games))


def model(
    *, name: str | None = None, players: int | None = None, **priors: Prior
) -> Callable[[Callable[..., Any]], Model]:
    """Declare a model: give a prior for each parameter, above a function of `games` and those parameters.

    The function returns the log-weights of a White win, a draw and a Black win, either as three values
    or as an array with three columns. `name` defaults to the function's, with hyphens for underscores.
    `players`, if given, is the only number of players for which the model makes sense.
    """

    def declare(function: Callable[..., Any]) -> Model:
        taken = list(inspect.signature(function).parameters)[1:]
        gathers = inspect.getfullargspec(function).varkw
        if set(taken) - {gathers} - set(priors) or (not gathers and set(priors) - set(taken)):
            raise InputError(
                f"{function.__name__} must take `games` and then one argument for each prior "
                f"({listing(priors)}), but it takes: {listing(taken) or 'none'}."
            )
        checked = {key: _checked(key, prior) for key, prior in priors.items()}
        _check_names(checked)
        return Model(name or function.__name__.replace("_", "-"), checked, function, players)

    return declare


def _check_names(priors: Mapping[str, Prior]) -> None:
    """Parameters and axes share one namespace, in PyMC and in a saved fit."""
    axes = {axis for prior in priors.values() for axis in distinct_axes(prior.dims)}
    learnt_scales = [name for name, prior in priors.items() if prior.learnt_scale]
    implied = {f"{name}_{part}" for name in learnt_scales for part in ("sigma", "offset")}
    for name in sorted(axes & {*priors, *implied}):
        raise InputError(f"A parameter can't be called '{name}', which is the name of an axis.")
    for name in sorted(implied.intersection(priors)):
        raise InputError(f"A parameter can't be called '{name}', which names part of a prior with a learnt scale.")
    for axis in sorted(axes & {"chain", "draw", "game"}):
        raise InputError(f"An axis can't be called '{axis}', which ArviZ's results use. Rename the column.")


def _gives_chances(prior: Prior) -> bool:
    if prior.family != "Fixed":
        return prior.family == "Dirichlet"
    value = prior.values["value"]
    return bool(value.ndim and (value > 0).all() and np.isclose(value.sum(), 1))


def _checked(name: str, prior: Prior) -> Prior:
    if not isinstance(prior, Prior):
        raise InputError(f"'{name}' needs a prior such as halfpoint.Normal(0, 1), not {prior!r}.")
    if name in _RESERVED:
        raise InputError(f"A parameter can't be called '{name}', which is the name of an axis.")
    labels = AXES.get(prior.dims[-1], ()) if prior.dims else ()
    if prior.family == "Dirichlet" and not labels:
        raise InputError(f"The Dirichlet for '{name}' needs one of {listing(AXES)} as its last axis.")
    for _, value in prior.arguments:
        if isinstance(value, Prior):
            _checked(f"{name}_sigma", value.over(()))
        elif isinstance(value, tuple) and len(value) != len(labels):
            wanted = f"one number, or one for each of {listing(labels)}" if labels else "single numbers"
            raise InputError(f"The prior of '{name}' takes {wanted}, unlike {prior}.")
    return prior
