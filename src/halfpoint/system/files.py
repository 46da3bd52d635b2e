"""Where halfpoint keeps files, and how it writes them without ever leaving half of one."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from halfpoint.system.errors import InputError


def cache_folder() -> Path:
    """`HALFPOINT_CACHE`, or the platform's usual place. It may not exist yet, nor be writable."""
    if chosen := os.environ.get("HALFPOINT_CACHE"):
        return Path(chosen).expanduser()
    from platformdirs import user_cache_path

    return user_cache_path("halfpoint")


def refuse_to_replace(target: str | os.PathLike[str], inputs: Iterable[str | os.PathLike[str]]) -> None:
    """Raise if the target is one of the inputs, under whatever path or link."""
    for file in inputs:
        try:
            same = Path(target).expanduser().samefile(Path(file).expanduser())
        except (OSError, ValueError, RuntimeError):  # one of them is no file
            continue
        if same:
            raise InputError(
                f"Can't write {target}: that would replace {file}, which is an input. Choose another name."
            )


def check_writable(path: str | os.PathLike[str]) -> None:
    """Renaming would replace even a read-only file, which the shell's `>` refuses to."""
    target = Path(path).expanduser()
    if os.path.isdir(target):  # noqa: PTH112 (never raises)
        raise InputError(f"Can't write {path}: it is a folder.")
    if os.path.exists(target) and not os.access(target, os.W_OK):  # noqa: PTH110
        raise InputError(f"Can't write {path}: it is read-only.")


def append_whole(path: Path, content: bytes) -> None:
    """All of it or, if the disk fills, none."""
    with path.open("ab", buffering=0) as file:
        length = file.tell()
        try:
            while content:
                content = content[file.write(content) :]
            os.fsync(file.fileno())
        except BaseException:
            file.truncate(length)
            raise


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch file, which takes the place of `path` only if the block succeeds."""
    check_writable(path)
    target = Path(path).expanduser().resolve()
    scratch = target.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        scratch.touch()
        yield scratch
        if target.is_file():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            scratch.unlink()
