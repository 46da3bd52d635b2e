"""Ratings that are far from the same player's others, which are usually slips of the keyboard."""

import pandas as pd

from halfpoint.data.cleaning.statuses import examples
from halfpoint.data.games import SCORING, seats

FAR = 150  # Elo points


def checked_ratings(games: pd.DataFrame, notices: list[str]) -> pd.DataFrame:
    rated = seats(games[games["status"].isin(SCORING)], own=["rating"]).dropna()
    rated["usual"] = rated.groupby("name")["rating"].transform("median")
    far = abs(rated["rating"] - rated["usual"]) > FAR
    outvoted = far & (far.groupby(rated["name"]).transform("mean") < 0.5)
    if outvoted.any():
        slips = examples(rated[outvoted], lambda seat: f"{seat['name']} at {seat['rating']:g}, not {seat['usual']:g}")
        notices.append(f"A rating far from the player's others was replaced by their usual one: {slips}.")
        games = games.copy()
        for has_black, wrong in rated[outvoted].groupby("has_black"):
            games.loc[wrong["game"], "black_rating" if has_black else "white_rating"] = wrong["usual"].to_numpy()
    spans = rated[~outvoted].groupby("name")["rating"].agg(["min", "max"]).reset_index()
    if len(wide := spans[spans["max"] - spans["min"] > FAR]):
        ranges = examples(wide, lambda span: f"{span['name']} from {span['min']:g} to {span['max']:g}")
        notices.append(f"Some players' ratings are far apart, and were used as given: {ranges}.")
    return games
