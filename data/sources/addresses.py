"""Games from the web: the address of a file, or of a Lichess broadcast as a browser shows it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from halfpoint.data.reading.paths import read_path
from halfpoint.data.sources import download
from halfpoint.data.sources.broadcast import Broadcast, broadcast_at
from halfpoint.system.errors import InputError


def broadcast_of(address: str) -> Broadcast | None:
    """Fetch the broadcast at an address, or None if it is not one's."""
    with _as_url(address) as url:
        return broadcast_at(address, url)


def read_address(address: str) -> list[pd.DataFrame]:
    with _as_url(address) as url, TemporaryDirectory() as folder:
        if broadcast := broadcast_at(address, url):
            return broadcast.tables()
        download.download(url, file := Path(folder, "download"))
        return read_path(file, download.without_secrets(url))


@contextmanager
def _as_url(address: str) -> Iterator[str]:
    try:
        yield re.sub(r"(?i)^(?:https?://)?(?:www\.)?lichess\.org/", f"{download.LICHESS}/", address.strip())
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"That is not a web address: {error}.") from None
