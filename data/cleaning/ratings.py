"""Ratings that are far from the same player's others, which are usually slips of the keyboard."""

import pandas as pd

from halfpoint.data.cleaning.statuses import examples
from halfpoint.data.shape import SCORING

FAR = 150  # Elo points


def checked_ratings(games: pd.DataFrame, notices: list[str]) -> pd.DataFrame:
    main = games[games["status"].isin(SCORING)]
    seats = pd.concat(
        {side: pd.DataFrame({"name": main[side], "rating": main[f"{side}_rating"]}) for side in ("white", "black")}
    ).dropna()
    by_player = seats.groupby("name")["rating"]
    seats["usual"] = by_player.transform("median")
    far = abs(seats["rating"] - seats["usual"]) > FAR
    outvoted = far & (far.groupby(seats["name"]).transform("mean") < 0.5)
    if outvoted.any():
        shown = examples(seats[outvoted], lambda seat: f"{seat['name']} at {seat['rating']:g}, not {seat['usual']:g}")
        notices.append(f"A rating far from the player's others was replaced by their usual one: {shown}.")
        games = games.copy()
        for side, wrong in seats[outvoted].groupby(level=0):
            games.loc[wrong.index.get_level_values(1), f"{side}_rating"] = wrong["usual"].to_numpy()
    spans = seats[~outvoted].groupby("name")["rating"].agg(["min", "max"]).reset_index()
    if len(wide := spans[spans["max"] - spans["min"] > FAR]):
        shown = examples(wide, lambda span: f"{span['name']} from {span['min']:g} to {span['max']:g}")
        notices.append(f"Some players' ratings are far apart, and were used as given: {shown}.")
    return games
