"""A Lichess broadcast, read whole: one tournament, or the several into which a group splits one event."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import pandas as pd

from halfpoint.data.reading.columns import NAMELESS
from halfpoint.data.reading.pgn import read_pgn
from halfpoint.data.sources import download
from halfpoint.data.sources.lichess import ID, About, Api, Games, tags_of
from halfpoint.system.errors import InputError, listing
from halfpoint.system.notices import Notice, collecting, notify, pass_on, remark

# What tells the parts of one event apart, as in "Open | Boards 101-200" or "Open II".
_OF_A_PART = re.compile(
    r"(?i:(?:\b(?:boards?|matches|tables?|part)\W*)\d+(?:\W+\d+)?\+?|\b\d{1,3}\s*[-–]\s*\d{1,3}\b)|\b[IVX]{1,4}\s*$"
)
_ROMAN = re.compile(r"\b[IVX]{1,4}\s*$")
_OF_A_SECTION = re.compile(r"(?i)\b(?:gr(?:oup|upp?[eoa]|oep)e?|section|sektion|division|pool|class|league|liga)\W*$")


@dataclass(frozen=True, eq=False)
class Part:
    tour: str
    name: str
    games: Games
    current_rounds: tuple[str, ...] = ()

    @cached_property
    def seats(self) -> set[tuple[str, str]]:
        """Each round's players."""
        every = map(tags_of, self.games.values())
        seats = {
            (tags.get("Round", "").partition(".")[0], tags.get(side, ""))
            for tags in every
            for side in ("White", "Black")
        }
        return {(number, name) for number, name in seats if name.lower() not in NAMELESS}

    @cached_property
    def players(self) -> set[str]:
        return {name for _, name in self.seats}

    @property
    def stem(self) -> str:
        return _OF_A_PART.sub("", self.name).strip(" |-–,()")

    def is_named_as_part_of(self, other: "Part") -> bool:
        """A Roman numeral may also count sections. Those of one Swiss exchange players from its second round on."""
        if self.stem != other.stem or not (_ROMAN.search(self.name) or _ROMAN.search(other.name)):
            return self.stem == other.stem
        rounds = {number for number, _ in self.seats | other.seats}
        return len(rounds) < 2 and not _OF_A_SECTION.search(self.stem)


@dataclass(frozen=True, eq=False)
class Broadcast:
    """As it stood at one moment. Among `load`'s sources, it answers for its address."""

    address: str
    label: str  # for messages
    api: Api
    events: Sequence[Sequence[Part]]
    group: str = ""
    notices: tuple[Notice, ...] = ()

    def tables(self) -> list[pd.DataFrame]:
        pass_on(self.notices)
        tables = []
        for parts in self.events:
            text = "".join(f"{game}\n\n" for part in parts for game in part.games.values())
            table = read_pgn([text], self.label)
            if len(parts) > 1 or len(self.events) > 1:
                table = _under_one_name(table, _name_of(parts))
            tables.append(table)
        return tables


def broadcast_at(address: str, url: str) -> Broadcast | None:
    """Fetch a broadcast whole, or return None if the `url` is not that of a broadcast's page."""
    if not (page := _page_at(url)):
        return None
    (api, key, is_round), label = page, download.without_secrets(url)
    about = api.about_round(key) if is_round else About(key)
    try:
        return _with_its_group(address, label, api, about, chose_one=True)
    except download.Refused as refusal:  # a group's own page leads on to one of its tournaments
        if is_round or refusal.status != 404 or not (inner := _redirected(url)) or inner[1] == key:
            raise
    _, key, is_round = inner
    return _with_its_group(address, label, api, api.about_round(key) if is_round else About(key), chose_one=False)


def _page_at(url: str) -> tuple[Api, str, bool] | None:
    """The site, the id, and whether that is a round's."""
    parts = urlsplit(url)
    site, path = f"{parts.scheme}://{parts.netloc}", parts.path.strip("/")
    if site == download.LICHESS:
        path = path.removesuffix(".pgn")
    if not (broadcast := re.fullmatch(r"(?:[a-z]{2}/)?broadcast/([^.]+)", path)):
        return None
    # Slugs can look like ids, so only the number of segments says which is which.
    segments = broadcast[1].split("/")
    key = segments[1] if len(segments) == 2 else segments[2] if len(segments) in (3, 4) else ""
    if not ID.fullmatch(key):
        raise InputError(
            f"{download.without_secrets(url)} is not the address of one broadcast. Open it, and copy the address."
        )
    return Api(site), key, len(segments) > 2


def _redirected(url: str) -> tuple[Api, str, bool] | None:
    with TemporaryDirectory() as folder, suppress(InputError):
        return _page_at(download.download(url, Path(folder, "page"), patient=False))
    return None


def _with_its_group(address: str, label: str, api: Api, about: About, chose_one: bool) -> Broadcast:
    """Fetch a tournament and the rest of its group. If the address `chose_one`, keep only that one's event."""
    asked = about.tour
    with collecting() as notices:
        about = _about_tour(api, about)
        tours = about.tours or {about.tour: ""}
        parts = [
            Part(key, name, api.games_of_tour(key), about.current_rounds * (key == about.tour))
            for key, name in tours.items()
        ]
        events = _events_among([part for part in parts if part.games or part.tour == about.tour])
        if chose_one and asked in tours and len(events) > 1:
            events = [_event_with(asked, events)]
        for event in events:
            if len(event) > 1:
                notify("source", f"Read as one event: {listing(part.name for part in event)}.")
    return Broadcast(address, label, api, events, about.group, tuple(notices))


def _about_tour(api: Api, known: About) -> About:
    try:
        return api.about_tour(known.tour)
    except InputError as error:
        if not known.tours:
            notify("source", f"{error} So if this broadcast is one part of a group, the other parts are missing.")
        return known


def _event_with(tour: str, events: Sequence[list[Part]]) -> list[Part]:
    own = next(event for event in events if any(part.tour == tour for part in event))
    others = listing(_name_of(event) for event in events if event is not own)
    remark("source", f"This address is of {_name_of(own)}. Its group also has {others}, which are other events.")
    return own


def _events_among(parts: Sequence[Part]) -> list[list[Part]]:
    """Parts of one event have players or a name in common, and nobody plays in two of them in one round."""
    events: list[list[Part]] = []
    for part in parts:

        def belongs_to(event: list[Part], part: Part = part) -> bool:
            is_alike = any(part.is_named_as_part_of(other) or len(part.players & other.players) > 1 for other in event)
            clashes = sum(len(part.seats & other.seats) for other in event)
            return is_alike and clashes <= len(part.seats) / 10  # a featured board may be shown twice

        joined = list(filter(belongs_to, events))
        events = [event for event in events if event not in joined] + [
            [*(each for event in joined for each in event), part]
        ]
    return events


def _name_of(parts: Sequence[Part]) -> str:
    columns = zip(*(part.stem.split() for part in parts), strict=False)
    shared = " ".join(words[0] for words in takewhile(lambda words: len(set(words)) == 1, columns)).strip(" |-–,(")
    return parts[0].name if len(parts) == 1 else shared or parts[0].stem


def _under_one_name(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """An Event tag that names a round, as older exports' do, is the only record of it, and stays."""
    tags = table.get("event", pd.Series("", table.index))
    return table.assign(event=tags.where(tags.str.contains(r"(?i)^round \d"), name), broadcastname=name)
