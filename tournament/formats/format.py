"""What the standings and the simulator ask of a format."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NoReturn

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.results import RESULTS
from halfpoint.system.errors import InputError
from halfpoint.tournament.odds import Odds
from halfpoint.tournament.ranking.cards import ledger
from halfpoint.tournament.ranking.certainty import Race
from halfpoint.tournament.ranking.table import ranked_on_points
from halfpoint.tournament.simulation.plan import Plan

type Prospects = tuple[list[str], dict[str, pd.DataFrame]]  # each player's status, and ways to first by name


@dataclass(frozen=True, eq=False)
class Stages:
    """For a format that ranks players by how far they get, and not on points."""

    places: Mapping[str, int]  # how many each stage has, by its name, from the first to the final
    reached: pd.Series  # the furthest that each player is sure of


@dataclass(frozen=True)
class Format:
    plan: Callable[[Event, Odds], Plan]
    prospects: Callable[[Event], Prospects]
    check: Callable[[Event], None] = lambda event: None  # refuses what it can't play
    # The real standings: from a table of points, one with the final `rank`, and an `order` among equal ranks.
    rank: Callable[[Event, pd.DataFrame, list[str]], pd.DataFrame] = ranked_on_points
    stages: Callable[[Event], Stages] | None = None
    # For the crosstable, by player and round.
    playoff_scores: Callable[[Event], Mapping[tuple[str, int], str]] = lambda event: {}
    pairing_note: str = ""  # how the rounds that are not yet paired are simulated


def unplayable(reason: Callable[[Event], str]) -> Format:
    """A format that has standings, but no forecast."""

    def refuse(event: Event, odds: Odds | None = None) -> NoReturn:
        raise InputError(reason(event))

    return Format(plan=refuse, prospects=refuse, check=refuse)


def exact_prospects(event: Event) -> Prospects:
    """For an event whose remaining pairings are all known."""
    race = Race(ledger(event, with_due=True), event.players, event.rules.scoring)
    listed = race.waiting[["round", "white", "black"]].reset_index(drop=True)
    statuses, paths = [], {}
    for player, name in enumerate(event.players):
        status, ways = race.status(player)
        statuses.append(status)
        if ways is not None:
            paths[name] = listed.assign(result=np.array(RESULTS)[race.outcome[ways]])
            if event.rules.scoring.armageddon:
                paths[name]["armageddon"] = np.array([None, "white", "black", None])[ways]
    return statuses, paths
