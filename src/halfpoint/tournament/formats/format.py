"""What the standings and the simulator ask of a format."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats.playoff import Verdict
from halfpoint.data.ledger import ledger
from halfpoint.data.results import RESULTS
from halfpoint.system.errors import InputError
from halfpoint.tournament.odds import Odds
from halfpoint.tournament.ranking.certainty import CLINCHED, ELIMINATED, OPEN, Race
from halfpoint.tournament.ranking.table import playoff_for_first, ranked_on_points
from halfpoint.tournament.simulation.plan import Plan
from halfpoint.tournament.simulation.tally import Spans

type Prospects = tuple[list[str], dict[str, pd.DataFrame]]  # each player's status, and ways there by name


@dataclass(frozen=True, eq=False)
class Stages:
    """For a format that ranks players by how far they get, and not on points."""

    places: Mapping[str, int]  # how many each stage has, by its name, from the first to the final
    reached: pd.Series  # the furthest that each player is sure of
    in_reach: Mapping[str, tuple[int, int]]  # the best and the worst place that each may still take, or share

    def in_reach_without(self, passed_over: Collection[str]) -> dict[str, tuple[int, int]]:
        """The same, where these players take no place. Each may end ahead, or is sure to end no lower."""
        others = [self.in_reach[name] for name in passed_over]
        return {
            name: (best - sum(own < best for own, _ in others), worst - sum(own <= worst for _, own in others))
            for name, (best, worst) in self.in_reach.items()
        }


@dataclass(frozen=True)
class Format:
    plan: Callable[[Event, Odds], Plan]
    prospects: Callable[[Event, int, Collection[str]], Prospects]  # for so many places, which pass over these names
    race: Callable[[Event], Race] | None = None  # for a format that ranks on points
    check: Callable[[Event], None] = lambda event: None  # refuses what it can't play
    # The real standings: from a table of points, one with the final `rank`, and an `order` among equal ranks.
    rank: Callable[[Event, pd.DataFrame], pd.DataFrame] = ranked_on_points
    stages: Callable[[Event], Stages] | None = None
    spans: Callable[[Event], Spans] | None = None  # as they stand, for a format whose `Finish` has them
    # For the crosstable, by player and round.
    playoff_scores: Callable[[Event], Mapping[tuple[str, int], str]] = lambda event: {}
    # Where the play-off between two players stands, if one is due now.
    playoff: Callable[[Event, set[str]], Verdict | None] = playoff_for_first
    # Whether a round's games are over, but not the armageddons or play-offs that belong to it.
    awaits_deciders: Callable[[Event], bool] = lambda event: _awaits_armageddons(event)
    # Each draw's log-likelihood of whatever is assumed of the event, beyond the results of single games.
    evidence: Callable[[Event, Odds], np.ndarray] = lambda event, odds: np.zeros(odds.size)
    can_be_replayed: bool = False  # whether a page's script can play the rest
    pairing_note: str = ""  # how the rounds that are not yet paired are simulated


def unplayable(reason: Callable[[Event], str], **more: Any) -> Format:
    """A format that has standings, but no forecast."""

    def refuse(event: Event, *more: object) -> NoReturn:
        raise InputError(reason(event))

    return Format(plan=refuse, prospects=refuse, check=refuse, **more)


def on_points(plan: Callable[[Event, Odds], Plan], race: Callable[[Event], Race], **more: Any) -> Format:
    def prospects(event: Event, top: int, passed_over: Collection[str]) -> Prospects:
        return _prospects_in(race(event).without(map(event.players.index, passed_over)), event, top)

    return Format(plan, prospects, race, **more)


def prospects_by_stages(stages: Stages, event: Event, top: int, passed_over: Collection[str]) -> Prospects:
    ranges = map(stages.in_reach_without(passed_over).__getitem__, event.players)
    return [CLINCHED if worst <= top else ELIMINATED if best > top else OPEN for best, worst in ranges], {}


def listed_race(event: Event) -> Race:
    """For an event whose remaining pairings are all known."""
    return Race(ledger(event, with_due=True), event.players, event.rules.scoring)


def _awaits_armageddons(event: Event) -> bool:
    if not event.rules.scoring.armageddon:
        return False
    games = ledger(event)
    return bool((games["waiting"] & (games["status"] != "pending")).any())


def _prospects_in(race: Race, event: Event, top: int) -> Prospects:
    listed = race.waiting[["round", "white", "black"]].reset_index(drop=True)
    statuses, paths = [], {}
    for player, name in enumerate(event.players):
        status, ways = race.status(player, top)
        statuses.append(status)
        if ways is not None and not race.unpaired.any():
            paths[name] = listed.assign(result=np.array(RESULTS)[race.outcome[ways]])
            if event.rules.scoring.armageddon:
                paths[name]["armageddon"] = np.array([None, "white", "black", None])[ways]
    return statuses, paths
