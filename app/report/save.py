"""`halfpoint.save`: write any result in the format that its file's suffix names."""

import json
import os
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from halfpoint.display.document import Block, Heading, harmless
from halfpoint.report.record import record_notes
from halfpoint.system.errors import InputError, listing, unknown
from halfpoint.system.files import refuse_to_replace, replacing
from halfpoint.system.provenance import RECORD_COLUMN

IMAGES = (".png", ".svg")
_VIEWS = {
    "Comparison": "backtest",
    "Check": "sensitivity",
}


def plots_of(kind: type) -> list[str]:
    """The plots that a kind of result has, its default first."""
    return [name.removeprefix("plot_") for name in vars(kind) if name.startswith("plot_")]


def check_target(kind: type, path: Path, plot: str | None = None) -> None:
    """Refuse a file that can't be written, before any work is done."""
    suffixes = [".html", ".md", ".csv", ".json", *(IMAGES if plots_of(kind) else ())]
    suffixes += [".nc"] if kind.__name__ in ("Fit", "Forecast") else []
    if path.suffix.lower() not in suffixes:
        raise InputError(f"Can't write {path}: the suffix must be one of {listing(suffixes)}.")
    if not path.expanduser().parent.is_dir():
        raise InputError(f"Can't write {path}: there is no folder {path.parent}.")
    if plot and plot.partition(":")[0] not in plots_of(kind):
        raise unknown("plot", plot, plots_of(kind))


def save(result: Any, path: str | os.PathLike[str], *, plot: str | None = None) -> None:
    """Write a result as `.html`, `.md`, `.csv`, `.json`, `.png` or `.svg`, or a fit as `.nc`.

    `plot` chooses the picture: `"ranks"` for `plot_ranks`, or `"posterior:form"` for one parameter's.
    """
    if not hasattr(result, "to_dict") or not type(result).__module__.startswith("halfpoint."):
        raise InputError(f"save takes one of halfpoint's results, not {type(result).__name__}.")
    check_target(type(result), path := Path(path), plot)
    refuse_to_replace(path, result._provenance.files)
    suffix = path.suffix.lower()
    if suffix == ".nc":
        if getattr(result, "_real", None):
            raise InputError(f"Can't write {path}: a saved fit holds real results only. Leave out --if.")
        return getattr(result, "_odds", result).save(path)
    with replacing(path) as scratch:
        if suffix in IMAGES:
            _draw(result, plot or plots_of(type(result))[0], scratch, suffix)
        else:
            scratch.write_bytes(_text(result, suffix).encode(errors="replace"))
    return None


def document(result: Any, **options: Any) -> list[Block]:
    kind = type(result).__name__
    view = getattr(import_module(f"halfpoint.report.{_VIEWS.get(kind, kind.lower())}"), f"{kind.lower()}_document")
    return [*view(result, **options), *record_notes(result.record)]


def _text(result: Any, suffix: str) -> str:
    if suffix == ".json":
        return json.dumps(result.to_dict(), indent=2, allow_nan=False) + "\n"
    if suffix == ".csv":
        return _for_spreadsheets(result.table, result.record)
    if suffix == ".html":
        return _page(result)
    from halfpoint.display.markdown import as_markdown

    return as_markdown(_with_notices(result))


def _with_notices(result: Any) -> Sequence[Block]:
    blocks = [block for block in document(result) if not (isinstance(block, str) and block.startswith("--"))]
    checks = (
        result.about.get("diagnostics", {})
        if isinstance(getattr(result, "about", None), dict)
        else getattr(result, "diagnostics", {})
    )
    notices = [
        notice for notice in (*getattr(result, "notices", ()), *checks.get("warnings", ())) if notice not in blocks
    ]
    return [*blocks, *([Heading("Notices"), *notices] if notices else [])]


def _page(result: Any) -> str:
    from halfpoint.display.page import Picture, as_html

    if type(result).__name__ == "Forecast":
        from halfpoint.report.story import story
        from halfpoint.studies.timeline import leading_to

        return as_html(result.event.name, story(result, leading_to(result)))
    heading, *blocks = _with_notices(result)
    drawn = plots_of(type(result))[: getattr(result, "size", 2) > 1]
    pictures = [
        Picture(getattr(result, f"plot_{name}").__doc__.partition("\n")[0], getattr(result, f"plot_{name}"))
        for name in drawn
    ]
    return as_html(getattr(heading, "text", ""), [*blocks[:1], *pictures, *blocks[1:]])


def _for_spreadsheets(table: Any, record: dict[str, Any]) -> str:
    def inert(cell: Any) -> Any:
        """A spreadsheet runs a cell that starts like a formula, unless an apostrophe marks it as text."""
        if not isinstance(cell, str):
            return json.dumps(cell) if isinstance(cell, dict) else cell
        return f"'{harmless(cell)}" if cell.lstrip().startswith(("=", "+", "-", "@")) else harmless(cell)

    cells = table.reset_index(drop=table.index.name is None).astype(object).map(inert)
    cells[RECORD_COLUMN] = [json.dumps(record), *[""] * (len(cells) - 1)]
    text = cells.to_csv(index=False, lineterminator="\n")
    return text if text.isascii() else f"\ufeff{text}"  # without the mark, Excel misreads UTF-8


def _draw(result: Any, plot: str, target: Path, suffix: str) -> None:
    import matplotlib.pyplot as plt

    name, _, detail = plot.partition(":")
    method = getattr(result, f"plot_{name}")
    details = [key for key in method.__annotations__ if key not in ("ax", "return")]
    if detail and not details:
        raise InputError(f"The plot '{name}' takes nothing after a colon.")
    drawn = method(**{details[0]: detail} if detail else {})
    figure = drawn.figure if hasattr(drawn, "figure") else drawn.viz["figure"].item()
    figure.savefig(
        target, format=suffix[1:], dpi=130, bbox_inches="tight", metadata={"Description": json.dumps(result.record)}
    )
    plt.close(figure)
