"""The `halfpoint` program."""

import errno
import gc
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, NoReturn

import typer

from halfpoint.cli import commands, forecast  # noqa: F401 (each lists its commands)
from halfpoint.cli.registry import COMMANDS, for_typer, refuse_repeats
from halfpoint.display.terminal import say
from halfpoint.system.errors import InputError

_NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT, errno.EPIPE)


def program(*names: str) -> typer.Typer:
    """With these commands, or all of them. Making each one's options takes time."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_halfpoint)
    for name in names or sorted(COMMANDS, key=lambda name: name != "forecast"):
        app.command()(for_typer(COMMANDS[name]))
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("halfpoint", version("halfpoint"))
        raise typer.Exit


def _halfpoint(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Bayesian models of chess results, and tournament forecasts from them.

    Try: halfpoint forecast candidates-2022 --after-round 9
    """


def _run(arguments: Sequence[str] | None) -> None:
    try:
        first = (sys.argv[1:] if arguments is None else arguments)[:1]
        for command in filter(COMMANDS.__contains__, first):
            refuse_repeats(command, sys.argv[1:] if arguments is None else arguments)
        program(*filter(COMMANDS.__contains__, first))(arguments, prog_name="halfpoint")
    finally:
        if sys.stdout:
            sys.stdout.flush()  # now, while a failure can still be reported


def _give_up_writing(error: OSError) -> NoReturn:
    """A reader that has closed its pipe, as `head` does, needs no message."""
    if error.errno != errno.EPIPE:
        with suppress(OSError):
            say("Error", [f"Can't write the output: {error.strerror}."])
    sys.stdout = sys.stderr = None  # or Python would try again as it exits
    sys.exit(2)


def main(arguments: Sequence[str] | None = None) -> None:
    gc.set_threshold(200_000)  # imports and readers make many objects and little garbage
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a name that the terminal can't show must not lose the result
            stream.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            # The commands print a fit's warnings themselves, as plain sentences.
            warnings.filterwarnings("ignore", module=r"halfpoint\.cli")
            warnings.simplefilter("ignore", FutureWarning)
            _run(arguments)
    except InputError as error:
        say("Error", [str(error)])
        sys.exit(2)
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        _give_up_writing(error)
    finally:
        if arguments is None:  # the process is about to end, so spare it a last search for garbage
            gc.freeze()
