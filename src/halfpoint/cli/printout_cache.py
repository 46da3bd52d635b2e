"""Print a forecast again from the cache, when nothing that it rests on has changed. That loads no table at all."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from halfpoint.display.terminal import Screen, say
from halfpoint.system import cache
from halfpoint.system.provenance import now

# The time at which a forecast was made, as its JSON and its printout have it.
_TIME_FORMATS = ('"made_at": "%Y-%m-%dT%H:%M:%S+00:00"', "Made %Y-%m-%d %H:%M UTC.")


@dataclass(frozen=True)
class Invocation:
    flags: tuple[object, ...]  # all of the command's, as they were parsed
    inputs: Sequence[str]  # each value among them that may name a file

    def key(self) -> str | None:
        """None unless each input is a built-in name, or a file whose whole content can go into the key."""
        if not cache.enabled() or not all(map(_is_plain, self.inputs)):
            return None
        try:
            contents = [(str(file), cache.digest_of_files([file])) for file in self.files]
        except OSError:
            return None
        views = cache.digest_of_files(cache.source_in("cli", "publish", "studies", "display"))
        return cache.digest("printout", self.flags, contents, views, Screen.of(sys.stdout), date.today())

    @property
    def files(self) -> list[Path]:
        return [path.absolute() for path in map(_as_path, self.inputs) if path.is_file()]


def _as_path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 (never raises)


def _is_plain(text: str) -> bool:
    """An event file, a folder, an address or a model's code can change while its name and its own bytes don't."""
    if os.path.exists(path := _as_path(text)):  # noqa: PTH110 (never raises)
        return path.is_file() and path.suffix.lower() not in (".toml", ".py")
    return bool(re.fullmatch(r"[\w-]{1,100}", text))


def print_again(key: str | None) -> bool:
    """False if there is nothing under this key."""
    if not (kept := cache.fetch(key)):
        return False
    messages, text, made_at = json.loads(kept)
    for kind, message in messages:
        say(kind, [message])
    for form in _TIME_FORMATS:
        text = text.replace(datetime.fromisoformat(made_at).strftime(form), now().strftime(form), 1)
    print(text, flush=True)
    return True


def keep_printout(key: str | None, messages: Iterable[tuple[str, str]], text: str, made_at: datetime) -> None:
    cache.keep(key, json.dumps([list(messages), text, made_at.isoformat()]).encode())
