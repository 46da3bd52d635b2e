"""Fetch an address into a file, with timeouts and a limit on its size."""

import gzip
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from halfpoint.data import limits
from halfpoint.data.reading.streams import reading
from halfpoint.system.errors import InputError
from halfpoint.system.progress import announce

LICHESS = "https://lichess.org"
WAIT_AFTER_429 = 60  # seconds, as Lichess asks
LONGEST_WAIT = 600
LONGEST_DOWNLOAD = 1800
LONGEST_SILENCE = 600  # of a stream, after which it is opened again


def without_secrets(url: str) -> str:
    """An address without the password or query that it may carry."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


class Refused(InputError):
    """The server answered, but not with what was asked for."""

    def __init__(self, message: str, status: int = 0, wait: int = 0) -> None:
        super().__init__(message)
        self.status, self.wait = status, wait  # the seconds that it asks to be left alone


def download(url: str, target: Path, patient: bool = True) -> str:
    """Fetch an address into `target`, and return the address that answered.

    If it is `patient`, it waits when the server asks for a pause.
    """
    for _ in range(2 * patient):
        try:
            return download(url, target, patient=False)
        except Refused as refusal:
            if not 0 < refusal.wait <= LONGEST_WAIT:
                raise
            announce(f"The server asks for a pause. Waiting {refusal.wait} seconds.")
            time.sleep(refusal.wait)
    with _response(url, "gzip", 60) as response:
        _store(response, target, without_secrets(url))
        return str(response.url)


def lines_from(url: str) -> Iterator[str]:
    """Yield a stream's lines as they arrive."""
    with _response(url, "identity", LONGEST_SILENCE) as response:
        unfinished = ""
        for text in response.iter_text():
            *lines, unfinished = (unfinished + text).split("\n")
            _check_size(len(unfinished), without_secrets(url))
            yield from lines


@contextmanager
def _response(url: str, encoding: str, seconds: float) -> Iterator[Any]:
    """`LICHESS_TOKEN` is sent to Lichess alone; httpx drops it from a redirect to any other origin."""
    import httpx

    headers = {"User-Agent": "halfpoint", "Accept-Encoding": encoding}
    at_lichess = urlsplit(url)[:2] == urlsplit(LICHESS)[:2]
    if at_lichess and (token := os.environ.get("LICHESS_TOKEN", "").strip()):
        if not (token.isascii() and token.isprintable()):
            raise InputError("LICHESS_TOKEN holds characters that no token has. Copy it again.")
        headers["Authorization"] = f"Bearer {token}"
    try:
        with (
            httpx.Client(headers=headers, timeout=httpx.Timeout(seconds, connect=10), follow_redirects=True) as client,
            client.stream("GET", url) as response,
        ):
            if not response.is_success:
                raise _refusal(response, without_secrets(url), at_lichess)
            yield response
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        reason = "it timed out" if isinstance(error, httpx.TimeoutException) else str(error).rstrip(".")
        raise InputError(f"Can't fetch {without_secrets(url)}: {reason}.") from None


def _refusal(response: Any, label: str, at_lichess: bool) -> Refused:
    status, asked = response.status_code, response.headers.get("Retry-After", "")
    mend = {404: " Check the address.", 429: " Wait a few minutes, then try again."}.get(status, "")
    if at_lichess and status in (401, 403, 429):
        mend += " Lichess asks for a token with the scope study:read, in LICHESS_TOKEN."
    wait = max(WAIT_AFTER_429, int(asked) if asked.isdecimal() else 0) if status == 429 else 0
    return Refused(f"Can't fetch {label}: the server answered {status}.{mend}", status, wait)


def _store(response: Any, target: Path, label: str) -> None:
    """httpx would unpack a gzip stream that was cut short without a word, so that is left to `gzip`."""
    encoding = response.headers.get("Content-Encoding", "identity").strip().lower()
    if encoding not in ("identity", "gzip", "x-gzip"):
        raise InputError(f"{label} came in the encoding {encoding}, which was not asked for. Download it yourself.")
    declared = response.headers.get("Content-Length", "")
    _check_size(int(declared) if declared.isdecimal() else 0, label)
    received = target if encoding == "identity" else target.with_name(f"{target.name}.gz")
    deadline = time.monotonic() + LONGEST_DOWNLOAD
    with received.open("wb") as file:
        for block in response.iter_raw():
            _check_size(file.tell() + len(block), label)
            if time.monotonic() > deadline:
                raise InputError(f"{label} took more than {LONGEST_DOWNLOAD // 60} minutes. Download it yourself.")
            file.write(block)
    if received != target:
        _unpack(received, target, label)


def _unpack(packed: Path, target: Path, label: str) -> None:
    with reading(label), gzip.open(packed) as source, target.open("wb") as file:
        while block := source.read(2**20):
            _check_size(file.tell() + len(block), label)
            limits.check_size(file.tell() + len(block), packed.stat().st_size, label)
            file.write(block)


def _check_size(size: int, label: str) -> None:
    if size > limits.MOST_DOWNLOAD:
        raise InputError(f"{label} is past the limit of {limits.MOST_DOWNLOAD // 2**20:,} MiB. Download it yourself.")
