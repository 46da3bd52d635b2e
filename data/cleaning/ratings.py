"""Ratings that are slips of the keyboard, and ratings that would go unread."""

import re

import pandas as pd

from halfpoint.data.cleaning.statuses import examples
from halfpoint.data.games import SCORING, SIDES, seats
from halfpoint.data.reading.columns import place
from halfpoint.system.errors import InputError, listing

FAR = 150  # Elo points from the same player's other ratings
FAR_FROM_FIELD = 1000
HIGHEST = 5000  # engines stay below it
_RATING_WORD = re.compile(r"elo|rating|rtg|dwz|uscf|fide(?!_?id)")


def with_slips_replaced(games: pd.DataFrame, notices: list[str], above: float = 0) -> pd.DataFrame:
    """A rating that a player has in both their first two games is no slip, and later ones must not change it."""
    rated = seats(games[games["status"].isin(SCORING)], own=["rating"], shared=["round"]).dropna(subset="rating")
    rated["usual"] = rated.groupby("name")["rating"].transform("median")
    far = abs(rated["rating"] - rated["usual"]) > FAR
    outvoted = far & (far.groupby(rated["name"]).transform("mean") < 0.5) & (rated["rating"] > above)
    if outvoted.any():
        first_two = rated.sort_values(["round", "game"], kind="stable").groupby("name").head(2)
        began_with = first_two[first_two.duplicated(["name", "rating"])].set_index("name")["rating"]
        outvoted &= rated["rating"] != rated["name"].map(began_with)
    if outvoted.any():
        slips = examples(rated[outvoted], lambda seat: f"{seat['name']} at {seat['rating']:g}, not {seat['usual']:g}")
        notices.append(f"A rating far from the player's others was replaced by their usual one: {slips}.")
        games = games.copy()
        for has_black, wrong in rated[outvoted].groupby("has_black"):
            games.loc[wrong["game"], "black_rating" if has_black else "white_rating"] = wrong["usual"].to_numpy()
    spans = rated[~outvoted].groupby("name")["rating"].agg(["min", "max"]).reset_index()
    if not above and len(wide := spans[spans["max"] - spans["min"] > FAR]):
        ranges = examples(wide, lambda span: f"{span['name']} from {span['min']:g} to {span['max']:g}")
        notices.append(f"Some players' ratings are far apart, and were used as given: {ranges}.")
    return games


def without_impossible(games: pd.DataFrame, is_one_event: bool, notices: list[str]) -> pd.DataFrame:
    """A number that no rating can be is an error, unless the player's other games in the event outvote it."""

    def has_any(games: pd.DataFrame) -> bool:
        return bool((games[["white_rating", "black_rating"]] > HIGHEST).any(axis=None))

    if is_one_event and has_any(games):
        games = with_slips_replaced(games, notices, above=HIGHEST)
    if not has_any(games):
        return games
    rated = seats(games, own=["rating"], shared=["_file", "_line"]).sort_values("game", kind="stable")
    wrong = rated[rated["rating"] > HIGHEST].drop_duplicates("name")
    named = examples(wrong, lambda seat: f"{place(seat)}: {seat['name']} has {seat['rating']:g}", 4)
    raise InputError(f"{named}. That is no rating. Write it like 2750, or leave it empty.")


def report_outliers(ratings: pd.Series, notices: list[str]) -> None:
    """A rating that has lost a digit, or has a wrong first one, is far from all the field."""
    ratings = ratings.dropna()
    middle = ratings.quantile(0.5, "higher")
    is_far, is_odd = (ratings - middle).abs() > FAR_FROM_FIELD, ~ratings.between(1000, 2900)
    if len(odd := ratings[is_far & is_odd]):
        named = listing((f"{name} at {rating:g}" for name, rating in odd.items()), 6)
        notices.append(
            f"Far from the field's {middle:g}, but used as given: {named}. Check for a missing or wrong digit."
        )


def report_unread(games: pd.DataFrame, notices: list[str]) -> None:
    """Columns that are called ratings; or, if no ratings were found, whose numbers look like them."""
    has_ratings = all(games[f"{side}_rating"].notna().any() for side in SIDES)
    unread = []
    for name in games.columns.difference(["white_rating", "black_rating", "round", "result", *SIDES], sort=False):
        is_called_so = bool(_RATING_WORD.search(name))
        if name.startswith("_") or name.endswith("id") or (has_ratings and not is_called_so):
            continue
        numbers = pd.to_numeric(games[name].head(200), errors="coerce").dropna().astype(float).loc[lambda n: n != 0]
        are_years = numbers.between(1900, 2040).all() and (
            numbers.nunique() < 2 or re.search("year|date|born|birth", name)
        )
        if len(numbers) and numbers.between(800, 3800).mean() > 0.8 and (is_called_so or not are_years):
            unread.append(name)
    if unread:
        notices.append(
            f"These columns look like ratings, but are not read as such: {listing(unread)}. "
            "To use a pair, call them white_elo and black_elo."
        )
