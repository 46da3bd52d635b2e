"""Draw a document as plain text. Nothing in it is ever read as markup."""

import shutil
import textwrap
from collections.abc import Iterable

from rich.cells import cell_len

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


def _table(table: Table) -> str:
    rows = [[harmless(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])

    def padded(at: int, cell: str) -> str:
        gap = " " * (widths[at] - cell_len(cell))
        return cell + gap if at in table.text_columns else gap + cell

    return "\n".join("  ".join(padded(at, cell) for at, cell in enumerate(row)).rstrip() for row in rows)
