"""Open a file, packed or not, as chunks of text with plain line ends."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from halfpoint.data import limits
from halfpoint.system.errors import InputError

SUFFIXES = (".pgn", ".csv", ".tsv", ".xlsx", ".trf", ".trfx", ".gz", ".zip", ".zst")
_CHUNK = 2**20
_UNDECODED = re.compile("[\udc80-\udcff]")
_WINDOWS = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}


class _Metered(io.RawIOBase):
    """A stream that refuses to swell past the limits."""

    def __init__(self, stream: Any, packed: int, label: str) -> None:
        self._stream, self._packed, self._label, self._count = stream, packed, label, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._stream.read(len(buffer))
        self._count += len(block)
        limits.check_size(self._count, self._packed, self._label)
        buffer[: len(block)] = block
        return len(block)


@contextmanager
def reading(label: str) -> Iterator[None]:
    """Turn the errors of a damaged or unreadable file into a message."""
    try:
        yield
    except (
        OSError,
        EOFError,
        zlib.error,
        zipfile.BadZipFile,
        NotImplementedError,
        RuntimeError,
        UnicodeError,
    ) as error:
        reason = getattr(error, "strerror", None) or f"it is damaged, cut short or locked ({error})"
        raise InputError(f"Can't read {label}: {reason}.") from error


def members(path: Path, label: str) -> Iterator[tuple[str, IO[bytes] | None]]:
    """Each file that `path` holds, by name. A workbook comes with no stream, since it is read whole."""
    with path.open("rb") as file:
        size = path.stat().st_size
        limits.check_size(size, size, label)
        if file.peek(4)[:2] != b"PK" or not (path.suffix.lower() in (".zip", ".xlsx") or zipfile.is_zipfile(path)):
            yield label, _unpacked(file, size or limits.MOST_BYTES, label)
            return
        with zipfile.ZipFile(file) as archive:
            entries = sorted(archive.infolist(), key=lambda entry: natural_order(entry.filename))
            limits.check_size(sum(entry.file_size for entry in entries), size, label)
            if "xl/workbook.xml" in archive.namelist():
                yield label, None
                return
            wanted = [entry for entry in entries if holds_games(PurePosixPath(entry.filename).name)]
            if not wanted:
                raise InputError(f"{label} holds no PGN, TRF, CSV or TSV file.")
            for entry in wanted:
                name = f"{label}:{entry.filename}"
                with archive.open(entry) as member:
                    yield name, _unpacked(member, entry.compress_size, name)


def holds_games(name: str) -> bool:
    """Whether a file met in a folder or an archive should be read. Hidden files and editors' locks are not."""
    return name.lower().endswith(SUFFIXES) and not name.startswith((".", "~$"))


def natural_order(name: str) -> list[str]:
    """A sort key that puts round2 before round10."""
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())]


def texts(stream: Any, label: str, notices: list[str]) -> Iterator[str]:
    """Decode as UTF-8, or UTF-16 by its mark. Bytes that are not UTF-8 are taken as Windows-1252."""
    head = stream.peek(64)[:64]
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{label} is an old or password-protected Excel file. Save it as .xlsx or CSV.")
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        encoding = "utf-16"
    elif len(head) > 3 and not any(head[1::2]) and all(head[::2]):
        encoding = "utf-16-le"
    elif b"\0" in head or head.startswith((b"PK\3\4", b"%PDF")):
        raise InputError(f"{label} is not a text file. halfpoint reads PGN, TRF, CSV, TSV and xlsx, packed or not.")
    else:
        encoding = "utf-8"
    decoded = io.TextIOWrapper(stream, encoding, "surrogateescape" if encoding == "utf-8" else "strict")
    notice = f"{label} is not UTF-8, so it was read as Windows-1252. Check the accents in the names."
    while chunk := decoded.read(_CHUNK):
        if not chunk.isascii():
            chunk = chunk.replace("\ufeff", "")  # files that were joined each bring their own mark
            if _UNDECODED.search(chunk):
                chunk = chunk.translate(_WINDOWS)
                notices.extend({notice} - set(notices))
        yield chunk.replace("\x1a", "")  # the end-of-file mark of DOS


def _unpacked(stream: Any, packed: int, label: str) -> IO[bytes]:
    magic = stream.peek(4)[:4]
    if magic[:2] == b"\x1f\x8b":
        stream = gzip.GzipFile(fileobj=stream)
    elif magic == b"\x28\xb5\x2f\xfd" or magic[1:] == b"\x2a\x4d\x18":  # a frame, or a skippable one
        import pyarrow

        stream = pyarrow.CompressedInputStream(stream, "zstd")
    return io.BufferedReader(_Metered(stream, packed, label), _CHUNK)
