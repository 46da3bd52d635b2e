"""Whether the simulator's numba kernels are in use on this thread."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any
from zlib import crc32

from halfpoint.system.cache import enabled
from halfpoint.system.files import cache_folder

WORTHWHILE = 10**8  # numbers in a whole run; under that NumPy is done before the kernels have loaded
MOST_PLAYERS, MOST_POINTS = 16, 600  # so that a place and a tie-break fit in one 32-bit number

_kernels: ContextVar[Any] = ContextVar("kernels", default=None)


def kernels() -> Any:
    """The module of kernels, or None where NumPy is to do the work."""
    return _kernels.get()


@contextmanager
def using_kernels(wanted: bool) -> Iterator[None]:
    token = _kernels.set(import_module("halfpoint.tournament.simulation.kernels") if wanted else None)
    try:
        yield
    finally:
        _kernels.reset(token)


@cache
def kernel_cache() -> bool:
    """Point numba at a folder for this version of the kernels. False if the cache is off, or can't be written.

    numba notices a change in a function's own file, but not in the files of the functions that it calls.
    """
    import numba

    if not enabled():
        return False
    sources = sorted(Path(__file__).parents[1].joinpath("formats/swiss").glob("*.py"))
    version = f"kernels-{crc32(b''.join(file.read_bytes() for file in sources)):08x}"
    with suppress(OSError):
        base = Path(numba.config.CACHE_DIR or cache_folder())
        (folder := base if base.name == version else base / version).mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            os.environ["NUMBA_CACHE_DIR"] = numba.config.CACHE_DIR = str(folder)
            return True
    return False
