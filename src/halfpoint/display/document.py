"""A result as a list of blocks of plain text, which each output format then draws in its own way."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: Sequence[int] = (0,)  # set to the left; the rest are numbers
    shades: Sequence[Sequence[float]] = ()  # from 0 to 1 for each cell, where a page can show it
    # A page puts these columns first and keeps them in view: a name; or a number, a name and a figure.
    pinned: Sequence[int] = (0,)
    bars: Sequence[float] = ()  # from 0 to 1 for each row, where a terminal or a notebook has room
    # A brief printout leaves out a table that `is_detail`. It may drop the `optional` columns, in this order, to fit
    # the width, and the rows past the `least` to fit the height.
    is_detail: bool = False
    optional: Sequence[str | tuple[str, ...]] = ()  # a tuple goes together
    least: int = 6


@dataclass(frozen=True)
class Verbatim:
    text: str


class Detail(str):
    """A paragraph on how a result was made. A page folds it away, and a printout has it only on request."""


type Block = Heading | Table | Verbatim | str


def harmless(text: str) -> str:
    """Text without the control characters by which a name could restyle a terminal or reorder a line."""
    if text.isprintable():
        return text
    hidden = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
    return "".join("\ufffd" if (unicodedata.category(c) == "Cc" and c != "\n") or c in hidden else c for c in text)


def figure(value: float, digits: int = 4) -> str:
    if math.isnan(value):
        return ""
    return f"{value:.0f}" if 10**digits <= abs(value) < 1e9 else f"{value:#.{digits}g}".rstrip(".")


def with_error(value: float, error: float = math.nan, digits: int = 3) -> str:
    return "" if math.isnan(value) else f"{value:.{digits}f}" + ("" if math.isnan(error) else f" ± {error:.{digits}f}")
