"""Draw a document as one self-contained web page."""

import base64
import io
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from halfpoint.display.document import Block, Detail, Heading, Table, Verbatim, harmless
from halfpoint.system.notices import Notice


@dataclass(frozen=True)
class Picture:
    description: str
    draw: Callable[[Any], Any]  # on the axes that it is given


@dataclass(frozen=True)
class Widget:
    """A part of the page that has its own macro in `web/parts.html`."""

    kind: str
    content: Mapping[str, Any]


type Part = Block | Widget


def section(key: str, heading: str, blocks: Iterable[Part]) -> Widget:
    return Widget("section", {"id": key, "heading": heading, "blocks": list(blocks)})


def fold(summary: str, blocks: Iterable[Part], **more: Any) -> Widget:
    return Widget("fold", {"summary": summary, "blocks": list(blocks), **more})


def how_it_was_made(blocks: Iterable[Part], heading: str = "How the odds are made") -> Widget:
    """The one part of a page that may speak to its maker, and not to its readers. It is closed."""
    return Widget("method", {"heading": heading, "blocks": list(blocks)})


def is_for_the_maker(block: object) -> bool:
    return isinstance(block, Detail | Notice)


@dataclass(frozen=True)
class Front:
    """What stands around a page's blocks."""

    title: str
    kicker: str = ""  # above the title
    made_at: datetime | None = None
    credit: str = ""
    description: str = ""  # these three are for a link's preview
    url: str = ""
    image: str = ""
    stamp: str = ""  # if given, an open page reloads when its file has another
    scripts: Sequence[str] = ()
    compact: bool = False
    home: str = ""  # the address of the site's index


def as_html(front: Front, blocks: Iterable[Block | Picture | Widget]) -> str:
    return _template().render(front=front, blocks=list(blocks))


@cache  # since --watch writes a page at every move
def _template() -> Any:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    pages = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("web")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: harmless(value) if type(value) is str else value,
    )
    pages.filters["svg"] = _svg
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    for name, kind in {
        "heading": Heading,
        "verbatim": Verbatim,
        "picture": Picture,
        "table": Table,
        "widget": Widget,
    }.items():
        pages.tests[name] = lambda block, kind=kind: isinstance(block, kind)
    return pages.get_template("page.html")


def _svg(picture: Picture, width: float, height: float) -> str:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    from halfpoint.display.plots.canvas import MAY_GROW

    figure, image = Figure((width, height), layout="constrained"), io.BytesIO()
    figure.set_label(MAY_GROW)
    picture.draw(ax := figure.add_subplot())
    ax.set_title("", loc="left")
    # The tables beside it show any glyph that the font lacks. With a fixed salt, one picture is always one text.
    with warnings.catch_warnings(action="ignore"), rc_context({"svg.hashsalt": "halfpoint"}):
        figure.savefig(image, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
