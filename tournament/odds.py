"""All that the simulator knows of a posterior: the chances of any game, under each draw."""

from typing import Protocol

import numpy as np
import pandas as pd

from halfpoint.data.event import Event

MOST_HELD = 4_000_000  # games times draws
PANEL = 12


class Odds(Protocol):
    @property
    def size(self) -> int:
        """The number of posterior draws."""

    def chances(self, games: pd.DataFrame) -> np.ndarray:
        """An array (game, outcome, draw). The outcomes are White wins, draw, Black wins."""

    def take(self, draws: np.ndarray) -> "Odds":
        """The same, under only these draws."""


def thinned(odds: Odds, games: int) -> Odds:
    """Evenly spaced draws, few enough for the chances of so many games to be held at once."""
    most = max(MOST_HELD // max(games, 1), 1)
    return odds if odds.size <= most else odds.take(np.arange(most) * odds.size // most)


def colours_swapped(games: pd.DataFrame) -> pd.DataFrame:
    other = {"white": "black", "black": "white"}
    swap = {name: other[side] + name[5:] for name in games if (side := name.partition("_")[0]) in other}
    return games.rename(columns={old: new for old, new in swap.items() if new in games})


def panel(event: Event, size: int) -> list[str]:
    """A few players from across the field, to stand for all of it."""
    players = event.ratings.sort_index().sort_values(kind="stable").index
    return list(players[np.unique(np.linspace(0, len(players) - 1, size).round().astype(int))])


def between_equals(event: Event, odds: Odds) -> np.ndarray:
    """The three chances when a typical player of this field meets their double."""
    players = panel(event, PANEL)
    return odds.chances(event._pairings(players, players)).mean(axis=(0, 2))


def by_colour(event: Event, odds: Odds, players: list[str]) -> pd.DataFrame:
    """Each of these players' mean chances of a win and of a draw against the rest of the field."""
    pairs = [(own, other) for own in players for other in panel(event, 16) if other != own]
    own, other = map(list, zip(*pairs, strict=True))
    white, black = np.split(odds.chances(event._pairings(own + other, other + own)).mean(axis=2), 2)
    chances = {
        "win_as_white": white[:, 0],
        "draw_as_white": white[:, 1],
        "win_as_black": black[:, 2],
        "draw_as_black": black[:, 1],
    }
    return pd.DataFrame(chances, own).groupby(level=0, sort=False).mean()
