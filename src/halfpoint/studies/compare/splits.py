"""Which games to learn from, and which to be tested on."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from halfpoint.data.reading.columns import ISO_DATE
from halfpoint.system.errors import InputError

type Split = tuple[np.ndarray, np.ndarray]  # the training games, most wanted first, and the test games


def stratified(outcome: np.ndarray, splits: int, test_share: float, seed: int) -> Iterator[Split]:
    """Random splits in which the test games, and any first n of the training games, have the outcomes in proportion."""
    for split in range(splits):
        rng, position = np.random.default_rng([seed, split]), np.empty(len(outcome))
        for kind in range(3):
            count = int((outcome == kind).sum())
            position[outcome == kind] = (rng.permutation(count) + rng.random()) / max(count, 1)
        order, held = position.argsort(), round(len(outcome) * test_share)
        yield order[: len(order) - held], np.sort(order[len(order) - held :])


def forward(games: pd.DataFrame, splits: int, test_share: float) -> Iterator[Split]:
    """The latest games, in consecutive blocks. Each is predicted from those strictly before it."""
    time = _time(games)
    order = time.argsort(kind="stable")
    for block in np.array_split(order[len(order) - round(len(order) * test_share) :], splits):
        if len(block):
            yield order[time[order] < time[block[0]]][::-1], np.sort(block)


def _time(games: pd.DataFrame) -> np.ndarray:
    usable = {
        "created_at": pd.api.types.is_numeric_dtype,
        "date": lambda dates: dates.str.fullmatch(ISO_DATE).all(),
        "round": lambda rounds: True,
    }
    keys = [name for name, test in usable.items() if name in games and games[name].notna().all() and test(games[name])]
    if not keys:
        raise InputError("To split forward in time, every game needs a round, or a date written like 2022-06-17.")
    return games.groupby(keys).ngroup().to_numpy()
