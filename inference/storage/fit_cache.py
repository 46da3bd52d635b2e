"""Fits in the cache, as NumPy's own archives, so that using one again needs neither PyMC nor xarray."""

import io
import json
from dataclasses import replace
from typing import Any

import numpy as np

from halfpoint.inference.fit import Fit
from halfpoint.inference.settings import FitSettings
from halfpoint.system import cache


def key_of(unsampled: Fit, settings: FitSettings) -> str:
    """A digest of all that the draws depend on."""
    design = sorted(unsampled.design.labels.items()), unsampled.design.typical_rating
    how = settings.method, settings.draws, settings.seed, sorted(settings.sampling.items())
    return cache.digest(unsampled.bound.digest, unsampled.games, design, how)


def draws_last(fit: Fit) -> dict[str, np.ndarray]:
    """Each variable as an array (..., chain, draw), which is how a new fit's lie in memory."""
    return {name: np.ascontiguousarray(np.moveaxis(values, (0, 1), (-2, -1))) for name, values in fit.draws.items()}


def keep(key: str | None, fit: Fit) -> None:
    if key is None or not cache.has_room_for(sum(array.nbytes for array in fit.draws.values())):
        return
    groups = {"draws": draws_last(fit), "stats": fit.stats}
    arrays: dict[str, Any] = {f"{group}/{name}": each[name] for group, each in groups.items() for name in each}
    np.savez(archive := io.BytesIO(), diagnostics=json.dumps(fit.diagnostics), **arrays)
    cache.keep(key, archive.getvalue())


def fetch(key: str | None, unsampled: Fit) -> Fit | None:
    """Fill in the draws, the sampler's statistics and the diagnostics, if they were kept."""
    if not (content := cache.fetch(key)):
        return None
    with np.load(io.BytesIO(content)) as archive:
        draws, stats = (
            {name.removeprefix(group): archive[name] for name in archive if name.startswith(group)}
            for group in ("draws/", "stats/")
        )
        draws = {name: np.moveaxis(values, (-2, -1), (0, 1)) for name, values in draws.items()}
        return replace(unsampled, draws=draws, stats=stats, diagnostics=json.loads(archive["diagnostics"].item()))
