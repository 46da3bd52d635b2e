"""A site file: its title, and the events that have a page."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from halfpoint.data.reading.settings import checked, read_toml
from halfpoint.publish.options import Publishing
from halfpoint.system.errors import InputError

MOST_EVENTS = 500
_OF_A_FORECAST: dict[str, type] = {"model": str, "method": str, "sims": int, "seed": int, "short_names": bool}
_OF_A_SITE: dict[str, type] = {"title": str, "credit": str, "url": str, "events": list, "event": list}
_OF_AN_EVENT: dict[str, type] = {"file": str, "title": str, "page": str, "top": int, "goal": str}
_TAKEN = ("index", "record")


@dataclass(frozen=True)
class ListedEvent:
    page: str  # its file's name, without `.html`
    source: Path
    settings: Mapping[str, Any]  # its own, over those of the whole site


@dataclass(frozen=True)
class SiteFile:
    path: Path
    publishing: Publishing
    events: tuple[ListedEvent, ...]


def read_site(path: Path) -> SiteFile:
    if path.suffix.lower() != ".toml":
        raise InputError(f"A site is a TOML file that lists events, and {path.name} is not.")
    table = read_toml(path)
    if not table.keys() & {"events", "event"}:
        raise InputError(f'{path} must list its events, as in events = ["tata.toml"]. For one event, use forecast.')
    checked(table, str(path), **_OF_A_SITE, **_OF_A_FORECAST)
    entries = [*table.get("events", ()), *table.get("event", ())]
    if not 1 <= len(entries) <= MOST_EVENTS:
        raise InputError(f"{path} must list from 1 to {MOST_EVENTS} events.")
    shared = {key: table[key] for key in _OF_A_FORECAST if key in table}
    events = [_listed(entry, shared, path, f"{path}, event {at}") for at, entry in enumerate(entries, 1)]
    pages = [*_TAKEN, *(event.page for event in events)]
    for page in (page for page in pages if pages.count(page) > 1):
        raise InputError(f'{path} would write {page}.html twice. Give an [[event]] another name, as in page = "open".')
    url = table["url"].removesuffix("index.html").rstrip("/") + "/" if table.get("url") else ""
    return SiteFile(path, Publishing(table.get("title", "Forecasts"), table.get("credit", ""), url=url), tuple(events))


def _listed(entry: Any, shared: Mapping[str, Any], path: Path, where: str) -> ListedEvent:
    own = checked({"file": entry} if isinstance(entry, str) else entry, where, **_OF_AN_EVENT, **_OF_A_FORECAST)
    if not own.get("file"):
        raise InputError(f'{where} needs a file, as in file = "tata.toml".')
    source = path.parent / Path(own["file"]).expanduser()
    usual = source.parent.name if source.stem == "event" and Path(own["file"]).parent.name else source.stem
    name = unicodedata.normalize("NFC", own.get("page", usual)).lower().removesuffix(".html")
    if not (page := re.sub(r"[^\w]+", "-", name).strip("-")[:100]):
        raise InputError(f'{where} needs a name for its page, as in page = "open".')
    return ListedEvent(page, source, {**shared, **own})
