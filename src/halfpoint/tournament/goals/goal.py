"""What a forecast's views are about: the title, or one of the places that qualify."""

from dataclasses import dataclass, replace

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
    heading: str  # of its column

    @property
    def is_title(self) -> bool:
        return self.name == "title"

    @property
    def short_statuses(self) -> dict[str, str]:
        """For a table that has a column for each round."""
        return {"eliminated": "out", "clinched": "won" if self.is_title else "in"}


TITLE = Goal("title", 1, "p_win", "status", "swing", "the title", "Title")
MEDALS = 3


def in_the_top(places: int) -> Goal:
    return Goal("top", places, "p_top", "status_top", "swing_top", f"a place in the top {places}", f"Top {places}")


def goals_of(event: Event, top: int) -> list[Goal]:
    """The title; and a place in the `top`, if there is one. In a Swiss, teams play for medals."""
    title, place = TITLE, in_the_top(top)
    if event.has_matches and event.format == "swiss":
        title = replace(title, words="gold", heading="Gold")
        place = replace(place, words="a medal", heading="Medal") if top == MEDALS else place
    return [title, place] if top else [title]


def top_and_goal(event: Event, top: int | None, goal: str | None) -> tuple[int, Goal]:
    """How many places qualify, or 0; and the goal, which is one of them wherever the rules give their number."""
    field = len(event.as_ranked.players)
    by_rules = event.rules.top if event.rules.top and event.rules.top < field else 0
    usual = by_rules or MEDALS * (event.has_matches and field > MEDALS)
    top = usual if top is None else whole_number("top", top, 1, field)
    if goal not in (None, "title", "top"):
        raise unknown("goal", goal, ("title", "top"))
    if goal == "top" and not top:
        raise InputError("The rules don't say how many places qualify. Give --top K with --goal top.")
    return top, goals_of(event, top)[goal == "top" or (goal is None and bool(by_rules))]
