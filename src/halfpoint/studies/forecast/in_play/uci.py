"""A conversation with a UCI engine, bounded in time and in memory. The engine's processes end with ours."""

import subprocess
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from esca.uci import Limits, protocol

from halfpoint.system.processes import tethered

PATIENCE = 5  # seconds, for an answer that is due
LONGEST_LINE = 2**14  # characters
KEPT_REPORTS = 256


class EngineError(Exception):
    pass


class Engine:
    """esca's own client keeps lines of any length, and stops only the process that it started."""

    def __init__(self, process: subprocess.Popen[str], stop: Callable[[], None]) -> None:
        self._process, self._stop, self._is_in_960 = process, stop, False
        introduction = self._ask("uci", until="uciok")
        self._knows_960 = any("UCI_Chess960" in line for line in introduction)

    def reports_on(self, game: Any, seconds: float) -> list[Any]:
        """The last `info` lines of a search."""
        if (is_960 := game.variant.name == "chess960") != self._is_in_960:
            if not self._knows_960:
                raise EngineError("it can't play Chess960")
            self._ask(f"setoption name UCI_Chess960 value {str(is_960).lower()}", "isready", until="readyok")
            self._is_in_960 = is_960
        position = protocol.Command.position(game, "king_to_rook" if is_960 else "king_two_squares")
        lines = self._ask(position.to_line(), protocol.Command.go(Limits(movetime=seconds)).to_line(), until="bestmove")
        return [message.info for message in map(protocol.parse, lines) if message.kind == "info"]

    def _ask(self, *commands: str, until: str) -> deque[str]:
        """The time is for the whole answer, however much comes before it."""
        assert self._process.stdin and self._process.stdout
        lines = deque[str](maxlen=KEPT_REPORTS)
        (deadline := threading.Timer(PATIENCE, self._stop)).start()
        try:
            with suppress(BrokenPipeError):
                print(*commands, sep="\n", file=self._process.stdin, flush=True)
            while line := self._process.stdout.readline(LONGEST_LINE):
                if line.split()[:1] == [until]:
                    return lines
                lines.append(line.strip())
            is_late = not deadline.is_alive() or deadline.finished.wait(0.05)
        finally:
            deadline.cancel()
        raise EngineError(f"it gave no '{until}' within {PATIENCE} seconds" if is_late else "it exited")


@contextmanager
def running(program: str) -> Iterator[Engine]:
    with tethered(program) as (process, stop):
        yield Engine(process, stop)
