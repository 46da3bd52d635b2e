"""`load`: from whatever the user has to an `Event`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data import selection
from halfpoint.data.builtin import BUILT_IN
from halfpoint.data.errors import InputError, listing, plural
from halfpoint.data.event import Event
from halfpoint.data.reading.columns import from_dataframe, typed
from halfpoint.data.reading.headers import missing_columns
from halfpoint.data.reading.sources import read_path, together
from halfpoint.data.results import PENDING
from halfpoint.data.shape import Shape, settle


def load(
    source: str | os.PathLike[str] | pd.DataFrame,
    *,
    keep: Mapping[str, Any] | None = None,
    format: str | None = None,
    rounds: int | None = None,
) -> Event:
    """Read games from a built-in name, a file or a DataFrame."""
    notices: list[str] = []
    if isinstance(source, pd.DataFrame):
        raw, label = from_dataframe(source), "Games"
    elif str(source) in BUILT_IN:
        raw, label = BUILT_IN[str(source)](notices), str(source)
    elif (path := Path(source).expanduser()).exists():
        raw, label = together(read_path(path, str(source), notices), str(source)), path.name
    else:
        raise InputError(f"There is no file {source}. The built-in data sets are {listing(BUILT_IN)}.")
    if missing := missing_columns(raw.columns):
        raise InputError(f"The table has no column for: {listing(missing)}.")
    games = typed(raw, notices)
    if "id" in games and (repeats := games.duplicated(["id", "white", "black"])).any():
        notices.append(f"Dropped {plural(repeats.sum(), 'row')} that repeat an earlier game's id.")
        games = games[~repeats]
    games["status"] = np.select([games["result"] == PENDING, games["_unplayed"]], ["pending", "unplayed"], "played")
    if keep:
        games = selection.keep(games, keep)
    players = tuple(pd.unique(games[["white", "black"]].to_numpy().ravel()))
    shape = settle(Shape(format, rounds), games, len(players), notices)
    name = games["event"].iloc[0] if "event" in games and len(games) else label
    return Event(name, players, games.reset_index(drop=True), shape, tuple(notices))
