"""Lichess's API for broadcasts: its addresses, what it says of a tournament, and its PGN as separate games."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from halfpoint.data.reading import streams
from halfpoint.data.sources import download
from halfpoint.system.errors import InputError

ID = re.compile(r"[A-Za-z0-9]{8}")
_WITH_BOARDS = "?clocks=true&comments=true"
_TAG = re.compile(r'^\[(\w+) "(.*)"\]', re.MULTILINE)
_COMMENT = re.compile(r"\{[^}]*(?:\}|(?P<open>$))|;.*")  # they don't nest
_ENDING = re.compile(r"(?:^|\s)(?:\*|(?:1|0|1/2)-(?:1|0|1/2))\s*$")

type Games = dict[tuple[str, ...], str]  # each game's PGN, under what tells it from the others


@dataclass(frozen=True)
class About:
    """What the API says of a tournament, or of a round of one."""

    tour: str
    group: str = ""
    tours: Mapping[str, str] | None = None  # the names of its group's, by id
    current_rounds: tuple[str, ...] = ()


@dataclass(frozen=True)
class Api:
    site: str

    def about_round(self, key: str) -> About:
        return self._about(f"{self.site}/api/broadcast/-/-/{key}", patient=True)

    def about_tour(self, key: str) -> About:
        return self._about(f"{self.site}/api/broadcast/{key}", patient=False)

    def games_of_tour(self, key: str, patient: bool = True) -> Games:
        return dict(games_in(_lines(f"{self.site}/api/broadcast/{key}.pgn{_WITH_BOARDS}", patient)))

    def games_of_round(self, key: str) -> Games:
        lines = _lines(f"{self.site}/api/broadcast/round/{key}.pgn{_WITH_BOARDS}", patient=False)
        return dict(games_in(lines, only_whole=True))

    def stream(self, kind: str, key: str) -> Iterator[tuple[tuple[str, ...], str]]:
        """Of a `tour` or a `group`. A game comes again whole whenever it changes."""
        return games_in(download.lines_from(f"{self.site}/api/stream/broadcast/{kind}/{key}.pgn"), only_whole=True)

    def _about(self, url: str, patient: bool) -> About:
        try:
            answer = json.loads("".join(_lines(url, patient)))
            group = answer.get("group") if isinstance(answer.get("group"), dict) else {}
            tours = {_id_of(tour): str(tour["name"]) for tour in group.get("tours", ())}
            return About(
                _id_of(answer["tour"]),
                _id_of(group) if "id" in group else "",
                tours,
                _current(answer.get("rounds", ())),
            )
        except (AttributeError, KeyError, TypeError, json.JSONDecodeError) as error:
            raise InputError(f"The answer from {download.without_secrets(url)} names no tournament.") from error


def games_in(lines: Iterable[str], only_whole: bool = False) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each game as soon as its result has come. With `only_whole`, one that is cut short is dropped."""
    record, has_moves, in_comment = list[str](), False, False
    for line in lines:
        line = line.strip()  # a stream is kept alive by spaces, which can come just before a tag
        is_tag = line.startswith('[Event "' if in_comment else "[")
        if is_tag and has_moves:
            yield from [] if only_whole else [_keyed(record)]
            record, has_moves = [], False
        record.append(line)
        in_comment &= not is_tag  # one that is never closed ends with its game
        if line and not is_tag:
            text = "{" * in_comment + line
            has_moves, in_comment = True, any(comment["open"] is not None for comment in _COMMENT.finditer(text))
            if not in_comment and _ENDING.search(_COMMENT.sub(" ", text).rstrip()[-20:]):
                yield _keyed(record)
                record, has_moves = [], False
    if not only_whole and any(map(str.strip, record)):
        yield _keyed(record)


def tags_of(game: str) -> dict[str, str]:
    return dict(_TAG.findall(game))


def _keyed(record: list[str]) -> tuple[tuple[str, ...], str]:
    """By the game's own id. An older export has none, and no two of its games have the same first tags."""
    game = "\n".join(record).strip()
    tags = tags_of(game)
    if link := re.search(r"/(\w{8})/(\w{8})$", tags.get("GameURL") or tags.get("Site", "")):
        return link.groups(), game
    return tuple(tags.get(name, "") for name in ("Event", "Round", "White", "Black")), game


def _lines(url: str, patient: bool) -> list[str]:
    label = download.without_secrets(url)
    with TemporaryDirectory() as folder:
        download.download(url, file := Path(folder, "download"), patient)
        with streams.reading(label):
            texts = (text for _, stream in streams.members(file, label) if stream for text in streams.texts(stream))
            return "".join(texts).split("\n")


def _id_of(described: Mapping[str, Any]) -> str:
    """Only an id goes into an address."""
    if not ID.fullmatch(described["id"]):
        raise KeyError("id")
    return str(described["id"])


def _current(rounds: Iterable[Mapping[str, Any]]) -> tuple[str, ...]:
    """Those under way; or else the next, whose pairings may appear; or else the last."""
    rounds = list(rounds)
    to_come = [each for each in rounds if not each.get("finishedAt") and not each.get("finished")]
    return tuple(map(_id_of, [each for each in rounds if each.get("ongoing")] or to_come[:1] or rounds[-1:]))
