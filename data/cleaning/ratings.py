"""Ratings that are slips of the keyboard, that would go unread, or that already hold their game's result."""

import re

import numpy as np
import pandas as pd

from halfpoint.data.cleaning.statuses import examples
from halfpoint.data.games import SCORING, SIDES, end_to_end, seat_numbers, seats, text_in, with_half_points
from halfpoint.data.reading.columns import place
from halfpoint.system.errors import InputError, listing
from halfpoint.system.notices import notify, remark

FAR = 150  # Elo points from the same player's other ratings
FAR_FROM_FIELD = 1000
HIGHEST = 5000  # engines stay below it
_RATING_WORD = re.compile(r"elo|rating|rtg|dwz|uscf|fide(?!_?id)")
_NO_OTHER_RATINGS = ("white_rating", "black_rating", "round", "result", "time_control", "move_time", *SIDES)
USUAL_K = 16  # the points at stake in a game between settled accounts
_FEWEST_STEPS = 5  # from one game of a player to the next, to learn the points at stake from
_WHEN = (("enddate", "date", "utcdate"), ("_ended_at", "last_move_at", "created_at"))


def with_slips_replaced(games: pd.DataFrame, above: float = 0) -> pd.DataFrame:
    """Replace a rating that is far from most of the player's others.

    A rating that a player has in both their first two games is no slip, and later ones must not change it.
    """
    if not _has_ratings_far_apart(main := games[games["status"].isin(SCORING)]):
        return games
    rated = seats(main, own=["rating"], shared=["round"]).dropna(subset="rating")
    rated["usual"] = rated.groupby("name")["rating"].transform("median")
    far = abs(rated["rating"] - rated["usual"]) > FAR
    outvoted = far & (far.groupby(rated["name"]).transform("mean") < 0.5) & (rated["rating"] > above)
    if outvoted.any():
        first_two = rated.sort_values(["round", "game"], kind="stable").groupby("name").head(2)
        began_with = first_two[first_two.duplicated(["name", "rating"])].set_index("name")["rating"]
        outvoted &= rated["rating"] != rated["name"].map(began_with)
    if outvoted.any():
        slips = examples(rated[outvoted], lambda seat: f"{seat['name']} at {seat['rating']:g}, not {seat['usual']:g}")
        notify("ratings", f"A rating far from the player's others was replaced by their usual one: {slips}.")
        games = games.copy()
        for has_black, wrong in rated[outvoted].groupby("has_black"):
            games.loc[wrong["game"], "black_rating" if has_black else "white_rating"] = wrong["usual"].to_numpy()
    spans = rated[~outvoted].groupby("name")["rating"].agg(["min", "max"]).reset_index()
    if not above and len(wide := spans[spans["max"] - spans["min"] > FAR]):
        ranges = examples(wide, lambda span: f"{span['name']} from {span['min']:g} to {span['max']:g}")
        notify("ratings", f"Some players' ratings are far apart, and were used as given: {ranges}.")
    return games


def _has_ratings_far_apart(games: pd.DataFrame) -> bool:
    """Whether any one player has."""
    who, names = seat_numbers(games)
    ratings, lowest = end_to_end(games, "white_rating", "black_rating").to_numpy(float), np.full(len(names), np.inf)
    np.fmin.at(lowest, who, ratings)
    return bool((ratings - lowest[who] > FAR).any())


def without_impossible(games: pd.DataFrame, is_one_event: bool) -> pd.DataFrame:
    """Refuse a number that no rating can be, unless the player's other games in the event outvote it."""

    def has_any(games: pd.DataFrame) -> bool:
        return any((games[f"{side}_rating"].to_numpy() > HIGHEST).any() for side in SIDES)

    if is_one_event and has_any(games):
        games = with_slips_replaced(games, above=HIGHEST)
    if not has_any(games):
        return games
    rated = seats(games, own=["rating"], shared=["_file", "_line"]).sort_values("game", kind="stable")
    wrong = rated[rated["rating"] > HIGHEST].drop_duplicates("name")
    named = examples(wrong, lambda seat: f"{place(seat)}: {seat['name']} has {seat['rating']:g}", 4)
    raise InputError(f"{named}. That is no rating. Write it like 2750, or leave it empty.")


