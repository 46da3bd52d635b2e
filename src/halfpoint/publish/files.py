"""Write a result in the format that its file's suffix names."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any

from halfpoint.display.brief import in_brief
from halfpoint.display.document import Block, Heading
from halfpoint.display.markdown import as_markdown
from halfpoint.display.record import record_notes
from halfpoint.display.result import Result
from halfpoint.display.spreadsheet import as_csv
from halfpoint.publish.options import Publishing
from halfpoint.studies.shared.view import view_of
from halfpoint.system.errors import InputError, listing, unknown
from halfpoint.system.files import check_writable, refuse_to_replace, replacing
from halfpoint.system.notices import Notice, Weight

IMAGES = (".png", ".svg", ".pdf")
LEDGER_HEAD = "version,entry,lines,"
NOTICES = Heading("Notices")
IN_DOUBT = "These figures may be off. The last part of this page says why."


def document(result: Result, **options: Any) -> list[Block]:
    return [*view_of(result.kind).document(result, **options), *record_notes(result.record)]


def printout(result: Result, everything: bool, width: int, **options: Any) -> list[Block]:
    """The answer on one screen; or else every row, with how it was made."""
    view = view_of(result.kind)
    if everything:
        return document(result, **options, **({"everything": True} if view.has_more_rows else {}))
    return in_brief((view.brief or view.document)(result, **options), view.rests_on(result), width)


def check_target(kind: str, path: Path, plot: str | None, inputs: Sequence[str | Path]) -> None:
    """Refuse a file that can't be written, or that is one of the inputs."""
    view = view_of(kind)
    suffixes = [
        *{**TEXT_FORMATS, **view.own_formats},
        *(IMAGES if view.plots else ()),
        *([".nc"] if view.netcdf else []),
    ]
    if path.suffix.lower() not in suffixes:
        raise InputError(f"Can't write {path}: the suffix must be one of {listing(suffixes)}.")
    if not path.expanduser().parent.is_dir():
        raise InputError(f"Can't write {path}: there is no folder {path.parent}.")
    if plot and plot.partition(":")[0] not in view.plots:
        raise unknown("plot", plot, view.plots)
    refuse_to_replace(path, inputs)
    check_writable(path)
    if path.suffix.lower() == ".csv" and _is_a_ledger(path.expanduser()):
        raise InputError(f"Can't write {path}: it is a ledger, which is never rewritten. To add to it, use --ledger.")


def _is_a_ledger(path: Path) -> bool:
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") if path.is_file() else StringIO() as file:
        return file.read(len(LEDGER_HEAD)) == LEDGER_HEAD
    return False


def write(result: Result, path: Path, plot: str | None, publishing: Publishing) -> None:
    suffix, view = path.suffix.lower(), view_of(result.kind)
    if suffix == ".nc" and view.netcdf:
        view.netcdf(result, path)
    elif suffix in IMAGES:
        _write_image(result, path, plot or view.default_plots(result)[0], publishing)
    elif suffix in view.own_formats:
        write_text(path, view.own_formats[suffix](result))
    else:
        write_text(path, TEXT_FORMATS[suffix](result, publishing))


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode(errors="replace"))


def _in_full(result: Result, publishing: Publishing) -> list[Block]:
    """For a file, which has no standard error to take the notices, and no second run to show the rest."""
    view = view_of(result.kind)
    asked = {"everything": publishing.everything, "players": publishing.players} if result.kind == "forecast" else {}
    heading, *blocks = document(result, **view.whole, **asked)
    notices = [
        text if isinstance(text, Notice) else Notice("fit", text, Weight.CAUTION)
        for text in view.notices(result)
        if text not in blocks
    ]
    blocks += [NOTICES, *notices] if notices else []
    return [Heading(publishing.title) if publishing.title else heading, *blocks]


def _as_markdown(result: Result, publishing: Publishing) -> str:
    return as_markdown([*_in_full(result, publishing), *filter(None, [publishing.credit])])


def _as_page(result: Result, publishing: Publishing) -> str:
    from halfpoint.display.page import Front, Picture, Widget, as_html, how_it_was_made, is_for_the_maker

    view, (heading, *blocks) = view_of(result.kind), _in_full(result, publishing)
    first, *rest = (block for block in blocks if not is_for_the_maker(block) and block != NOTICES)
    method = how_it_was_made(filter(is_for_the_maker, blocks), "How this was made")
    front = Front(heading.text if isinstance(heading, Heading) else "", credit=publishing.credit, url=publishing.url)
    warning = [Widget("caution", {"text": IN_DOUBT})] * any(_is_a_caution(block) for block in blocks)
    if view.for_a_page:
        return as_html(replace(front, scripts=view.scripts), [*warning, *view.for_a_page(result), first, *rest, method])
    methods = [view.plots[name].method for name in view.default_plots(result)] if view.can_plot(result) else []
    pictures = [Picture((method.__doc__ or "").partition("\n")[0], partial(method, result)) for method in methods]
    return as_html(front, [*warning, first, *pictures, *rest, method])


def _is_a_caution(block: Block) -> bool:
    return isinstance(block, Notice) and block.weight >= Weight.CAUTION


def _write_image(result: Result, path: Path, asked: str, publishing: Publishing) -> None:
    import matplotlib.pyplot as plt

    name, _, detail = asked.partition(":")
    plot = view_of(result.kind).plots[name]
    if detail and not plot.detail:
        raise InputError(f"The plot '{name}' takes nothing after a colon.")
    options: dict[str, Any] = {plot.detail: detail} if detail else {}
    if plot.is_a_card:
        options = {
            "title": publishing.title,
            "credit": publishing.credit,
            "names": publishing.names(list(result.table.index)),
        }
    drawn = plot.method(result, **options)
    figure = drawn.figure if hasattr(drawn, "figure") else drawn.viz["figure"].item()  # axes, or ArviZ's own plot
    kind, record = path.suffix.lower()[1:], json.dumps(result.record)
    metadata = {"Subject": record, "CreationDate": None} if kind == "pdf" else {"Description": record}
    # Journals refuse matplotlib's usual Type 3 fonts.
    with replacing(path) as scratch, plt.rc_context({"pdf.fonttype": 42}):
        figure.savefig(
            scratch, format=kind, dpi=180, bbox_inches=None if plot.is_a_card else "tight", metadata=metadata
        )
    plt.close(figure)


TEXT_FORMATS: Mapping[str, Callable[[Result, Publishing], str]] = {
    ".html": _as_page,
    ".md": _as_markdown,
    ".csv": lambda result, _: as_csv(result.table, result.record),
    ".json": lambda result, _: json.dumps(result.to_dict(), indent=2, allow_nan=False) + "\n",
}
