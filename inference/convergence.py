"""Bulk effective sample size and rank-normalised R-hat (Vehtari and others, 2021), for all quantities at once.

ArviZ has both, and the tests hold these to it. But importing it takes longer than a fit.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from halfpoint.system.threads import threads

_AT_ONCE = 2**17  # numbers


def ess_and_rhat(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From an array (chain, draw, quantity)."""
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
    return np.array(
        list(map(NormalDist().inv_cdf, ((np.arange(2 * count - 1) / 2 + 5 / 8) / (count + 1 / 4)).tolist()))
    )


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
