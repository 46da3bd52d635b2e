"""`--watch`: keep a forecast in step with a file or an address that is still changing."""

import gc
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from time import sleep
from typing import NoReturn

from halfpoint.data.event import Event
from halfpoint.data.games import numbers_in
from halfpoint.data.sources.addresses import broadcast_of
from halfpoint.data.sources.broadcast import Broadcast
from halfpoint.data.sources.following import Follower
from halfpoint.data.sources.gather import addresses_in
from halfpoint.display.terminal import say
from halfpoint.publish.watch.changes import state_of
from halfpoint.system.errors import InputError

FOR_FILES, FOR_ADDRESSES, POLITE = 0.5, 60, 15  # seconds
SETTLING = 4  # seconds for which a source that has lost something must stay so, since it may be half-written

type Read = Callable[[Sequence[Broadcast]], Event]  # given those among its sources that are already fetched


def interval_for(sources: list[str], asked: float | None) -> float:
    addresses = addresses_in(sources)
    is_remote = not all(url.startswith(("http://127.0.0.1:", "http://localhost:")) for url in addresses)
    least = POLITE if is_remote else 0.05
    if asked is not None and not least <= asked <= 86_400:
        raise InputError(f"--interval must be from {least} seconds to a day for this source, not {asked:g}.")
    return asked or (FOR_ADDRESSES if is_remote else FOR_FILES)


def watch(
    sources: list[str], read: Read, publish: Callable[[Event], None], interval: float, every_move: bool
) -> NoReturn:
    """Only the first reading must succeed, and the length that it settles is not asked for again.

    After it, a fault is reported once and the last forecast stands.
    """
    with _changes_in(sources, interval) as (fetched, wait):
        publish(good := read(fetched()))
        how = "following the stream" if fetched() else f"looking every {interval:g} seconds"
        say("Watching", [f"{how}. Ctrl-C stops."])
        complaint = ""
        while True:
            _collect_garbage()
            wait(good.files)
            try:
                event = _once_written(lambda: read(fetched()), good).with_length_of(good)
                if state_of(event, every_move) != state_of(good, every_move):
                    publish(event)
                good, complaint = event, ""
            except InputError as error:
                if str(error) != complaint:
                    say("Warning", [f"{error} The last forecast stands."])
                complaint = str(error)


def _collect_garbage() -> None:
    """Figures hold cycles. It is done in another thread, since a Ctrl-C that lands in a finaliser is lost."""
    collector = threading.Thread(target=gc.collect, daemon=True)
    collector.start()
    collector.join()


@contextmanager
def _changes_in(
    sources: list[str], interval: float
) -> Iterator[tuple[Callable[[], list[Broadcast]], Callable[[Sequence[Path]], None]]]:
    """A way to get the broadcasts as they now stand, and one to wait until anything may have changed."""
    changed, addresses, stamps = threading.Event(), addresses_in(sources), list[object]()
    broadcasts = filter(None, map(broadcast_of, addresses))
    followers = [Follower(each, interval, changed, lambda text: say("Warning", [text])) for each in broadcasts]

    def wait(files: Sequence[Path]) -> None:
        while True:
            if len(followers) < len(addresses):  # any other address has to be asked again
                return sleep(interval)
            if not followers:
                sleep(interval)
            elif changed.wait(min(interval, FOR_FILES)):
                return changed.clear()
            if (now := list(map(_stamp, {*files, *(file.parent for file in files)}))) != stamps:
                stamps[:] = now
                return None

    with ExitStack() as running:
        for follower in followers:
            follower.start()
            running.callback(follower.stop)
        yield lambda: [follower.latest() for follower in followers], wait


def _stamp(path: Path) -> object:
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size, status.st_ino
    return None


def _ends_mid_game(event: Event, good: Event) -> bool:
    """Whether the last game has lost more moves than a relay takes back."""
    now, before = (each.as_read.games.tail(1) for each in (event, good))
    is_same = now[["white", "black"]].to_numpy().tolist() == before[["white", "black"]].to_numpy().tolist()
    lost = numbers_in(before, "ply").sum() - numbers_in(now, "ply").sum()
    is_same &= len(event.as_read.games) == len(good.as_read.games)  # or else it is that game's armageddon
    return is_same and bool((now["result"] == "*").all()) and lost > 4


def _once_written(read: Callable[[], Event], good: Event) -> Event:
    """A file caught while it is being written can parse well, and still lack its end. A correction stays as it is."""
    event, sizes = read(), list[int]()
    while (listed := len(event.as_read.games)) < len(good.as_read.games) or _ends_mid_game(event, good):
        if not sizes:
            say("Notice", ["The source has lost games or moves. It may be half-written, so it is given a few seconds."])
        sizes.append(listed)
        if sizes.count(listed) * FOR_FILES > SETTLING:
            break
        sleep(FOR_FILES)
        event = read()
    if any("cut short" in notice for notice in set(event.notices) - set(good.notices)):
        raise InputError("The source looks half-written: it ends within a game.")
    return event
