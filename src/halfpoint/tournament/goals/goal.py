"""A goal is a function from simulated tournaments to who reached it, with the words and columns that go with it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from halfpoint.data.event import Event
from halfpoint.tournament.formats.format import Prospects
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.goals.proofs import Proofs
from halfpoint.tournament.simulation.tally import Finish

_TAKEN = ("win", "outright", "first_or_shared", "last", "bottom", "outcome", "rank", "reach", "points")


@dataclass(frozen=True)
class Goal:
    name: str
    # Each player's share of the goal in each tournament (player, lane): true or false, or a fraction where it is split.
    reached: Callable[[Finish], np.ndarray]
    words: str  # as in "the chance of ..."
    heading: str  # of its column
    # Where the goal is exactly a finish in so many first places, it can be proved, and a page's script can play for it.
    places: int | None = None
    finish: str = ""  # as in "one way to finish ..."
    once_clinched: str = "in"  # for a narrow column

    def __post_init__(self) -> None:
        if self.name in _TAKEN:
            raise ValueError(f"A forecast has a p_{self.name} already, so give the goal another name.")

    @property
    def chance(self) -> str:
        """The name of the column that has its chance."""
        return "p_win" if self.name == "title" else f"p_{self.name}"

    def column(self, stem: str) -> str:
        """The name of any other column or key: `status` is the title's, and `status_top` is that of `top`."""
        return stem if self.name == "title" else f"{stem}_{self.name}"

    @property
    def status(self) -> str:
        return self.column("status")

    @property
    def swing(self) -> str:
        return self.column("swing")

    @property
    def short_statuses(self) -> dict[str, str]:
        """For a table that has a column for each round."""
        return {"eliminated": "out", "clinched": self.once_clinched}

    def prospects(self, event: Event) -> Prospects:
        """Who has clinched it, who is out of reach of it, and a way there for each of the rest."""
        if self.places is None:
            return ["open"] * len(event.as_ranked.players), {}
        return format_of(event).prospects(event, self.places)

    def is_proved(self, proofs: Proofs, p: float, name: str, points: float | None = None) -> bool:
        """Whether a player's simulated chance of 0 or 1 is certain: on any final score, or on these `points`."""
        return self.places is not None and proofs.within(p, name, self.places, points)
