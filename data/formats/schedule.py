"""From what a source lists to all that follows from it: the whole schedule, the ratings in force, and the speed."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.as_read import EventAsRead
from halfpoint.data.careers.draw_rate import speed_by_pace
from halfpoint.data.careers.ratings import ratings_from_careers
from halfpoint.data.cleaning.ratings import report_outliers, with_slips_replaced
from halfpoint.data.cleaning.statuses import report_unfitted
from halfpoint.data.formats.table import format_of
from halfpoint.data.games import CHOSEN_AT_THE_BOARD, KNOWN_ONLY_AFTERWARDS, SCORING, SIDES, colours_known, seats
from halfpoint.system.errors import plural
from halfpoint.system.notices import Notice, collecting, remark

FIRST_COLUMNS = ["round", "white", "black", "result", "status", "white_rating", "black_rating", "colours_known"]


@dataclass(frozen=True, eq=False)
class Schedule:
    players: tuple[str, ...]
    games: pd.DataFrame
    ratings: pd.Series
    speed: str  # if anything says or shows it
    rating_doubts: Mapping[str, float] = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()

    @cached_property
    def counts(self) -> dict[str, int]:
        by_status = Counter(self.games["status"].value_counts(sort=False).to_dict())
        by_status["playoff"] += by_status["armageddon"]
        return {status: int(by_status[status]) for status in (*SCORING, "playoff")}


def schedule_of(as_read: EventAsRead) -> Schedule:
    """Complete the schedule from `as_read` alone, so that an event cut after a round gives what was known then."""
    speed, doubts = as_read.background.speed, as_read.background.rating_doubts
    if as_read.is_whole:
        return Schedule(as_read.roster, as_read.games, as_read.ratings, speed, doubts)

    with collecting() as notices:
        listed, speed = _checked_games(as_read)
        players, games = format_of(as_read.shape).complete(as_read, listed)
        ratings = as_read.ratings
        if _may_take_ratings_from_careers(as_read, games) and len(found := ratings_from_careers(as_read)):
            games = _with_ratings_in_force(games, found["rating"].to_dict())
            ratings, doubts = found["rating"].combine_first(ratings), found["doubt"].to_dict()
        if len(players) <= limits.MOST_PLAYERS:
            report_outliers(ratings)
    return Schedule(players, _with_blanks_filled(games, as_read, ratings), ratings, speed, doubts, tuple(notices))


def _checked_games(as_read: EventAsRead) -> tuple[pd.DataFrame, str]:
    """The listed games with their ratings in force; and the speed, which their dates may show."""
    report_unfitted(as_read.games)
    games, speed = _with_ratings_in_force(as_read.games, as_read.stated_ratings), as_read.background.speed
    games = games.assign(colours_known=colours_known(games))
    if not as_read.is_collection:
        games = with_slips_replaced(games)
        speed = speed or speed_by_pace(games)
    if unknown := int((~games["colours_known"] & (games["status"] == "played")).sum()):
        remark("colours", f"The colours of {plural(unknown, 'game')} are not known, so a fit allows for either.")
    return games, speed


def _with_blanks_filled(games: pd.DataFrame, as_read: EventAsRead, ratings: pd.Series) -> pd.DataFrame:
    """Give each game what is known of its players from their others, and put the columns in order."""
    if as_read.shape.format or as_read.stated_ratings:
        games = _with_usual_ratings(games, ratings)
        if (games["status"] == "pending").any():
            games = _with_constants(games, as_read.games)
    others = [name for name in games if name not in FIRST_COLUMNS and not name.startswith("_")]
    return games[[*FIRST_COLUMNS, *others]].reset_index(drop=True)


def _may_take_ratings_from_careers(as_read: EventAsRead, games: pd.DataFrame) -> bool:
    """With no date, the latest careers serve only an event that is still under way."""
    background = as_read.background
    if as_read.is_collection or background.careers is None or len(as_read.roster) > limits.MOST_PLAYERS:
        return False
    is_under_way = (games["status"] == "pending").any() or as_read.reached < (as_read.shape.rounds or 0)
    is_datable = bool(background.began or (is_under_way and not background.is_over))
    return is_datable and not set(as_read.ratings.dropna().index.tolist()).issuperset(as_read.roster)


def _with_ratings_in_force(games: pd.DataFrame, ratings: Mapping[str, float]) -> pd.DataFrame:
    """In place of those in the event's own games. A play-off's may be rapid ratings."""
    for side in SIDES if ratings else ():
        in_force = games[side].map(ratings).astype(float).where(~games["status"].isin(("playoff", "armageddon")))
        games = games.assign(**{f"{side}_rating": in_force.fillna(games[f"{side}_rating"])})
    return games


def _with_usual_ratings(games: pd.DataFrame, ratings: pd.Series) -> pd.DataFrame:
    """For a game that gives a player none."""
    for side in SIDES if ratings.count() else ():
        if (given := games[f"{side}_rating"]).hasnans:
            games = games.assign(**{f"{side}_rating": given.fillna(games[side].map(ratings).astype(float))})
    return games


def _with_constants(games: pd.DataFrame, listed: pd.DataFrame) -> pd.DataFrame:
    """What is the same in every listed game, or in all of one player's, holds for those to come."""
    columns = listed.columns.difference([*FIRST_COLUMNS, *KNOWN_ONLY_AFTERWARDS, *CHOSEN_AT_THE_BOARD])
    distinct = {name: listed[name].dropna().unique() for name in columns}
    filled = {name: games[name].fillna(values[0]) for name, values in distinct.items() if len(values) == 1}
    to_come = games["status"] == "pending"
    for trait in (name.removeprefix("white_") for name in columns if name.startswith("white_")):
        own = [f"{side}_{trait}" for side in SIDES]
        if own[1] in columns and trait != "team" and games.loc[to_come, own].isna().any(axis=None):
            by_player = seats(listed, own=[trait]).groupby("name")[trait]
            if by_player.nunique().max() == 1:
                for side, name in zip(SIDES, own, strict=True):
                    filled[name] = games[name].fillna(games[side][to_come].map(by_player.first()))
    return games.assign(**filled)
