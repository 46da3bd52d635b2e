"""Write the standings before each game beside it, for a model that reads them."""

from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from halfpoint.data.as_read import EventAsRead
from halfpoint.data.event import Event, with_games
from halfpoint.data.games import players_in
from halfpoint.data.so_far.names import ROUNDS_LEFT, SO_FAR, reads_standings
from halfpoint.data.so_far.order import in_order, is_a_collection
from halfpoint.data.so_far.standing import Standing
from halfpoint.system.errors import InputError
from halfpoint.system.notices import Notice


def with_standings(event: Event, columns: Collection[str]) -> Event:
    """The event itself, unless the `columns` that a model reads are of `games.so_far`.

    Only real results count, so a game that lies further ahead gets the standings as they are now.
    """
    if not reads_standings(columns):
        return event
    own = event if ROUNDS_LEFT in event.games else _with_standings(event)
    if ROUNDS_LEFT in columns and own.games.loc[own.games["status"].isin(("played", "pending")), ROUNDS_LEFT].hasnans:
        raise InputError(
            f"games.so_far.rounds_left needs the length of {event.name}, which its games don't settle. "
            "Give it with --rounds."
        )
    return own


def with_standings_throughout(event: Event, columns: Collection[str]) -> Event:
    """In its history too, for a model that learns from that."""
    own, history = with_standings(event, columns), event.as_read.history
    if history is None or not reads_standings(columns):
        return own
    past = Event(EventAsRead("its history", tuple(players_in(history)), history.reset_index(drop=True)))
    return replace(own, as_read=replace(own.as_read, history=_with_standings(past).games))


def notices_of_standings(event: Event, columns: Collection[str]) -> list[Notice]:
    if not reads_standings(columns):
        return []
    if is_a_collection(event):
        return [Notice("standings", "For the standings before each game, every event is taken to be here in full.")]
    if len(event.players) > 2 and event.games["round"][event.games["status"] == "pending"].hasnans:
        text = "The model reads the standings, and some games to come have no round, so they are put in some order."
        return [Notice("standings", f"{text} List them with their rounds to use the real one.")]
    return []


@lru_cache(4)
def _with_standings(event: Event) -> Event:
    return with_games(event, event.games.join(_before_each_game(event)))


def _before_each_game(event: Event) -> pd.DataFrame:
    order = in_order(event)
    standing, columns = Standing(order), {name: np.empty(len(order.games)) for name in SO_FAR.values()}
    for rows in order.steps:
        for name, values in standing.before(rows).items():
            columns[name][rows] = values[:, 0]
        standing.add_real(rows)
    return pd.DataFrame(columns, order.games.index)


def last_results(event: Event) -> np.ndarray:
    """Each player's score in their last game less ½, as an array (player, 1)."""
    standing, last = Standing(order := in_order(event)), np.zeros((len(event.players), 1))
    for rows in order.steps:
        standing.add_real(rows)
    last[: len(standing.last) - 1] = standing.last[:-1]
    return last
