"""MAP: the single most probable value of the parameters."""

import numpy as np

from halfpoint.inference.density import Density
from halfpoint.inference.methods.approximations.marginal import MOST_SCALES, Marginal, can_integrate
from halfpoint.inference.methods.approximations.mode import NEWTON_SIZE, NO_PEAK, check_gradient, find_mode
from halfpoint.inference.methods.sample import Request, Sample
from halfpoint.inference.methods.table import Method
from halfpoint.models.priors.axes import AXES
from halfpoint.system.errors import InputError, listing

NO_JOINT_MODE = "The joint mode of a scale and the effects under it collapses or runs away, whatever the games say"


def optimise(density: Density, request: Request, rng: np.random.Generator) -> Sample:
    if density.bound.structure.scales:
        point, converged, warnings = _with_scales_at_their_own_peak(density)
    else:
        (point, converged), warnings = _peak(density), _suspected_scales(density)
    if not converged:
        check_gradient(density)
    return Sample(point[None, None], warnings=(*[NO_PEAK] * (not converged), *warnings), chained=False)


def _peak(density: Density) -> tuple[np.ndarray, bool]:
    if density.size > NEWTON_SIZE:
        from halfpoint.inference.methods.approximations.sparse_mode import sparse_mode  # SciPy is slow to load

        if found := sparse_mode(density):
            return found.point, True
    mode = find_mode(density)
    return mode.point, mode.converged


def _with_scales_at_their_own_peak(density: Density) -> tuple[np.ndarray, bool, list[str]]:
    scales = listing(f"'{name}'" for name in density.bound.structure.scales)
    if not can_integrate(density):
        raise InputError(
            f"{scales} is a free scale. {NO_JOINT_MODE}, and MAP can work round that only for {MOST_SCALES} scales "
            f"and {NEWTON_SIZE} parameters. Fix the scale, or use --method nuts."
        )
    peak = Marginal(density).peak()
    warning = (
        f"{scales} is a free scale. {NO_JOINT_MODE}, so this is the peak of the scale's own posterior, with the rest "
        "at their mode given it. It is not what `pm.find_MAP` finds. For the whole posterior, use --method nuts."
    )
    return peak.point, peak.converged, [warning]


def _suspected_scales(density: Density) -> list[str]:
    """A scale that the body multiplies its effects by is no argument of any prior, so it can only be guessed at."""
    structure = density.bound.structure
    free = {name: structure.variables[name] for name in structure.free}
    has_groups = any(set(variable.dims) - set(AXES) for variable in free.values())
    scales = [name for name, variable in free.items() if variable.support == "positive" and not variable.dims]
    if not (has_groups and scales):
        return []
    return [
        f"'{scales[0]}' looks like a free scale of other parameters. {NO_JOINT_MODE}, so MAP would mislead. "
        "Fix the scale, or use --method nuts."
    ]


METHOD = Method(optimise, gives_the_mode=True)
