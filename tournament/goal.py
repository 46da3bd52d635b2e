"""What a forecast's views are about: the title, or one of the places that qualify."""

from dataclasses import dataclass

from halfpoint.data.event import Event
from halfpoint.system.errors import InputError, unknown, whole_number


@dataclass(frozen=True)
class Goal:
    name: str
    places: int
    chance: str  # the columns that hold it
    status: str
    swing: str
    words: str  # as in "the chance of ..."


TITLE = Goal("title", 1, "p_win", "status", "swing", "the title")


def in_the_top(places: int) -> Goal:
    return Goal("top", places, "p_top", "status_top", "swing_top", f"a place in the top {places}")


def top_and_goal(event: Event, top: int | None, goal: str | None) -> tuple[int, Goal]:
    """How many places qualify, or 0; and the goal, which is one of them wherever the rules give their number."""
    by_rules = event.rules.top if event.rules.top and event.rules.top < len(event.players) else 0
    top = by_rules if top is None else whole_number("top", top, 1, len(event.players))
    if goal not in (None, "title", "top"):
        raise unknown("goal", goal, ("title", "top"))
    if goal == "top" and not top:
        raise InputError("The rules don't say how many places qualify. Give --top K with --goal top.")
    return top, in_the_top(top) if goal == "top" or (goal is None and by_rules) else TITLE
