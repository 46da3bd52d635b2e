"""What the user is told when a model's priors come from earlier games: an earlier fit's, or the players' careers."""

from collections import Counter

import pandas as pd

from halfpoint.data.games import YEAR
from halfpoint.models.building.bound_model import BoundModel
from halfpoint.models.building.model import EarlierFit
from halfpoint.models.priors.axes import APPEARANCE
from halfpoint.system.errors import listing, plural
from halfpoint.system.notices import Notice, Weight

SHARE_OF_A_REPEAT = 0.9  # two events of one field also share some games by name and result, but not so many
FEWEST_REPEATS = 10  # of a part of the games, before their like results are more than an accident


def notices_of(bound: BoundModel, games: pd.DataFrame) -> tuple[Notice, ...]:
    """Say how the priors were come by. `games` are those about to be fitted."""
    model, earlier_fit = bound.model, bound.model.earlier_fit
    of_the_event = model.event_defaults.notices if model.event_defaults else ()
    if earlier_fit is None:
        return of_the_event
    remarks = [
        f"The priors of {model.name} are its posterior in an earlier fit to {plural(len(earlier_fit.games), 'game')}."
    ]
    if overruled := earlier_fit.overruled:
        remarks.append(f"What it learnt of {listing(overruled)} is set aside wherever a prior is stated.")
    notices = [Notice("priors", text, Weight.REMARK) for text in remarks]
    notices += [
        Notice("priors", f"The earlier fit has no {axis} {listing(new, 8)}, so nothing is carried over there.")
        for axis, new in _newcomers(bound, earlier_fit).items()
    ]
    if twice := _seen_twice(earlier_fit.games, games):
        text = (
            f"The earlier fit seems to have seen {plural(twice, 'game')} of these. If so they count twice, and the "
            "odds are too sure."
        )
        notices.append(Notice("priors", text))
    return (*notices, *of_the_event)


def _newcomers(bound: BoundModel, earlier_fit: EarlierFit) -> dict[str, list[str]]:
    """On each axis, the labels that the earlier fit lacks."""
    in_use = {axis for name in bound.structure.inputs for axis in bound.structure.variables[name].dims} - {
        APPEARANCE,
        YEAR,
    }
    known = {axis: set(labels) for axis, labels in earlier_fit.labels.items() if axis in in_use}
    new = {axis: [label for label in bound.design.labels.get(axis, ()) if label not in known[axis]] for axis in known}
    return {axis: labels for axis, labels in new.items() if labels}


def _seen_twice(*tables: pd.DataFrame) -> int:
    """Count the games that are in both tables, unless they are so few as to be an accident."""
    before, now = (Counter(zip(each["white"], each["black"], each["result"], strict=True)) for each in tables)
    pairs_before, pairs_now = (Counter(game[:2] for game in each.elements()) for each in (before, now))
    could_be_twice = max((pairs_before & pairs_now).total(), min(before.total(), now.total(), FEWEST_REPEATS))
    twice = (before & now).total()
    return twice if twice >= SHARE_OF_A_REPEAT * could_be_twice else 0
