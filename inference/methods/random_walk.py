"""Random-walk Metropolis (Metropolis and others, 1953), as the textbooks have it.

From x, propose x' = x + step z with z ~ Normal(0, I), and move there with probability min(1, p(x') / p(x)).
Every state is kept, whether the chain moved or not.
"""

import numpy as np

from halfpoint.inference.density import Density
from halfpoint.inference.methods.sample import Request, Sample
from halfpoint.inference.methods.table import Method

TUNE = 3000
WINDOW = 100  # steps between one adjustment and the next
BEST_ACCEPTANCE = 0.25
HEALTHY_ACCEPTANCE = (0.08, 0.7)


def walk(
    density: Density, start: np.ndarray, step: np.ndarray, length: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The states (chain, draw, coordinate) of chains that run side by side, and which proposals they accepted."""
    x, logp = start.copy(), density.logp(start.T)
    states, accepted = np.empty((len(x), length, density.size)), np.empty((len(x), length), bool)
    for draw in range(length):
        proposal = x + step * rng.normal(size=x.shape)
        proposed_logp = density.logp(proposal.T)
        accept = proposed_logp > logp + np.log(rng.random(len(x)))
        x[accept], logp[accept] = proposal[accept], proposed_logp[accept]
        states[:, draw], accepted[:, draw] = x, accept
    return states, accepted


def random_walk(density: Density, request: Request, rng: np.random.Generator) -> Sample:
    """A step that is given serves every coordinate. Otherwise each starts from its prior's width, and is tuned."""
    x, tune = np.asarray(request.starts), TUNE if request.tune is None else request.tune
    step = np.full(density.size, request.step) if request.step else density.guess[1] * 2.38 / np.sqrt(density.size)
    for done in range(0, tune, WINDOW):
        states, accepted = walk(density, x, step, min(WINDOW, tune - done), rng)
        x = states[:, -1]
        if not request.step:
            step = _tuned(step, states, accepted.mean(), is_settling=done >= 0.8 * tune)

    states, accepted = walk(density, x, step, request.draws, rng)
    figures = {"acceptance": float(accepted.mean()), "step": float(np.median(step))}
    return Sample(states, {"accepted": accepted}, figures, _complaints(figures["acceptance"], figures["step"]))


def _tuned(step: np.ndarray, states: np.ndarray, acceptance: float, is_settling: bool) -> np.ndarray:
    """Longer if too many proposals were accepted, and longer still along the coordinates that have room to move."""
    step = step * (max(acceptance, 0.01) / BEST_ACCEPTANCE) ** 0.5
    if is_settling or acceptance < 0.03:
        return step
    room = np.log(states.std(axis=1).mean(axis=0) / step + 1e-300)
    return step * np.exp((room - room.mean()) / 2)


def _complaints(acceptance: float, step: float) -> tuple[str, ...]:
    least, most = HEALTHY_ACCEPTANCE
    if least <= acceptance <= most:
        return ()
    fault, remedy = (
        ("too small, so the chains creep", "larger") if acceptance > most else ("too large, so they stick", "smaller")
    )
    return (
        f"The chains accepted {acceptance:.1%} of their proposals, where about a quarter is best. A step of {step:.3g} "
        f"is {fault}. Give a {remedy} --step, or leave out --step and --tune to have it tuned.",
    )


METHOD = Method(random_walk, settings=("chains", "tune", "step"), starts_from_prior=True)
