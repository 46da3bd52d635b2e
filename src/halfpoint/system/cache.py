"""A store of results under a digest of all that they depend on, so that none can be stale.

Any number of processes may share it. An entry that is damaged, or can't be written, is simply not there.
"""

import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from halfpoint.system.errors import InputError
from halfpoint.system.files import cache_folder, replacing
from halfpoint.system.versions import versions

CACHE_BYTES = 2**29
_SOURCE = (".py", ".toml", ".csv")
_KEY = re.compile("[0-9a-f]{64}")


def digest(*parts: Any) -> str:
    """A key from plain values and tables, and from the code that will work on them."""
    hashed = hashlib.sha256(_code().encode())
    for part in parts:
        if hasattr(part, "columns"):  # a DataFrame, and only then is pandas needed
            from pandas.util import hash_pandas_object

            hashed.update(hash_pandas_object(part, index=False).to_numpy().tobytes())
            part = (list(part), len(part))
        hashed.update(repr(part).encode(errors="backslashreplace") + b"\0")
    return hashed.hexdigest()


def digest_of_files(files: Iterable[Path]) -> str:
    hashed = hashlib.sha256()
    for file in sorted(files, key=str):
        with file.open("rb") as opened:
            while chunk := opened.read(2**16):
                hashed.update(chunk)
        hashed.update(b"\0")
    return hashed.hexdigest()


def enabled() -> bool:
    return os.environ.get("HALFPOINT_NO_CACHE", "") in ("", "0")


def has_room_for(size: int) -> bool:
    return enabled() and size <= CACHE_BYTES // 4


def fetch(key: str | None) -> bytes | None:
    if key is None or not enabled():
        return None
    with suppress(OSError):
        if (content := _content_of(path := _folder() / key)) is not None:
            with suppress(OSError):
                os.utime(path)  # the least recently used go first
            return content
    return None


def keep(key: str | None, content: bytes) -> None:
    if key is None or not has_room_for(len(content)):
        return
    with suppress(OSError, InputError):
        _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(_folder() / key) as scratch, scratch.open("wb") as file:
            file.writelines([_checksum(key, content), content])
        if len(content) >= 2**16 or key.endswith("0"):  # small entries need only an occasional look
            _drop_least_recently_used()


def _content_of(path: Path) -> bytes | None:
    """None unless `keep` wrote this file under this name, which the checksum at its start shows."""
    with path.open("rb") as file:
        checksum, content = file.read(32), file.read()
    return content if _checksum(path.name, content) == checksum else None


def _checksum(key: str, content: bytes) -> bytes:
    hashed = hashlib.sha256(key.encode())
    hashed.update(content)
    return hashed.digest()


def _drop_least_recently_used() -> None:
    """The folder may be one of the user's, so a file goes only if it is proved to be an entry."""
    named_like_keys = (entry for entry in os.scandir(_folder()) if _KEY.fullmatch(entry.name) and entry.is_file())
    entries = sorted((entry.stat().st_mtime_ns, entry.stat().st_size, Path(entry)) for entry in named_like_keys)
    excess = sum(max(size, 4096) for _, size, _ in entries) - CACHE_BYTES
    for _, size, path in entries:
        if excess <= 0:
            break
        if size <= CACHE_BYTES and _content_of(path) is not None:
            path.unlink(missing_ok=True)
        excess -= max(size, 4096)


def _folder() -> Path:
    return cache_folder() / "results"


def source_in(*layers: str) -> list[Path]:
    """halfpoint's own files in these folders: its code, and the tables that it ships."""
    walks = (os.walk(Path(__file__).parents[1] / layer) for layer in layers)
    return [
        Path(folder, name) for walk in walks for folder, _, names in walk for name in names if name.endswith(_SOURCE)
    ]


@cache
def _code() -> str:
    """Of the layers that work numbers out, since an install from git can change without a new version number."""
    return repr(versions()) + digest_of_files(source_in("system", "data", "models", "inference", "tournament"))
