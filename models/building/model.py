"""`Model`: all that a declaration and its user have stated."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from halfpoint.data.games import games_digest
from halfpoint.data.load import Loadable, as_event
from halfpoint.models.priors.axes import AXES, Coords, as_text, distinct_axes
from halfpoint.models.priors.by_label import Entry
from halfpoint.models.priors.families import Prior, with_hyperpriors
from halfpoint.models.priors.following import Following
from halfpoint.system.errors import InputError, plural
from halfpoint.system.notices import Notice

if TYPE_CHECKING:
    import pymc as pm

    from halfpoint.models.building.design import Design
    from halfpoint.models.building.graph.builder import Built
    from halfpoint.models.building.structure import Structure


@dataclass(frozen=True, eq=False)
class EarlierFit:
    """The fit whose posterior has become the prior. That posterior is its priors times its games' likelihood."""

    games: pd.DataFrame  # with the columns that the model reads
    labels: Mapping[str, tuple[str, ...]]  # of each axis
    means: Mapping[str, tuple[tuple[str, ...], np.ndarray]]  # each parameter's axes and posterior mean
    overruled: Mapping[str, bool] = field(default_factory=dict)  # by a prior stated since: whole, or else by label
    learnt: Sequence[Any] = ()  # by its transforms, on whose scales its parameters are


@dataclass(eq=False)
class Traced:
    """What a user's body gave when it was fitted. A global that it reads may have changed since."""

    first: "tuple[Model, Design, Structure] | None" = None
    by_shape: "dict[str, tuple[Built, Structure]]" = field(default_factory=dict)

    def __getstate__(self) -> dict[str, Any]:
        """Another process builds them again, and checks that they are the same."""
        return {"first": self.first, "by_shape": {}}


@dataclass(frozen=True)
class EventDefaults:
    """What the user is told of default priors that have been set for one event."""

    notices: tuple[Notice, ...] = ()
    warning: Notice | None = None  # that the games' draw rate doesn't suit them


@dataclass(frozen=True, repr=False)
class Model:
    """Named priors, and one function from games and parameters to the three outcomes' log-weights."""

    name: str
    priors: Mapping[str, Prior]
    log_weights: Callable[..., Any]
    players: int | None = None
    coords: Coords = field(default_factory=dict)
    replaced: Mapping[str, Prior] = field(default_factory=dict)  # in place of variables that the body declares
    by_label: Mapping[str, tuple[Entry, ...]] = field(default_factory=dict)
    earlier_fit: EarlierFit | None = None
    follows: Mapping[str, Following] = field(default_factory=dict, compare=False)
    # The named priors that the user has replaced, which no event changes; and whether the others are an event's own.
    chosen: frozenset[str] = field(default=frozenset(), compare=False)
    event_defaults: EventDefaults | None = field(default=None, compare=False)
    known_ahead: tuple[str, ...] = field(default=(), compare=False)
    traced: Traced | None = field(default=None, compare=False)  # once it has been fitted
    # What a user's body has given since `find` last saw it, so that one piece of work asks it each thing once.
    sketches: "dict[str, Structure] | None" = field(default=None, compare=False)

    @property
    def whole_priors(self) -> dict[str, Prior]:
        """The named priors, and those that replace a variable of the body."""
        return {**self.priors, **self.replaced}

    def __repr__(self) -> str:
        priors = (f"{name} ~ {prior}" for name, prior in stated_priors(self).items())
        return f"<Model {self.name}: {', '.join(priors)}>"

    @property
    def maths(self) -> str:
        """The declaration's docstring."""
        return inspect.getdoc(self.log_weights) or ""

    @property
    def needs(self) -> tuple[str, ...]:
        """The columns of the games that the model reads."""
        from halfpoint.models.building.bound_model import sketch

        return sketch(self).needs

    def with_priors(self, priors: Mapping[str, Any] | None) -> "Model":
        """A copy with some priors replaced: whole, as `"form"`, or for one label, as `"form[Sindarov]"`."""
        from halfpoint.models.building.overrides import overridden

        if not isinstance(priors, Mapping | None):
            raise InputError('priors must be a dict, such as {"strength": "Normal(0, 0.2)"}.')
        return overridden(self, priors or {})

    def to_pymc(self, games: Loadable) -> "pm.Model":
        """The `pymc.Model` of an event's played games."""
        from halfpoint.models.building.bound_model import bind

        event = as_event(games)
        bound = bind(self, event)
        return bound.to_pymc(bound.played(event))


def stated_priors(model: Model) -> dict[str, Prior]:
    """Each prior that is not in the body, under the name by which `priors=` takes it."""
    labelled = {entry.key(name): entry.prior for name, entries in model.by_label.items() for entry in entries}
    return {**model.priors, **model.replaced, **labelled}


def priors_as_text(model: Model) -> dict[str, str]:
    priors = {name: str(prior) for name, prior in stated_priors(model).items()}
    if model.earlier_fit:
        games = model.earlier_fit.games
        priors["earlier fit"] = f"{plural(len(games), 'game')}, with the digest {games_digest(games)}"
    return priors


def declared_prior(model: Model, name: str) -> Prior:
    """A named prior as it was before any event set it."""
    is_set = name in model.follows and name not in model.chosen
    return model.follows[name].declared if is_set else model.priors[name]


def parameters(model: Model) -> dict[str, Prior]:
    """Every parameter that has a `Prior`."""
    whole = model.whole_priors
    return dict(pair for name, prior in whole.items() for pair in with_hyperpriors(name, prior))


def named_axes(model: Model) -> tuple[str, ...]:
    return tuple(dict.fromkeys(axis for prior in model.priors.values() for axis in prior.dims))


def repeated_axes(model: Model) -> dict[str, str]:
    """The numbered name of each axis that a prior has twice, with the axis that it stands for."""
    pairs = (zip(distinct_axes(prior.dims), prior.dims, strict=True) for prior in model.priors.values())
    return {name: axis for each in pairs for name, axis in each if name != axis}


def closed_axes(model: Model) -> dict[str, tuple[str, ...]]:
    """The labels of each axis that no game can lengthen."""
    return {**AXES, **as_text(model.coords)}


def source_file(model: Model) -> str:
    """Where the declaration was written, or "" for a saved fit that was opened without it."""
    code = getattr(model.log_weights, "__code__", None)
    return code.co_filename if code else ""


def in_zoo(model: Model) -> bool:
    """Whether the declaration is part of halfpoint's own source, whatever its priors have become."""
    function = model.log_weights
    home = getattr(function, "__globals__", {}).get("__name__", "")
    return home.rpartition(".")[0] == "halfpoint.models" and not function.__closure__
