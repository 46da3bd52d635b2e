"""An event's format and length: as the user states them, or as the games settle them."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from halfpoint.data import limits
from halfpoint.data.results import HALVES
from halfpoint.system.errors import InputError, plural, unknown, whole_number

FORMATS = ("round-robin", "double-round-robin", "match", "swiss", "knockout")
SCORING = ("played", "unplayed", "pending")  # the statuses of the games that make up the event itself
LARGEST_ROUND_ROBIN = 30  # that is assumed; a larger one has to be complete, or stated


@dataclass(frozen=True)
class Shape:
    format: str | None = None
    rounds: int | None = None
    match_games: int | None = None  # the classical ones in each mini-match of a knockout
    final_games: int | None = None
    teams: bool = False  # whether it is a team event, which has no format here

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise unknown("format", self.format, FORMATS)
        if self.rounds is not None:
            whole_number("rounds", self.rounds, 1, limits.MOST_ROUNDS)
        for name in ("match_games", "final_games"):
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name), 1, 100)

    @property
    def all_play_all(self) -> bool:
        return self.format in ("round-robin", "double-round-robin")

    @property
    def paired_by_results(self) -> bool:
        return self.format in ("swiss", "knockout")

    def games_in(self, stage: int) -> int:
        """The classical games of a knockout's mini-match in this round."""
        return (stage == self.rounds and self.final_games) or self.match_games or 0

    def cycles(self, players: int) -> int:
        """How often each pair of a round-robin meets."""
        return max(1, (self.rounds or 0) // cycle_length(players))


def cycle_length(players: int) -> int:
    """The rounds that all need to play all. With an odd number, one player rests in each."""
    return max(players - 1 + players % 2, 1)


def by_pair(games: pd.DataFrame) -> pd.DataFrame:
    """The games with their players' names in a fixed order, as `_low` and `_high`."""
    white, black = games["white"], games["black"]
    return games.assign(_low=white.where(white < black, black), _high=black.where(white < black, white))


def pairings(games: pd.DataFrame) -> pd.DataFrame:
    """The event's own games between two people."""
    return games[games["status"].isin(SCORING) & (games["black"] != "")]


def playing_order(games: pd.DataFrame) -> list[int]:
    """The positions of numbered games by round, and then by part: 3.2 before 3.10."""
    parts = [[int(number or 0) for number in part.split(".")] for part in games["_part"]]
    return sorted(range(len(games)), key=list(zip(games["round"], parts, strict=True)).__getitem__)


def half_points(games: pd.DataFrame) -> pd.Series:
    """Each player's total from these games. A pending one adds nothing."""
    sides = (
        games["result"].map({result: halves[at] for result, halves in HALVES.items()}).set_axis(games[side])
        for at, side in enumerate(("white", "black"))
    )
    return pd.concat(sides).groupby(level=0).sum().astype(int)


def settle(stated: Shape, games: pd.DataFrame, players: int, notices: list[str]) -> Shape:
    """Fill in what `stated` leaves open, where the games allow one reading only."""
    if players > limits.MOST_PLAYERS:
        if stated.format:
            raise InputError(f"An event can have up to {limits.MOST_PLAYERS:,} players, not {players:,}.")
        return stated
    meetings = by_pair(pairings(games)).groupby(["_low", "_high"]).size()
    last = int(games["round"][games["status"].isin(SCORING)].fillna(0).to_numpy().max(initial=0))
    shape = stated if stated.format else _infer(games, meetings.to_numpy(), players, last, stated.rounds, notices)

    if shape.format == "match" and players != 2:
        raise InputError(f"A match has two players, but these games have {players:,}.")
    if shape.format == "swiss" and last > (shape.rounds or last):
        raise InputError(
            f"The games reach round {last:,}, past the {shape.rounds:,} given. Set the length with --rounds."
        )
    if not shape.all_play_all:
        _check_schedule(shape, players, int(meetings.sum()))
        return shape
    length = cycle_length(players)
    rounds = shape.rounds or length * (2 if shape.format == "double-round-robin" else 1)
    if rounds % length or (shape.format == "double-round-robin" and rounds != 2 * length):
        raise InputError(
            f"A {shape.format} of {players} players can't have {rounds} rounds: each cycle takes {length}."
        )
    _check_schedule(Shape(shape.format, rounds), players, int(meetings.sum()))
    if len(meetings) and meetings.max() > rounds // length:
        first, second = meetings.idxmax()
        raise InputError(
            f"{first} and {second} meet {plural(meetings.max(), 'time')}, too often for a {shape.format}. "
            "Check the games, or give another --format."
        )
    return Shape(shape.format, rounds)


def _check_schedule(shape: Shape, players: int, listed: int) -> None:
    if shape.rounds and shape.format not in (None, "knockout"):
        event = f"A {shape.format} of {players:,} players and {shape.rounds:,} rounds"
        limits.check_schedule(shape.rounds * (players // 2) - listed, event)


def _infer(
    games: pd.DataFrame, meetings: np.ndarray, players: int, last: int, rounds: int | None, notices: list[str]
) -> Shape:
    if players <= 2:
        return Shape("match" if players == 2 else None, rounds)
    length, most = cycle_length(players), int(meetings.max(initial=0))
    met = len(meetings) / (players * (players - 1) / 2)
    if rounds and rounds % length == 0 and most <= rounds // length:
        return Shape("double-round-robin" if rounds == 2 * length else "round-robin", rounds)
    if most == 1 and (met == 1 or (met >= 0.7 and last == length)):
        notices.append(
            "Read as a single round-robin. If it is the first half of a double one, add --format double-round-robin."
        )
        return Shape("round-robin", rounds)
    if most == 2 and met >= 0.7 and (length < last <= 2 * length or (not last and met == 1)):
        return Shape("double-round-robin", rounds)
    if most > 2 and met == 1 and meetings.min() == most and last in (0, most * length):
        return Shape("round-robin", rounds or most * length)
    losers_play_on, rematches = len(meetings) >= 0.9 * players, int((meetings > 1).sum())
    forfeits = int((pairings(games)["status"] == "unplayed").sum())  # such a pair may be paired again
    likely = players > LARGEST_ROUND_ROBIN or (rounds or length) < length
    if last > 1 and losers_play_on and rematches <= forfeits and _by_score(pairings(games)) > (2 if likely else 4):
        notices.append("Read as a Swiss, since opponents keep having like scores. If it is not, give --format.")
        return Shape("swiss", rounds)
    return Shape(None, rounds)


def _by_score(games: pd.DataFrame) -> float:
    """By how many standard errors the gaps between opponents' scores are smaller than a fixed schedule's."""
    points, closer, variance = pd.Series(0, sorted({*games["white"].unique(), *games["black"].unique()})), 0.0, 0.0
    for _, some in islice(games.groupby("round"), 12):
        shares = np.bincount(points) / len(points)
        apart, chance = abs(np.subtract(*np.indices(2 * shares.shape))), np.outer(shares, shares)
        gaps, usual = abs(points[some["white"]].to_numpy() - points[some["black"]].to_numpy()), (apart * chance).sum()
        closer, variance = closer + (usual - gaps).sum(), variance + len(gaps) * ((apart - usual) ** 2 * chance).sum()
        points += half_points(some).reindex(points.index, fill_value=0)
    return closer / variance**0.5 if variance else 0
