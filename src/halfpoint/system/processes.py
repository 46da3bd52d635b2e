"""Another program, tied to this one so that it and all that it starts end when we do, however we end."""

import os
import signal
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from subprocess import DEVNULL, PIPE

_WATCHDOG = ("/bin/sh", "-c", "read _; kill -9 0")  # its input closes when we die, and it then kills its group


@contextmanager
def tethered(program: str) -> Iterator[tuple[subprocess.Popen[str], Callable[[], None]]]:
    """The process, with pipes of text, and a function that stops it. Windows has no groups, so there only it stops."""
    start = partial(subprocess.Popen, [program], stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True, errors="replace")
    with ExitStack() as stack:
        if os.name == "posix":
            group = stack.enter_context(subprocess.Popen(_WATCHDOG, stdin=PIPE, process_group=0)).pid
            process = stack.enter_context(start(process_group=group))
            stop = partial(_kill_group, group)
        else:
            process = stack.enter_context(start())
            stop = partial(process.kill)
        stack.callback(_close_input, process)
        stack.callback(stop)
        yield process, stop


def _close_input(process: subprocess.Popen[str]) -> None:
    with suppress(BrokenPipeError):  # it ended with something unread
        if process.stdin:
            process.stdin.close()


def _kill_group(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # as macOS answers for a group that has ended
        os.killpg(group, signal.SIGKILL)
