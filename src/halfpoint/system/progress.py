"""Progress, on standard error."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_one_bar = threading.Lock()


def announce(text: str) -> None:
    """Explain a wait that has no measurable length."""
    print(text, file=sys.stderr, flush=True)


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes the amount done so far. Only the outermost bar on a terminal is drawn."""
    if not (sys.stderr and sys.stderr.isatty() and _one_bar.acquire(blocking=False)):
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import Progress

    try:
        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=total)
            yield lambda done: bar.update(task, completed=done)
    finally:
        _one_bar.release()
