"""numba's compiler, keeping its machine code in halfpoint's cache. Importing this loads numba, which is slow."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numba
from numba.extending import register_jitable

from halfpoint.system import cache
from halfpoint.system.files import cache_folder


def _point_numba_at_the_cache() -> bool:
    """False if the cache is off, or can't be written.

    The folder is for this very source, since numba doesn't notice a change in another file that a function calls.
    """
    if not cache.enabled():
        return False
    name = f"kernels-{cache.digest()[:8]}"
    with suppress(OSError):
        base = Path(numba.config.CACHE_DIR or cache_folder())
        folder = base if base.name == name else base / name
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            os.environ["NUMBA_CACHE_DIR"] = numba.config.CACHE_DIR = str(folder)  # numba rereads its environment
            return True
    return False


_OPTIONS: dict[str, Any] = {"cache": _point_numba_at_the_cache(), "error_model": "numpy"}

compiled = numba.njit(nogil=True, **_OPTIONS)
compiled_in_any_order = numba.njit(nogil=True, fastmath={"reassoc"}, **_OPTIONS)  # for a sum
callback = partial(numba.cfunc, **_OPTIONS)  # a C function, given its signature

# For the functions that compiled code calls in its inner loops.
# Numba counts the references to an array at every call, which is slow. Without its runtime it doesn't, but then a
# function can neither make an array nor return one.
subroutine = register_jitable(_nrt=False, error_model="numpy")
inlined = register_jitable(_nrt=False, error_model="numpy", forceinline=True)  # quicker to run, slower to compile