def report_outliers(ratings: pd.Series) -> None:
    """Name ratings that are far from all the field, as one is that has lost a digit or has a wrong first one."""
    ratings = ratings.dropna()
    if not (is_odd := (ratings.to_numpy() < 1000) | (ratings.to_numpy() > 2900)).any():
        return
    middle = ratings.quantile(0.5, "higher")
    if len(odd := ratings[is_odd & ((ratings - middle).abs() > FAR_FROM_FIELD)]):
        named = listing((f"{name} at {rating:g}" for name, rating in odd.items()), 6)
        notify(
            "ratings",
            f"Far from the field's {middle:g}, but used as given: {named}. Check for a missing or wrong digit.",
        )


def report_unread(games: pd.DataFrame) -> None:
    """Name unused columns that are called ratings; or, if no ratings were found, whose numbers look like them."""
    has_ratings = all(games[f"{side}_rating"].notna().any() for side in SIDES)
    unread = []
    for name in (name for name in games if name not in _NO_OTHER_RATINGS):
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
        notify(
            "ratings",
            f"These columns look like ratings, but are not read as such: {listing(unread)}. "
            "To use a pair, call them white_elo and black_elo.",
        )


def with_ratings_before_each_game(games: pd.DataFrame) -> pd.DataFrame:
    """Replace chess.com's ratings, which hold the game's result, by the account's after its last game on the same list.

    With none, the game's own change is taken off.
    """
    is_after = text_in(games, "_rated_afterwards").eq("True") | text_in(games, "site").str.contains(r"(?i)chess\.com")
    is_after &= (games["status"] == "played") & (text_in(games, "rated").str.lower() != "false")
    if not is_after.any():
        return games
    sat = _in_order_of_play(games[is_after])
    before = sat.groupby(["name", "list"])["rating"].shift()
    k = ((sat["rating"] - before) / sat["surprise"])[sat["surprise"].abs() > 0.25].dropna()
    k = float(np.clip(k.median(), 0, 100)) if len(k) >= _FEWEST_STEPS else USUAL_K
    sat["before"] = before.fillna((sat["rating"] - k * sat["surprise"].fillna(0)).round())

    games = games.copy()
    for has_black, own in sat.groupby("has_black"):
        games.loc[own["game"], f"{SIDES[int(has_black)]}_rating"] = own["before"].to_numpy()
    remark(
        "ratings",
        "chess.com gives each rating as it was after the game, so each is taken from the account's game before. "
        f"Where the file has none, the result's own change is taken off, at {k:.0f} points for a whole surprise.",
    )
    return games


def _in_order_of_play(games: pd.DataFrame) -> pd.DataFrame:
    """A row for each side of each game, with its rating `list` and its `surprise`: the score less that expected."""
    expected = 1 / (1 + 10 ** ((games["black_rating"] - games["white_rating"]) / 400))
    surprise = with_half_points(games)["white_half_points"] / 2 - expected
    day, time = (_first_filled(games, columns) for columns in _WHEN)
    games = games.assign(
        white_surprise=surprise,
        black_surprise=-surprise,
        list=text_in(games, "variant") + _first_filled(games, ("time_class", "time_control")),
        when=day.str.replace(".", "-") + time.str.replace(r" [A-Za-z].*", "", regex=True).str.zfill(12),
    )
    sat = seats(games, own=["rating", "surprise"], shared=["list", "when"])
    return sat.sort_values(["when", "game"], kind="stable").dropna(subset="rating")


def _first_filled(games: pd.DataFrame, columns: tuple[str, ...]) -> pd.Series:
    texts = pd.Series("", games.index, "str")
    for column in columns:
        texts = texts.mask(texts == "", text_in(games, column))
    return texts
