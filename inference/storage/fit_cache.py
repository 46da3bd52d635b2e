"""Fits in the cache, as NumPy's own archives, so that using one again needs neither PyMC nor xarray."""

import io
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from halfpoint.inference.fit import Arrays, Fit
from halfpoint.system import cache


def keep(key: str | None, fit: Fit) -> None:
    if key is None or not cache.has_room_for(sum(array.nbytes for array in fit.draws.values())):
        return
    groups = {"draws": fit.draws, "stats": fit.stats}
    arrays: dict[str, Any] = {
        f"{group}/{name}": array for group, named in groups.items() for name, array in named.items()
    }
    np.savez(archive := io.BytesIO(), diagnostics=json.dumps(fit.diagnostics), **arrays)
    cache.keep(key, archive.getvalue())


def fetch(key: str | None) -> tuple[Arrays, Arrays, Mapping[str, Any]] | None:
    """The draws, the sampler's statistics and the diagnostics."""
    if not (content := cache.fetch(key)):
        return None
    with np.load(io.BytesIO(content)) as archive:
        draws, stats = (
            {name.removeprefix(group): archive[name] for name in archive if name.startswith(group)}
            for group in ("draws/", "stats/")
        )
        return draws, stats, json.loads(archive["diagnostics"].item())
