"""How many threads one piece of work may use."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


def threads() -> int:
    """`HALFPOINT_THREADS`; or the share that a pool of processes has allowed this one; or every core."""
    for name in ("HALFPOINT_THREADS", "NUMBA_NUM_THREADS"):
        if (value := os.environ.get(name, "")).isdecimal() and int(value):
            return int(value)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def on_one_thread() -> Iterator[None]:
    """For many small matrix operations, over which BLAS's threads take many times longer if the cores are busy."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        yield
