"""Whether the draws can be trusted, in figures and in plain words."""

from collections.abc import Mapping
from typing import Any

import numpy as np

MOST_RHAT = 1.01
LEAST_ESS = 400


class FitWarning(UserWarning):
    """The fit ran, but its figures may be off."""


def ess_and_rhat(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Bulk effective sample size and rank-normalised R-hat of an array (chain, draw, quantity)."""
    from arviz_stats.base import array_stats

    with np.errstate(all="ignore"):
        return array_stats.ess(draws, 0, 1), array_stats.rhat(draws, 0, 1)


def check_chains(
    draws: np.ndarray, names: list[str], stats: Mapping[str, np.ndarray], method: str
) -> tuple[dict[str, Any], list[str]]:
    ess, rhat = ess_and_rhat(draws)
    ess, rhat = np.nan_to_num(ess, nan=0), np.nan_to_num(rhat, nan=99, posinf=99)
    divergences = int(np.sum(stats.get("diverging", 0)))
    more = f"Try --draws {max(4 * draws.shape[1], 1000)}" + (", or --method nuts" if method != "nuts" else "")
    warnings = []
    if rhat.max() > MOST_RHAT:
        warnings.append(
            f"The chains disagree about {names[rhat.argmax()]} (R-hat {rhat.max():.3f}, above {MOST_RHAT}). "
            f"{more}, or a tighter prior."
        )
    if ess.min() < LEAST_ESS:
        warnings.append(
            f"The draws of {names[ess.argmin()]} are worth only {ess.min():.0f} independent ones "
            f"(effective sample size under {LEAST_ESS}). {more}."
        )
    if divergences:
        warnings.append(
            f"The sampler diverged in {divergences:,} of {draws[..., 0].size:,} draws, so it may have missed part "
            "of the posterior. Try a tighter prior, or compare with --method metropolis."
        )
    return {"min_ess": float(ess.min()), "max_rhat": float(rhat.max()), "divergences": divergences}, warnings
