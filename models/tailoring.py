"""The default priors of `davidson` and `ordered` for one event: by its speed, its field and its players' careers."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from halfpoint.data.careers.table import SHIPPED
from halfpoint.data.cleaning.spelling import same_people
from halfpoint.data.draw_rate import doubt_about_speed
from halfpoint.data.estimates import Defaults, Estimates, is_wide, read_estimates
from halfpoint.data.event import Event
from halfpoint.data.speeds import CLASSICAL
from halfpoint.models.declared import Declared, Entry, Tailoring, in_zoo
from halfpoint.models.priors import Normal, Prior

AMONG_TEAM_MATES = 130  # a guess at how far a player is from the others' mean, in Elo points
SEVERAL_TEAMS = 5
_OF_THE_DRAW_RATE = frozenset(("draws", "level", "event", "style"))


def tailored[M: Declared](model: M, event: Event, estimates: Estimates | None = None) -> M:
    """Any other model is left as it is, and so is each prior that the user has chosen."""
    estimates = estimates or read_estimates()
    if model.tailoring or not is_tailored(model):
        return model
    defaults = estimates.defaults[model.log_weights.__name__][event.speed]
    whole = default_priors(defaults, estimates.careers.spread, is_wide(event.ratings.to_numpy()))
    priors = {
        name: whole[name].over(own.dims) if name in whole.keys() - model.chosen else own
        for name, own in model.priors.items()
    }

    by_career = [name for name in ("form", "style") if name not in model.chosen]
    by_label, notices = dict(model.by_label), list(event.career_notices if by_career else ())
    known_earlier = same_people(model.earlier.labels.get("player", ()), event.players) if model.earlier else {}
    careers = event.careers.drop(list(known_earlier.values()), errors="ignore")
    for name in by_career:
        if entries := tuple(_entries(name, careers, defaults, whole["form"])):
            by_label[name] = (*entries, *by_label.get(name, ()))
    if len(by_career) == 1 and len(event.careers):
        notices.append(f"They set the priors of {by_career[0]} alone, since yours replaces the other.")

    if "unrated" in priors.keys() - model.chosen and (by_mates := tuple(_by_team_mates(event, known_earlier.values()))):
        by_label["unrated"] = (*by_mates, *by_label.get("unrated", ()))

    warning = ""
    if model.earlier:
        notices += other_speed(model, event)
    if not model.chosen & _OF_THE_DRAW_RATE:
        warning = doubt_about_speed(event, estimates)
        if not event.bulletin.background.speed:
            notices.append("Nothing says how fast these games are, so the priors are classical. If not, give --speed.")
    return replace(model, priors=priors, by_label=by_label, tailoring=Tailoring(tuple(notices), warning))


def is_tailored(model: Declared) -> bool:
    return in_zoo(model) and model.log_weights.__name__ in read_estimates().defaults


def unheeded(model: Declared, event: Event) -> list[str]:
    """A notice, if this model keeps its own priors where the event's speed or the user's careers might change them."""
    careers = event.bulletin.background.careers
    has_own_careers = careers is not None and not (isinstance(careers, Path) and careers == SHIPPED)
    if is_tailored(model) or not (has_own_careers or (event.format and event.speed != CLASSICAL)):
        return []
    return [
        f"{model.name} keeps its own priors, whatever the speed or the careers. "
        "Those set the defaults of the built-in davidson and ordered only."
    ]


def other_speed(model: Declared, event: Event) -> list[str]:
    """A notice, if priors that were settled on other games suit another speed than this event's."""
    if not is_tailored(model):
        return []
    by_speed = read_estimates().defaults[model.log_weights.__name__]
    mean = model.priors["draws"].values.get("mu")
    if mean is None or isinstance(mean, Prior) or ("draws" in model.chosen and not model.earlier):
        return []
    nearest = min(by_speed, key=lambda speed: abs(by_speed[speed].curve.draws - mean))
    if nearest == event.speed:
        return []
    return [f"The fit's draw rate is that of {nearest} chess, but this event is {event.speed}. Fit it afresh."]


def default_priors(defaults: Defaults, spread: float, wide: bool) -> dict[str, Prior]:
    """For a player of whom nothing is known."""
    widths = {
        "event": defaults.event,
        "form": defaults.wide_form if wide else defaults.form,
        "style": round(float(defaults.style_width(spread)), 2),
    }
    shared = {name: Normal(*numbers) for name, numbers in defaults.shared.items()}
    return shared | {name: Normal(0, width) for name, width in widths.items()}


def _entries(name: str, careers: pd.DataFrame, defaults: Defaults, form: Prior) -> Iterator[Entry]:
    if name == "style":
        means = np.round(defaults.style_carry * careers["style"], 3)
        widths = np.round(defaults.style_width(careers["style_sigma"].to_numpy()), 3)
    else:
        means, widths = np.round(defaults.form_carry * careers["form"], 1), np.full(len(careers), form.values["sigma"])
    for player, mean, width in zip(careers.index, means + 0.0, widths, strict=True):
        yield Entry((player,), Normal(mean, width), inherited=True)


def _by_team_mates(event: Event, known_earlier: Collection[str]) -> Iterator[Entry]:
    """`unrated` is added to the field's median, so it is centred on how far a team's rated players are from that.

    A team with no rating at all is taken to be like those that lack some, if they are several.
    """
    gaps = event.ratings - event.ratings.median()
    squads = [gaps.reindex(list(members)) for members in event.squads.values()] if gaps.hasnans else []
    squads = [own for own in squads if own.hasnans]
    centres = pd.Series([own.mean() for own in squads], dtype=float)
    for own, centre in zip(squads, centres, strict=True):
        if own.count():
            prior = Normal(round(centre), AMONG_TEAM_MATES)
        elif centres.count() >= SEVERAL_TEAMS:
            prior = Normal(round(centres.mean()), round(np.hypot(centres.std(), AMONG_TEAM_MATES)))
        else:
            continue
        for player in own.index[own.isna()].difference(list(known_earlier)):
            yield Entry((player,), prior, inherited=True)
