"""Who is in an event."""

from collections.abc import Sequence

import pandas as pd

from halfpoint.data.cleaning.spelling import find_player
from halfpoint.data.reading.description import Description
from halfpoint.system.errors import InputError, listing


def roster_of(games: pd.DataFrame, described: Description) -> tuple[str, ...]:
    """The event file's players; or else all who have a game, in order of appearance, and the bracket's others."""
    first_games = pd.concat([games["white"].drop_duplicates(), games["black"].drop_duplicates()])
    playing = tuple(name for name in first_games.sort_index(kind="stable").unique().tolist() if name)
    entered = tuple(entrant.name for entrant in described.entrants)
    if not entered:
        return (*playing, *dict.fromkeys(name for name in described.bracket if name and not _among(name, playing)))
    if strangers := set(playing) - set(entered):
        raise InputError(
            f"The games have players that the {'TRF' if described.numbered else 'event'} file lacks: "
            f"{listing(sorted(strangers))}. Add them to its players, or give their spellings as aliases."
        )
    return entered


def _among(text: str, players: Sequence[str]) -> bool:
    try:
        return bool(find_player(text, players))
    except InputError:
        return False
