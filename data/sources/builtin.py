"""The data sets that have a name."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from halfpoint.system.lazy import LazyTable

# Each gives a table of text, as a reader does.
BUILT_IN = LazyTable[Callable[[], pd.DataFrame]](
    {
        "candidates-2022": "halfpoint.data.sources.builtin:candidates_2022",
        "lichess": "halfpoint.data.sources.lichess_games:lichess_games",
        "lichess-simulated": "halfpoint.data.sources.simulated:simulated_games",
    }
)


def candidates_2022() -> pd.DataFrame:
    """Read the shipped file, which has the standard columns and so needs no reader."""
    games = pd.read_csv(Path(__file__).with_name("candidates-2022.csv"), dtype="str")
    return games.assign(_line=games.index + 2, _file="candidates-2022")
