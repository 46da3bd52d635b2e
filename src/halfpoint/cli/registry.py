"""The commands by name, and how a function becomes one."""

import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

from halfpoint.cli.paths import refuse_clashes
from halfpoint.system.errors import InputError

type Command = Callable[..., None]

COMMANDS: dict[str, Command] = {}


def command(function: Command) -> Command:
    """List a function as a command of its own name."""
    COMMANDS[function.__name__] = function
    return function


def for_typer(function: Command) -> Command:
    """Let a command take dataclasses of options, which Typer sees as so many separate ones.

    What could not be written is refused before the command starts.
    """
    own = inspect.signature(function).parameters
    groups: dict[str, Any] = {name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)}
    flat = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name in own
        for parameter in (inspect.signature(groups[name]).parameters.values() if name in groups else [own[name]])
    ]

    @functools.wraps(function)
    def expanded(**given: Any) -> None:
        refuse_clashes(given)
        made = {name: group(**{f.name: given.pop(f.name) for f in fields(group)}) for name, group in groups.items()}
        if "output" in made:
            made["output"].check(function.__name__)
        function(**made, **given)

    expanded.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return expanded


def refuse_repeats(name: str, arguments: Sequence[str]) -> None:
    """Some commands take several models. One that takes a single one would quietly keep the last."""
    flags, parameters = [word.partition("=")[0] for word in arguments], inspect.signature(COMMANDS[name]).parameters
    for flag, parameter in (("--model", "model"), ("--fit", "saved")):
        if parameter in parameters and flags.count(flag) > 1:
            raise InputError(f"{name} takes one {flag}. To stack several models, give forecast each with --model.")
