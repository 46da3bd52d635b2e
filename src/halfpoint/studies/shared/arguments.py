"""Read the arguments that several verbs take: their models, methods, priors and games."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from halfpoint.data.basis import SeveralEvents
from halfpoint.data.cleaning.events import EVERY_EVENT
from halfpoint.data.event import Event
from halfpoint.data.history import with_history
from halfpoint.data.load import Loadable, as_event, load
from halfpoint.data.reading.settings import read_toml
from halfpoint.inference.carry_over import with_priors_from
from halfpoint.inference.fit import Fit
from halfpoint.inference.settings import FitSettings, settings_for
from halfpoint.models import Model
from halfpoint.models.building.bound_model import reads_history
from halfpoint.models.building.design import is_over_time
from halfpoint.models.building.model import in_zoo
from halfpoint.models.building.overrides import has_prior, name_and_label, prior_names
from halfpoint.models.building.registry import built_in, find
from halfpoint.system.errors import InputError, listing, unknown

DEFAULT_MODEL = "davidson"


@dataclass(frozen=True)
class GivenPriors:
    """What `priors=` came to. Those that are stated win over the earlier fit's."""

    earlier_fit: Fit | None = None
    stated: Mapping[str, Any] = field(default_factory=dict)


type Loader = Callable[[str | None], Event]  # given which event to take, in place of the user's choice
type Models = Model | str | Sequence[Model | str]
type PriorSource = Mapping[str, Any] | Fit | str | os.PathLike[str] | GivenPriors | None
type Priors = PriorSource | Sequence[PriorSource]


def several(value: Any) -> list[Any]:
    """One value or many, as a list."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | Mapping) else [value]


def fit_settings(methods: str | Sequence[str], draws: int, seed: int, **sampling: Any) -> list[FitSettings]:
    """A record for each distinct method, with those of the samplers' settings that it takes."""
    return settings_for(list(dict.fromkeys(several(methods))), draws, seed, **sampling)


def as_recorded(fittings: Sequence[FitSettings], **more: Any) -> dict[str, Any]:
    """For a result's record. The methods of one study share their draws and their seed."""
    sampling = {name: value for fitting in fittings for name, value in fitting.sampling.items()}
    return {"draws": fittings[0].draws, "seed": fittings[0].seed, **more, **sampling}


def read_priors(priors: Priors) -> GivenPriors:
    """Of several sources, the later wins."""
    earlier_fit, stated = None, dict[str, Any]()
    for each in map(_read, priors if isinstance(priors, list | tuple) else [priors]):
        if earlier_fit and each.earlier_fit:
            raise InputError("Priors can come from one earlier fit, not from two.")
        earlier_fit, stated = earlier_fit or each.earlier_fit, stated | dict(each.stated)
    return GivenPriors(earlier_fit, stated)


def _read(source: Any) -> GivenPriors:
    if isinstance(source, GivenPriors):
        return source
    if isinstance(source, Fit):
        return GivenPriors(earlier_fit=source)
    if isinstance(source, Mapping | pd.Series | None):
        return GivenPriors(stated={} if source is None else dict(source.items()))
    if isinstance(source, str | os.PathLike) and str(source).lower().endswith(".nc"):
        from halfpoint.inference.storage import reading  # xarray is slow to load

        if not reading.is_own(tree := reading.read_tree(source)):
            raise InputError(f"{source} is no fit that halfpoint saved. Open it with `load_fit`, and save that.")
        return GivenPriors(earlier_fit=reading.from_own_tree(tree, None, source))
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
    if earlier_fit := given.earlier_fit:
        if earlier_fit.model.name not in names:
            raise InputError(
                f"The earlier fit is of {earlier_fit.model.name}, so it has no priors for {listing(sorted(names))}. "
                f"Give --model {earlier_fit.model.name}."
            )
        chosen = [with_priors_from(m, earlier_fit) if m.name == earlier_fit.model.name else m for m in chosen]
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


def event_for(models: Sequence[Model], games: Loadable) -> Event:
    """As `load` reads them, unless they are several events and the models follow players from one to the next."""
    if isinstance(games, Event):
        return games
    return loaded_for(models, lambda event: as_event(games) if event is None else load(games, event=event))


def loaded_for(models: Sequence[Model], loader: Loader, one_was_chosen: bool = False) -> Event:
    """Where one event was chosen among several, the earlier ones are its history."""
    try:
        event = loader(None)
    except SeveralEvents:
        if not _any_reads_history(models, lambda: loader(EVERY_EVENT)):
            raise
        return loader(EVERY_EVENT)
    has_history = one_was_chosen and _any_reads_history(models, lambda: event)
    return with_history(event, loader(EVERY_EVENT)) if has_history else event


def _any_reads_history(models: Sequence[Model], event: Callable[[], Event]) -> bool:
    """A user's body may need real labels to run on. The zoo's don't, which spares reading every event to ask."""
    return any(is_over_time(model.needs) if in_zoo(model) else reads_history(model, event()) for model in models)
