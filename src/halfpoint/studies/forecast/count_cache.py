"""Keep the simulator's counts in the cache, so that the same forecast is not simulated twice."""

import hashlib
import io
import json
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.inference.backends.programs import fingerprint
from halfpoint.inference.fit import Fit
from halfpoint.inference.storage.fit_cache import draws_last
from halfpoint.studies.shared.tasks import code_of_studies, event_digest
from halfpoint.system import cache
from halfpoint.tournament.odds import Odds
from halfpoint.tournament.settings import SimSettings
from halfpoint.tournament.simulation.kept import KeptTournaments
from halfpoint.tournament.simulation.tally import Tally

_digests: WeakKeyDictionary[Fit, str | None] = WeakKeyDictionary()


def forecast_key(event: Event, odds: Odds, settings: SimSettings) -> str | None:
    """A digest of all that a forecast's counts depend on. None where some of that is code that can't be read."""
    if not isinstance(odds, Fit) or not all(goal.places for goal in settings.goals(event).values()):
        return None
    if odds not in _digests:
        _digests[odds] = _digest_of(odds)
    return _digests[odds] and cache.digest(_digests[odds], code_of_studies(), event_digest(event), settings)


def _digest_of(fit: Fit) -> str | None:
    if not cache.enabled() or (model := fingerprint(fit.bound)) is None:
        return None
    draws = {name: hashlib.sha256(values).digest() for name, values in draws_last(fit).items()}
    design = sorted(fit.design.labels.items()), fit.design.typical_rating
    return cache.digest(model, design, draws, fit.shape, fit.games, fit.method, fit.seed, fit.sampling)


class Counts(NamedTuple):
    tally: Tally
    errors: pd.DataFrame
    kept: KeptTournaments | None = None


def counts_under(key: str | None, count: Callable[[], Counts]) -> Counts:
    """From the cache, or else counted now and kept."""
    if stored := cache.fetch(key):
        return _unpacked(stored)
    counts = count()
    if key:
        cache.keep(key, _packed(*counts))
    return counts


def _packed(tally: Tally, errors: pd.DataFrame, kept: KeptTournaments | None) -> bytes:
    leaders = {group.hex(): times for group, times in tally.leaders.items()}
    others = json.dumps([tally.sims, tally.playoffs, leaders, errors.to_dict("list")])
    arrays: dict[str, Any] = {name: value for name, value in vars(tally).items() if isinstance(value, np.ndarray)}
    arrays |= kept._asdict() if kept else {}
    np.savez(archive := io.BytesIO(), others=np.frombuffer(others.encode(), np.uint8), **arrays)
    return archive.getvalue()


def _unpacked(content: bytes) -> Counts:
    with np.load(io.BytesIO(content)) as archive:
        arrays = dict(archive)
    sims, playoffs, groups, errors = json.loads(arrays.pop("others").tobytes())
    leaders = Counter({bytes.fromhex(group): times for group, times in groups.items()})
    kept = KeptTournaments(*map(arrays.pop, KeptTournaments._fields)) if "reached" in arrays else None
    return Counts(Tally(sims, playoffs, leaders=leaders, **arrays), pd.DataFrame(errors), kept)
