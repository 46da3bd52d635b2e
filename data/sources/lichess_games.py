"""`lichess`: a public table of games between accounts, which is downloaded once and kept."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from halfpoint.data.reading.paths import read_path
from halfpoint.data.sources.download import download
from halfpoint.system import cache
from halfpoint.system.errors import InputError, listing
from halfpoint.system.files import cache_folder, replacing
from halfpoint.system.progress import announce

LICHESS_URL = "https://raw.githubusercontent.com/rfordatascience/tidytuesday/main/data/2024/2024-10-01/chess.csv"
LICHESS_ROWS = 20_058
LICHESS_COLUMNS = (
    *("id", "rated", "turns", "victory_status", "result", "increment_code", "opening_name"),
    *("white_account", "white_rating", "black_account", "black_rating"),
)


def lichess_games() -> pd.DataFrame:
    """Mitchell J's Chess Game Dataset (CC0), from TidyTuesday's copy."""
    kept = cache_folder() / "lichess.csv"
    if cache.enabled():
        with suppress(InputError):
            return _checked(kept)
    announce("Downloading the Lichess games from TidyTuesday, once.")
    with TemporaryDirectory() as folder:
        fetched = Path(folder, "lichess.csv")
        try:
            download(LICHESS_URL, fetched)
            games = _checked(fetched)
        except InputError as error:
            raise InputError(
                f"{error} Get {LICHESS_URL} or Kaggle's datasnaek/chess another way, and pass that file's path "
                "in place of 'lichess'. With no network, 'lichess-simulated' has simulated games."
            ) from error
        if cache.enabled() and not kept.exists():  # any other file of that name is the user's
            with suppress(InputError, OSError):  # a cache that can't be written only costs another download
                kept.parent.mkdir(parents=True, exist_ok=True)
                with replacing(kept) as scratch:
                    scratch.write_bytes(fetched.read_bytes())
    return games


def _checked(path: Path) -> pd.DataFrame:
    games = read_path(path, "the Lichess table")[0]
    if missing := [name for name in LICHESS_COLUMNS if name not in games]:
        raise InputError(f"The download lacks the columns {listing(missing)}.")
    if len(games) != LICHESS_ROWS:
        raise InputError(f"The download has {len(games):,} rows, not {LICHESS_ROWS:,}.")
    return games
