"""Play an event's games afresh under each draw of a fit."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from halfpoint.data.event import Event, with_games
from halfpoint.data.games import KNOWN_ONLY_AFTERWARDS, played
from halfpoint.data.results import DRAW, RESULTS
from halfpoint.data.so_far.names import reads_standings
from halfpoint.data.so_far.order import rounds_in_order
from halfpoint.inference.fit import Fit
from halfpoint.tournament.simulation import round_by_round
from halfpoint.tournament.simulation.pending import rolled

_GAMES_AT_ONCE = 1000


def as_if_played(event: Event, needs: tuple[str, ...]) -> Event:
    """With the games to come played too, as draws. What followed from the real results goes: play-offs, and how each
    game ended. Byes and forfeits stay."""
    games = event.games
    games = games[~games["status"].isin(("armageddon", "playoff"))].reset_index(drop=True)
    is_pending = games["status"] == "pending"
    if reads_standings(needs) and len(event.players) > 2 and event.format:
        games["round"] = games["round"].fillna(rounds_in_order(with_games(event, games)))
    games = games.assign(status=games["status"].mask(is_pending, "played"), colours_known=True)
    games = games.assign(result=games["result"].mask(is_pending, DRAW))
    unread = [name for name in KNOWN_ONLY_AFTERWARDS if name not in needs]
    return with_games(event, games.drop(columns=unread, errors="ignore"))


def with_results(event: Event, outcomes: np.ndarray) -> Event:
    """With these outcomes in its played games."""
    games = event.games
    games.loc[games["status"] == "played", "result"] = np.array(RESULTS)[outcomes]
    return with_games(event, games)


def replays(event: Event, fit: Fit, rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame, np.ndarray]]:
    """The played games, some at a time, with their new outcomes (game, draw)."""
    games = played(event.games)
    if reads_standings(fit.columns_read):
        yield games, round_by_round.replayed(event, fit, rng)
        return
    for start in range(0, len(games), _GAMES_AT_ONCE):
        some = games.iloc[start : start + _GAMES_AT_ONCE]
        yield some, rolled(fit.chances(some), rng)


def without_history(event: Event) -> Event:
    """Since the real results of earlier events don't follow from simulated parameters."""
    return replace(event, as_read=replace(event.as_read, history=None))
