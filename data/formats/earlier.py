"""What was known of an event when one of its rounds ended."""

from dataclasses import replace

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.bulletin import Bulletin, median_ratings
from halfpoint.data.formats.format import Format
from halfpoint.data.formats.table import format_of
from halfpoint.data.games import CHOSEN_AT_THE_BOARD, IN_PLAY, KNOWN_ONLY_AFTERWARDS, SCORING, players_in, seats
from halfpoint.data.results import PENDING
from halfpoint.data.squads import TEAMS
from halfpoint.system.errors import InputError, whole_number


def as_it_stood(whole: Bulletin, number: int) -> Bulletin:
    number = _checked_round(whole, number)
    games, event_format = whole.games, format_of(whole.shape)
    later = (games["round"] > number).fillna(True).astype(bool)

    listed_then = _listed_then(games, later, number, event_format)
    cut = replace(
        whole,
        games=_without_results(games, later)[listed_then].reset_index(drop=True),
        stated_ratings={**_ratings_then(games, later), **whole.stated_ratings},
    )
    cut = event_format.after_round(cut, whole, number)
    return _without_later_withdrawals(cut, games[later], number)


def _checked_round(whole: Bulletin, number: int) -> int:
    number, games = whole_number("The round", number, 0, limits.MOST_ROUNDS), whole.games
    if games["round"][games["status"].isin(("played", "unplayed"))].isna().any():
        raise InputError(f"Some games of {whole.name} have no round, so it can't be cut after round {number}.")
    if number > whole.reached:
        raise InputError(f"{whole.name} has results up to round {whole.reached}, so it can't be cut after {number}.")
    return number


def _listed_then(games: pd.DataFrame, later: pd.Series, number: int, event_format: Format) -> pd.Series:
    """Which rows would have been there: those of the rounds so far, and the pairings that were already made."""
    past = ~later
    if not event_format.playoffs_in_rounds:
        past &= games["status"] != "playoff"
    if event_format.paired_by_results:  # any pairing after the next round's would give results away
        already_paired = (games["round"] == number + 1).fillna(False)
    else:
        already_paired = games["black"] != ""  # every game, but no round of rest
    return past | (games["status"].isin(SCORING) & already_paired)


def _without_results(games: pd.DataFrame, later: pd.Series) -> pd.DataFrame:
    """The later games as bare pairings. A later bye keeps its points, which were known in advance."""
    to_play = later & (games["black"] != "")
    hidden = (*KNOWN_ONLY_AFTERWARDS, *CHOSEN_AT_THE_BOARD, "white_rating", "black_rating")
    unfinished = games["result"] == PENDING
    games = games.assign(**{name: games[name].mask(unfinished) for name in IN_PLAY if name in games})
    return games.assign(
        result=games["result"].mask(to_play, PENDING),
        status=games["status"].mask(to_play, "pending"),
        **{name: games[name].mask(later) for name in hidden if name in games},
    )


def _ratings_then(games: pd.DataFrame, later: pd.Series) -> dict[str, float]:
    """Each player's median so far; or, for one who had no rated game yet, the first rating that they were given."""
    in_order = seats(games[games["status"].isin(SCORING)], own=["rating"], shared=["round"]).sort_values(
        ["round", "game"], kind="stable"
    )
    first_given = in_order.groupby("name")["rating"].first()
    return dict(median_ratings(games[~later]).combine_first(first_given).dropna())


def _without_later_withdrawals(cut: Bulletin, later_games: pd.DataFrame, number: int) -> Bulletin:
    """Whoever the user says has left had not done so while they still had games to come."""
    later_games = later_games[later_games["status"] == "played"]
    still_playing = players_in(later_games)
    if cut.shape.teams:
        still_playing |= set(later_games.filter(TEAMS).to_numpy().ravel())
    gone = tuple(name for name in cut.withdrawals.named if name not in still_playing)
    notices = (
        f"{name} plays after round {number}, so is not treated as withdrawn then."
        for name in cut.withdrawals.named
        if name in still_playing
    )
    return replace(cut, withdrawals=replace(cut.withdrawals, named=gone), notices=(*cut.notices, *notices))
