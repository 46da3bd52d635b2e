"""The archive as the scripts beside this one read it: a file of results for each year, and players.csv.gz."""

from pathlib import Path

import pandas as pd

from halfpoint.data.careers import archive, building
from halfpoint.data.careers.births import read_births
from halfpoint.data.careers.table import age_on
from halfpoint.data.catalogue.editions import editions
from halfpoint.data.games import SIDES, seats
from halfpoint.system.notices import collecting

ESTABLISHED_AGE, ESTABLISHED_RATING = 25, 2700


def periods_in(folder: Path) -> list[building.Period]:
    players = folder / "players.csv.gz"
    with collecting():
        games, last = archive.classical_games([folder], [players.resolve()])
    sat = seats(games, own=["fide_id"])
    return list(building.periods_of(games, last, read_births(players, sat["name"].unique(), set(sat["fide_id"]))))


def rated_games(folder: Path) -> pd.DataFrame:
    """Those with both ratings, with each event's `first_day`, and each side's `age` on it.

    Some juniors' games were collected because of their later fame, and would flatter youth. So `is_fair` is false
    for a followed player's games until they are 25 or have reached 2700, unless the whole event is there.
    """
    files = sorted(folder.glob("[12]*.csv*"))
    games = pd.concat([pd.read_csv(file, dtype={"round": str, "white_id": str, "black_id": str}) for file in files])
    games = games.dropna(subset=["white_elo", "black_elo"]).sort_values("date", kind="stable", ignore_index=True)
    games["first_day"] = pd.to_datetime(games["date"]).groupby(games["event_id"]).transform("min")
    games["year"] = games["first_day"].dt.year

    players = pd.read_csv(folder / "players.csv.gz").set_index("name")
    sat = seats(games, own=["elo"], shared=["first_day"]).sort_values("game", kind="stable")
    sat["age"] = age_on(sat["first_day"].to_numpy(), sat["name"].map(players["born"]).to_numpy())
    has_peaked = sat.groupby("name")["elo"].cummax() >= ESTABLISHED_RATING
    sat["is_followed"] = sat["name"].map(players["followed"]).eq(1)
    sat["is_junior"] = sat["is_followed"] & (sat["age"] < ESTABLISHED_AGE) & ~has_peaked
    for side in SIDES:
        games[f"{side}_age"] = sat[sat["has_black"] == (side == "black")].set_index("game")["age"]
    games["is_fair"] = ~sat.groupby("game")["is_junior"].any() | games["whole_event"].eq(1)
    return games


def events_in(games: pd.DataFrame) -> pd.DataFrame:
    """A row for each event, in the order of the games: its `year`, its `kind`, and whether it `is_whole`."""
    events = (
        games.assign(rating=(games["white_elo"] + games["black_elo"]) / 2)
        .groupby("event_id", sort=False)
        .agg(
            name=("event", "first"),
            first_day=("first_day", "first"),
            year=("year", "first"),
            speed=("speed", "first"),
            rating=("rating", "median"),
            games=("rating", "size"),
            is_whole=("whole_event", "median"),
        )
    )
    kinds = [_kind(*row) for row in events[["name", "first_day", "speed", "rating"]].itertuples(index=False)]
    return events.assign(kind=kinds, is_whole=events["is_whole"] == 1)


def _kind(name: str, day: pd.Timestamp, speed: str, rating: float) -> str:
    """By the catalogue's tests but for the number of players, since most events are here only in part."""
    for edition in editions():
        is_at_its_time = day.year in edition.years and day.month in edition.months
        if is_at_its_time and edition.is_called(name) and speed == edition.speed and rating >= edition.rating:
            return edition.kind
    return ""
