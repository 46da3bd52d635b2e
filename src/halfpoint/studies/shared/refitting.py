"""Prepare a model to be fitted many times, to parts of the same games."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from halfpoint.data.event import Event
from halfpoint.data.games import played
from halfpoint.inference import runner
from halfpoint.inference.fit import Fit
from halfpoint.inference.settings import FitSettings
from halfpoint.models.building.bound_model import bind, structure_on, with_labels_found
from halfpoint.models.building.event_defaults import unheeded, with_event_defaults
from halfpoint.models.building.model import EventDefaults, Model
from halfpoint.models.building.prior_notices import notices_of
from halfpoint.system.notices import Notice, collecting, notify, pass_on


def with_labels_resolved(model: Model, events: Sequence[Event]) -> Model:
    """With its priors' labels found among all these games, so that it can be fitted to any part of them."""
    if not any(isinstance(entry.label, str) for entries in model.by_label.values() for entry in entries):
        return model
    labels: dict[str, dict[str, None]] = {}
    for event in events:
        for axis, own in bind(replace(model, by_label={}), event).design.labels.items():
            labels.setdefault(axis, {}).update(dict.fromkeys(own))
    return with_labels_found(model, structure_on(model, events[0]), {axis: tuple(own) for axis, own in labels.items()})


def prior_notices(models: Sequence[Model], events: Sequence[Event]) -> list[Notice]:
    """What a fit to each of these events would say of its priors."""
    with collecting() as notices:
        for model, event in product(models, events):
            pass_on(unheeded(model, event))
            if model.earlier_fit:
                pass_on(notices_of(bind(model, event), played(event.games)))
            elif defaults := with_event_defaults(model, event).event_defaults:
                pass_on(defaults.notices)
                if defaults.warning:
                    notify("priors", defaults.warning)
    return list(dict.fromkeys(notices))


def for_a_study(model: Model, event: Event) -> Model:
    """With the event's own defaults, to be fitted many times. `prior_notices` has said once what each fit would."""
    own = with_event_defaults(model, event)
    return replace(own, event_defaults=EventDefaults()) if own.event_defaults else own


def settings_to_refit(fit: Fit) -> FitSettings:
    """Those of the fit, or NUTS if its draws were made elsewhere."""
    return FitSettings(runner.method_to_refit(fit), max(fit.shape[1], 10), fit.seed, fit.sampling)
