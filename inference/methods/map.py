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
_STEP, _WIDEST = 0.1, 0.5  # in the log of a scale: for its differences, and the sd up to which it is narrow


def optimise(density: Density, request: Request, rng: np.random.Generator) -> Sample:
    if density.bound.structure.scales:
        point, converged, warnings = _with_scales_at_their_own_peak(density)
    else:
        point, converged = _peak(density)
        warnings = _suspected_scales(density, point)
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


def _suspected_scales(density: Density, mode: np.ndarray) -> list[str]:
    """A scale that the body multiplies its effects by is no argument of any prior, so it can only be guessed at."""
    structure = density.bound.structure
    free = {name: structure.variables[name] for name in structure.free}
    has_groups = any(set(variable.dims) - set(AXES) for variable in free.values())
    scales = [name for name, variable in free.items() if variable.support == "positive" and not variable.dims]
    suspects = (name for name in scales if not _is_well_placed(density, name, mode))
    if not (has_groups and (suspect := next(suspects, None))):
        return []
    return [
        f"'{suspect}' looks like a free scale of other parameters. {NO_JOINT_MODE}, so MAP would mislead. "
        "Fix the scale, or use --method nuts."
    ]


def _is_well_placed(density: Density, scale: str, mode: np.ndarray) -> bool:
    """Whether the scale's own posterior is narrow, and peaks within half an sd of the joint mode."""
    if density.size > NEWTON_SIZE:
        return False
    place = np.arange(density.size)[density.coordinates_of(scale)]
    marginal = Marginal(density, place)
    below, here, above = (marginal.at(mode[place] + step).log_marginal for step in (-_STEP, 0, _STEP))
    if not np.isfinite([below, here, above]).all():
        return False
    slope, precision = (above - below) / (2 * _STEP), (2 * here - below - above) / _STEP**2
    return bool(precision > _WIDEST**-2 and abs(slope) < np.sqrt(precision) / 2)


METHOD = Method(optimise, gives_the_mode=True)
