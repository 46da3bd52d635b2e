"""What an event file, or a TRF file's header, says of an event besides its games."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from halfpoint.data.squads import Squads

TITLES = ("GM", "IM", "WGM", "WIM", "FM", "WFM", "CM", "WCM")
MOST_K = 100
_OTHER_SPELLINGS = {"G": "GM", "M": "IM", "I": "IM", "F": "FM", "C": "CM", "MI": "IM", "MF": "FM", "IGM": "GM"}
_OTHER_SPELLINGS |= {"WG": "WGM", "WM": "WIM", "WI": "WIM", "WF": "WFM", "WC": "WCM", "WMI": "WIM", "WMF": "WFM"}


def title_in(text: str) -> str:
    """The highest of FIDE's titles that this names, or ""."""
    named = {_OTHER_SPELLINGS.get(word, word) for word in re.findall("[A-Z]+", text.upper())}
    return next((title for title in TITLES if title in named), "")


def sex_in(text: str) -> str:
    """`f`, `m` or ""."""
    word = text.strip().lower()
    return "f" if word in ("f", "w", "female", "woman") else "m" if word in ("m", "male", "man") else ""


@dataclass(frozen=True)
class Entrant:
    name: str
    rating: float | None = None
    rapid_rating: float | None = None
    fide_id: int | str = ""
    born: int | None = None
    title: str = ""
    federation: str = ""
    sex: str = ""
    k: int | None = None
    group: str = ""  # or section, by an entry list's column


@dataclass(frozen=True)
class Description:
    name: str = ""
    entrants: tuple[Entrant, ...] = ()
    games: tuple[str, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)  # defaults for the arguments of `load`
    header: Mapping[str, Any] = field(default_factory=dict)  # the like, from the file of games itself
    title: str = ""  # in that header
    bracket: tuple[str, ...] = ()  # with "" for a bye
    numbered: bool = False  # whether the entrants are in the order of a Swiss's starting numbers
    white_first: bool | None = None
    lists_only_people: bool = False  # as an event file does, while an arbiter's list may have a dummy
    began: str = ""  # the first day, as it was written
    clock: str = ""  # and the time control
    squads: Squads = field(default_factory=Squads)
    teams: bool | None = None  # whether it is a team event, if that is said
    unranked: str = ""  # why its teams can't be ranked here
    phases: tuple["PhaseDescription", ...] = ()

    @property
    def all_games(self) -> tuple[str, ...]:
        """The sources that it names, for itself or for any phase."""
        return (*self.games, *(source for phase in self.phases for source in phase.described.games))

    def without(self, names: Collection[str]) -> "Description":
        """Leave these out of the entrants."""
        return replace(self, entrants=tuple(one for one in self.entrants if one.name not in names))

    def renamed(self, aliases: Mapping[str, str]) -> "Description":
        """Unless the usual spelling is listed too."""
        listed = {one.name for one in self.entrants}
        usual = {other: name for other, name in aliases.items() if name not in listed}
        entrants = tuple(replace(one, name=usual.get(one.name, one.name)) for one in self.entrants)
        return replace(self, entrants=entrants, bracket=tuple(usual.get(name, name) for name in self.bracket))

    @property
    def ratings(self) -> pd.Series:
        """Each entrant's, by name, with NaN for those who have none."""
        return pd.Series({one.name: one.rating for one in self.entrants}, dtype=float)


@dataclass(frozen=True)
class PhaseDescription:
    described: Description  # as an event of its own
    weight: float = 1
    qualify: int = 0  # how many go on from it, or from each of its groups
    groups: int | tuple[tuple[str, ...], ...] = 0  # how many, or the players of each
    tags: tuple[str, ...] = ()  # words by which its games' Event tags or files are known, besides its name
