"""`--chances "Caruana-Nepo=0.7,0.3,0"`: one game's chances, set by hand."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from halfpoint.data.cleaning.spelling import find_player
from halfpoint.data.cleaning.statuses import describe, why_none_is_to_come
from halfpoint.data.games import SET_BY_HAND, games_between, numbers_in
from halfpoint.system.errors import InputError
from halfpoint.system.notices import notify

type Chances = Mapping[str | tuple[str, str], str | Sequence[float]]

MOST_ROUNDING = 0.011  # in their sum, as with 0.33 three times


def with_chances(games: pd.DataFrame, players: Sequence[str], chances: Chances) -> pd.DataFrame:
    """Each is for that pair's next game: of a win for the player who is named first, a draw, and a loss."""
    if not isinstance(chances, Mapping):
        raise InputError('chances must be a dict, such as {"Caruana-Nepo": (0.7, 0.3, 0)}.')
    for pair, given in chances.items():
        (first, second), numbers = players_of(pair, players), _three_chances(pair, given)
        if (theirs := games_between(games[games["status"] == "pending"], first, second)).empty:
            raise InputError(
                f"'{pair}': no game between {first} and {second} is listed as still to be played."
                + (why_none_is_to_come(games, first, second) or " For an armageddon or a play-off, use --if.")
            )
        row, games = theirs.index[0], games.assign(**{column: numbers_in(games, column) for column in SET_BY_HAND})
        if pd.notna(games.loc[row, SET_BY_HAND[0]]):
            raise InputError(f"The chances of {describe(games.loc[row])} are given twice.")
        games.loc[row, list(SET_BY_HAND)] = numbers if games.loc[row, "white"] == first else numbers[::-1]
        win, draw, loss = (f"{p:.0%}" for p in numbers)
        notify(
            "boards", f"Set by hand, for {describe(games.loc[row])}: {first} wins {win}, draws {draw}, loses {loss}."
        )
    return games


def players_of(pair: str | tuple[str, str], players: Sequence[str]) -> tuple[str, str]:
    """A name may hold a hyphen too, so each is tried as the one between the two."""
    splits = (
        [pair]
        if isinstance(pair, tuple)
        else [(pair[: at.start()], pair[at.end() :]) for at in re.finditer("[-–—]", pair)]
    )
    readings, faults = set(), []
    for first, second in splits:
        try:
            readings.add((find_player(first.strip(), players), find_player(second.strip(), players)))
        except InputError as error:
            faults.append(error)
    if len(readings := {(first, second) for first, second in readings if first != second}) == 1:
        return readings.pop()
    raise (
        faults[0]
        if len(splits) == len(faults) == 1
        else InputError(f"Can't tell two players in '{pair}'. Write it like 'Caruana-Nepo'.")
    )


def _three_chances(pair: object, given: str | Sequence[float]) -> np.ndarray:
    with suppress(TypeError, ValueError):
        numbers = np.array(given.replace("%", "").split(",") if isinstance(given, str) else given, float)
        for whole in (1, 100):
            if numbers.shape == (3,) and (numbers >= 0).all() and abs(numbers.sum() / whole - 1) <= MOST_ROUNDING:
                return numbers / numbers.sum()
    raise InputError(f"'{pair}' needs three chances that sum to 1, of a win, a draw and a loss, such as 0.7,0.3,0.")
