"""What is said when a model's priors come from earlier games: an earlier fit's, or the players' careers."""

from collections import Counter

import pandas as pd

from halfpoint.models.building.bound_model import BoundModel
from halfpoint.system.errors import listing, plural

SHARE_OF_A_REPEAT = 0.9  # two events of one field also share some games by name and result, but not so many
FEWEST_REPEATS = 10  # of a part of the games, before their like results are more than an accident


def notices_of(bound: BoundModel, games: pd.DataFrame) -> tuple[str, ...]:
    """`games` are those about to be fitted."""
    model, earlier = bound.model, bound.model.earlier
    of_the_event = model.event_defaults.notices if model.event_defaults else ()
    if earlier is None:
        return of_the_event
    notices = [
        f"The priors of {model.name} are its posterior in an earlier fit to {plural(len(earlier.games), 'game')}."
    ]
    if earlier.overruled:
        notices.append(f"What it learnt of {listing(earlier.overruled)} is set aside wherever a prior is stated.")
    notices += [
        f"The earlier fit has no {axis} {listing(new, 8)}, so nothing is carried over there."
        for axis, new in _newcomers(bound).items()
    ]
    before, now = (
        Counter(zip(each["white"], each["black"], each["result"], strict=True)) for each in (earlier.games, games)
    )
    pairs_before, pairs_now = (Counter(game[:2] for game in each.elements()) for each in (before, now))
    could_be_twice = max((pairs_before & pairs_now).total(), min(before.total(), now.total(), FEWEST_REPEATS))
    if (twice := (before & now).total()) and twice >= SHARE_OF_A_REPEAT * could_be_twice:
        notices.append(
            f"The earlier fit seems to have seen {plural(twice, 'game')} of these. If so they count twice, and the "
            "odds are too sure."
        )
    return (*notices, *of_the_event)


def _newcomers(bound: BoundModel) -> dict[str, list[str]]:
    """On each axis, the labels that the earlier fit said nothing of."""
    earlier, newcomers = bound.model.earlier, {}
    in_use = {axis for name in bound.structure.inputs for axis in bound.structure.variables[name].dims}
    for axis, known in earlier.labels.items() if earlier else ():
        if axis in in_use:
            matched = set(known)
            newcomers[axis] = [label for label in bound.design.labels.get(axis, ()) if label not in matched]
    return {axis: labels for axis, labels in newcomers.items() if labels}
