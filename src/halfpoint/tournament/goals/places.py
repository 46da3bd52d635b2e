"""The goals that are places in the final standings. In a Swiss between teams, those are medals."""

from dataclasses import replace
from functools import partial

import numpy as np

from halfpoint.data.event import Event
from halfpoint.system.errors import InputError
from halfpoint.tournament.goals.goal import QUALIFYING, Goal
from halfpoint.tournament.ranking.places import share_within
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
    goal = Goal("top", partial(share_of_places, top), words, heading, places=top, finish=f"in the top {top}")
    players = event.as_ranked.players
    if not (passed_over := tuple(name for name in event.rules.ineligible if name in players)):
        return goal
    return replace(
        goal,
        reached=partial(share_of_eligible_places, top, ~np.isin(players, passed_over)),
        words="the qualifying place" if top == 1 else f"one of the {top} qualifying places",
        heading=QUALIFYING,
        finish="in a qualifying place",
        passed_over=passed_over,
    )


def as_qualifying(goal: Goal) -> Goal:
    """The top places, in a fan's words."""
    if goal.name != "top" or goal.heading in (QUALIFYING, "Medal"):
        return goal
    return replace(goal, words=f"qualifying (top {goal.places})", heading=QUALIFYING)


def share_of_places(places: int, finish: Finish) -> np.ndarray:
    """Players whom no rule separates split their places: three who are level for two get 2/3 each."""
    return share_within(places, finish.place, finish.sharers)


def share_of_eligible_places(places: int, is_eligible: np.ndarray, finish: Finish) -> np.ndarray:
    place, sharers = finish.place.copy(), finish.sharers.copy()
    for passed_over in finish.place[~is_eligible]:
        place -= passed_over < finish.place
        sharers -= passed_over == finish.place
    place[~is_eligible] = places
    return share_within(places, place, sharers)


def _has_medals(event: Event) -> bool:
    return event.has_matches and event.format == "swiss"
