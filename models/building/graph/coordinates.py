"""The coordinates in which a `pm.Model` is sampled: where they start, how wide they are, and which are rescaled.

A variable under a learnt scale makes a funnel, which no sampler explores well and whose peak is a spike at a scale
of zero. So it is sampled in units of that scale (Papaspiliopoulos, Roberts and Sköld, 2007). That is one more of
PyMC's transforms, and leaves the posterior as it was.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.distributions.timeseries import RandomWalkRV
from pymc.initial_point import make_initial_point_expression
from pymc.logprob.transforms import Transform
from pymc.pytensorf import resolve_shapes
from pytensor.graph import clone_replace
from pytensor.graph.traversal import ancestors
from pytensor.tensor.random.type import RandomType

from halfpoint.models.priors.by_pymc import Tensor

# Where the location and the scale are among an operation's inputs, which begin with its generator and its size.
_LOCATION_AND_SCALE = {
    **dict.fromkeys(("normal", "cauchy", "laplace", "logistic", "lognormal"), (2, 3)),
    "t": (3, 4),
}
_ZERO_SUM_SCALE = 2


class _InUnitsOfScale(Transform):
    """x = location + scale z."""

    name = "standardised"

    def __init__(self, location: int, scale: int) -> None:
        self._location, self._scale = location, scale

    def forward(self, value: Tensor, *inputs: Tensor) -> Tensor:
        return (value - inputs[self._location]) / inputs[self._scale]

    def backward(self, value: Tensor, *inputs: Tensor) -> Tensor:
        return inputs[self._location] + inputs[self._scale] * value

    def log_jac_det(self, value: Tensor, *inputs: Tensor) -> Tensor:
        return pt.zeros_like(value) + pt.log(inputs[self._scale])


class _ZeroSumInUnitsOfScale(Transform):
    """PyMC's own basis for values that sum to zero, times the scale."""

    name = "standardised"

    def __init__(self, zero_sum: Any) -> None:
        self._zero_sum = zero_sum

    def forward(self, value: Tensor, *inputs: Tensor) -> Tensor:
        return self._zero_sum.forward(value / inputs[_ZERO_SUM_SCALE])

    def backward(self, value: Tensor, *inputs: Tensor) -> Tensor:
        return self._zero_sum.backward(value) * inputs[_ZERO_SUM_SCALE]

    def log_jac_det(self, value: Tensor, *inputs: Tensor) -> Tensor:
        return (pt.zeros_like(value) + pt.log(inputs[_ZERO_SUM_SCALE])).sum(self._zero_sum.zerosum_axes)


class _StepsInUnitsOfScale(Transform):
    """A random walk's first value, and then each of its steps as location + scale z."""

    name = "standardised"

    def forward(self, value: Tensor, *inputs: Tensor) -> Tensor:
        location, scale = self._of_steps(inputs)
        return value[..., 1:].set((value[..., 1:] - value[..., :-1] - location) / scale)

    def backward(self, value: Tensor, *inputs: Tensor) -> Tensor:
        location, scale = self._of_steps(inputs)
        return value[..., 1:].set(location + scale * value[..., 1:]).cumsum(axis=-1)

    def log_jac_det(self, value: Tensor, *inputs: Tensor) -> Tensor:
        return (pt.zeros_like(value[..., 1:]) + pt.log(self._of_steps(inputs)[1])).sum(axis=-1)

    @staticmethod
    def _of_steps(inputs: Sequence[Tensor]) -> list[Tensor]:
        steps = inputs[1].owner  # which has time as its first axis
        return [pt.moveaxis(steps.inputs[at], 0, -1) for at in _LOCATION_AND_SCALE[steps.op.name]]


class _Measured(Transform):
    """Another transform's value, as centre + width z. Its Jacobian is constant, and is left out."""

    name = "measured"

    def __init__(self, inner: Transform | None, centre: np.ndarray, width: np.ndarray) -> None:
        self._inner, self._centre, self._width = inner, centre, width

    def forward(self, value: Tensor, *inputs: Tensor) -> Tensor:
        return ((self._inner.forward(value, *inputs) if self._inner else value) - self._centre) / self._width

    def backward(self, value: Tensor, *inputs: Tensor) -> Tensor:
        value = pt.as_tensor(self._centre + self._width * value)
        return self._inner.backward(value, *inputs) if self._inner else value

    def log_jac_det(self, value: Tensor, *inputs: Tensor) -> Tensor:
        if self._inner:
            return self._inner.log_jac_det(self._centre + self._width * value, *inputs)
        return pt.zeros(())


def measure_from(built: pm.Model, centres: Sequence[np.ndarray], widths: Sequence[np.ndarray]) -> None:
    """Shift and stretch each free variable's coordinates."""
    for variable, centre, width in zip(built.free_RVs, centres, widths, strict=True):
        own = built.rvs_to_transforms[variable]
        built.rvs_to_values[variable].name = f"{variable.name}_{_Measured.name}__"  # as PyMC will look for it
        built.rvs_to_transforms[variable] = _Measured(own, centre, width)


