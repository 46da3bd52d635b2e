"""All that the simulator knows of a posterior: the chances of any game, under each draw."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Protocol

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import CHOSEN_AT_THE_BOARD, KNOWN_ONLY_AFTERWARDS, SCORING, SIDES, seats
from halfpoint.data.own_columns import PART, by_players, kind_of, trait_of
from halfpoint.data.so_far.columns import with_standings
from halfpoint.data.so_far.names import BEHIND, LAST, POINTS, ROUNDS_LEFT, reads_standings
from halfpoint.data.so_far.standing import State
from halfpoint.data.squads import BOARD_NUMBERS

MOST_HELD = 4_000_000  # games times draws
PANEL = 12
_OF_THE_SCHEDULE = ("round", "date", "calendar_year", "colours_known", *BOARD_NUMBERS)

# The positions of some listed games; each lane's draw; the standings -> the chances (game, outcome, lane)
type OfListed = Callable[[np.ndarray, np.ndarray, State], np.ndarray]


class OfPairs(Protocol):
    def __call__(
        self, white: np.ndarray, black: np.ndarray, draws: np.ndarray, number: int, state: State | None = None
    ) -> np.ndarray:
        """The chances (game, outcome, lane) in that round. The players (game, lane) are rows of `seats`."""


class Odds(Protocol):
    @property
    def size(self) -> int:
        """The number of posterior draws."""

    @property
    def columns_read(self) -> Sequence[str]:
        """The columns of the games on which their chances depend, besides the players."""

    def chances(self, games: pd.DataFrame) -> np.ndarray:
        """An array (game, outcome, draw). The outcomes are White wins, draw, Black wins."""

    def of_pairs(self, seats: pd.DataFrame, rounds: Sequence[int]) -> OfPairs:
        """For games that differ between tournaments. A row of `seats` is one player's game against themselves."""

    def of_listed(self, games: pd.DataFrame) -> OfListed:
        """For listed games whose chances follow the standings of each tournament."""

    def take(self, draws: np.ndarray) -> "Odds":
        """The same, under only these draws."""


def thinned(odds: Odds, games: int) -> Odds:
    """Evenly spaced draws, few enough for the chances of so many games to be held at once."""
    most = max(MOST_HELD // max(games, 1), 1)
    return odds if odds.size <= most else odds.take(np.arange(most) * odds.size // most)


def possible_games(
    event: Event, white: Sequence[str] | np.ndarray, black: Sequence[str] | np.ndarray, columns: Sequence[str] = ()
) -> pd.DataFrame:
    """Games that might be played between these players, in the conditions of the next real one.

    Each of the `columns` that a model reads, and that belongs to the two players, is looked up for them.
    """
    games = pd.DataFrame({"white": pd.array(white, "str"), "black": pd.array(black, "str")})
    for column, value in _conditions(event).items():
        games[column] = games[column.partition("_")[0]].map(value) if isinstance(value, pd.Series) else value
    for column in columns:
        if column in _conditions(event) and column not in _OF_THE_SCHEDULE:
            games = games.assign(**_looked_up(event, games, column))
    ratings = {f"{side}_rating": games[side].map(event.ratings).astype(float) for side in SIDES}
    return games.assign(**ratings, colours_known=True, **(_level_standings(event) if reads_standings(columns) else {}))


def _level_standings(event: Event) -> dict[str, float]:
    """For a game outside the schedule: both players are level with the leader, and neither has just won."""
    games = with_standings(event, POINTS).games.dropna(subset=POINTS[0])
    coming = games[games["status"] == "pending"].sort_values("round", kind="stable")
    nearest = pd.concat([coming.head(1), games.tail(1)]).head(1).reindex(columns=[POINTS[0], ROUNDS_LEFT]).sum()
    level = dict.fromkeys((*BEHIND, *LAST), 0.0) | dict.fromkeys(POINTS, nearest[POINTS[0]])
    return {**level, ROUNDS_LEFT: nearest[ROUNDS_LEFT]}


def _looked_up(event: Event, games: pd.DataFrame, column: str) -> dict[str, pd.Series]:
    """By player, with each one's part beside it; or else from the pair's own game."""
    listed = event.games[event.games["status"].isin(SCORING)]
    if (kind := kind_of(listed, column)) in ("event", "round") or (trait_of(column) != column and kind != "pair"):
        return {}
    if kind == "player" and (parts := by_players(listed, column)):
        white, black = (games[side].map(part).astype(float) for side, part in zip(SIDES, parts, strict=True))
        return {column: (white + black).round(6), f"white_{PART}{column}": white, f"black_{PART}{column}": black}

    def of_the_pair(name: str, sides: list[str]) -> pd.Series:
        values = listed.dropna(subset=name).groupby(sides)[name].last()
        return values.reindex(pd.MultiIndex.from_frame(games[list(SIDES)])).set_axis(games.index)

    side, trait = column.partition("_")[0], trait_of(column)
    mirrored = column if trait == column else f"{'black' if side == 'white' else 'white'}_{trait}"
    reversed_ = of_the_pair(mirrored if mirrored in listed else column, ["black", "white"])
    return {column: of_the_pair(column, ["white", "black"]).fillna(reversed_).fillna(games[column])}


@lru_cache(4)
def _conditions(event: Event) -> dict[str, object]:
    """Each column's value in the next game; or, for a pair such as `white_team` and `black_team`, by player."""
    games = event.games.drop(columns=[*KNOWN_ONLY_AFTERWARDS, *CHOSEN_AT_THE_BOARD], errors="ignore")
    games = games[~games["status"].isin(("playoff", "armageddon"))]
    nearest_first = pd.concat([games[games["status"] == "pending"].head(1), games.iloc[::-1]])
    conditions = {}
    for column in games.columns.difference(["white", "black", "white_rating", "black_rating"]):
        side, _, trait = column.partition("_")
        if side in SIDES and f"white_{trait}" in games and f"black_{trait}" in games:
            conditions[column] = seats(nearest_first, own=[trait]).groupby("name")[trait].first()
        elif side in SIDES and trait:
            conditions[column] = nearest_first.groupby(side)[column].first()
        else:
            conditions[column] = next(iter(nearest_first[column].dropna().head(1)), np.nan)
    return conditions


def panel(event: Event, size: int) -> list[str]:
    """A few players from across the field, to stand for all of it."""
    players = event.ratings.sort_index().sort_values(kind="stable").index
    return list(players[np.unique(np.linspace(0, len(players) - 1, size).round().astype(int))])


def between_equals(event: Event, odds: Odds) -> np.ndarray:
    """The three chances when a typical player of this field meets their double."""
    players = panel(event, PANEL)
    return odds.chances(possible_games(event, players, players, odds.columns_read)).mean(axis=(0, 2))


def by_colour(event: Event, odds: Odds, players: list[str]) -> pd.DataFrame:
    """Each of these players' mean chances of a win and of a draw against the rest of the field."""
    pairs = [(own, other) for own in players for other in panel(event, 16) if other != own]
    own, other = map(list, zip(*pairs, strict=True))
    white, black = np.split(
        odds.chances(possible_games(event, own + other, other + own, odds.columns_read)).mean(axis=2), 2
    )
    chances = {
        "win_as_white": white[:, 0],
        "draw_as_white": white[:, 1],
        "win_as_black": black[:, 2],
        "draw_as_black": black[:, 1],
    }
    return pd.DataFrame(chances, own).groupby(level=0, sort=False).mean()
