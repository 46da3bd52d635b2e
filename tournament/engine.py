"""Whether the simulator's numba kernels are in use on this thread."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from typing import Any

from halfpoint.data.files import cache_folder

WORTHWHILE = 10**8  # numbers in a whole run; under that NumPy is done before the kernels have loaded
MOST_PLAYERS, MOST_POINTS = 16, 600  # so that a place and a tie-break fit in one 32-bit number

_kernels: ContextVar[Any] = ContextVar("kernels", default=None)


def kernels() -> Any:
    """The module of kernels, or None where NumPy is to do the work."""
    return _kernels.get()


@contextmanager
def using_kernels(wanted: bool) -> Iterator[None]:
    token = _kernels.set(import_module("halfpoint.tournament.kernels") if wanted else None)
    try:
        yield
    finally:
        _kernels.reset(token)


def kernel_cache() -> bool:
    """Point numba at halfpoint's cache, unless the user has chosen a place. False if it can't be written."""
    import numba

    if not numba.config.CACHE_DIR:
        with suppress(OSError):
            (folder := cache_folder() / "kernels").mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                os.environ["NUMBA_CACHE_DIR"] = numba.config.CACHE_DIR = str(folder)
    return bool(numba.config.CACHE_DIR)
