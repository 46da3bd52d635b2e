"""Draw a document as Markdown, in which users' text stays text."""

import re
from collections.abc import Iterable

from halfpoint.display.document import Block, Heading, Table, Verbatim, harmless


def as_markdown(blocks: Iterable[Block]) -> str:
    def draw(block: Block) -> str:
        match block:
            case Heading(text):
                return f"## {_escaped(text)}"
            case Verbatim(text):
                return "\n".join(f"    {line}" for line in harmless(text).splitlines())
            case Table(header, rows, text_columns):
                rule = [":--" if at in text_columns else "--:" for at in range(len(header))]
                lines = [map(_escaped, header), rule, *(map(_escaped, row) for row in rows)]
                return "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return re.sub(r"^[-+]", r"\\\g<0>", _escaped(block))

    return "\n\n".join(map(draw, blocks)) + "\n"


def _escaped(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]|$~#]", r"\\\g<0>", " ".join(harmless(text).split()))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
