"""Draw a document as plain text. Nothing in it is ever read as markup."""

import shutil
import sys
import textwrap
from collections.abc import Iterable

from halfpoint.display.document import Block, Heading, Table, Verbatim, harmless


def as_text(blocks: Iterable[Block], bold: bool = False) -> str:
    width = min(shutil.get_terminal_size((100, 24)).columns, 100)

    def draw(block: Block) -> str:
        match block:
            case Heading(text):
                return f"\x1b[1m{harmless(text)}\x1b[0m" if bold else harmless(text)
            case Table():
                return _table(block)
            case Verbatim(text):
                return harmless(text)
        return textwrap.fill(harmless(block), width, break_on_hyphens=False, break_long_words=False)

    return "\n\n".join(map(draw, blocks))


def _width(text: str) -> int:
    """In the terminal's cells."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _table(table: Table) -> str:
    rows = [[harmless(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])

    def padded(at: int, cell: str) -> str:
        gap = " " * (widths[at] - _width(cell))
        return cell + gap if at in table.text_columns else gap + cell

    return "\n".join("  ".join(padded(at, cell) for at, cell in enumerate(row)).rstrip() for row in rows)


def say(kind: str, messages: Iterable[str]) -> None:
    """On standard error."""
    for message in messages:
        print(f"{kind}: {harmless(message)}", file=sys.stderr)


def for_the_terminal(blocks: Iterable[Block]) -> str:
    """With bold headings, unless the output goes to a file or a pipe."""
    return as_text(blocks, bold=bool(sys.stdout and sys.stdout.isatty()))
