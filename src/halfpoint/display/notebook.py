"""Draw a document for Jupyter."""

from collections.abc import Iterable
from html import escape

from halfpoint.display.document import Block, Heading, Table, Verbatim

CELL_WIDTH = 120  # in characters


def in_a_cell(html: str) -> str:
    """These classes keep MathJax from typesetting a name that has dollar signs in it."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def as_notebook_html(blocks: Iterable[Block]) -> str:
    def draw(block: Block) -> str:
        match block:
            case Heading(text):
                return f"<p><strong>{escape(text)}</strong></p>"
            case Verbatim(text):
                return f"<pre>{escape(text)}</pre>"
            case Table():
                return _table(block)
        return f"<p>{escape(block)}</p>"

    return in_a_cell("".join(map(draw, blocks)))


def _table(table: Table) -> str:
    def row(cells: Iterable[str], tag: str, p: float | None) -> str:
        sides = ["left" if at in table.text_columns else "right" for at in range(len(table.header))]
        drawn = (
            f'<{tag} style="text-align: {side}; white-space: pre">{escape(cell)}</{tag}>'
            for side, cell in zip(sides, cells, strict=True)
        )
        bar = "" if p is None else f'<div style="width: {8 * p:.2f}em; border-top: 0.8em solid #0072b2"></div>'
        return f"<tr>{''.join(drawn)}{f'<{tag}>{bar}</{tag}>' if table.bars else ''}</tr>"

    rows = (row(cells, "td", table.bars[at] if table.bars else None) for at, cells in enumerate(table.rows))
    return f"<table><thead>{row(table.header, 'th', None)}</thead><tbody>{''.join(rows)}</tbody></table>"
