"""How to simulate, as one record."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from halfpoint.data.event import Event
from halfpoint.system.errors import InputError, whole_number
from halfpoint.tournament.goals.goal import Goal
from halfpoint.tournament.goals.places import MEDALS
from halfpoint.tournament.goals.table import GOALS

SIMS = 100_000


type GoalAsked = str | Callable[[Any], Any]  # a name, a short form, or a function of the simulated tournaments


@dataclass(frozen=True)
class SimSettings:
    sims: int = SIMS
    seed: int = 0
    top: int = 0  # how many places qualify, if any
    goal: GoalAsked = "title"  # what the order and the views are about

    def __post_init__(self) -> None:
        """Check each setting, and keep it as a plain Python value."""
        object.__setattr__(self, "sims", whole_number("sims", self.sims, 1, 10**10))
        object.__setattr__(self, "seed", whole_number("seed", self.seed, 0, 2**63 - 1))

    @classmethod
    def for_event(cls, event: Event, sims: int, seed: int, top: int | None, goal: GoalAsked | None) -> "SimSettings":
        """With the event's own `top` and `goal`, where the user gave none. Teams play for three places."""
        field, passes_down = len(event.as_ranked.players), bool(event.rules.ineligible)
        by_rules = event.rules.top if event.rules.top and event.rules.top < field else 0
        usual = by_rules or MEDALS * (event.has_matches and field > MEDALS) or int(passes_down)
        top = usual if top is None else whole_number("top", top, 1, field)
        if not (goal is None or isinstance(goal, str) or callable(goal)):
            raise InputError(f"A goal is text such as 'points>=7', or a function, not {type(goal).__name__}.")
        settings = cls(sims, seed, top, ("top" if by_rules or passes_down else "title") if goal is None else goal)
        settings.goals(event)  # which refuses a goal that this event can't have
        return settings

    @property
    def goal_name(self) -> str:
        return self.goal if isinstance(self.goal, str) and self.goal in GOALS else "goal"

    @property
    def can_be_cached(self) -> bool:
        """What a user's function depends on can't be told."""
        return isinstance(self.goal, str)

    def goals(self, event: Event) -> dict[str, Goal]:
        """By name, all that are counted: the title first, the places that qualify, and the chosen one."""
        top = min(self.top, len(event.as_ranked.players))  # an earlier round may have had fewer players
        names = ("title", *["top"] * bool(top), *([self.goal_name] if self.goal_name in GOALS else []))
        goals = {name: replace(GOALS[name](event, top), name=name) for name in names}
        if self.goal_name in goals:
            return goals
        from halfpoint.tournament.goals.function import goal_from_function  # which few forecasts need to load
        from halfpoint.tournament.goals.short_forms import goal_from_text

        if isinstance(self.goal, str):
            return goals | {self.goal_name: goal_from_text(self.goal, event)}
        return goals | {self.goal_name: goal_from_function(self.goal, event, list(goals.values()))}

    def chosen(self, event: Event) -> Goal:
        return self.goals(event)[self.goal_name]
