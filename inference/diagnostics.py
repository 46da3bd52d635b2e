"""Whether the draws can be trusted, in figures and in plain words."""

import warnings
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from halfpoint.system.notices import Notice, Weight
from halfpoint.system.threads import threads

EXTERNAL = "external"  # the method of draws that were made elsewhere
TARGET_ACCEPT = 0.8  # of NUTS, unless the user sets it
MOST_RHAT = 1.01
LEAST_ESS = 400
MOST_PARETO_K = 0.7
NO_CHAINS: Mapping[str, Any] = {"min_ess": None, "max_rhat": None, "divergences": 0}
_AT_ONCE = 2**17  # numbers


class FitWarning(UserWarning):
    """The fit ran, but its figures may be off."""


def with_warnings(diagnostics: Mapping[str, Any], *more: str) -> dict[str, Any]:
    """Add warnings to a fit's diagnostics, and make a `Notice` of each that is plain text."""
    texts = [*diagnostics.get("warnings", ()), *more]
    cautions = [text if isinstance(text, Notice) else Notice("fit", text, Weight.CAUTION) for text in texts]
    return {**diagnostics, "warnings": cautions}


def varies(numbers: np.ndarray) -> np.ndarray:
    """Which of the numbers (chain, draw, number) differ between draws, by more than rounding."""
    return ~(np.ptp(numbers, axis=(0, 1)) <= 1e-12 * abs(numbers[0, 0]))


def smoothed_weights(log_ratios: np.ndarray) -> tuple[np.ndarray, float]:
    """Pareto-smoothed importance weights that sum to 1, and the shape k of their tail."""
    finite = np.maximum(log_ratios - log_ratios.max(), -700)
    if np.ptp(finite) < 0.5:  # weights so even have no tail worth the seconds that importing ArviZ takes
        return np.exp(finite) / np.exp(finite).sum(), 0.0
    from arviz_stats.base import array_stats

    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            log_weights, k = array_stats.psislw(-finite)  # it takes log-likelihoods to leave out, so it negates
    except ValueError:  # the largest ratios are all the same, so there is no tail to smooth
        log_weights, k = finite, 0
    weights = np.exp(log_weights - log_weights.max())
    return weights / weights.sum(), float(np.nan_to_num(k, posinf=99))


def check_chains(
    draws: np.ndarray,
    names: list[str],
    stats: Mapping[str, np.ndarray],
    method: str,
    target_accept: float = TARGET_ACCEPT,
) -> tuple[dict[str, Any], list[str]]:
    """Check Markov chains (chain, draw, quantity). It returns the figures, and a warning for each that is poor."""
    ess, rhat = ess_and_rhat(draws)
    ess, rhat = np.nan_to_num(ess, nan=0), np.nan_to_num(rhat, nan=99).clip(max=99)
    divergences = int(np.sum(stats.get("diverging", 0)))
    enough = max(4 * draws.shape[1], 1000)
    more = f"Try --draws {enough}" + (", or --method nuts" if method != "nuts" else "")
    if method == "random-walk":
        more = f"Try --draws {10 * draws.shape[1]} and a longer --tune, or --method nuts"
    smaller_steps = f"--target-accept {0.95 if target_accept < 0.95 else 0.99}, or " * (target_accept < 0.99)
    against_divergence = f"Try {smaller_steps}a tighter prior; or compare with --method metropolis"
    if method == EXTERNAL:  # halfpoint's flags don't reach another sampler
        more = f"Sample again with {enough} draws"
        against_divergence = "Try a higher `target_accept`, or compare with halfpoint's own fit"
    complaints = []
    if rhat.max() > MOST_RHAT:
        complaints.append(
            f"The chains disagree about {names[rhat.argmax()]} (R-hat {rhat.max():.3f}, above {MOST_RHAT}). "
            f"{more}, or a tighter prior."
        )
    if ess.min() < LEAST_ESS:
        complaints.append(
            f"The draws of {names[ess.argmin()]} are worth only {ess.min():.0f} independent ones "
            f"(effective sample size under {LEAST_ESS}). {more}."
        )
    if divergences:
        complaints.append(
            f"The sampler diverged in {divergences:,} of {draws[..., 0].size:,} draws, so it may have missed part "
            f"of the posterior. {against_divergence}."
        )
    return {"min_ess": float(ess.min()), "max_rhat": float(rhat.max()), "divergences": divergences}, complaints


