"""The ways in which a prior can be moved and stretched, as numbers that start at zero and may take any value."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from halfpoint.models.building.model import Model, closed_axes
from halfpoint.models.building.structure import Structure, is_a_width
from halfpoint.models.priors.families import FAMILIES, Prior
from halfpoint.models.priors.text import parse
from halfpoint.models.priors.widths import rounded, scaled, width
from halfpoint.system.errors import InputError

MOST_STRETCH = 8  # as a logarithm
_STRETCH_RATE, _SHIFT_RATE = 0.7, 1.5  # a shift of 1 doubles a width, or moves by one and a half of it


@dataclass(frozen=True)
class Adjustments:
    """Some stretch the prior, and the rest move its centre: one of each, or one for each outcome."""

    prior: Prior
    stretches: int
    centres: int

    @property
    def count(self) -> int:
        return self.stretches + self.centres

    @property
    def is_smooth(self) -> bool:
        """Whether the same dice give nearly the same draws after a small shift."""
        return self.prior.family not in ("Dirichlet", "Beta", "Gamma") and not self.prior.truncated

    def prior_at(self, shifts: np.ndarray) -> Prior:
        prior, values, family = self.prior, self.prior.values, FAMILIES[self.prior.family]
        factors = np.exp(np.clip(_STRETCH_RATE * shifts[: self.stretches], -MOST_STRETCH, MOST_STRETCH))
        shifts = shifts[self.stretches :]
        far_shifts = np.sinh(np.clip(shifts, -MOST_STRETCH, MOST_STRETCH))  # so that a tight prior can go a long way
        if prior.family == "Fixed":
            return prior.with_values(value=rounded(values["value"] * factors[0]))
        if prior.family == "Dirichlet":
            shares = np.exp(np.clip(shifts / 2, -MOST_STRETCH, MOST_STRETCH))
            return prior.with_values(a=rounded(np.maximum(values["a"] * shares / factors[0] ** 2, 0.1)))
        if self.stretches == 1:
            stretched = scaled(prior, factors[0])
        else:
            stretched = prior.with_values(**{str(family.scale): rounded(values[str(family.scale)] * factors)})
        if not self.centres:
            return stretched
        centre = values[str(family.location)] + _SHIFT_RATE * (width(prior) or 1) * (
            far_shifts if prior.dims else far_shifts[0]
        )
        return stretched.with_values(**{str(family.location): rounded(centre)})


def adjustments_of(model: Model, structure: Structure) -> dict[str, Adjustments]:
    """For each prior that can be changed from outside. One that is shared by all players has no centre to move."""
    closed, adjustable = closed_axes(model), dict[str, Adjustments]()
    for name, given in {**_simple_in_body(structure), **model.priors, **model.replaced}.items():
        prior, family = given.over(structure.variables[name].dims), FAMILIES[given.family]
        outcomes = len(closed.get(prior.dims[-1], "1")) if prior.dims else 1
        if prior.family == "Dirichlet":
            adjustable[name] = Adjustments(prior, 1, outcomes)
        elif prior.family != "Fixed":
            has_own_scale = family.scale in prior.values.keys() - prior.hyperpriors.keys() and not prior.joint
            can_move = family.location in prior.values.keys() - prior.hyperpriors.keys() and set(prior.dims) <= set(
                closed
            )
            adjustable[name] = Adjustments(prior, outcomes if has_own_scale else 1, outcomes if can_move else 0)
        elif is_a_width(name, prior, structure):
            adjustable[name] = Adjustments(prior, 1, 0)
    return adjustable


def _simple_in_body(structure: Structure) -> dict[str, Prior]:
    """The body's variables that PyMC prints as a prior with plain numbers, and means as we would."""
    priors = {}
    for name in structure.in_body:
        variable = structure.variables[name]
        if variable.replaceable and variable.text.startswith(("Normal(", "StudentT(", "Laplace(", "Cauchy(")):
            with suppress(InputError):
                priors[name] = parse(variable.text)
    return priors
