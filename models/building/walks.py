"""A `RandomWalk` on the dates that a fit never saw, given its draws on those that it did.

A fresh Brownian path is drawn, and bent so that it passes through the fitted values. That leaves a bridge between two
fitted dates, and a free walk after the last.
"""

import zlib
from collections.abc import Sequence

import numpy as np

from halfpoint.models.building.appearances import as_table, in_years


def with_new_dates(
    name: str, draws: np.ndarray, labels: Sequence[str], start: np.ndarray, pace: np.ndarray, seed: int
) -> np.ndarray:
    """From draws (draw, appearance) on the first of the `labels`, draws on all. A single estimate gets no noise."""
    count, fitted = draws.shape
    table = as_table(labels)
    years, places_of = in_years(table["date"]), table.groupby("player").indices
    walked = np.concatenate([draws, np.empty((count, len(labels) - fitted))], axis=1)
    for player in table["player"].iloc[fitted:].unique():
        own = places_of[player]
        known, new = own[own < fitted], own[own >= fitted]
        rng = np.random.default_rng([seed, zlib.crc32(f"{name} {player}".encode())])
        if len(known):
            known = _neighbours(known, years[known], years[new])
            known_years, values = years[known], draws[:, known]
        else:
            known_years, values = years[new].min(keepdims=True), start * rng.normal(size=(count, 1)) * (count > 1)
        walked[:, new] = _through(known_years, values, years[new], pace * (count > 1), rng)
    return walked


def _neighbours(known: np.ndarray, known_years: np.ndarray, new_years: np.ndarray) -> np.ndarray:
    """A walk has no memory, so only the fitted dates on either side of a new one bear on it."""
    after = np.searchsorted(known_years, new_years)
    return known[np.unique(np.clip([after - 1, after], 0, len(known) - 1))]


def _through(
    known_years: np.ndarray, values: np.ndarray, new_years: np.ndarray, pace: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    times, places = np.unique(np.concatenate([known_years, new_years]), return_inverse=True)
    steps = rng.normal(size=(len(times), len(values))).T * np.sqrt(np.diff(times, prepend=times[0]))
    at_known, at_new = np.split((pace * steps.cumsum(axis=1))[:, places], [len(known_years)], axis=1)
    weights = np.array([np.interp(new_years, known_years, one) for one in np.eye(len(known_years))])
    return at_new + (values - at_known) @ weights
