"""A user's own goal: a function from the Dataset of simulated tournaments to who reached it in each."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from halfpoint.data.event import Event
from halfpoint.system.errors import InputError
from halfpoint.tournament.goals.goal import Goal
from halfpoint.tournament.goals.short_forms import NAME
from halfpoint.tournament.outcomes.dataset import AsDataset
from halfpoint.tournament.simulation.tally import Finish

_EXAMPLE = "as `lambda t: t.points >= 7` does"
_WHAT_MAY_LACK = (
    "A prize needs the event's prizes, and a norm needs the players' titles and federations. "
    "Write t['rank'], as t.rank is a method of xarray's."
)


def goal_from_function(function: Callable[[Any], Any], event: Event, others: Sequence[Goal]) -> Goal:
    """The Dataset has a variable for each of the `others`. A function that has a name lends it to the goal."""
    as_dataset, name = AsDataset(event, others), getattr(function, "__name__", "")
    words = name.replace("_", " ").strip() if name.isidentifier() else ""

    def reached(finish: Finish) -> np.ndarray:
        tournaments = as_dataset(finish)
        if not event.rules.prizes:
            tournaments = tournaments.drop_vars("prize")
        try:
            answer = function(tournaments)
        except (AttributeError, KeyError, TypeError) as error:
            error.add_note(f"A goal of this event can use {', '.join(map(str, tournaments))}. {_WHAT_MAY_LACK}")
            raise
        return _shares(answer, tournaments["points"])

    return Goal(NAME, reached, words or "the goal", words.capitalize() or "Goal", reads_games=True, asked="function")


def _shares(answer: Any, points: Any) -> np.ndarray:
    """An answer for some players leaves the others out, and one for the whole tournament holds for everyone."""
    import xarray as xr

    if isinstance(answer, np.ndarray) and answer.shape == points.shape:
        answer = points.copy(data=answer)
    if not isinstance(answer, xr.DataArray) or "sim" not in answer.dims or set(answer.dims) - {"sim", "player"}:
        found = f"the axes {answer.dims}" if isinstance(answer, xr.DataArray) else type(answer).__name__
        raise InputError(f"A goal must give true or false by sim and player, {_EXAMPLE}, and not {found}.")
    if answer.sizes["sim"] != points.sizes["sim"]:
        raise InputError("A goal must give an answer for every sim, so it can't drop any.")
    if "player" in answer.coords:
        answer = answer if "player" in answer.dims else answer.expand_dims("player")
        answer = answer.reindex(player=points["player"], fill_value=False)
    shares = answer.broadcast_like(points).transpose("player", "sim").to_numpy()
    if shares.dtype.kind not in "biuf" or not ((shares >= 0) & (shares <= 1)).all():
        raise InputError(f"A goal must give true or false, {_EXAMPLE}, or else a share from 0 to 1.")
    return shares
