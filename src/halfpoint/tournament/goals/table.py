"""The goals by name. Each entry makes one for an event, given how many of its places qualify, or 0."""

from collections.abc import Callable

from halfpoint.data.event import Event
from halfpoint.tournament.goals.goal import Goal
from halfpoint.tournament.goals.places import title, top_places

GOALS: dict[str, Callable[[Event, int], Goal]] = {
    "title": title,
    "top": top_places,
}
