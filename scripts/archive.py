"""The archive as the two scripts beside this one read it: a file of results for each year, and players.csv.gz."""

from pathlib import Path

import pandas as pd

from halfpoint.data.careers import archive, building
from halfpoint.data.careers.births import read_births
from halfpoint.data.careers.table import age_on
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
