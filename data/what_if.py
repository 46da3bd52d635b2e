"""`--if "Caruana beats Nepo"`: a result in words, as the game that it would be."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from halfpoint.data.cleaning.spelling import find_player
from halfpoint.data.cleaning.statuses import describe
from halfpoint.data.event import Event
from halfpoint.data.games import colours_swapped
from halfpoint.data.results import RESULTS
from halfpoint.system.errors import InputError

_SENTENCE = re.compile(
    r"(?i)\s*(?P<first>.+?)\s+(?:(?P<wins>beats?|defeats?|wins against)|(?P<draws>draws?(?: with| against)?)|loses? to)"
    r"\s+(?P<second>.+?)(?:\s+(?:with|as) (?P<colour>white|black))?\s*"
)


def assuming(event: Event, results: Sequence[str]) -> Event:
    """The event with results such as "Caruana beats Nepo" entered, each for that pair's next game."""
    games, notices = event.games, list(event.notices)
    for text in results:
        games = _with_assumed(games, event.players, text, notices)
    # The schedule is fixed as it stands, or a result from a later round would make others seem to have withdrawn.
    bulletin = replace(
        event.bulletin,
        roster=event.players,
        games=games,
        notices=tuple(notices),
        stated_ratings=dict(event.ratings.dropna()),
        is_whole=True,
    )
    return Event(bulletin, event.files)


def _with_assumed(games: pd.DataFrame, players: Sequence[str], text: str, notices: list[str]) -> pd.DataFrame:
    if not (said := _SENTENCE.fullmatch(text)):
        raise InputError(f"Can't read '{text}'. Write 'A beats B', 'A draws B' or 'A loses to B'.")
    first, second = (find_player(said[part], players) for part in ("first", "second"))
    seats = [second, first] if (said["colour"] or "").lower() == "black" else [first, second]
    between = games[(games["status"] == "pending") & games["white"].isin(seats) & games["black"].isin(seats)]
    if said["colour"]:
        between = between[(between["white"] == seats[0]) | ~between["colours_known"]]
    if between.empty:
        raise InputError(f"'{text}': no such game between {first} and {second} is listed as still to be played.")

    row, games = between.sort_values("round", kind="stable").index[0], games.copy()
    if not games.loc[row, "colours_known"]:
        if games.loc[row, "white"] != seats[0]:
            games = colours_swapped(games, games.index.to_series() == row)
        if not said["colour"]:
            notices.append(f"The colours in '{text}' are not known, so {first} has White. Add 'with Black' if not.")
    outcome = 0 if said["wins"] else 1 if said["draws"] else 2
    result = RESULTS[outcome if games.loc[row, "white"] == first else 2 - outcome]
    games.loc[row, ["result", "status", "colours_known"]] = [result, "played", True]
    notices.append(f"Assumed: {describe(games.loc[row])} ends {result}.")
    return games
