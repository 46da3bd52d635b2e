"""What was known of an event when one of its rounds ended."""

from dataclasses import replace

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.as_read import EventAsRead
from halfpoint.data.basis import questions_in
from halfpoint.data.formats.format import Format
from halfpoint.data.formats.table import format_of
from halfpoint.data.games import (
    CHOSEN_AT_THE_BOARD,
    IN_PLAY,
    KNOWN_ONLY_AFTERWARDS,
    SCORING,
    pairings,
    players_in,
    seats,
)
from halfpoint.data.results import PENDING
from halfpoint.data.squads import TEAMS
from halfpoint.system.errors import InputError, plural, whole_number
from halfpoint.system.notices import Notice, Weight


def as_it_stood(whole: EventAsRead, number: int) -> EventAsRead:
    """Cut an event after a round, and hide all that was learnt later."""
    number = _checked_round(whole, number)
    if number < whole.reached:  # tonight's file is not over for being cut at its end
        whole = taken_as_whole(whole)
    games, event_format = whole.games, format_of(whole.shape)
    later = (games["round"] > number).fillna(True).astype(bool)

    listed_then = _listed_then(games, later, number, event_format)
    cut = replace(
        whole,
        games=_without_results(games, later)[listed_then].reset_index(drop=True),
        stated_ratings={**_ratings_of_newcomers(games, later), **whole.stated_ratings},
    )
    return event_format.after_round(_without_later_withdrawals(cut, games[later], number), whole, number)


def taken_as_whole(as_read: EventAsRead) -> EventAsRead:
    """Answer any question about the length by the file itself, unless the games show that the event goes on."""
    asked = [question for question in questions_in(as_read.notices) if question.is_of_the_length]
    if not asked or not (length := format_of(as_read.shape).length_if_whole(as_read)):
        return as_read
    event = f"a {as_read.shape.format} of {plural(length, 'round')}" + ", won early" * (length > as_read.reached > 0)
    text = f"Looking back, the file is taken to hold the whole event: {event}. If not, give --format or --rounds."
    notices = (*(each for each in as_read.notices if each not in asked), Notice("format", text))
    return replace(as_read, shape=replace(as_read.shape, rounds=length), notices=notices)


def _checked_round(whole: EventAsRead, number: int) -> int:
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


def _ratings_of_newcomers(games: pd.DataFrame, later: pd.Series) -> dict[str, float]:
    """For each player who had not yet played, the rating in their first game, which was set before it."""
    sat = seats(pairings(games), own=["rating"], shared=["round"]).sort_values(["round", "game"], kind="stable")
    first_games = sat.drop_duplicates("name").set_index("name")
    return first_games["rating"][later[first_games["game"]].to_numpy()].dropna().to_dict()


def _without_later_withdrawals(cut: EventAsRead, later_games: pd.DataFrame, number: int) -> EventAsRead:
    """Whoever the user says has left had not done so while they still had games to come."""
    later_games = later_games[later_games["status"] == "played"]
    still_playing = players_in(later_games)
    if cut.shape.teams:
        still_playing |= set(later_games.filter(TEAMS).to_numpy().ravel())
    gone = tuple(name for name in cut.withdrawals.named if name not in still_playing)
    notices = (
        Notice("withdrawals", f"{name} plays after round {number}, so is not treated as withdrawn then.", Weight.REMARK)
        for name in cut.withdrawals.named
        if name in still_playing
    )
    stayed = () if format_of(cut.shape).paired_by_results else sorted(still_playing)
    in_the_end = {**cut.withdrawals.in_the_end, **dict.fromkeys(stayed, False)}
    withdrawals = replace(cut.withdrawals, named=gone, in_the_end=in_the_end)
    return replace(cut, withdrawals=withdrawals, notices=(*cut.notices, *notices))
