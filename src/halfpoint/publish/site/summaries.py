"""What the index and the record need of each event. It is kept in the site's folder, between one build and the next."""

import json
from pathlib import Path
from typing import Any, TypedDict

from halfpoint.data.results import CHANCES
from halfpoint.display.json_values import records
from halfpoint.display.legend import Legend
from halfpoint.publish.files import write_text
from halfpoint.publish.ledger import published_of
from halfpoint.publish.options import Publishing
from halfpoint.publish.page.past_rounds import against_results
from halfpoint.publish.page.top import bar, in_page_order
from halfpoint.publish.page.wording import for_readers, moment, round_name, title_of
from halfpoint.studies.forecast.result import Forecast
from halfpoint.studies.shared.field import contenders
from halfpoint.system.errors import InputError

FILE, VERSION = "site.json", 1
FAVOURITES = 3


class Summary(TypedDict):
    digest: str  # of the games and the settings that its page was made from
    event: str  # its name and its year
    title: str
    note: str
    rows: list[dict[str, Any]]  # the favourites
    games: list[dict[str, Any]]  # those that were forecast here and then played


def summary_of(forecast: Forecast, how: Publishing, digest: str) -> Summary:
    assert how.ledger
    forecast, event = for_readers(forecast), forecast.as_played
    legend = Legend.of(contenders(event), how.names(list(forecast.table.index)), forecast.table.index)
    title, made = title_of(event, how), f"{forecast.made_at.day} {forecast.made_at:%B %Y}"
    games = against_results(published_of(event, how.ledger).games, event)
    games["when"] = [f"{title}, {round_name(event, number)}" for number in games["round"]]
    return Summary(
        digest=digest,
        event=f"{event.name} {began.year}" if (began := event.as_read.background.began) else event.name,
        title=title,
        note=f"{moment(forecast) or 'Now'} ({made}). The chance of {forecast.goal.words}:",
        rows=[bar(forecast, legend, name) for name in in_page_order(forecast)[:FAVOURITES]],
        games=records(games[["when", "round", "white", "black", *CHANCES, "outcome"]]),
    )


def read_summaries(folder: Path) -> dict[str, Summary] | None:
    """By page. None if no site was built here."""
    if not (path := folder / FILE).exists():
        return None
    try:
        stored = json.loads(path.read_bytes())
        version, summaries = stored["halfpoint_site"], stored["events"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not as halfpoint wrote it. Restore it, or choose another folder.") from error
    if version != VERSION:
        raise InputError(f"{path} has version {version}, and this halfpoint has {VERSION}. Upgrade to open it.")
    return summaries


def write_summaries(folder: Path, summaries: dict[str, Summary]) -> None:
    write_text(folder / FILE, json.dumps({"halfpoint_site": VERSION, "events": summaries}, indent=1) + "\n")