def unconstrained(built: pm.Model) -> list[Tensor]:
    """Each free variable in the sampler's coordinates."""
    transforms = ((variable, built.rvs_to_transforms[variable]) for variable in built.free_RVs)
    return [each.forward(variable, *variable.owner.inputs) if each else variable for variable, each in transforms]


def family_of(variable: Tensor) -> str:
    """PyTensor's name for a random variable's distribution."""
    return str(getattr(variable.owner.op, "name", ""))


def spread_inputs(variable: Tensor) -> list[Tensor]:
    """The inputs of a random variable, but for one that only moves it."""
    location, _ = _LOCATION_AND_SCALE.get(family_of(variable), (None, None))
    return [each for at, each in enumerate(variable.owner.inputs) if at != location]


def among(variables: Iterable[Tensor], graphs: Sequence[Tensor]) -> list[Tensor]:
    """Those of the variables that the graphs read directly, and not just through another of them."""
    variables = list(variables)
    read = set(ancestors(graphs, blockers=variables))
    return [variable for variable in variables if variable in read]


def rescale_funnels(built: pm.Model, leave: Iterable[str]) -> None:
    """`leave` names the variables whose transform the declaration has chosen."""
    for variable in built.free_RVs:
        if variable.name not in leave and (transform := _rescaled(variable, built)):
            built.rvs_to_transforms[variable] = transform


def _rescaled(variable: Tensor, built: pm.Model) -> Transform | None:
    def is_learnt(random: Tensor) -> bool:
        scale = _LOCATION_AND_SCALE.get(family := family_of(random), (None, None))[1]
        return bool(scale and family != "lognormal" and among(built.free_RVs, [random.owner.inputs[scale]]))

    own, inputs = built.rvs_to_transforms[variable], variable.owner.inputs
    if own is None and is_learnt(variable):
        return _InUnitsOfScale(*_LOCATION_AND_SCALE[family_of(variable)])
    if own is None and isinstance(variable.owner.op, RandomWalkRV) and is_learnt(inputs[1]):
        return _StepsInUnitsOfScale()
    if isinstance(own, _ZeroSumInUnitsOfScale):  # a fit's one graph serves several programs
        return None
    if getattr(own, "name", "") == "zerosum" and among(built.free_RVs, [inputs[_ZERO_SUM_SCALE]]):
        return _ZeroSumInUnitsOfScale(own)
    return None


def start(built: pm.Model, constrained: Iterable[str]) -> tuple[list[Tensor], list[Tensor]]:
    """For each free variable, in the sampler's coordinates: PyMC's initial point, and the prior's rough width."""
    if not built.free_RVs:
        return [], []
    initial = {rv: value for rv, value in built.rvs_to_initial_values.items() if not isinstance(value, str | None)}
    centres = make_initial_point_expression(
        free_rvs=built.free_RVs,
        rvs_to_transforms=built.rvs_to_transforms,
        initval_strategies=initial,
        return_transformed=True,
    )
    scales = []
    for at, variable in enumerate(built.free_RVs):
        inputs, family, scale = variable.owner.inputs, family_of(variable), pt.constant(1.0)
        if variable.name in constrained or getattr(built.rvs_to_transforms[variable], "name", "") == "standardised":
            pass
        elif family == "ZeroSumNormal":
            scale = inputs[_ZERO_SUM_SCALE]
        elif family in _LOCATION_AND_SCALE and not among(built.free_RVs, inputs[3:]):
            scale = inputs[_LOCATION_AND_SCALE[family][1]]
        if family == "lognormal" and variable.name not in constrained and variable not in initial:
            # Its mean, where PyMC starts, lies far out in the tail of a wide one.
            centres[at] = centres[at] - pt.sqr(scale) / 2
        scales.append(scale)
    # PyMC's point can lie on a bound, as do the equal values with which it starts an ordered vector.
    centres = [pt.where(pt.isinf(centre) | pt.isnan(centre), 0, centre) for centre in centres]
    widths = [pt.zeros_like(centre) + scale for centre, scale in zip(centres, scales, strict=True)]
    both = _without_draws([*centres, *widths])
    return both[: len(centres)], both[len(centres) :]


def _without_draws(graphs: list[Tensor]) -> list[Tensor]:
    """PyMC writes some starting points as `zeros_like(variable)`, which would draw the variable for its shape."""
    drawn = [each for each in ancestors(graphs) if _is_a_draw(each)]
    zeros = {each: pt.zeros(resolve_shapes(tuple(each.shape)) if each.ndim else (), each.dtype) for each in drawn}
    return clone_replace(graphs, zeros, rebuild_strict=False) if drawn else graphs


def _is_a_draw(variable: Tensor) -> bool:
    takes_dice = variable.owner and any(isinstance(each.type, RandomType) for each in variable.owner.inputs)
    return bool(takes_dice) and not isinstance(variable.type, RandomType)
