"""`halfpoint.save`. A forecast's page tells more than the forecast holds, and that is worked out first."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from halfpoint.display.result import Result
from halfpoint.publish.files import check_target, write, write_text
from halfpoint.publish.options import Publishing, ShortNames, short_names_from
from halfpoint.system.errors import InputError

if TYPE_CHECKING:
    from xarray import Dataset

    from halfpoint.data.event import Event
    from halfpoint.studies.forecast.result import Forecast


def save(
    result: "Result | Event | Dataset",
    path: str | os.PathLike[str],
    *,
    plot: str | None = None,
    title: str = "",
    credit: str = "",
    short_names: ShortNames = False,
    url: str = "",
    image: str = "",
    players: str | Sequence[str] = (),
    compact: bool = False,
    ledger: str | os.PathLike[str] | None = None,
) -> None:
    """Write a result as `.html`, `.md`, `.csv`, `.json`, `.png`, `.svg` or `.pdf`; a fit or simulated
    tournaments as `.nc`, elicited priors as `.toml`, or simulated games as a `.csv` that `load` reads.

    Parameters
    ----------
    plot : the picture: `"ranks"` for `plot_ranks`, or `"posterior:form"` for one parameter's.
    title, credit : for a page, Markdown or the share image.
    short_names : on a forecast's page and share image. `True` cuts `Ding, Liren` to its surname; `["Nepo"]` shortens
        whoever has that in their name to it; and `{"Vachier": "MVL"}` gives any other.
    url, image : where the page will be, and its share image's address or file name, for a link's preview.
    players : whom a forecast's page opens on, and its Markdown follows.
    compact : for a forecast's page, only its first screen, to embed.
    ledger : a CSV file to which a forecast is added as it is published. A page takes its history from there.
    """
    followed = [players] if isinstance(players, str) else list(players)
    how = Publishing(
        title, credit, url=url, image=image, players=followed, compact=compact, **short_names_from(short_names)
    )
    if ledger is None:
        return publish(result if isinstance(result, Result) else _as_result(result), Path(path), plot, how)
    return publish_and_record(result, Path(path), plot, replace(how, ledger=Path(ledger)))


def publish_and_record(result: object, path: Path, plot: str | None, how: Publishing) -> None:
    from halfpoint.publish import ledger
    from halfpoint.studies.forecast.result import Forecast

    if not isinstance(result, Forecast) or not how.ledger:
        raise InputError(f"A ledger is kept of forecasts, not of {type(result).__name__}.")
    if os.path.realpath(path.expanduser()) == os.path.realpath(how.ledger.expanduser()):
        raise InputError(f"Can't write {path}: it is the ledger. Give each a file of its own.")
    ledger.check_ledger(how.ledger, is_a_what_if=bool(result.real_event))
    publish(result, path, plot, how)
    ledger.append(how.ledger, result)


def publish(result: Result, path: Path, plot: str | None, how: Publishing) -> None:
    check_target(result.kind, path, plot, result.provenance.files)
    if (result.kind, path.suffix.lower()) != ("forecast", ".html"):
        if how.compact:
            raise InputError(f"Can't write {path}: only a forecast's .html page has a compact form.")
        return write(result, path, plot, how)
    from halfpoint.publish.page.page import as_compact_page, as_page

    forecast = cast("Forecast", result)
    return write_text(path, as_compact_page(forecast, how) if how.compact else as_page(forecast, how))


def _as_result(given: object) -> Result:
    if {"record", "notices"} <= getattr(given, "attrs", {}).keys():
        from halfpoint.studies.tournaments import Tournaments

        return Tournaments(cast("Dataset", given))
    return _simulated_games(given)


def _simulated_games(event: object) -> Result:
    from halfpoint.data.event import Event
    from halfpoint.studies.simulate import Games

    if not isinstance(event, Event) or event.as_read.truth is None:
        raise InputError(f"save takes one of halfpoint's results or simulated games, not {type(event).__name__}.")
    return Games(event)
