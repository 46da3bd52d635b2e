"""`--watch`: keep a forecast in step with a file or an address that is still changing."""

from collections.abc import Callable
from time import sleep
from typing import TYPE_CHECKING, NoReturn

from halfpoint.cli.output import say
from halfpoint.system.errors import InputError

if TYPE_CHECKING:
    from halfpoint.data.event import Event

FOR_FILES, FOR_ADDRESSES, POLITE = 5, 60, 15  # seconds


def interval_for(sources: list[str], asked: float | None) -> float:
    from halfpoint.data.sources.gather import addresses_in

    remote = [url for url in addresses_in(sources) if not url.startswith(("http://127.0.0.1:", "http://localhost:"))]
    least = POLITE if remote else 0.05
    if asked is not None and not least <= asked <= 86_400:
        raise InputError(f"--interval must be from {least} seconds to a day for this source, not {asked:g}.")
    return asked or (FOR_ADDRESSES if remote else FOR_FILES)


def watch(read: Callable[[], "Event"], publish: Callable[["Event"], None], interval: float) -> NoReturn:
    """Only the first reading must succeed. After it, a fault is reported once and the last forecast stands."""
    publish(good := read())
    say("Watching", [f"looking every {interval:g} seconds. Ctrl-C stops."])
    complaint = ""
    while True:
        sleep(interval)
        try:
            event = read()
            _check_whole(event, good)
            if _results(event) != _results(good):
                publish(event)
            good, complaint = event, ""
        except InputError as error:
            if str(error) != complaint:
                say("Warning", [f"{error} The last forecast stands."])
            complaint = str(error)


def _results(event: "Event") -> list[str]:
    return sorted(map(str, event.games[["round", "white", "black", "result", "status"]].itertuples(index=False)))


def _check_whole(event: "Event", good: "Event") -> None:
    """A file caught while it is being written can parse well, and still lack its end."""
    listed, listed_before = len(event.bulletin.games), len(good.bulletin.games)
    if listed < listed_before or any("cut short" in notice for notice in set(event.notices) - set(good.notices)):
        raise InputError(
            f"The source looks half-written: it lists {listed:,} games, and had {listed_before:,}. "
            "If games were removed on purpose, start again."
        )
