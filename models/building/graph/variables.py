"""A `Prior` as variables of the `pm.Model` that is being built."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from halfpoint.models.building.appearances import numbers_of_steps
from halfpoint.models.priors.axes import APPEARANCE, Labels, distinct_axes
from halfpoint.models.priors.by_label import Entry, fits_in, numbers_of, parts_of
from halfpoint.models.priors.by_pymc import Tensor, distribution
from halfpoint.models.priors.families import Prior

type Argument = Callable[[str, np.ndarray], Any]  # what stands for a prior's argument, given its name and value


@dataclass
class Variables:
    """Adds variables to a model, and remembers what each is for."""

    built: pm.Model
    labels: Labels
    argument: Argument
    fixed: set[str] = field(default_factory=set)
    auxiliary: set[str] = field(default_factory=set)
    assembled: dict[str, list[str]] = field(default_factory=dict)  # each parameter that is made of free parts
    centred: dict[str, Tensor] = field(default_factory=dict)  # the distribution that each set of offsets stands for
    data: dict[str, Any] = field(default_factory=dict)
    _steps_of: dict[str, Callable[[Tensor], Tensor]] = field(default_factory=dict)  # for a walk, whose steps are those

    def add(
        self, name: str, prior: Prior, entries: Sequence[Entry], dims: tuple[str, ...], shape: Sequence[Any]
    ) -> Tensor:
        self._take_numbers(name, prior, entries, dims)
        if not entries or fits_in(prior, entries):
            return self._variable(name, name, prior, dims, shape)
        self._variable(f"{name}_default", name, prior, dims, shape)
        return self._assemble(name, entries, dims)

    def add_to_default(self, name: str, entries: Sequence[Entry], dims: tuple[str, ...]) -> Tensor:
        """Where the body's own distribution is already in the model, as `NAME_default`."""
        self._take_numbers(name, None, entries, dims)
        return self._assemble(name, entries, dims)

    def number(self, name: str, value: np.ndarray) -> Tensor:
        """Other data that is a setting, as a prior's numbers are."""
        if name not in self.data:
            self.data[name] = self.argument(name, value)
        return pt.as_tensor(self.data[name])

    def _take_numbers(self, name: str, prior: Prior | None, entries: Sequence[Entry], dims: tuple[str, ...]) -> None:
        numbers = numbers_of(name, prior, entries, dims, self.labels)
        self.data |= {key: self.argument(key, value) for key, value in numbers.items()}

    def _variable(self, name: str, stem: str, prior: Prior, dims: tuple[str, ...], shape: Sequence[Any]) -> Tensor:
        """`stem` begins the names of its arguments."""
        arguments = {
            key: self._variable(f"{stem}_{key}", f"{stem}_{key}", value, (), ())
            if isinstance(value, Prior)
            else self.data[f"{stem}.{key}"]
            for key, value in prior.values.items()
        }
        axes = distinct_axes(dims) or None
        if prior.family == "Fixed":
            self.fixed.add(name)
            return pm.Deterministic(name, pt.zeros(shape) + arguments["value"], dims=axes)
        if not prior.non_centred:
            return self._register(name, distribution(prior, arguments, shape), axes)

        # Standard normal offsets spare the sampler the funnel between a scale and the effects under it.
        offset = self._register(f"{stem}_offset", pm.Normal.dist(shape=tuple(shape)), axes)
        self.auxiliary.add(offset.name)
        if prior.is_a_walk:
            return pm.Deterministic(name, self._walk(name, offset, **arguments), dims=axes)
        sigma = arguments["sigma"] if "sigma" in arguments else arguments["tau"] ** -0.5
        self.centred[name] = pm.Normal.dist(arguments["mu"], sigma)
        return pm.Deterministic(name, arguments["mu"] + sigma * offset, dims=axes)

    def _walk(self, name: str, offset: Tensor, start: Tensor, pace: Tensor) -> Tensor:
        """The running total of each player's steps."""
        numbers = numbers_of_steps(self.labels[APPEARANCE])
        is_first, first, years = (self.number(key, value) for key, value in numbers.items())
        width = is_first * start + pt.sqrt(years) * pace
        self.centred[name] = pm.Normal.dist(0, width)
        self._steps_of[name] = lambda walk: walk - (1 - is_first) * walk[pt.arange(walk.shape[0]) - 1]
        steps = width * offset
        totals = steps.cumsum()
        return totals - (totals - steps)[first]

    def log_density(self, name: str) -> Tensor:
        """Of a variable that is built from offsets."""
        value = self._steps_of.get(name, pt.as_tensor)(self.built[name])
        return pm.logp(self.centred[name], value, warn_rvs=False)

    def _assemble(self, name: str, entries: Sequence[Entry], dims: tuple[str, ...]) -> Tensor:
        """The default, with the labelled entries put in their places. Those that they cover touch no game."""
        default, parts = self.built[f"{name}_default"], parts_of(name, entries, dims, self.labels)
        flat, is_free = default.ravel(), pt.ones(default.shape).ravel()
        for own_name, part in parts.items():
            cells = pt.as_tensor(self.data[f"{own_name}.cells"])
            flat = flat[cells].set(self._variable(own_name, own_name, part.example, (), (cells.shape[0],)))
            is_free = is_free[cells].set(0)
        self.assembled[name] = [default.name, *parts]
        self.auxiliary.update(self.assembled[name])
        whole, is_free = (each.reshape(default.shape, ndim=default.ndim) for each in (flat, is_free))
        if getattr(self.built.rvs_to_transforms.get(default), "name", "") == "zerosum":
            # The others share what is left, which gives their exact distribution given the labelled entries.
            whole -= is_free * whole.sum(axis=-1, keepdims=True) / pt.maximum(is_free.sum(axis=-1, keepdims=True), 1)
        return pm.Deterministic(name, pt.specify_shape(whole, default.type.shape), dims=distinct_axes(dims))

    def _register(self, name: str, variable: Tensor, axes: tuple[str, ...] | None) -> Tensor:
        return pm.Model.register_rv(self.built, variable, name, dims=axes)  # past the model that takes replacements
