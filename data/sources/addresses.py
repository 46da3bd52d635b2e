"""Games from the web: the address of a file, or of a Lichess broadcast as a browser shows it."""

import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import pandas as pd

from halfpoint.data.reading.paths import read_path
from halfpoint.data.sources import download
from halfpoint.system.errors import InputError

_ID = re.compile(r"[A-Za-z0-9]{8}")
_LICHESS_HOST = r"(?:www\.)?lichess\.org/"


def is_address(source: str) -> bool:
    return bool(re.match(rf"(?i)https?://|{_LICHESS_HOST}", source.strip()))


def read_address(address: str, notices: list[str]) -> list[pd.DataFrame]:
    url = re.sub(rf"(?i)^(?:https?://)?{_LICHESS_HOST}", f"{download.LICHESS}/", address.strip())
    with TemporaryDirectory() as folder:
        file = Path(folder, "download")
        try:
            download.download(_of_whole_broadcast(url, file) or url, file)
        except ValueError as error:
            raise (
                error if isinstance(error, InputError) else InputError(f"That is not a web address: {error}.")
            ) from None
        return read_path(file, download.without_secrets(url), notices)


def _of_whole_broadcast(url: str, scratch: Path) -> str | None:
    parts = urlsplit(url)
    site, path = f"{parts.scheme}://{parts.netloc}", parts.path.strip("/")
    if site == download.LICHESS:
        path = path.removesuffix(".pgn")
    if not (broadcast := re.fullmatch(r"(?:[a-z]{2}/)?broadcast/([^.]+)", path)):
        return None
    # Slugs can look like ids, so only the number of segments says which is which.
    segments = broadcast[1].split("/")
    key = segments[1] if len(segments) == 2 else segments[2] if len(segments) in (3, 4) else ""
    if not _ID.fullmatch(key):
        raise InputError(
            f"{download.without_secrets(url)} is not the address of one broadcast. Open it, and copy the address."
        )
    if len(segments) > 2:
        download.download(f"{site}/api/broadcast/-/-/{key}", scratch)
        try:
            key = _ID.fullmatch(json.loads(scratch.read_bytes())["tour"]["id"])[0]  # type: ignore[index]
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"The answer about {download.without_secrets(url)} names no tournament.") from error
    return f"{site}/api/broadcast/{key}.pgn?clocks=false&comments=false"
