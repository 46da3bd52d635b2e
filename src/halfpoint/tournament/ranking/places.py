"""Places in many tournaments at once, as arrays (player, lane). A place is the number of players strictly ahead."""

import numpy as np


def by_points(points: np.ndarray) -> np.ndarray:
    return refine(np.zeros(points.shape, np.int32), points)


def refine(place: np.ndarray, value: np.ndarray) -> np.ndarray:
    """Split the players who share a place by `value`, highest first."""
    if len(place) <= 32:
        ahead = (place[:, None] == place) & (value[:, None] > value)
        return place + ahead.sum(axis=0, dtype=np.int8)
    order, key = _sorted_by(place, value)
    ahead = np.zeros(key.shape, place.dtype)
    np.multiply(key[:, 1:] != key[:, :-1], np.arange(1, len(place), dtype=place.dtype), out=ahead[:, 1:])
    refined = np.empty(place.shape, place.dtype)
    refined.ravel()[order * np.intp(len(order)) + np.arange(len(order))[:, None]] = np.maximum.accumulate(ahead, axis=1)
    return refined


def _sorted_by(place: np.ndarray, value: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The players in order (lane, position), and a key for each that is equal just where both arrays are.

    A plain sort is quicker than an argsort, so each player's number rides in the low bits of their key.
    """
    bits, most = len(place).bit_length(), int(value.max(initial=0))
    span = most - int(value.min(initial=0)) + 1
    dtype: type = np.int32 if (len(place) * span) << bits < 2**31 else np.int64
    key: np.ndarray = (place.astype(dtype) * span + (most - value.astype(dtype))) << bits
    key = np.ascontiguousarray(key.T) | np.arange(len(place), dtype=dtype)
    key.sort(axis=1)
    return key & (2**bits - 1), key >> bits


def among_level(place: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
    """For each player, how many share their place, themselves included; or the sum of those players' `values`."""
    cell = place + len(place) * np.arange(place.shape[1])
    return np.bincount(cell.ravel(), None if values is None else values.ravel(), place.size)[cell]


def with_ties(place: np.ndarray) -> np.ndarray:
    """The lanes in which some place is shared."""
    return np.flatnonzero(place.sum(axis=0, dtype=np.int32) < len(place) * (len(place) - 1) // 2)


def share_within(places: int, place: np.ndarray, sharers: np.ndarray) -> np.ndarray:
    """Each player's share of the first so many places, which those who are level split."""
    shares, within = np.zeros(place.shape), place < places
    shares[within] = np.minimum((places - place[within]) / sharers[within], 1)
    return shares
