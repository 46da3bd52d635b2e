"""Places in many tournaments at once, as arrays (player, lane). A place is the number of players strictly ahead."""

import numpy as np


def by_points(points: np.ndarray) -> np.ndarray:
    return refine(np.zeros(points.shape, np.int32), points)


def refine(place: np.ndarray, value: np.ndarray) -> np.ndarray:
    """Split the players who share a place by `value`, highest first."""
    if len(place) <= 32:
        ahead = (place[:, None] == place) & (value[:, None] > value)
        return place + ahead.sum(axis=0, dtype=np.int8)
    value = np.broadcast_to(value, place.shape).astype(np.int64)
    key = place.astype(np.int64) * (np.ptp(value) + 1) - value
    key = np.ascontiguousarray(key.T) * len(place) + np.arange(len(place))  # a plain sort is quicker than an argsort
    key.sort(axis=1)
    key, order = np.divmod(key, len(place))
    starts = np.diff(key, axis=1, prepend=key[:, :1]) != 0
    refined = np.empty_like(place)
    refined[order, np.arange(len(order))[:, None]] = np.maximum.accumulate(starts * np.arange(len(place)), axis=1)
    return refined


def among_level(place: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
    """For each player, how many share their place, themselves included; or the sum of those players' `values`."""
    cell = place + len(place) * np.arange(place.shape[1])
    return np.bincount(cell.ravel(), None if values is None else values.ravel(), place.size)[cell]


def with_ties(place: np.ndarray) -> np.ndarray:
    """The lanes in which some place is shared."""
    return np.flatnonzero(place.sum(axis=0, dtype=np.int32) < len(place) * (len(place) - 1) // 2)
