"""The one exception that bad input raises, and the wording that its messages share."""

import shlex
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice


class InputError(ValueError):
    """Something that the user gave can't be used. The message says what, where, and how to mend it."""


def listing(items: Iterable[object], most: int = 12) -> str:
    """Join items with semicolons, since names hold commas, and count those past `most`."""
    rest = iter(items)
    named = [str(item) for item in islice(rest, most)]
    more = sum(1 for _ in rest)
    joined = ("; " if any("," in item for item in named) else ", ").join(named)
    return f"{joined} and {more:,} more" if more else joined


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("ch") else "s")


def unknown(kind: str, name: object, choices: Iterable[str]) -> InputError:
    """An error for a name that isn't among `choices`, with the nearest one as a hint."""
    choices = list(choices)
    near = get_close_matches(str(name), choices[:2000], n=1)
    hint = f" Did you mean '{near[0]}'?" if near else ""
    return InputError(f"Unknown {kind} '{name}'.{hint} Choose from: {listing(choices, 30) or 'none'}.")


def whole_number(name: str, value: object, least: int, most: int) -> int:
    """Check that a setting is an integer within its limits."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or not least <= value.__index__() <= most:
        raise InputError(f"{name} must be a whole number from {least:,} to {most:,}, not {value!r}.")
    return int(value.__index__())


def with_line_of(error: BaseException, file: str) -> str:
    """An exception from a user's code, with the last line of their file that it passed through."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    line = lines[-1] if lines else getattr(error, "lineno", None)
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return f"{file}{f', line {line}' if line else ''}: {kind}{str(error).strip().partition('\n')[0]}"


def for_the_shell(text: str) -> str:
    """In quotes, as a message offers it after a flag."""
    return quoted if (quoted := shlex.quote(text)) != text else f"'{text}'"
