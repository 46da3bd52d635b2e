"""How a result is to be published: under what title and credit, at what address, and with what names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, urljoin

from halfpoint.system.errors import InputError

type ShortNames = bool | str | Sequence[str] | Mapping[str, str]


@dataclass(frozen=True)
class Publishing:
    title: str = ""
    credit: str = ""
    surnames: bool = False  # whether `Ding, Liren` is cut at its comma
    short: Mapping[str, str] = field(default_factory=dict)  # by any part of the name
    url: str = ""
    image: str = ""  # the share image's address, or its file's name beside the page
    players: Sequence[str] = ()
    everything: bool = False
    compact: bool = False
    live: bool = False
    ledger: Path | None = None  # what was published before, for a page's history
    home: str = ""  # the address of a site's index, for a link back to it

    def __post_init__(self) -> None:
        if self.url and not re.fullmatch(r"https?://[^\s/]+\S*", self.url):
            raise InputError(f"The page's address must start with https:// and have no spaces, not '{self.url}'.")

    @property
    def image_address(self) -> str:
        return self.image if "://" in self.image or not self.image else urljoin(self.url, quote(self.image))

    def names(self, everyone: Sequence[str]) -> dict[str, str]:
        """The short name of each who has one. No two may come out alike."""
        from halfpoint.data.cleaning.spelling import find_player  # which a light command needn't load

        chosen = {find_player(part, everyone): short.strip() for part, short in self.short.items()}
        if self.surnames:
            surnames = {name: name.partition(",")[0].strip() for name in everyone if name not in chosen}
            taken = [*surnames.values(), *chosen.values()]
            chosen |= {name: own for name, own in surnames.items() if own and taken.count(own) == 1}
        shown = [chosen.get(name, name) for name in everyone]
        for clash in (short for short in chosen.values() if not short or shown.count(short) > 1):
            raise InputError(f"The short name '{clash}' is empty, or would stand for two names.")
        return {name: short for name, short in chosen.items() if short != name}


def short_names_from(given: ShortNames) -> dict[str, Any]:
    """A `Publishing`'s two fields. A part of a name that stands alone is its own short name."""
    if isinstance(given, bool):
        return {"surnames": given}
    if isinstance(given, Mapping):
        return {"short": dict(given)}
    return {"short": dict(_part_and_short([given] if isinstance(given, str) else given))}


def _part_and_short(texts: Iterable[str]) -> Iterable[tuple[str, str]]:
    for text in texts:
        part, _, short = text.rpartition("=")
        yield (part.strip(), short) if part else (text, text)
