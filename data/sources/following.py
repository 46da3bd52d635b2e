"""Keep a broadcast as a fresh download would give it.

Lichess's stream brings each move at once, but never says that a game was removed, and may fall silent. So the current
round is polled whenever the stream has said nothing for a while, and now and then the whole broadcast is read again.
"""

import threading
import time
from collections.abc import Callable
from dataclasses import replace

from halfpoint.data.sources.broadcast import Broadcast, Part
from halfpoint.data.sources.download import Refused
from halfpoint.data.sources.lichess import Games, tags_of
from halfpoint.system.errors import InputError

FIRST_PAUSE, LONGEST_PAUSE = 5, 600  # seconds before the stream is tried again, doubling each time that it fails
STEADY = 60  # a stream that lasted so long had not failed
INTERVALS_TO_A_WHOLE, LEAST_TO_A_WHOLE = 5, 5  # between readings of the whole broadcast; and the least, in seconds
SECONDS_A_GAME = 0.5  # added to that, which is ten times what Lichess takes to export one

type Label = tuple[str, ...]


class Follower:
    """On two threads: one reads the stream, and the other makes one request at a time."""

    def __init__(
        self, broadcast: Broadcast, interval: float, changed: threading.Event, warn: Callable[[str], None]
    ) -> None:
        self._first, self._interval, self._changed, self._warn = broadcast, interval, changed, warn
        self._parts = [part for event in broadcast.events for part in event]
        self._games = {part.tour: dict(part.games) for part in self._parts}
        self._rounds = {part.tour: part.current_rounds for part in self._parts}
        self._lock, self._stopped, self._complaints = threading.Lock(), threading.Event(), set[str]()
        self._streamed_at = dict[Label, float]()
        self._last_news = self._last_whole = self._quiet_until = time.monotonic()

    def start(self) -> None:
        for job in (self._follow, self._poll_behind):
            threading.Thread(target=job, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def latest(self) -> Broadcast:
        with self._lock:
            events = [
                [replace(part, games=dict(self._games[part.tour])) for part in event] for event in self._first.events
            ]
        return replace(self._first, events=events)

    def _follow(self) -> None:
        pause = first_pause = min(FIRST_PAUSE, self._interval)
        while not self._stopped.is_set():
            began = time.monotonic()
            self._tried(self._stream, f" Polling every {self._interval:g} seconds until the stream is back.")
            if time.monotonic() - began > STEADY:
                pause = first_pause
                self._complaints.clear()
            self._stopped.wait(max(pause, self._quiet_until - time.monotonic()))
            pause = min(2 * pause, LONGEST_PAUSE)

    def _stream(self) -> None:
        whole_group = self._first.group and len(self._parts) > 1
        kind, key = ("group", self._first.group) if whole_group else ("tour", self._parts[0].tour)
        if len(self._parts) > 1 and not whole_group:
            raise InputError("This group has no stream of its own.")
        for label, game in self._first.api.stream(kind, key):
            if self._stopped.is_set():
                return
            if part := self._home_of(label, game):
                with self._lock:
                    self._last_news = self._streamed_at[label] = time.monotonic()
                    self._set(part, self._games[part.tour] | {label: game})

    def _home_of(self, label: Label, game: str) -> Part | None:
        """A group's stream has its other events' games too. A new game goes with one of its players."""
        if len(self._parts) == 1:
            return self._parts[0]
        tags = tags_of(game)
        listed = (part for part in self._parts if label in self._games[part.tour])
        with_a_player = (part for part in self._parts if {tags.get("White"), tags.get("Black")} & part.players)
        return next(listed, None) or next(with_a_player, None)

    def _poll_behind(self) -> None:
        while not self._stopped.wait(min(self._interval / 5, 1)):
            self._poll_if_due()

    def _poll_if_due(self) -> None:
        games, now = sum(map(len, self._games.values())), time.monotonic()
        to_a_whole = max(INTERVALS_TO_A_WHOLE * self._interval, LEAST_TO_A_WHOLE) + SECONDS_A_GAME * games
        is_whole_due = now - self._last_whole >= to_a_whole
        if now < self._quiet_until or not (is_whole_due or now - self._last_news >= self._interval):
            return
        self._tried(self._read_whole if is_whole_due else self._poll, " The last forecast stands.")
        self._last_news = time.monotonic()
        self._last_whole = self._last_news if is_whole_due else self._last_whole

    def _read_whole(self, *parts: Part) -> None:
        for part in parts or self._parts:
            began = time.monotonic()
            self._take(part, self._first.api.games_of_tour(part.tour, patient=False), began, is_all=True)

    def _poll(self) -> None:
        """The rounds that are current, and those that were at the last look. If one has lost a game, all of them."""
        api = self._first.api
        for part in self._parts:
            try:
                current = api.about_tour(part.tour).current_rounds
            except InputError as error:
                if isinstance(error, Refused) and error.wait:
                    raise
                current = ()
            began, keys = time.monotonic(), dict.fromkeys((*self._rounds[part.tour], *current)) if current else ()
            rounds = {key: api.games_of_round(key) for key in keys}
            if not rounds or any(_has_lost_a_game(self._games[part.tour], *each) for each in rounds.items()):
                self._read_whole(part)
            else:
                self._take(part, {label: game for games in rounds.values() for label, game in games.items()}, began)
            self._rounds[part.tour] = current

    def _take(self, part: Part, games: Games, asked_at: float, is_all: bool = False) -> None:
        """What the stream has brought since they were asked for is newer."""
        with self._lock:
            held = self._games[part.tour]
            newer = {label: game for label, game in held.items() if self._streamed_at.get(label, 0) > asked_at}
            self._set(part, (games if is_all else held | games) | newer)

    def _set(self, part: Part, games: Games) -> None:
        if games != self._games[part.tour]:
            self._games[part.tour] = games
            self._changed.set()

    def _tried(self, request: Callable[[], None], meanwhile: str) -> None:
        try:
            request()
        except InputError as error:
            if str(error) not in self._complaints and not self._stopped.is_set():
                self._warn(f"{error}{meanwhile}")
            self._complaints.add(str(error))
            if isinstance(error, Refused) and error.wait:  # which holds for both threads
                self._quiet_until = time.monotonic() + error.wait


def _has_lost_a_game(held: Games, key: str, of_the_round: Games) -> bool:
    """A game is of a round by the id in its address, or else by its Round tag."""

    def number(game: str) -> str:
        return tags_of(game).get("Round", "").partition(".")[0]

    numbers = set(map(number, of_the_round.values()))
    missing = ((label, game) for label, game in held.items() if label not in of_the_round)
    return any(label[0] == key if len(label) == 2 else number(game) in numbers for label, game in missing)
