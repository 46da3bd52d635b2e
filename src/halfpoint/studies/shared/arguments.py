"""The models, methods and priors that a study is asked to run over."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import played
from halfpoint.data.reading.settings import read_toml
from halfpoint.inference.carry_over import with_priors_from
from halfpoint.inference.fit import Fit
from halfpoint.inference.methods.table import METHODS
from halfpoint.models import Model
from halfpoint.models.building.bound_model import bind, structure_on, with_labels_found
from halfpoint.models.building.event_defaults import unheeded, with_event_defaults
from halfpoint.models.building.model import EventDefaults
from halfpoint.models.building.overrides import has_prior, name_and_label, prior_names
from halfpoint.models.building.prior_notices import notices_of
from halfpoint.models.building.registry import built_in, find
from halfpoint.system.errors import InputError, listing, unknown


@dataclass(frozen=True)
class GivenPriors:
    """What `priors=` came to. Those that are stated win over the earlier fit's."""

    earlier: Fit | None = None
    stated: Mapping[str, Any] = field(default_factory=dict)


type Models = Model | str | Sequence[Model | str]
type PriorSource = Mapping[str, Any] | Fit | str | os.PathLike[str] | GivenPriors | None
type Priors = PriorSource | Sequence[PriorSource]


def several(value: Any) -> list[Any]:
    """One value or many, as a list."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | Mapping) else [value]


def methods_of(methods: str | Sequence[str]) -> list[str]:
    for method in several(methods):
        if method not in METHODS:
            raise unknown("method", method, METHODS)
    return list(dict.fromkeys(several(methods)))


def read_priors(priors: Priors) -> GivenPriors:
    """Of several sources, the later wins."""
    earlier, stated = None, dict[str, Any]()
    for each in map(_read, priors if isinstance(priors, list | tuple) else [priors]):
        if earlier and each.earlier:
            raise InputError("Priors can come from one earlier fit, not from two.")
        earlier, stated = earlier or each.earlier, stated | dict(each.stated)
    return GivenPriors(earlier, stated)


def _read(source: Any) -> GivenPriors:
    if isinstance(source, GivenPriors):
        return source
    if isinstance(source, Fit):
        return GivenPriors(earlier=source)
    if isinstance(source, Mapping | pd.Series | None):
        return GivenPriors(stated={} if source is None else dict(source.items()))
    if isinstance(source, str | os.PathLike) and str(source).lower().endswith(".nc"):
        from halfpoint.inference.storage import reading  # xarray is slow to load

        if not reading.is_own(tree := reading.read_tree(source)):
            raise InputError(f"{source} is no fit that halfpoint saved. Open it with `load_fit`, and save that.")
        return GivenPriors(earlier=reading.from_own_tree(tree, None, source))
    if isinstance(source, os.PathLike) or (isinstance(source, str) and source.lower().endswith(".toml")):
        return GivenPriors(stated=read_toml(Path(source).expanduser()))
    raise InputError('priors must be a dict, such as {"strength": "Normal(0, 0.2)"}, a TOML file, or an earlier fit.')


def models_with(models: Models, priors: Priors, namesakes: bool = False) -> list[Model]:
    """A prior applies to each model that has one of its name. A table under a model's name is for it alone."""
    chosen, given = [find(model) for model in several(models)], read_priors(priors)
    names = {model.name for model in chosen}
    if not chosen or (len(names) < len(chosen) and not namesakes):
        raise InputError("Give one or more models, each with a name of its own.")
    tables = {key: value for key, value in given.stated.items() if _is_for_one_model(key, value, chosen)}
    shared = {key: value for key, value in given.stated.items() if key not in tables}
    check_prior_names(shared, chosen)
    if tables and not tables.keys() & {"constant", *names}:
        raise InputError(f"The priors have tables for {', '.join(sorted(tables))}, but none for these models.")
    if earlier := given.earlier:
        if earlier.model.name not in names:
            raise InputError(
                f"The earlier fit is of {earlier.model.name}, so it has no priors for {listing(sorted(names))}. "
                f"Give --model {earlier.model.name}."
            )
        chosen = [with_priors_from(m, earlier) if m.name == earlier.model.name else m for m in chosen]
    return [
        model.with_priors({**tables.get(model.name, {}), **{k: v for k, v in shared.items() if has_prior(model, k)}})
        for model in chosen
    ]


def _is_for_one_model(key: str, value: Any, chosen: Sequence[Model]) -> bool:
    """Any other table gives a parameter's priors by label."""
    if not isinstance(value, Mapping):
        return False
    is_a_model = key in ("constant", *built_in(), *(model.name for model in chosen))
    return is_a_model or not any(key in prior_names(model) for model in chosen)


def check_prior_names(keys: Iterable[str], models: Sequence[Model]) -> None:
    for key in keys:
        if not any(has_prior(model, key) for model in models):
            names = dict.fromkeys(name for model in models for name in prior_names(model))
            raise unknown("prior", name_and_label(key)[0], names)


def settled(model: Model, events: Sequence[Event]) -> Model:
    """With its priors' labels found among all these games, so that it can be fitted to any part of them."""
    if not any(isinstance(entry.label, str) for entries in model.by_label.values() for entry in entries):
        return model
    labels: dict[str, dict[str, None]] = {}
    for event in events:
        for axis, own in bind(replace(model, by_label={}), event).design.labels.items():
            labels.setdefault(axis, {}).update(dict.fromkeys(own))
    return with_labels_found(model, structure_on(model, events[0]), {axis: tuple(own) for axis, own in labels.items()})


def prior_notices(models: Sequence[Model], events: Sequence[Event]) -> list[str]:
    """What a fit to each of these events would say of its priors."""
    notices: list[str] = []
    for model, event in product(models, events):
        notices += unheeded(model, event)
        if model.earlier:
            notices += notices_of(bind(model, event), played(event.games))
        elif event_defaults := with_event_defaults(model, event).event_defaults:
            notices += [*event_defaults.notices, *filter(None, [event_defaults.warning])]
    return list(dict.fromkeys(notices))


def for_a_study(model: Model, event: Event) -> Model:
    """With the event's own defaults, to be fitted many times. `prior_notices` has said once what each fit would."""
    own = with_event_defaults(model, event)
    return replace(own, event_defaults=EventDefaults()) if own.event_defaults else own
