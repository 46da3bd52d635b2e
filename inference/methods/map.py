"""MAP: the single most probable value of the parameters."""

import numpy as np

from halfpoint.inference.density import Density
from halfpoint.inference.methods.mode import check_gradient, find_mode
from halfpoint.inference.methods.sample import Sample
from halfpoint.models.parameters import AXES, with_learnt_scales
from halfpoint.models.priors import FAMILIES
from halfpoint.system.errors import InputError

NO_JOINT_MODE = (
    "The joint mode of a scale and the effects under it collapses or runs away, whatever the games say, so MAP "
    "would mislead. Fix the scale, or use --method nuts."
)
FAILED = (
    "The optimiser found no peak, so these estimates can't be trusted. The posterior may have none, as when a "
    "Dirichlet below 1 meets an outcome that never happened. Try a tighter prior, or --method nuts."
)


def optimise(density: Density, draws: int, rng: np.random.Generator) -> Sample:
    priors = density.model.priors
    if nested := with_learnt_scales(density.model):
        raise InputError(f"The scale of '{nested[0]}' is free. {NO_JOINT_MODE}")
    mode = find_mode(density)
    if not mode.converged:
        check_gradient(density)
    warnings = [] if mode.converged else [FAILED]
    has_groups = any(set(prior.dims) - set(AXES) and prior.family != "Fixed" for prior in priors.values())
    scales = [name for name, prior in priors.items() if FAMILIES[prior.family].support == "positive" and not prior.dims]
    if has_groups and scales:
        warnings.append(f"'{scales[0]}' looks like a free scale of other parameters. {NO_JOINT_MODE}")
    return Sample(mode.point[None, None], warnings=tuple(warnings), chained=False)
