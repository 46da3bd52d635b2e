"""Fits in the cache, as plain arrays, so that using one again needs neither PyMC nor xarray."""

import io
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from halfpoint.system import cache

type Arrays = Mapping[str, np.ndarray]


def remember(key: str | None, posterior: Arrays, stats: Arrays, diagnostics: Mapping[str, Any]) -> None:
    if key is None or not cache.enabled() or sum(array.nbytes for array in posterior.values()) > cache.MOST_BYTES // 4:
        return
    content = io.BytesIO()
    content.write(json.dumps([list(posterior), list(stats), diagnostics]).encode() + b"\n")
    for array in (*posterior.values(), *stats.values()):
        np.save(content, array, allow_pickle=False)
    cache.keep(key, content.getvalue())


def recall(key: str | None) -> tuple[Arrays, Arrays, Mapping[str, Any]] | None:
    if not (kept := cache.fetch(key)):
        return None
    content = io.BytesIO(kept)
    parameters, stats, diagnostics = json.loads(content.readline())
    return {name: np.load(content) for name in parameters}, {name: np.load(content) for name in stats}, diagnostics
