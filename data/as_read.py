"""`EventAsRead`: all that a source says of an event, and nothing that has been worked out from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.basis import Sources
from halfpoint.data.games import SCORING, end_to_end, last_round, seat_numbers, seats
from halfpoint.data.reading.true_values import Truth
from halfpoint.data.rules import Rules, Shape
from halfpoint.data.squads import Squads
from halfpoint.system.errors import InputError, unknown
from halfpoint.system.notices import Notice

WITHDRAWAL_RULES = ("fide", "annul", "forfeit", "ignore")


@dataclass(frozen=True, eq=False)
class Background:
    speed: str = ""  # if anything says
    faster: tuple[str, ...] = ()  # the other speeds of an event that has several, slowest first
    began: date | None = None  # at the earliest
    kind: str = ""  # the catalogue's, if it is a known event
    careers: Path | pd.DataFrame | None = None
    fide_ids: Mapping[str, str] = field(default_factory=dict)  # besides those in the games
    births: Mapping[str, int] = field(default_factory=dict)
    credentials: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by trait, and then by entrant
    rating_doubts: Mapping[str, float] = field(default_factory=dict)  # in Elo points, of ratings taken from careers
    is_over: bool | None = None  # for an event that was cut, or a part of one: whether the whole of it is


@dataclass(frozen=True)
class Seeding:
    """What was drawn before the first game of a Swiss, a knockout or a team event."""

    numbered: bool = False  # whether the roster is in the order of a Swiss's starting numbers
    white_first: bool | None = None  # the top seed's colour in round 1, if known
    bracket: tuple[str, ...] = ()
    squads: Squads = field(default_factory=Squads)
    unsettled: str = ""  # why a knockout has no bracket, or a team event no matches


@dataclass(frozen=True)
class Withdrawals:
    rule: str | None = None  # if the user gives one. Otherwise it is FIDE's, for whoever has surely left
    named: tuple[str, ...] = ()  # whom the user says has left
    absence: float | None = None  # the share of a win, for a round of a Swiss that lists nothing for a player
    # Looking back: whether a player had left, where the later rounds show it. It only answers a question about them.
    in_the_end: Mapping[str, bool] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.rule not in (None, *WITHDRAWAL_RULES):
            raise unknown("withdrawal rule", self.rule, WITHDRAWAL_RULES)
        if self.absence not in (None, 0, 0.5, 1):
            raise InputError(f"absence is a share of a win: 0, 0.5 or 1, not {self.absence!r}.")


@dataclass(frozen=True, eq=False)
class EventAsRead:
    name: str
    roster: tuple[str, ...]
    games: pd.DataFrame  # those that the source lists
    shape: Shape = field(default_factory=Shape)
    rules: Rules = field(default_factory=Rules)
    notices: tuple[Notice, ...] = ()
    stated_ratings: Mapping[str, float] = field(default_factory=dict)
    stated_rapid_ratings: Mapping[str, float] = field(default_factory=dict)
    withdrawals: Withdrawals = field(default_factory=Withdrawals)
    seeding: Seeding = field(default_factory=Seeding)
    background: Background = field(default_factory=Background)
    truth: Truth | None = None  # if the results are simulated
    history: pd.DataFrame | None = None  # the games of earlier events, for a model that follows players over the years
    is_whole: bool = False  # whether the games are already the whole schedule
    sources: Sources = field(default_factory=dict)
    is_collection: bool = True  # unless the games are one event's, as a source gives them

    @cached_property
    def reached(self) -> int:
        """The last round that has a result."""
        games = self.games
        scored = [each.round for each in self.seeding.squads.fixtures if each.away and each.halves]
        return max([last_round(games[games["status"].isin(("played", "unplayed")) & (games["black"] != "")]), *scored])

    @cached_property
    def ratings(self) -> pd.Series:
        """By name: as stated, or else the median over the player's games."""
        medians = median_ratings(self.games)
        if not self.stated_ratings:
            return medians
        return pd.Series(dict(self.stated_ratings), dtype=float).combine_first(medians)

    @cached_property
    def rapid_ratings(self) -> Mapping[str, float]:
        """As stated; or else from each player's first play-off game, if most of those have ratings of their own."""
        extra = self.games[self.games["status"].isin(("playoff", "armageddon"))]
        if extra.empty:
            return self.stated_rapid_ratings
        rated = seats(extra, own=["rating"]).dropna().sort_values("game", kind="stable")
        rapid = rated.groupby("name")["rating"].first()
        differ = (rapid != median_ratings(self.games).reindex(rapid.index)).mean() >= 0.5
        return {**(rapid.to_dict() if differ else {}), **self.stated_rapid_ratings}


def median_ratings(games: pd.DataFrame) -> pd.Series:
    """Find each player's median rating in the event's own games. A play-off's may carry rapid ratings."""
    games = games[games["status"].isin(SCORING)]
    who, names = seat_numbers(games)
    ratings = pd.Series(end_to_end(games, "white_rating", "black_rating"))
    return pd.Series(ratings.groupby(who).median().array if ratings.count() else np.nan, names, name="rating")
