"""chess.com gives each rating as it was after the game, with the result in it. A model needs the one before."""

import numpy as np
import pandas as pd

from halfpoint.data.games import SIDES, seats, text_in, with_half_points

USUAL_K = 16  # the points at stake in a game between settled accounts
_FEWEST_STEPS = 5  # from one game of a player to the next, to learn the points at stake from
_WHEN = (("enddate", "date", "utcdate"), ("_ended_at", "last_move_at", "created_at"))


def with_ratings_before_each_game(games: pd.DataFrame, notices: list[str]) -> pd.DataFrame:
    """Each is the account's after its last game on the same list. With none, the game's own change is taken off."""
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
    notices.append(
        "chess.com gives each rating as it was after the game, so each is taken from the account's game before. "
        f"Where the file has none, the result's own change is taken off, at {k:.0f} points for a whole surprise."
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
