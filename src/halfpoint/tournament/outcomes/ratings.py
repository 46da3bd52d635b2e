"""Rating change and performance, by the rules of an event's date (FIDE's Handbook, B.02)."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from halfpoint.data.as_read import median_ratings
from halfpoint.data.event import Event
from halfpoint.data.formats import table as data_formats
from halfpoint.data.games import last_round, pairings, seats
from halfpoint.data.speeds import CLASSICAL
from halfpoint.tournament.outcomes.elo import DP, UNRATED_COUNTS, WIDEST, expected_score, mean_rounded, performance_of
from halfpoint.tournament.outcomes.sheets import NOBODY, Sheet, joined

UNRATED = 0
MOST_K_TIMES_GAMES = 700
MOST_UNRATED, FEWEST_MISSING = 0.25, 20  # a share of the field, and a number of players
_STEPS = 200


@dataclass(frozen=True)
class RatingRules:
    """How a great difference in rating counts."""

    cap: int = 400
    once: bool = False  # whether the higher-rated player has the cap in only one game
    uncapped_from: int | None = None  # a rating
    skips_mismatches: bool = False  # games 600 apart, where either player is over 2600

    @classmethod
    def on(cls, day: date, speed: str) -> "RatingRules":
        return cls(
            cap=400 if day >= date(2009, 7, 1) else 350,
            once=date(2022, 1, 1) <= day < date(2024, 3, 1),
            uncapped_from=2650 if speed == CLASSICAL and day >= date(2025, 10, 1) else None,
            skips_mismatches=speed != CLASSICAL and day >= date(2024, 12, 1),
        )


@dataclass(frozen=True, eq=False)
class Rated:
    """Sums over each player's games: (player, lane), or one lane for all."""

    surplus: np.ndarray  # of the score over the expected one, in hundredths, against rated opponents
    games: np.ndarray
    half_points: np.ndarray
    opponents_total: np.ndarray

    @property
    def performance(self) -> np.ndarray:
        figures = performance_of(self.opponents_total, self.half_points, np.maximum(self.games, 1))
        return np.where(self.opponents_total > 0, figures, np.nan)


