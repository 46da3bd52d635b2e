"""What the simulator asks of a format."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.results import OUTCOMES
from halfpoint.tournament.odds import Odds
from halfpoint.tournament.ranking.cards import ledger
from halfpoint.tournament.ranking.certainty import Race
from halfpoint.tournament.simulation.pending import Pending

BATCHES = 40

type Prospects = tuple[list[str], dict[str, pd.DataFrame]]  # each player's status, and ways to first by name


@dataclass(frozen=True)
class Finish:
    """How some simulated tournaments ended. Each has a lane, the last axis."""

    points: np.ndarray  # (player, lane), in the scoring's units
    place: np.ndarray  # (player, lane): how many players finished strictly ahead, after every rule
    playoff: np.ndarray  # (lane,): whether first place needed one
    next_round: np.ndarray  # (game, lane): the outcomes of the games in `Pending.next`


@dataclass(frozen=True)
class Plan:
    pending: Pending
    draws: int  # how many posterior draws it can use
    most_points: int
    width: int  # roughly how many numbers one tournament takes to hold
    play: Callable[[np.ndarray, np.random.Generator], Finish]  # given each lane's posterior draw
    kernels: bool = True  # whether those for fixed pairings will serve
    on_points: bool = True  # or else the winner alone counts as first


@dataclass(frozen=True)
class Format:
    plan: Callable[[Event, Odds], Plan]
    prospects: Callable[[Event], Prospects]
    check: Callable[[Event], None] = lambda event: None  # refuses what it can't play


def exact_prospects(event: Event) -> Prospects:
    """For an event whose remaining pairings are all known."""
    race = Race(ledger(event, with_due=True), event.players, event.rules.scoring)
    listed = race.waiting[["round", "white", "black"]].reset_index(drop=True)
    statuses, paths = [], {}
    for player, name in enumerate(event.players):
        status, ways = race.status(player)
        statuses.append(status)
        if ways is not None:
            paths[name] = listed.assign(result=np.array(OUTCOMES)[race.outcome[ways]])
            if event.rules.scoring.armageddon:
                paths[name]["armageddon"] = np.array([None, "white", "black", None])[ways]
    return statuses, paths
