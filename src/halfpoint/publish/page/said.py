"""What we said of each game before it was played, beside what happened, in a fan's words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from halfpoint.data.results import CHANCES
from halfpoint.display.chances import whole_percent
from halfpoint.display.document import Heading
from halfpoint.display.page import Part, Widget
from halfpoint.system.errors import plural

FEWEST_IN_A_BAND = 5
MOST_UPSETS, AN_UPSET = 5, 0.25
LUCK = "Over a few dozen, luck alone moves such a figure by ten points or more."


def said_and_happened(games: pd.DataFrame, encounter: str, side: str) -> list[Part]:
    """`games` has the three chances, the `outcome`, the two names, and `when` it was, in words."""
    bands = list(_bands(games, plural(2, encounter)[2:], side))
    blocks: list[Part] = [Widget("list", {"lines": bands}), LUCK] if bands else []
    if upsets := list(_upsets(games)):
        blocks += [Heading("The biggest upsets"), Widget("list", {"lines": upsets})]
    return blocks


def _bands(games: pd.DataFrame, encounters: str, side: str) -> Iterator[str]:
    (white, draw, black), outcome = games[CHANCES].to_numpy(float).T, games["outcome"].to_numpy()
    for band, share, count in _by_tenth(draw, outcome == 1):
        yield f"{encounters.capitalize()} that we gave {band} for a draw were drawn {share} of the time ({count})."
    for band, share, count in _by_tenth(np.append(white, black), np.append(outcome == 0, outcome == 2)):
        yield f"{side.capitalize()}s that we gave {band} for a win won {share} of the time ({count})."


def _by_tenth(said: np.ndarray, happened: np.ndarray) -> Iterator[tuple[str, str, str]]:
    tenths = np.minimum(10 * said, 9).astype(int)
    for tenth in np.unique(tenths)[::-1]:
        if len(own := happened[tenths == tenth]) >= FEWEST_IN_A_BAND:
            band = f"{10 * tenth}% to {10 * tenth + 10}%" if tenth else "under 10%"
            yield band, f"{own.mean():.0%}", f"{own.sum():,} of {len(own):,}"


def chance_given(games: pd.DataFrame) -> np.ndarray:
    """To what happened in each."""
    return games[CHANCES].to_numpy(float)[np.arange(len(games)), games["outcome"].to_numpy(int)]


def _upsets(games: pd.DataFrame) -> Iterator[str]:
    surprises = games.assign(given=chance_given(games)).query("given < @AN_UPSET").nsmallest(MOST_UPSETS, "given")
    for game in surprises.itertuples():
        what = (
            f"{game.white} beat {game.black}",
            f"{game.white} drew with {game.black}",
            f"{game.black} beat {game.white}",
        )
        yield f"{game.when}: {what[game.outcome]}. We gave that {whole_percent(game.given)}."
