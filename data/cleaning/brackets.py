"""Pairing lists write a player's rating or score so far after their name, as in "Giri, A (2755 1½)"."""

import re
from collections.abc import Collection

import pandas as pd

from halfpoint.data.cleaning.rounds import seats_taken_twice
from halfpoint.data.games import SIDES, players_in

_NUMBERS_AFTER = re.compile(r"(.*[^\W\d].*?) ?[(\[]((?:[\d½.,/ ;:]|unr\.?)+)[)\]]")
_RATING = re.compile(r"\b(?:[89]\d\d|[12]\d{3})\b")
_LEAST_SHARE = 0.5  # of the names


def without_numbers_after_names(games: pd.DataFrame, known: Collection[str], notices: list[str]) -> pd.DataFrame:
    """If most names have them, and they change from game to game. Not if they tell namesakes apart, or if the names
    are `known` as they are written."""
    names = players_in(games)
    matches = {name: match for name in names if name[-1] in ")]" and (match := _NUMBERS_AFTER.fullmatch(name))}
    if len(matches) <= _LEAST_SHARE * len(names) or any(name in matches for name in known):
        return games
    bare = {name: match[1] for name, match in matches.items()}
    shorn = games.assign(**{side: games[side].map(bare).fillna(games[side]).astype("str") for side in SIDES})
    meets_a_namesake = ((shorn["white"] == shorn["black"]) & (games["white"] != games["black"])).any()
    numbered = games["round"].notna()
    if meets_a_namesake or seats_taken_twice(shorn[numbered]) > seats_taken_twice(games[numbered]):
        return games

    do_change = len(players_in(shorn)) < len(names)
    ratings = {name: float(rating[0]) for name, match in matches.items() if (rating := _RATING.search(match[2]))}
    if ratings and games[[f"{side}_rating" for side in SIDES]].isna().all(axis=None):
        notices.append(f"The numbers in brackets after the names, as in '{min(ratings)}', were read as ratings.")
        rated = {f"{side}_rating": games[side].map(ratings).astype(float) for side in SIDES}
        return (shorn if do_change else games).assign(**rated)
    if not do_change:
        return games
    notices.append(f"The numbers in brackets after the names, as in '{min(matches)}', were left out.")
    return shorn
