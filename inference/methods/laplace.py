"""Laplace's approximation: a normal at the mode, in the unconstrained space, checked by importance sampling."""

import numpy as np

from halfpoint.inference.density import Density
from halfpoint.inference.diagnostics import MOST_PARETO_K, smoothed_weights
from halfpoint.inference.methods.map import FAILED
from halfpoint.inference.methods.mode import MOST_CURVED, check_gradient, find_mode
from halfpoint.inference.methods.sample import CHAINS, Sample
from halfpoint.system.errors import InputError


def laplace(density: Density, draws: int, rng: np.random.Generator) -> Sample:
    if density.size > MOST_CURVED:
        raise InputError(f"Laplace takes up to {MOST_CURVED:,} parameters, not {density.size:,}. Use --method nuts.")
    mode = find_mode(density)
    if not mode.converged:
        check_gradient(density)
    standard = rng.normal(size=(CHAINS * draws, density.size))
    points = mode.point + standard @ mode.root.T

    # Each check costs a pass over the games, so the more games there are, the fewer draws are checked.
    checked = slice(int(np.clip(1e7 // max(density.games, 1), 10, 1000)))
    log_ratios = density.logp(points[checked].T) + (standard[checked] ** 2).sum(axis=1) / 2
    weights, pareto_k = smoothed_weights(log_ratios)
    efficiency = 1 / (len(weights) * (weights**2).sum())
    warnings = [] if mode.converged else [FAILED]
    # Pareto k ignores scale: ratios that are all but equal are harmless, whatever the shape of their tail.
    if (pareto_k > MOST_PARETO_K and efficiency < 0.7) or efficiency < 0.5:
        warnings.append(
            f"The normal approximation is poor here (Pareto k {pareto_k:.2f}, importance efficiency "
            f"{efficiency:.0%}), so its intervals and odds may be off. Use --method nuts."
        )
    figures = {"pareto_k": pareto_k, "importance_efficiency": float(efficiency)}
    return Sample(points.reshape(CHAINS, draws, density.size), figures=figures, warnings=tuple(warnings), chained=False)
