"""Open a file, packed or not, as chunks of text with plain line ends."""

import gzip
import io
import math
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING, Any

from halfpoint.data import limits
from halfpoint.data.reading.readers import KINDS, holds_games, those_with_games
from halfpoint.system.errors import InputError
from halfpoint.system.notices import notify

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

_CHUNK = 2**20
_LONGEST_WORD = 4096
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "latin_1"]
_LINE_END = re.compile(r"[\r\n]")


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


@contextmanager
def reading_a_workbook(label: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its XML parser raises
        raise InputError(f"Can't read {label}: the workbook is damaged ({error}).") from error


def members(path: Path, label: str, also: tuple[str, ...] = ()) -> Iterator[tuple[str, IO[bytes] | None]]:
    """Each file that `path` holds, by name. A workbook comes with no stream, since it is read whole.

    `also` has further suffixes to look for in an archive.
    """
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
            wanted = those_with_games(entries, lambda entry: PurePosixPath(entry.filename).name)
            wanted = wanted or [entry for entry in entries if holds_games(PurePosixPath(entry.filename).name, also)]
            if not wanted:
                raise InputError(f"{label} holds no {KINDS} file.")
            for entry in wanted:
                name = f"{label}:{entry.filename}"
                with archive.open(entry) as member:
                    yield name, _unpacked(member, entry.compress_size, name)


def natural_order(name: str) -> list[str]:
    """A sort key that puts round2 before round10."""
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())]


def texts(stream: IO[bytes], label: str = "") -> Iterator[str]:
    """Decode a stream, block by block, since a large file may be plain ASCII until its last name.

    Given a `label`, it says under that name if the text is not UTF-8.
    """
    from charset_normalizer import from_bytes

    line_ends, may_notify = io.IncrementalNewlineDecoder(None, translate=True), bool(label)
    for block in _blocks(stream):
        # However many ½ signs a block has, it is text.
        best = min(from_bytes(block, cp_isolation=_ENCODINGS, threshold=math.inf), key=_unlikeliness)
        if may_notify and not best.encoding.startswith("utf"):
            notify("source", f"{label} is not UTF-8, so it was read as Windows-1252. Check the accents in the names.")
            may_notify = False
        # Files that were joined each bring their own byte order mark, and DOS marks the end of a file.
        yield line_ends.decode(str(best).replace("\ufeff", "").replace("ï»¿", "").replace("\x1a", ""))
    yield line_ends.decode("", final=True)


def _unlikeliness(reading: "CharsetMatch") -> tuple[bool, ...]:
    """The library ranks by likeness to prose, which a table lacks. Games come in lines, and most often as UTF-8."""
    text = str(reading)
    return not _LINE_END.search(text), "\0" in text[:64], reading.encoding != "utf_8"


def lines_in(chunks: Iterable[str], label: str) -> Iterator[str]:
    """Cut chunks into lines, each with its line break, which the last may lack."""
    rest = ""
    for chunk in chunks:
        *whole, rest = (rest + chunk).split("\n")
        if len(rest) > limits.MOST_RECORD:
            raise InputError(f"{label} has a line past the limit of {limits.MOST_RECORD:,} characters.")
        for line in whole:
            yield line + "\n"
    if rest:
        yield rest


def whole_text(chunks: Iterable[str], label: str, kind: str, most: int = limits.MOST_TEXT) -> str:
    """Join the chunks, up to a limit, for a kind of file that can't be read bit by bit."""
    parts, size = [], 0
    for chunk in chunks:
        if (size := size + len(chunk)) > most:
            raise InputError(f"{label} is past the limit of {most // 2**20} million characters for {kind}.")
        parts.append(chunk)
    return "".join(parts)


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """Of an even length and with an ASCII byte last, so that no character is split."""
    while block := stream.read(2 * (_CHUNK // 2)):
        rest = islice(iter(partial(stream.read, 2), b""), _LONGEST_WORD)
        while not block[-1:].isascii() and (pair := next(rest, b"")):
            block += pair
        yield block


def _unpacked(stream: Any, packed: int, label: str) -> IO[bytes]:
    magic = stream.peek(4)[:4]
    if magic[:2] == b"\x1f\x8b":
        stream = gzip.GzipFile(fileobj=stream)
    elif magic == b"\x28\xb5\x2f\xfd" or magic[1:] == b"\x2a\x4d\x18":  # a frame, or a skippable one
        import pyarrow

        stream = pyarrow.CompressedInputStream(stream, "zstd")
    unpacked = io.BufferedReader(_Metered(stream, packed, label), _CHUNK)
    if (head := unpacked.peek(4)[:4]) == b"\xd0\xcf\x11\xe0":
        raise InputError(f"{label} is an old or password-protected Excel file. Save it as .xlsx or CSV.")
    if head in (b"PK\3\4", b"%PDF", b"\x89PNG", b"\x89HDF", b"\xff\xd8\xff\xe0", b"\xff\xd8\xff\xe1"):
        raise InputError(f"{label} is not a text file. halfpoint reads {KINDS}, packed or not.")
    return unpacked
