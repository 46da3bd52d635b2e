"""Every path that a command reads or writes. A clash between them is refused before any work starts."""

import os
from collections.abc import Iterator, Mapping
from itertools import combinations
from pathlib import Path
from typing import Any

from halfpoint.system.errors import InputError
from halfpoint.system.files import check_writable, refuse_to_replace

# By the names of the commands' parameters.
WRITTEN = ("out", "embed", "day", "ledger")
SOURCES = ("source", "paths")
READ = ("priors", "rules", "careers", "players", "saved", "engine")
MODELS = ("model", "models")


def refuse_clashes(given: Mapping[str, Any]) -> None:
    targets = [(f"--{name}", Path(path)) for name in WRITTEN for path in _each(given, name)]
    for (flag, path), (other_flag, other) in combinations(targets, 2):
        if os.path.realpath(path.expanduser()) == os.path.realpath(other.expanduser()):
            raise InputError(f"{flag} and {other_flag} would both write {other}. Give each a file of its own.")
    existing = [path for _, path in targets if os.path.exists(path.expanduser())]  # noqa: PTH110 (never raises)
    inputs = list(_inputs(given)) if existing else []
    for path in existing:
        refuse_to_replace(path, inputs)
        check_writable(path)


def _inputs(given: Mapping[str, Any]) -> Iterator[str | Path]:
    """Some are built-in names or addresses, which are no files and so clash with none."""
    from halfpoint.data.careers.table import is_careers
    from halfpoint.data.sources.gather import files_behind

    for source in _each(given, *SOURCES):  # careers that were saved among the games are not read with them
        yield from (file for file in files_behind(source) if file == Path(source).expanduser() or not is_careers(file))
    yield from _each(given, *READ)
    yield from (model.rpartition(":")[0] for text in _each(given, *MODELS) for model in text.split(","))
    for varied in _each(given, "vary"):
        from halfpoint.studies.shared.variations import spelt_out

        yield from spelt_out(varied.partition("=")[2].strip())


def _each(given: Mapping[str, Any], *names: str) -> list[str]:
    values = filter(None, map(given.get, names))
    return [str(each) for value in values for each in (value if isinstance(value, list | tuple) else [value])]
