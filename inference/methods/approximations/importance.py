"""Weigh an approximation's draws against the true posterior, by importance sampling (Yao and others, 2018)."""

import numpy as np

from halfpoint.inference.density import Density
from halfpoint.inference.diagnostics import MOST_PARETO_K, smoothed_weights


def weighed(
    density: Density, points: np.ndarray, log_density: np.ndarray, what: str, parts: float = 1
) -> tuple[dict[str, float], tuple[str, ...]]:
    """The figures, and any warning. `log_density` is that of each point under the approximation, up to a constant.

    Small errors in many players add up in the ratios, though no one estimate is the worse for the others'. So a
    posterior of many `parts` is judged by one part's share of the ratios' variance.
    """
    # Each check costs a pass over the games, so the more games there are, the fewer draws are checked.
    checked = slice(int(np.clip(1e7 // max(density.games, 1), 10, 1000)))
    weights, pareto_k = smoothed_weights((density.logp(points[checked].T) - log_density[checked]) / np.sqrt(parts))
    efficiency = float(1 / (len(weights) * (weights**2).sum()))
    figures = {"pareto_k": pareto_k, "importance_efficiency": efficiency}
    # Pareto k ignores scale: ratios that are all but equal are harmless, whatever the shape of their tail.
    if not ((pareto_k > MOST_PARETO_K and efficiency < 0.7) or efficiency < 0.5):
        return figures, ()
    return figures, (
        f"{what} is poor here (Pareto k {pareto_k:.2f}, importance efficiency {efficiency:.0%}), so its intervals "
        "and odds may be off. Use --method nuts.",
    )
