"""Cut a document down to its answer, so that it fits one screen."""

from collections.abc import Iterable
from dataclasses import replace

from halfpoint.display.columns import without_optional
from halfpoint.display.document import Block, Detail, Table
from halfpoint.display.terminal import Screen, as_text

MOST_LINES = 25


def in_brief(blocks: Iterable[Block], closing: str, width: int, rest_is_in: str = "--all shows") -> list[Block]:
    """Without its details, and then without the last rows of its longest tables."""
    whole = [
        without_optional(block, width) if isinstance(block, Table) else block
        for block in blocks
        if not _is_detail(block)
    ]
    tables = {at: block for at, block in enumerate(whole) if isinstance(block, Table)}
    shown = {at: min(len(table.rows), max(MOST_LINES, table.least)) for at, table in tables.items()}

    def cut() -> list[Block]:
        kept = [
            replace(tables[at], rows=tables[at].rows[: shown[at]]) if at in tables else each
            for at, each in enumerate(whole)
        ]
        hidden = sum(len(table.rows) - shown[at] for at, table in tables.items())
        return [*kept, f"{closing} {rest_is_in} more{' rows' * bool(hidden)}.".strip()]

    while as_text(cut(), Screen(width)).count("\n") >= MOST_LINES:
        if not (spare := {at: shown[at] - table.least for at, table in tables.items() if shown[at] > table.least}):
            break
        shown[max(spare, key=spare.__getitem__)] -= 1
    return cut()


def _is_detail(block: Block) -> bool:
    return isinstance(block, Detail) or (isinstance(block, Table) and block.is_detail)
