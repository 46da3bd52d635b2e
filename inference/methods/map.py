"""MAP: the single most probable value of the parameters."""

import numpy as np

from halfpoint.inference.density import Density
from halfpoint.inference.methods.mode import find_mode
from halfpoint.inference.methods.sample import Sample

FAILED = (
    "The optimiser found no peak, so these estimates can't be trusted. The posterior may have none, as when a "
    "Dirichlet below 1 meets an outcome that never happened. Try a tighter prior, or --method nuts."
)


def optimise(density: Density, draws: int, rng: np.random.Generator) -> Sample:
    mode = find_mode(density)
    return Sample(mode.point[None, None], warnings=() if mode.converged else (FAILED,))
