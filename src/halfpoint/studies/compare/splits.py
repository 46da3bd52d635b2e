"""Which games to learn from, and which to be tested on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from halfpoint.data.games import outcomes
from halfpoint.data.reading.columns import ISO_DATE
from halfpoint.system.errors import InputError, plural, whole_number

type Split = tuple[np.ndarray, np.ndarray]  # the training games, most wanted first, and the test games


MOST_SPLIT_GAMES = 100_000_000  # splits times games


@dataclass(frozen=True)
class HeldOut:
    splits: list[Split]
    how: str  # in words
    leaves_one_out: bool = False

    @property
    def train_size(self) -> int:
        return min(len(train) for train, _ in self.splits)

    def trained_on(self, size: int) -> "HeldOut":
        size = whole_number("The training size", size, 1, self.train_size)
        return replace(self, splits=[(train[:size], test) for train, test in self.splits])


def held_out_of(games: pd.DataFrame, splits: int, test_share: float, seed: int, by_time: bool, loo: bool) -> HeldOut:
    splits = whole_number("splits", splits, 1, 10_000)
    if not 0 < test_share < 1 or not 0 < round(len(games) * test_share) < len(games):
        raise InputError(
            f"A share of {test_share:g} of {plural(len(games), 'game')} leaves none to test or none to learn from."
        )
    if loo:
        everything = np.arange(len(games))
        return HeldOut([(everything, everything)], "leave-one-out, by Pareto-smoothed importance sampling", True)
    if splits * len(games) > MOST_SPLIT_GAMES:
        raise InputError(
            f"{splits:,} splits of {len(games):,} games are past the limit of {MOST_SPLIT_GAMES:,} in all."
        )
    if not by_time:
        how = f"{plural(splits, 'stratified split')}, each holding out {test_share:.0%}"
        return HeldOut(list(stratified(outcomes(games), splits, test_share, seed)), how)
    blocks = list(forward(games, splits, test_share))
    if not all(len(train) for train, _ in blocks):
        raise InputError("No game comes before the first held-out ones. Give a smaller --test-share, or more rounds.")
    return HeldOut(blocks, f"the latest {test_share:.0%}, in {plural(len(blocks), 'block')} forward in time")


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