class Ratings:
    """The players' ratings on the event's first day, and the K of each."""

    def __init__(self, event: Event, credentials: pd.DataFrame, real: Sequence[Sheet]) -> None:
        """The `credentials` go on after the players with any who left, and who are only opponents."""
        self._event, self._credentials, self._real = event, credentials.iloc[: len(event.players)], real
        self._day = event.as_read.background.began or date.today()
        self.rules, self.listed = RatingRules.on(self._day, event.speed), _on_the_first_day(event).round()
        self.listed = self.listed * np.nan if event.background.faster else self.listed  # each speed has its own list
        self._of_leavers = event.as_read.ratings.reindex(credentials.index[len(self.listed) :]).round()
        everyone = np.concatenate([self.listed, self._of_leavers, [np.nan]])  # the last is NOBODY's
        self.whole = np.nan_to_num(everyone, nan=UNRATED).astype(np.int32)

    @property
    def are_missing(self) -> bool:
        """Whether so many players have none that the file must lack them."""
        unrated = self.listed.isna()
        return bool(FEWEST_MISSING <= unrated.sum() < len(unrated) and unrated.mean() > MOST_UNRATED)

    @cached_property
    def as_opponents(self) -> np.ndarray:
        """What each player counts as in a performance. The last is NOBODY's."""
        unrated = UNRATED_COUNTS if self.listed.count() else 0
        others = np.append(self._of_leavers.fillna(unrated), 0)
        if self.are_missing:
            return np.append(_from_results(self.listed.to_numpy(), others, self._real), others).astype(np.int32)
        return np.append(self.listed.fillna(unrated), others).astype(np.int32)

    @cached_property
    def k(self) -> pd.DataFrame:
        """Each player's `k`, and its `k_source`: `given`, `file`, `rating`, `title` or `age`."""
        rating, known = self.listed, self._credentials
        is_given = known.index.isin(list(self._event.as_read.background.credentials.get("k", ())))
        has_been_2400 = known["title"].isin(("GM", "IM")) & (self._event.speed == CLASSICAL)
        is_a_junior = (self._day.year - known["born"] <= 18) & (rating < 2300)
        cases = [is_given, known["k"].notna(), rating >= 2400, has_been_2400, is_a_junior]
        k = np.select(cases, [known["k"], known["k"], 10, 10, 40], 20)
        k = np.minimum(k, (MOST_K_TIMES_GAMES // _games_scheduled(self._event, rating).clip(lower=1)).clip(lower=1))
        source = np.select(cases, ["given", "file", "rating", "title", "age"], "rating")
        return pd.DataFrame({"k": k, "k_source": source}, rating.index).astype({"k": "Int64"}).where(rating.notna())

    def summed(self, sheets: Sequence[Sheet]) -> Rated:
        own, rules = self.whole[: len(self.listed), None, None], self.rules
        surplus = benefit = games = half_points = opponents_total = np.zeros((len(own), 1), np.int32)
        for sheet in sheets:
            theirs = self.whole.take(sheet.opponent)
            is_rated, difference = theirs != UNRATED, own - theirs
            games, half_points = games + _total(sheet.opponent != NOBODY), half_points + _total(sheet.half_points)
            opponents_total = opponents_total + _total(self.as_opponents.take(sheet.opponent))
            if rules.skips_mismatches:
                is_rated &= (abs(difference) < 600) | (np.maximum(own, theirs) <= 2600)
            expected = expected_score(difference.clip(-self._cap, WIDEST if rules.once else self._cap)) * is_rated
            surplus = surplus + 50 * _total(sheet.half_points * is_rated) - _total(expected)
            if rules.once:
                benefit = np.maximum(benefit, expected.max(axis=1) - expected_score(np.array(rules.cap)))
        return Rated(surplus + benefit, games, half_points, opponents_total)

    def change(self, surplus: np.ndarray) -> np.ndarray:
        """Unrounded, as FIDE shows an event's. NaN for a player who has no rating."""
        return self._k * surplus / 100

    def after(self, change: np.ndarray) -> np.ndarray:
        """The next list's rating, if this is the player's only event. Halves go away from zero."""
        return self.listed.to_numpy()[:, None] + np.sign(change) * np.floor(abs(change) + 0.5)

    @cached_property
    def _k(self) -> np.ndarray:
        return self.k["k"].to_numpy(float, na_value=np.nan)[:, None]

    @cached_property
    def _cap(self) -> np.ndarray:
        is_capped = self.whole[: len(self.listed)] < (self.rules.uncapped_from or np.inf)
        return np.where(is_capped, self.rules.cap, WIDEST).astype(np.int32)[:, None, None]


def _total(by_slot: np.ndarray) -> np.ndarray:
    return by_slot.sum(axis=1, dtype=np.int32)


def _from_results(listed: np.ndarray, others: np.ndarray, sheets: Sequence[Sheet]) -> np.ndarray:
    """Give each player who has no rating their own performance, with one draw added, until those agree."""
    sheet, is_missing = joined(sheets, np.arange(len(listed))), np.isnan(listed)
    opponent, half_points = sheet.opponent[..., 0], sheet.half_points[..., 0].sum(axis=1)
    games, ratings = (opponent != NOBODY).sum(axis=1), np.where(is_missing, np.nanmedian(listed), listed)
    by_score = DP[mean_rounded(50 * (half_points + 1), games + 1)]
    for _ in range(_STEPS):
        performance = np.append(ratings, others)[opponent].sum(axis=1) / games.clip(min=1) + by_score
        ratings = np.where(is_missing & (games > 0), (ratings + performance.clip(min=UNRATED_COUNTS)) / 2, ratings)
    return ratings.round()


def _on_the_first_day(event: Event) -> pd.Series:
    """An event that spans two lists shows both in its games. A rating that was stated overrules them."""
    ratings, sat = event.ratings, seats(pairings(event.as_read.games), own=["rating"], shared=["round"])
    first = sat.sort_values(["round", "game"], kind="stable").groupby("name")["rating"].first()
    is_from_the_games = ratings == median_ratings(event.as_read.games).reindex(ratings.index)
    return first.reindex(ratings.index).where(is_from_the_games).fillna(ratings)


def _games_scheduled(event: Event, ratings: pd.Series) -> pd.Series:
    """Against rated opponents, as far as those are known."""
    games = pairings(event.games)
    games = games[
        (games["status"] != "unplayed") & games["white"].map(ratings).notna() & games["black"].map(ratings).notna()
    ]
    unpaired = 0
    if data_formats.format_of(event.shape).paired_by_results:
        unpaired = max((event.rounds or 0) - last_round(pairings(event.games)), 0) * event.shape.games_a_round
    return seats(games)["name"].value_counts().reindex(ratings.index, fill_value=0) + unpaired
