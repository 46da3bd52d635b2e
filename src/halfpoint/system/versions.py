"""The versions of Python, of halfpoint and of the libraries that shape its results."""

import os
import sys
from contextlib import suppress
from functools import cache

_LIBRARIES = ("pymc", "pytensor", "nutpie", "numpy", "scipy", "pandas", "arviz_stats")


@cache
def versions() -> dict[str, str]:
    """Read from the names of the folders that pip writes, which is ten times quicker than `importlib.metadata`."""
    installed: dict[str, str] = {}
    for folder in filter(os.path.isdir, sys.path):
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in (entry.name for entry in entries if entry.name.endswith((".dist-info", ".egg-info"))):
                name, _, version = entry.rpartition(".")[0].partition("-")
                installed.setdefault(name.lower(), version)
    installed["python"] = f"{sys.version_info.major}.{sys.version_info.minor}"  # all that a pickled function depends on
    return {name: installed.get(name, "unknown") for name in ("halfpoint", "python", *_LIBRARIES)}


def own_versions() -> dict[str, str]:
    """For a result that no library has a hand in."""
    return {name: versions()[name] for name in ("halfpoint", "python")}
