"""Order the players of many tournaments at once. A place is the number of players strictly ahead."""

import numpy as np


def refine(place: np.ndarray, value: np.ndarray) -> np.ndarray:
    """Split the players who share a place by `value`, highest first. Both are (player, lane)."""
    if len(place) <= 32:
        ahead = (place[:, None] == place) & (value[:, None] > value)
        return place + ahead.sum(axis=0, dtype=np.int16)
    place, value = place.T, np.broadcast_to(value, place.shape).T
    order = np.lexsort((-value, place))
    keys = [np.take_along_axis(key, order, axis=1) for key in (place, value)]
    starts = np.ones(order.shape, bool)
    starts[:, 1:] = (keys[0][:, 1:] != keys[0][:, :-1]) | (keys[1][:, 1:] != keys[1][:, :-1])
    refined = np.empty(order.shape, np.int16)
    np.put_along_axis(refined, order, np.maximum.accumulate(starts * np.arange(order.shape[1]), axis=1), axis=1)
    return np.ascontiguousarray(refined.T)


def by_points(points: np.ndarray) -> np.ndarray:
    return refine(np.zeros(points.shape, np.int16), points)
