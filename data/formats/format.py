"""What the reader and the schedule ask of a format. The defaults are for games that settle none."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from halfpoint.data import limits
from halfpoint.data.as_read import EventAsRead, Seeding
from halfpoint.data.cleaning.extra_games import mark_surplus_games, with_playoff_in_order
from halfpoint.data.cleaning.repeats import without_repeats
from halfpoint.data.cleaning.statuses import examples
from halfpoint.data.formats.withdrawals import after_withdrawals, forfeited
from halfpoint.data.games import SCORING, last_round, numbers_in, pairings, players_in, seat_numbers
from halfpoint.data.reading.description import Description
from halfpoint.data.rules import Rules, Shape
from halfpoint.system.notices import notify

type Completed = tuple[tuple[str, ...], pd.DataFrame]  # the players who stay in the standings, and all the games


@dataclass(frozen=True)
class Reading:
    """What is known of an event, besides its games, while it is being read."""

    described: Description
    rules: Rules
    is_collection: bool  # of games that are not one tournament's
    has_gaps: bool = False  # whether only some of the pairings are meant to be there
    is_one_group: bool = False  # whether the user or the catalogue says so
    is_known: bool = False  # to the catalogue


@dataclass(frozen=True)
class Evidence:
    """What clean games show of an event's shape."""

    games: pd.DataFrame
    players: int
    of_matches: bool = False  # whether the players are teams
    is_fast: bool = False  # whether the games are rapid or blitz

    @cached_property
    def meetings(self) -> pd.Series:
        """How often each pair of players meets, for those who do."""
        who, names = seat_numbers(pairings(self.games))
        white, black = who.reshape(2, -1)
        pairs, counts = np.unique(np.minimum(white, black) * len(names) + np.maximum(white, black), return_counts=True)
        return pd.Series(counts, pd.MultiIndex([names, names], divmod(pairs, len(names)), verify_integrity=False))

    @cached_property
    def last_round(self) -> int:
        return last_round(self.games[self.games["status"].isin(SCORING)])

    @cached_property
    def rounds_to_come(self) -> int:
        """How many are listed that have not begun. With no rounds, as many as the games would fill."""
        if not (self.games["status"] == "pending").any():
            return 0
        games = pairings(self.games)
        is_unstarted = (games["status"] == "pending") & ~(numbers_in(games, "ply") > 0)
        if games["round"].hasnans:
            return int(is_unstarted.sum()) // max(self.players // 2, 1)
        begun = last_round(games[~is_unstarted & (games["status"] != "unplayed")])
        return int(games["round"][is_unstarted & (games["round"] > begun)].nunique())

    @property
    def lists_games_to_come(self) -> bool:
        """Any live file may list the round in play and the next. Only one that lists more has the whole schedule."""
        return self.rounds_to_come >= 2


def tidy_rounds(
    games: pd.DataFrame, stated: Shape, reading: Reading, cycles: int | None = None
) -> tuple[pd.DataFrame, Shape]:
    """Set apart the games after the schedule's end, and drop repeats, in a format of one game a round."""
    if not reading.is_collection and not games.empty:
        listed = games["status"].isin(SCORING).sum()
        games = mark_surplus_games(games, stated.rounds, cycles, reading.rules.scoring)
        if not stated.rounds and (kept := games["status"].isin(SCORING).sum()) < listed and len(players_in(games)) == 2:
            notify(
                "format",
                f"The match was level after {kept:,} games, and the rest are faster or several a day, so they are "
                "taken for its play-off. If they are not, give its length with --rounds.",
            )
    games = without_repeats(games, online=reading.is_collection)
    return with_playoff_in_order(games), stated


