"""The record of a result that rests on fits: all that someone needs to get it again."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import games_digest, played
from halfpoint.data.so_far.columns import with_standings
from halfpoint.models.building.bound_model import structure_on
from halfpoint.models.building.design import as_fitted
from halfpoint.models.building.event_defaults import with_event_defaults
from halfpoint.models.building.model import Model, priors_as_text, source_file
from halfpoint.system.provenance import Provenance
from halfpoint.system.versions import versions


def provenance_of(
    models: Sequence[Model], events: Sequence[Event], methods: Iterable[str], **settings: Any
) -> Provenance:
    if len(events) == 1:
        models = [with_event_defaults(model, events[0]) for model in models]
    needs = [column for model in models for column in structure_on(model, events[0]).needs]
    games = pd.concat([as_fitted(played(with_standings(event, needs).games), needs) for event in events])
    files = [file for event in events for file in event.files] + [model_file(model) for model in models]
    return Provenance(record_of(models, games, methods, versions(), **settings), tuple(files))


def record_of(
    models: Sequence[Model], games: pd.DataFrame, methods: Iterable[str], versions: Mapping[str, str], **settings: Any
) -> dict[str, Any]:
    return {
        "versions": dict(versions),
        "games_digest": games_digest(games),
        "priors": {model.name: priors_as_text(model) for model in models},
        "methods": list(methods),
        **{name: _for_json(value) for name, value in settings.items() if value is not None},
    }


def model_file(model: Model) -> Path:
    return Path(source_file(model)).absolute()


def _for_json(setting: Any) -> Any:
    """JSON can't hold NumPy's integers, which callers may pass."""
    if isinstance(setting, list):
        return list(map(_for_json, setting))
    return setting.item() if isinstance(setting, np.generic) else setting
