"""`halfpoint.site`."""

import hashlib
import os
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.load import load
from halfpoint.data.reading.paths import is_own_table
from halfpoint.models.building.registry import find
from halfpoint.publish import ledger
from halfpoint.publish.files import write_text
from halfpoint.publish.options import Publishing
from halfpoint.publish.save import publish
from halfpoint.publish.site.pages import INDEX, RECORD, index_page, record_page
from halfpoint.publish.site.site_file import ListedEvent, SiteFile, read_site
from halfpoint.publish.site.summaries import Summary, read_summaries, summary_of, write_summaries
from halfpoint.publish.watch.changes import state_of
from halfpoint.studies.fit.function import fit
from halfpoint.studies.forecast.function import forecast
from halfpoint.studies.shared.arguments import DEFAULT_MODEL
from halfpoint.studies.shared.forecastable import check_forecastable
from halfpoint.system.errors import InputError
from halfpoint.system.notices import Weight

BUILT, UNCHANGED, FAILED = "built", "unchanged", "failed"
LEDGERS = "ledgers"


@dataclass(frozen=True, eq=False)
class Site:
    """What a build did.

    Attributes
    ----------
    table : for each `page`, its `state` ("built", "unchanged" or "failed") and a `message`, which says why it failed.
    notices : what to check, of the events that were built.
    """

    folder: Path
    table: pd.DataFrame
    notices: tuple[str, ...]

    @property
    def failed(self) -> list[str]:
        """The pages that could not be made again. Each keeps its last good version."""
        return list(self.table.index[self.table["state"] == FAILED])


def site(path: str | os.PathLike[str], out: str | os.PathLike[str]) -> Site:
    """Build a static site in the folder `out`: a page for each event in a site file, an index and a published record.

    Only events whose games or settings have changed are done again. One that fails keeps its last good page, and is in
    the result's `failed`.
    """
    listed, folder = read_site(Path(path).expanduser()), Path(out).expanduser()
    summaries, rows, notices = _opened(folder, listed), [], list[str]()
    for each in listed.events:
        try:
            state = _build(each, listed, folder, summaries, notices)
        except InputError as error:
            rows.append((each.page, FAILED, str(error)))
        except Exception as error:  # such as a slip in a user's model, which must not hold up the other events
            rows.append((each.page, FAILED, f"{type(error).__name__}: {error}"))
        else:
            rows.append((each.page, state, ""))
    shown = {each.page: summaries[each.page] for each in listed.events if each.page in summaries}
    _write_if_changed(folder / INDEX, index_page(shown, listed.publishing))
    _write_if_changed(folder / RECORD, record_page(summaries.values(), listed.publishing))
    return Site(folder, pd.DataFrame(rows, columns=["page", "state", "message"]).set_index("page"), tuple(notices))


def _opened(folder: Path, listed: SiteFile) -> dict[str, Summary]:
    """A folder that is not yet a site may hold other files, but none that the site would replace."""
    if (summaries := read_summaries(folder)) is None:
        for name in (INDEX, RECORD, *(f"{each.page}.html" for each in listed.events)):
            if (folder / name).exists():
                raise InputError(
                    f"{folder / name} is there already, and no site made it. Move it, or choose another folder."
                )
    try:
        (folder / LEDGERS).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Can't write to {folder}: {error.strerror}.") from error
    if summaries is None:
        write_summaries(folder, summaries := {})
    return summaries


def _build(
    listed: ListedEvent, whole: SiteFile, folder: Path, summaries: dict[str, Summary], notices: list[str]
) -> str:
    event, page, settings = load(listed.source), folder / f"{listed.page}.html", listed.settings
    how = _publishing(listed, whole.publishing, record := folder / LEDGERS / f"{listed.page}.csv")
    digest = _digest(event, listed, whole.publishing)
    if page.exists() and listed.page in summaries and summaries[listed.page]["digest"] == digest:
        return UNCHANGED
    if page.exists() and listed.page not in summaries and not is_own_table(page):
        raise InputError(f"{page} is there already, and no site made it. Move it, or give the event another page.")

    def chosen(*keys: str) -> dict:
        return {key: settings[key] for key in keys if key in settings}

    ledger.check_ledger(record)
    name = settings.get("model", DEFAULT_MODEL)
    check_forecastable(model := find(str(whole.path.parent / name) if ".py" in name else name), event)
    result = forecast(event, fit(model, event, **chosen("method", "seed")), **chosen("sims", "seed", "top", "goal"))
    summary = summary_of(result, how, digest)
    publish(result, page, None, how)
    ledger.append(record, result)
    if (last := summaries.get(listed.page)) and last["event"] != summary["event"] and last["games"]:
        summaries[f"{listed.page} ({last['event']})"] = last  # the page has passed to another event
    summaries[listed.page] = summary
    write_summaries(folder, summaries)
    notices += [f"{listed.page}: {notice}" for notice in result.notices if notice.weight > Weight.REMARK]
    return BUILT


def _publishing(listed: ListedEvent, of_the_site: Publishing, record: Path) -> Publishing:
    return replace(
        of_the_site,
        title=listed.settings.get("title", ""),
        surnames=listed.settings.get("short_names", False),
        url=of_the_site.url and f"{of_the_site.url}{listed.page}.html",
        ledger=record,
        home=INDEX,
    )


def _digest(event: Event, listed: ListedEvent, how: Publishing) -> str:
    """The same on any machine and on any day."""
    state = state_of(event, every_move=False), sorted(listed.settings.items()), how.credit, how.url
    return hashlib.sha256(repr(state).encode()).hexdigest()[:16]


def _write_if_changed(path: Path, text: str) -> None:
    if not path.is_file() or path.read_bytes() != text.encode(errors="replace"):
        write_text(path, text)