def check_length(shape: Shape, evidence: Evidence) -> None:
    """Refuse a length that implies too many games, in a format in which nearly everyone plays in every round."""
    if shape.rounds:
        to_come = shape.rounds * (evidence.players // 2) - int(evidence.meetings.sum())
        limits.check_schedule(to_come, f"A {shape.format} of {evidence.players:,} players and {shape.rounds:,} rounds")


def _rounds_if_none_pending(as_read: EventAsRead) -> int | None:
    statuses = forfeited(as_read.games, as_read.withdrawals.named)["status"]
    return (
        None if (statuses == "pending").any() or not as_read.shape.format else as_read.shape.rounds or as_read.reached
    )


def report_overdue(games: pd.DataFrame) -> bool:
    """Name any games that have no result although a later round has some."""
    rounds, status = games["round"].to_numpy(float, na_value=np.nan), games["status"]
    latest = np.fmax.reduce(rounds[status == "played"], initial=0)
    is_overdue = (status == "pending").to_numpy() & (rounds < latest)
    if is_overdue.any():
        overdue = games[is_overdue]
        notify("schedule", f"Missing from a past round, and treated as still to be played: {examples(overdue)}.")
    return bool(is_overdue.any())


def with_byes_to_come(games: pd.DataFrame, reached: int) -> pd.DataFrame:
    """Mark a bye as `due` if its round has no result yet, so that it does not score until then."""
    due = (games["black"] == "") & (games["round"] > reached).fillna(False)
    return games.assign(status=games["status"].mask(due, "due"))


def _as_listed(as_read: EventAsRead, games: pd.DataFrame) -> Completed:
    players, games = after_withdrawals(as_read, games, as_read.withdrawals.named)
    report_overdue(games)
    return players, games


def _as_described(games: pd.DataFrame, players: tuple[str, ...], shape: Shape, reading: Reading) -> Seeding:
    return Seeding(reading.described.numbered, reading.described.white_first)


@dataclass(frozen=True)
class Format:
    """The steps are in the order that they are taken. One that recognises gives None for games of another format."""

    # Drop repeats, and set apart the games that only decide ties.
    tidy: Callable[[pd.DataFrame, Shape, Reading], tuple[pd.DataFrame, Shape]] = tidy_rounds
    # Recognise tidy games for which no format was stated, given the number of rounds if that was.
    recognise: Callable[[Evidence, int | None], Shape | None] = lambda evidence, rounds: None
    # Refuse a shape that the games contradict, fill in what it implies, and ask for what they leave open.
    settle: Callable[[Shape, Evidence], Shape] = lambda shape, evidence: shape
    seeding: Callable[[pd.DataFrame, tuple[str, ...], Shape, Reading], Seeding] = _as_described
    # Add the games to come, and deal with withdrawals.
    complete: Callable[[EventAsRead, pd.DataFrame], Completed] = _as_listed
    # Given an event cut after some round, and the whole one: hide whatever else came later.
    after_round: Callable[[EventAsRead, EventAsRead, int], EventAsRead] = lambda cut, whole, number: cut
    # Given its whole schedule and its ratings: the event whose "players" are ranked, which for teams is of matches.
    as_ranked: Callable[[EventAsRead, pd.DataFrame, pd.Series], EventAsRead] = lambda as_read, games, ratings: as_read
    # Whether it is won, though games remain.
    is_decided: Callable[[EventAsRead], bool] = lambda as_read: False
    # The rounds that it was to have, if the file holds all of it. None if the games show that it doesn't.
    length_if_whole: Callable[[EventAsRead], int | None] = _rounds_if_none_pending
    # Pairs of names that are probably one person.
    doubles: Callable[[EventAsRead], list[tuple[str, str]]] = lambda as_read: []
    # Why the scores can't be known from a whole schedule, or "".
    why_scores_unknown: Callable[[pd.DataFrame], str] = lambda games: ""

    why_unnamed: str = "its games don't settle its format"  # for an event whose `format` is None
    opponents_in_a_group: int = 4  # on average, before players who have not met others are more than an accident
    all_play_all: bool = False
    paired_by_results: bool = False
    has_unplayed_rules: bool = False  # whether FIDE's rules for unplayed games bear on its tie-breaks
    playoffs_in_rounds: bool = False  # whether a play-off belongs to a round, and doesn't follow the last
    scores_by_pairing: bool = False  # whether points count only within each pairing, which is a match of its own
