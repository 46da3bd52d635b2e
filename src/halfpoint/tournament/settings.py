"""How to simulate, as one record."""

from dataclasses import dataclass, replace

from halfpoint.data.event import Event
from halfpoint.system.errors import unknown, whole_number
from halfpoint.tournament.goals.goal import Goal
from halfpoint.tournament.goals.places import MEDALS
from halfpoint.tournament.goals.table import GOALS

SIMS = 100_000


@dataclass(frozen=True)
class SimSettings:
    sims: int = SIMS
    seed: int = 0
    top: int = 0  # how many places qualify, if any
    goal: str = "title"  # what the order and the views are about

    def __post_init__(self) -> None:
        """Check each setting, and keep it as a plain Python value."""
        object.__setattr__(self, "sims", whole_number("sims", self.sims, 1, 10**10))
        object.__setattr__(self, "seed", whole_number("seed", self.seed, 0, 2**63 - 1))

    @classmethod
    def for_event(cls, event: Event, sims: int, seed: int, top: int | None, goal: str | None) -> "SimSettings":
        """With the event's own `top` and `goal`, where the user gave none. Teams play for three places."""
        field = len(event.as_ranked.players)
        by_rules = event.rules.top if event.rules.top and event.rules.top < field else 0
        usual = by_rules or MEDALS * (event.has_matches and field > MEDALS)
        top = usual if top is None else whole_number("top", top, 1, field)
        if goal is not None and goal not in GOALS:
            raise unknown("goal", goal, GOALS)
        settings = cls(sims, seed, top, goal or ("top" if by_rules else "title"))
        settings.goals(event)  # which refuses a goal that this event can't have
        return settings

    def goals(self, event: Event) -> dict[str, Goal]:
        """By name, all that are counted: the title first, the places that qualify, and the chosen one."""
        top = min(self.top, len(event.as_ranked.players))  # an earlier round may have had fewer players
        names = ("title", *["top"] * bool(top), self.goal)
        return {name: replace(GOALS[name](event, top), name=name) for name in names}
