"""Keep a broadcast up to date: by Lichess's stream, and while that is down, by polling the current round."""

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


class Follower:
    """On a thread of its own, which makes one request at a time."""

    def __init__(
        self, broadcast: Broadcast, interval: float, changed: threading.Event, warn: Callable[[str], None]
    ) -> None:
        self._first, self._interval, self._changed, self._warn = broadcast, interval, changed, warn
        self._parts = [part for event in broadcast.events for part in event]
        self._games = {part.tour: dict(part.games) for part in self._parts}
        self._rounds = {part.tour: part.current_rounds for part in self._parts}
        self._lock, self._stopped, self._complaints = threading.Lock(), threading.Event(), set[str]()
        self._last_poll = time.monotonic()

    def start(self) -> None:
        threading.Thread(target=self._follow, daemon=True).start()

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
            self._poll_for(pause)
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
                self._keep(part, {label: game})

    def _home_of(self, label: tuple[str, ...], game: str) -> Part | None:
        """A group's stream has its other events' games too. A new game goes with one of its players."""
        if len(self._parts) == 1:
            return self._parts[0]
        tags = tags_of(game)
        listed = (part for part in self._parts if label in self._games[part.tour])
        with_a_player = (part for part in self._parts if {tags.get("White"), tags.get("Black")} & part.players)
        return next(listed, None) or next(with_a_player, None)

    def _poll_for(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while not self._stopped.is_set() and (left := end - time.monotonic()) > 0:
            if (until_due := self._last_poll + self._interval - time.monotonic()) > 0:
                self._stopped.wait(min(left, until_due))
                continue
            self._tried(self._poll, " The last forecast stands.")
            self._last_poll = time.monotonic()

    def _poll(self) -> None:
        """The rounds that are current, and those that were at the last look. Failing that, the whole tournament."""
        api = self._first.api
        for part in self._parts:
            try:
                current = api.about_tour(part.tour).current_rounds
            except InputError as error:
                if isinstance(error, Refused) and error.wait:
                    raise
                current = ()
            for key in dict.fromkeys((*self._rounds[part.tour], *current)) if current else ():
                self._keep(part, api.games_of_round(key))
            if not current:
                self._keep(part, api.games_of_tour(part.tour, patient=False))
            self._rounds[part.tour] = current

    def _keep(self, part: Part, games: Games) -> None:
        with self._lock:
            if games.items() - self._games[part.tour].items():
                self._games[part.tour] |= games
                self._changed.set()

    def _tried(self, request: Callable[[], None], meanwhile: str) -> None:
        try:
            request()
        except InputError as error:
            if str(error) not in self._complaints and not self._stopped.is_set():
                self._warn(f"{error}{meanwhile}")
            self._complaints.add(str(error))
            self._stopped.wait(error.wait if isinstance(error, Refused) else 0)