def ess_and_rhat(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Bulk effective sample size and rank-normalised R-hat (Vehtari and others, 2021) of (chain, draw, quantity).

    ArviZ has both, and the tests hold these to it. But importing it takes longer than a fit.
    """
    from concurrent.futures import ThreadPoolExecutor

    half, step = draws.shape[1] // 2, max(_AT_ONCE // draws[..., 0].size, 1)

    def of_some(start: int) -> tuple[np.ndarray, np.ndarray]:
        some = draws[..., start : start + step]
        split = np.ascontiguousarray(np.concatenate([some[:, :half], some[:, -half:]]).transpose(2, 0, 1))
        with np.errstate(all="ignore"):
            bulk = _normal_scores(split)
            tails = _normal_scores(abs(split - np.median(split, axis=(1, 2), keepdims=True)))
            return _ess(bulk), np.maximum(_rhat(bulk), _rhat(tails))

    with ThreadPoolExecutor(threads()) as pool:
        ess, rhat = zip(*pool.map(of_some, range(0, draws.shape[2], step)), strict=True)
    return np.concatenate(ess), np.concatenate(rhat)


def _normal_scores(values: np.ndarray) -> np.ndarray:
    """Each value's rank among its quantity's, with ties averaged, as a quantile of the normal."""
    flat = values.reshape(len(values), -1)
    order, count = flat.argsort(axis=1), flat.shape[1]
    differs = np.diff(np.take_along_axis(flat, order, axis=1), prepend=np.nan, append=np.nan) != 0
    first = np.maximum.accumulate(differs[:, :-1] * np.arange(count), axis=1)
    last = count - 1 - np.maximum.accumulate(differs[:, :0:-1] * np.arange(count), axis=1)[:, ::-1]
    scores = np.empty_like(flat)
    np.put_along_axis(scores, order, _quantiles(count)[first + last], axis=1)
    return scores.reshape(values.shape)


@lru_cache(4)
def _quantiles(count: int) -> np.ndarray:
    """Blom's, for the ranks 1, 1.5, 2, and so on."""
    from statistics import NormalDist

    shares = (np.arange(2 * count - 1) / 2 + 5 / 8) / (count + 1 / 4)
    return np.array(list(map(NormalDist().inv_cdf, shares.tolist())))


def _rhat(chains: np.ndarray) -> np.ndarray:
    length, within = chains.shape[2], chains.var(axis=2, ddof=1).mean(axis=1)
    return np.sqrt((length - 1) / length + chains.mean(axis=2).var(axis=1, ddof=1) / within)


def _ess(chains: np.ndarray) -> np.ndarray:
    length, total = chains.shape[2], chains[0].size
    power = abs(np.fft.rfft(chains - chains.mean(axis=2, keepdims=True), 2 * length)) ** 2
    covariance = np.fft.irfft(power.mean(axis=1))[:, :length] / length
    pooled = covariance[:, :1] + chains.mean(axis=2).var(axis=1, ddof=1)[:, None]
    correlation = 1 - (covariance[:, :1] * length / (length - 1) - covariance) / pooled
    correlation[:, 0] = 1
    # Geyer's rule: add up pairs of lags while they are positive, letting none exceed the one before.
    count = max((length - 1) // 2, 1)
    even, odd = correlation[:, 0 : 2 * count : 2], correlation[:, 1 : 2 * count : 2]
    stop = np.minimum(np.logical_and.accumulate(even + odd > 0, axis=1).sum(axis=1), count - 1)[:, None]
    pairs = np.where(np.arange(count) < stop, np.minimum.accumulate(even + odd, axis=1), 0)
    time = 2 * pairs.sum(axis=1) - 1 + np.take_along_axis(even, stop, axis=1)[:, 0].clip(0)
    return total / np.maximum(time, 1 / np.log10(total))
