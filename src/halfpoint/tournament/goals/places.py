"""The goals that are places in the final standings. In a Swiss between teams, those are medals."""

from functools import partial

import numpy as np

from halfpoint.data.event import Event
from halfpoint.system.errors import InputError
from halfpoint.tournament.goals.goal import Goal
from halfpoint.tournament.simulation.tally import Finish

MEDALS = 3


def title(event: Event, top: int) -> Goal:
    words, heading = ("gold", "Gold") if _has_medals(event) else ("the title", "Title")
    return Goal("title", partial(share_of_places, 1), words, heading, places=1, finish="first", once_clinched="won")


def top_places(event: Event, top: int) -> Goal:
    if not top:
        raise InputError("The rules don't say how many places qualify. Give --top K with --goal top.")
    is_a_medal = _has_medals(event) and top == MEDALS
    words, heading = ("a medal", "Medal") if is_a_medal else (f"a place in the top {top}", f"Top {top}")
    return Goal("top", partial(share_of_places, top), words, heading, places=top, finish=f"in the top {top}")


def share_of_places(places: int, finish: Finish) -> np.ndarray:
    """Players whom no rule separates split their places: three who are level for two get 2/3 each."""
    shares, within = np.zeros(finish.place.shape), finish.place < places
    shares[within] = np.minimum((places - finish.place[within]) / finish.sharers[within], 1)
    return shares


def _has_medals(event: Event) -> bool:
    return event.has_matches and event.format == "swiss"
