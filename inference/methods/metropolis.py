"""Metropolis-Hastings, with proposals shaped by the curvature at the mode.

The proposal is t-preconditioned Crank-Nicolson, or tpCN (Grumitt, Karamanis and Seljak, 2024). In coordinates x
where the normal approximation is standard, each step proposes

    x' = sqrt(1 - step²) x + step sqrt(s) z,    z ~ Normal(0, I),  s ~ InverseGamma((d + ν) / 2, (ν + |x|²) / 2)

A small step is the textbook random walk; a step of 1 is a fresh draw from a Student t with ν degrees of
freedom. The proposal leaves that t unchanged, so it is accepted on the ratio of posterior to t. A plain
random walk needs about 3d steps for each independent draw; this stays quick with hundreds of parameters.
"""

import numpy as np

from halfpoint.inference.density import Density
from halfpoint.inference.methods.approximations.marginal import Marginal, can_integrate
from halfpoint.inference.methods.approximations.mode import MOST_CURVED, find_mode
from halfpoint.inference.methods.sample import Request, Sample
from halfpoint.inference.methods.table import Method
from halfpoint.system.errors import InputError
from halfpoint.system.progress import progress

TUNE = 600
NU = 6
ACCEPTANCE = 0.35
MOST_THINNING = 30


def metropolis(density: Density, request: Request, rng: np.random.Generator) -> Sample:
    size, chains, draws = density.size, request.chains, request.draws
    tune = TUNE if request.tune is None else request.tune
    if size > MOST_CURVED:
        raise InputError(f"Metropolis takes up to {MOST_CURVED:,} parameters, not {size:,}. Use --method nuts.")
    centre, root = _normal_approximation(density, rng)

    def log_ratio(x: np.ndarray) -> np.ndarray:
        return density.logp(centre[:, None] + root @ x) + (size + NU) / 2 * np.log1p((x * x).sum(0) / NU)

    x = rng.normal(size=(size, chains))
    current = log_ratio(x)

    def move(step: float) -> np.ndarray:
        spread = (NU + (x * x).sum(0)) / rng.chisquare(size + NU, chains)
        proposal = np.sqrt(1 - step**2) * x + step * np.sqrt(spread) * rng.normal(size=x.shape)
        proposed = log_ratio(proposal)
        accepted = proposed > current - rng.exponential(size=chains)
        x[:, accepted], current[accepted] = proposal[:, accepted], proposed[accepted]
        return accepted

    step, rates = 0.5, []
    for i in range(tune):
        rates.append(move(step).mean())
        step = min(1.0, step * np.exp((rates[-1] - ACCEPTANCE) / np.sqrt(i + 4)))

    # Keep about one step in each autocorrelation time.
    forgetting = max(float(np.mean(rates[tune // 2 :] or [ACCEPTANCE])) * (1 - np.sqrt(1 - step**2)), 1e-3)
    thinning = min(int(np.ceil(2 / forgetting)), MOST_THINNING)
    kept, acceptance = np.empty((chains, draws, size)), np.empty((chains, draws))
    with progress("Sampling", draws) as advance:
        for draw in range(draws):
            acceptance[:, draw] = np.mean([move(step) for _ in range(thinning)], axis=0)
            kept[:, draw] = x.T
            advance(draw + 1)
    figures = {"acceptance": float(acceptance.mean()), "thinning": thinning}
    return Sample(centre + kept @ root.T, {"acceptance_rate": acceptance}, figures)


def _normal_approximation(density: Density, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Its centre, and a root of its covariance. Where there is no peak, the prior's."""
    if can_integrate(density):
        marginal = Marginal(density)
        if (peak := marginal.peak()).converged:
            return marginal.mixture(peak, rng).moments()
    elif (mode := find_mode(density)).converged:
        return mode.point, mode.root
    return density.guess[0], np.diag(density.guess[1])


METHOD = Method(metropolis, settings=("chains", "tune"))
