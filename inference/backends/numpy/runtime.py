"""What translated graphs call besides NumPy. Every array has a last axis that counts parameter values."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from halfpoint.inference.density import Order

# glibc hands freed memory back to the system until it has seen a large block freed. That would make every
# evaluation fault its temporary arrays in again, at four times the cost of the arithmetic.
np.empty(2**24, np.uint8)


def special(name: str) -> Any:
    return getattr(import_module("scipy.special"), name)


def cast(values: np.ndarray, dtype: str) -> np.ndarray:
    return values.astype(dtype, copy=False)


def join(axis: int, order: Order, *parts: np.ndarray) -> np.ndarray:
    shape = list(parts[0].shape)
    shape[axis], shape[-1] = sum(part.shape[axis] for part in parts), max(part.shape[-1] for part in parts)
    joined, start, before = np.empty(shape, np.result_type(*parts), order), 0, (slice(None),) * axis
    for part in parts:
        stop = start + part.shape[axis]
        joined[(*before, slice(start, stop))] = part
        start = stop
    return joined


def pick(values: np.ndarray, *indices: np.ndarray) -> np.ndarray:
    """`values[indices]`, where each parameter value has indices of its own."""
    lanes = np.arange(values.shape[-1])
    if values.ndim == 2:  # as in `skill[games.white]`
        return values.take(indices[0] * len(lanes) + lanes)
    return np.moveaxis(np.moveaxis(values, -1, len(indices))[(*indices, lanes)], 1, -1)


def update(base: np.ndarray, index: tuple[Any, ...], value: np.ndarray, how: str) -> np.ndarray:
    """A copy of `base` with `value` set at, added to, or accumulated at `index`."""
    copy = np.empty((*base.shape[:-1], max(base.shape[-1], value.shape[-1])), np.result_type(base, value))
    copy[...] = base
    if how == "set":
        copy[index] = value
    elif how == "add":
        copy[index] += value
    else:
        np.add.at(copy, index, value)
    return copy


def scatter(index: np.ndarray, size: int) -> Callable[[np.ndarray], np.ndarray]:
    """A function that sums rows by `index`, as a matrix product: many times quicker than `np.add.at`."""
    count = len(index)
    if size * count <= 10_000:
        matrix = np.zeros((size, count))
        matrix[index, np.arange(count)] = 1
    else:
        from scipy.sparse import csr_array

        matrix = csr_array((np.ones(count), (index % size, np.arange(count))), shape=(size, count))

    def add_up(rows: np.ndarray) -> np.ndarray:
        if len(rows) != count:
            rows = np.broadcast_to(rows, (count, *rows.shape[1:]))
        if hasattr(rows, "summed_by"):  # the addresses of a `tape`
            return rows.summed_by(index, size)
        if not count or rows.dtype == object:  # objects are the symbols of `unroll`
            return update(np.zeros((size, *rows.shape[1:])), (index,), rows, "accumulate")
        return (matrix @ rows.reshape(count, -1)).reshape(size, *rows.shape[1:])

    return add_up
