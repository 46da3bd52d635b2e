"""Draw a document as text for a terminal. Nothing in it is ever read as markup."""

import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TextIO

from halfpoint.display.columns import laid_out, width_of
from halfpoint.display.document import Block, Heading, Table, Verbatim, harmless

USUAL_WIDTH, WIDEST_PROSE = 80, 100
SHORTEST_BAR, LONGEST_BAR = 8, 24
BOLD, DIM, RED, GREEN, YELLOW, BLUE = 1, 2, 31, 32, 33, 34
_COLOUR_OF_A_KIND = {"Error": RED, "Warning": YELLOW, "Notice": YELLOW}


@dataclass(frozen=True)
class Screen:
    width: int = USUAL_WIDTH
    is_a_terminal: bool = False  # or else a file or a pipe, which gets no bars
    has_colour: bool = False

    @classmethod
    def of(cls, stream: TextIO | None) -> "Screen":
        is_a_terminal = bool(stream and stream.isatty())
        has_colour = is_a_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        return cls(max(shutil.get_terminal_size((USUAL_WIDTH, 24)).columns, 40), is_a_terminal, has_colour)

    def styled(self, text: str, style: int) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.has_colour and text else text

    def filled(self, text: str, indent: str = "") -> str:
        width = min(self.width, WIDEST_PROSE)
        return textwrap.fill(text, width, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False)


def as_text(blocks: Iterable[Block], screen: Screen) -> str:
    def draw(block: Block) -> str:
        match block:
            case Heading(text):
                return screen.styled(screen.filled(harmless(text)), BOLD)
            case Table():
                return _table(block, screen)
            case Verbatim(text):
                lines = harmless(text).splitlines()
                return "\n".join(screen.filled(line, " " * 8 * line.startswith(" ")) for line in lines)
        return screen.filled(harmless(block))

    return "\n\n".join(map(draw, blocks))


def _table(table: Table, screen: Screen) -> str:
    header, rule, *rows = laid_out(table, screen.width)
    room = min(screen.width - width_of(rule[0]) - 2, LONGEST_BAR)
    if screen.is_a_terminal and room >= SHORTEST_BAR and len(table.bars) >= len(rows) == len(table.rows):
        rows = [
            [f"{first}  {screen.styled(_bar(p, room), BLUE)}", *rest]
            for (first, *rest), p in zip(rows, table.bars, strict=False)
        ]
    lines = [line.rstrip() for row in rows for line in row]
    if "Change" in table.header:
        lines = [
            _SIGNED.sub(lambda own: screen.styled(own[0], GREEN if own[1] == "+" else RED), line) for line in lines
        ]
    return "\n".join([*(screen.styled(line.rstrip(), BOLD) for line in header), screen.styled(rule[0], DIM), *lines])


_SIGNED = re.compile(r"(?<=  )([+-])\d[\d.]*(?=  |$)")


def _bar(p: float, room: int) -> str:
    whole, eighths = divmod(round(8 * p * room), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()


def say(kind: str, messages: Iterable[str]) -> None:
    """On standard error. In a log each stays on one line, and so does a message that has lines of its own."""
    screen = Screen.of(sys.stderr)
    for message in messages:
        text = f"{kind}: {harmless(message)}"
        text = screen.filled(text, "  ") if screen.is_a_terminal and "\n" not in text else text
        print(screen.styled(kind, _COLOUR_OF_A_KIND.get(kind, BOLD)) + text.removeprefix(kind), file=sys.stderr)


def for_the_terminal(blocks: Iterable[Block]) -> str:
    return as_text(blocks, Screen.of(sys.stdout))
