"""A model's default priors for one event: by its speed, year and kind, its field and its players' careers."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import MAXYEAR
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pandas as pd

from halfpoint.data.careers.draw_rate import doubt_about_speed
from halfpoint.data.careers.estimates import Defaults, Estimates, is_wide, read_estimates
from halfpoint.data.careers.table import SHIPPED
from halfpoint.data.cleaning.spelling import same_people
from halfpoint.data.event import Event
from halfpoint.data.games import PHASE_SPEED
from halfpoint.data.speeds import CLASSICAL, SPEEDS
from halfpoint.models.building.model import EventDefaults, Model
from halfpoint.models.building.speeds import copy_of, with_copies
from halfpoint.models.priors.by_label import Entry
from halfpoint.models.priors.families import Fixed, Normal, Prior
from halfpoint.models.priors.following import Following
from halfpoint.system.errors import InputError, listing
from halfpoint.system.notices import Notice, Weight

AMONG_TEAM_MATES = 130  # a guess at how far a player is from the others' mean, in Elo points
SEVERAL_TEAMS = 5
RAPID_TO_BLITZ = 0.94  # the correlation of a player's form in one event's two parts, from scripts/estimate_carry.py
_OF_A_CAREER = frozenset(("form", "style"))
_OF_THE_DRAW_RATE = frozenset(("draws", "level", "event", "style"))


def with_event_defaults(model: Model, event: Event, estimates: Estimates | None = None) -> Model:
    """Set each prior that follows an estimate to suit this event, unless the user has chosen it."""
    if model.event_defaults or not has_event_defaults(model):
        return model
    estimates = (estimates or read_estimates()).shifted(_year_of(event), event.background.kind)
    wide = is_wide(event.ratings.to_numpy())
    carried = (
        same_people(model.earlier_fit.labels.get("player", ()), event.players).values() if model.earlier_fit else ()
    )
    priors, by_label = dict(model.priors), dict(model.by_label)
    for name, each in model.follows.items():
        if name in model.chosen:
            continue
        if not model.earlier_fit:  # whose own priors lie under its games
            priors[name] = _at_speed(each, event.speed, wide, estimates)
        own = _by_player(each, event, event.speed, estimates, wide)
        if entries := [Entry((who,), prior, inherited=True) for who, prior in own if who not in carried]:
            by_label[name] = (*entries, *by_label.get(name, ()))
    own_model = replace(model, priors=priors, by_label=by_label, event_defaults=_explained(model, event, estimates))
    return _with_faster_speeds(own_model, event, estimates, wide) if event.background.faster else own_model


def _with_faster_speeds(model: Model, event: Event, estimates: Estimates, wide: bool) -> Model:
    """A prior that the user has chosen is shared by all speeds, and so is the strength of an unrated player."""
    if model.earlier_fit:
        raise InputError(f"An earlier fit is of one speed, so it can't be the prior for all of {event.name}.")
    copied = {
        name: each for name, each in model.follows.items() if name not in model.chosen and each.estimate != "unrated"
    }
    model = with_copies(model, copied, event.background.faster)
    priors, by_label = dict(model.priors), dict(model.by_label)

    def priors_at(following: Following, speed: str) -> dict[str, Prior]:
        """By player, with the usual one under ""."""
        return {
            "": _at_speed(following, speed, wide, estimates),
            **dict(_by_player(following, event, speed, estimates, wide)),
        }

    for slower, speed in pairwise((event.speed, *event.background.faster)):
        priors[copy_of("carry", speed)] = Fixed(carry := _carry(slower, speed, estimates, wide))
        for name, following in copied.items():
            own = priors_at(following, speed)
            if following.estimate == "form":
                own = {
                    who: _left_open(own[who], earlier, carry) for who, earlier in priors_at(following, slower).items()
                }
            priors[copy_of(name, speed)] = own.pop("").over(following.declared.dims)
            if own:
                by_label[copy_of(name, speed)] = tuple(
                    Entry((who,), prior, inherited=True) for who, prior in own.items()
                )
    return replace(model, priors=priors, by_label=by_label)


def _carry(slower: str, speed: str, estimates: Estimates, wide: bool) -> float:
    """The points of form at this speed that one at the slower brings. From classical chess it is a guess."""
    if slower == CLASSICAL:
        return 1.0
    then, now = (_estimated(estimates.defaults["davidson"][each], 0, wide)["form"][1] for each in (slower, speed))
    return round(RAPID_TO_BLITZ * now / then, 3)


def _left_open(form: Prior, earlier: Prior, carry: float) -> Prior:
    """The prior of what must be added to the carried form, for the sum to have the prior `form`."""
    (mean, width), (earlier_mean, earlier_width) = (
        (each.values["mu"], each.values["sigma"]) for each in (form, earlier)
    )
    left = max(width**2 - (carry * earlier_width) ** 2, (0.1 * width) ** 2) ** 0.5
    return Normal(round(float(mean - carry * earlier_mean), 1) + 0.0, round(float(left), 1))


def _year_of(event: Event) -> int | None:
    """With no date, an event that has games to come is of the latest year, and a finished one may be of any."""
    background = event.background
    if background.began:
        return background.began.year
    return None if background.is_over else MAXYEAR


def _explained(model: Model, event: Event, estimates: Estimates) -> EventDefaults:
    """Say where the defaults came from, and whether the games bear them out."""
    replaced = {each.estimate for name, each in model.follows.items() if name in model.chosen}
    by_career = [n for n, each in model.follows.items() if n not in model.chosen and each.estimate in _OF_A_CAREER]
    notices, doubt = list(event.career_notices if by_career else ()), ""
    if by_career and replaced & _OF_A_CAREER and len(event.careers):
        text = f"They set the priors of {listing(by_career)} alone, since yours replaces the other."
        notices.append(Notice("careers", text, Weight.REMARK))
    if model.earlier_fit:
        notices += other_speed(model, event)
    if _draws_of(model) and not replaced & _OF_THE_DRAW_RATE:
        if not event.as_read.truth:  # the draws of simulated games follow their own true values
            doubt = doubt_about_speed(_at_its_speed(event), event.speed, event.careers, estimates)
        if not event.background.speed:
            text = "Nothing says how fast these games are, so the priors are classical. If not, give --speed."
            notices.append(Notice("speed", text))
    return EventDefaults(tuple(notices), Notice("speed", doubt, Weight.CAUTION) if doubt else None)


def _at_its_speed(event: Event) -> pd.DataFrame:
    return event.games[event.games[PHASE_SPEED] == event.speed] if event.background.faster else event.games


def has_event_defaults(model: Model) -> bool:
    return bool(model.follows)


def unheeded(model: Model, event: Event) -> list[Notice]:
    """A notice, if this model keeps its own priors where the event's speed or the user's careers might change them."""
    careers = event.as_read.background.careers
    has_own_careers = careers is not None and not (isinstance(careers, Path) and careers == SHIPPED)
    if has_event_defaults(model) or not (has_own_careers or (event.format and event.speed != CLASSICAL)):
        return []
    text = (
        f"{model.name} keeps its own priors, whatever the speed or the careers. "
        "A model says which of them follow those with @model(follows=[...]), as davidson does."
    )
    return [Notice("priors", text)]


def other_speed(model: Model, event: Event) -> list[Notice]:
    """A notice, if priors that were settled on other games suit another speed than this event's."""
    if not (name := _draws_of(model)):
        return []
    mean = model.priors[name].values.get("mu")
    if mean is None or isinstance(mean, Prior) or (name in model.chosen and not model.earlier_fit):
        return []
    following = model.follows[name]
    nearest = min(SPEEDS, key=lambda speed: abs(_draw_rates_at(following, speed) - mean).min())
    if nearest == event.speed:
        return []
    text = f"The fit's draw rate is that of {nearest} chess, but this event is {event.speed}. Fit it afresh."
    return [Notice("speed", text)]


