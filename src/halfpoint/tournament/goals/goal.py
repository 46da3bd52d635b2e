"""A goal is a function from simulated tournaments to who reached it, with the words and columns that go with it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.system.notices import Notice
from halfpoint.tournament.formats.format import Prospects
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.goals.proofs import Proofs
from halfpoint.tournament.ranking.certainty import CLINCHED, ELIMINATED, INELIGIBLE, OPEN
from halfpoint.tournament.simulation.tally import Finish

QUALIFYING = "Qualifying"  # the heading of places that qualify
_TAKEN = ("win", "outright", "first_or_shared", "last", "bottom", "outcome", "rank", "reach", "points", "norm")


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
    passed_over: tuple[str, ...] = ()  # those who can't have it. Its places pass down over them
    # For a goal that is no place: each player's status, as far as it is proved.
    statuses: Callable[[Event], list[str]] | None = None
    reads_games: bool = False  # whether it needs a `Finish`'s single games
    asked: str = ""  # how the user wrote it, if not by its name
    notices: tuple[Notice, ...] = ()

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
    def short(self) -> str:
        """Its heading, within a sentence."""
        return self.heading if self.heading[:2].isupper() else self.heading.lower()

    @property
    def status(self) -> str:
        return self.column("status")

    @property
    def swing(self) -> str:
        return self.column("swing")

    @property
    def short_statuses(self) -> dict[str, str]:
        """For a table that has a column for each round."""
        return {ELIMINATED: "out", CLINCHED: self.once_clinched, INELIGIBLE: "-"}

    def prospects(self, event: Event) -> Prospects:
        """Who has clinched it, who is out of reach of it, and a way there for each of the rest."""
        players, paths = event.as_ranked.players, dict[str, pd.DataFrame]()
        if self.places is None:
            statuses = self.statuses(event) if self.statuses else [OPEN] * len(players)
        else:
            statuses, paths = format_of(event).prospects(event, self.places, self.passed_over)
        passed_over = set(self.passed_over)
        return [INELIGIBLE if name in passed_over else own for name, own in zip(players, statuses, strict=True)], paths

    def is_proved(self, proofs: Proofs, p: float, name: str, points: float | None = None) -> bool:
        """Whether a player's simulated chance of 0 or 1 is certain: on any final score, or on these `points`."""
        if name in self.passed_over:
            return True
        return self.places is not None and proofs.within(p, name, self.places, points, self.passed_over)


def status_words(goal: Goal) -> dict[str, str]:
    """For readers. Each names its goal, since a team that is out of the race for gold may still win a medal."""
    if goal.heading == QUALIFYING:
        return {CLINCHED: "qualified", ELIMINATED: "can't qualify", INELIGIBLE: "can't qualify"}
    if goal.places is None:
        return {CLINCHED: f"{goal.short}: yes", ELIMINATED: f"{goal.short}: no", INELIGIBLE: f"{goal.short}: n/a"}
    sure = f"{goal.short} won" if goal.places == 1 else f"{goal.short} sure"
    return {CLINCHED: sure, ELIMINATED: f"no {goal.short}", INELIGIBLE: f"no {goal.short}"}