def _draw_rates_at(following: Following, speed: str) -> np.ndarray:
    """The centres that this prior has by default, in any year and any kind of event."""
    estimates = read_estimates()
    shifts, usual = estimates.defaults[following.table][speed].shifts, _at_speed(following, speed, False, estimates)
    cases = product([None, *shifts.years], ["", *shifts.kinds])
    return usual.values["mu"] + np.array([shifts.of("draws", year, kind)[0] for year, kind in cases])


def _draws_of(model: Model) -> str:
    """The name of the prior that follows the draw rate, if any does."""
    return next((name for name, each in model.follows.items() if each.estimate == "draws"), "")


def _estimated(defaults: Defaults, spread: float, wide: bool) -> dict[str, tuple[float, float]]:
    """The mean and the width of each estimate, for a player of whom nothing is known."""
    return {
        **defaults.shared,
        "event": (0, defaults.event),
        "form": (0, defaults.wide_form if wide else defaults.form),
        "style": (0, round(float(defaults.style_width(spread)), 2)),
    }


def _at_speed(following: Following, speed: str, wide: bool, estimates: Estimates) -> Prior:
    estimated = _estimated(estimates.defaults[following.table][speed], estimates.careers.spread, wide)
    if following.estimate not in estimated:
        return following.declared
    return _moved(following, *estimated[following.estimate]).over(following.declared.dims)


def _moved(following: Following, mean: float, width: float) -> Prior:
    """The declared prior, moved and stretched as far as this estimate is from the classical one.

    So a prior that is declared as the classical estimate becomes this one, and an edit to it carries over.
    """
    shipped, declared = read_estimates(), following.declared.values
    classical = _estimated(shipped.defaults[following.table][CLASSICAL], shipped.careers.spread, False)
    usual_mean, usual_width = classical[following.estimate]
    mean, width = declared["mu"] - usual_mean + mean, declared["sigma"] / usual_width * width
    return Normal(float(f"{mean:.6g}"), float(f"{width:.6g}"))


def _by_player(
    following: Following, event: Event, speed: str, estimates: Estimates, wide: bool
) -> Iterator[tuple[str, Prior]]:
    """The priors of those players of whom something is known."""
    defaults = estimates.defaults[following.table][speed]
    if following.estimate == "unrated":
        yield from _by_team_mates(event)
    elif following.estimate in _OF_A_CAREER:
        numbers = _styles(event, defaults) if following.estimate == "style" else _forms(event, defaults, wide)
        for player, mean, width in numbers.itertuples():
            yield player, _moved(following, mean + 0.0, width)


def _styles(event: Event, defaults: Defaults) -> pd.DataFrame:
    careers = event.careers
    means, widths = defaults.style_carry * careers["style"], defaults.style_width(careers["style_sigma"].to_numpy())
    return pd.DataFrame({"mean": means, "width": widths}).round(3)


def _forms(event: Event, defaults: Defaults, wide: bool) -> pd.DataFrame:
    """A rating that was taken from a career adds its doubt to the width."""
    known = event.careers["form"]
    players = [name for name in event.players if name in known.index or name in event.rating_doubts]
    doubts = np.array([event.rating_doubts.get(name, 0) for name in players])
    means = defaults.form_carry * known.reindex(players).fillna(0)
    return pd.DataFrame(
        {"mean": means, "width": np.hypot(defaults.wide_form if wide else defaults.form, doubts)}
    ).round(1)


def _by_team_mates(event: Event) -> Iterator[tuple[str, Prior]]:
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
        yield from ((player, prior) for player in sorted(own.index[own.isna()]))
