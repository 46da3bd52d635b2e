"""A site's index, and its record across all the events."""

from collections.abc import Iterable, Mapping
from functools import partial

import pandas as pd

from halfpoint.display.document import Table
from halfpoint.display.page import Front, Part, Picture, Widget, as_html
from halfpoint.display.plots import studies as plots
from halfpoint.publish.options import Publishing
from halfpoint.publish.page.said import said_and_happened
from halfpoint.publish.site.summaries import Summary
from halfpoint.studies.backtest.scores import calibration
from halfpoint.system.errors import plural

INDEX, RECORD = "index.html", "record.html"
_GAME = ["event", "round", "white", "black"]
_NO_MORE = {"points": "", "change": "", "direction": "", "others": []}


def index_page(summaries: Mapping[str, Summary], how: Publishing) -> str:
    events = [
        {**summary, "page": f"{page}.html", "rows": [row | _NO_MORE for row in summary["rows"]]}
        for page, summary in summaries.items()
    ]
    link = Widget("link", {"to": RECORD, "text": "Our record: what we said, and what happened"})
    return as_html(Front(how.title, credit=how.credit, url=how.url), [Widget("events", {"events": events}), link])


def record_page(summaries: Iterable[Summary], how: Publishing) -> str:
    """Of every event that the site has had, since a record that drops some is no record."""
    front = Front("What we said, and what happened", kicker=how.title, credit=how.credit, home=INDEX)
    scored = [summary for summary in summaries if summary["games"]]
    if not scored:
        return as_html(front, ["No game that we have forecast here has been played yet."])
    games = pd.concat(map(_games_of, scored)).drop_duplicates(
        [*_GAME, "meeting"], ignore_index=True
    )  # an event may have two pages
    bins = calibration(games.assign(model="Our forecasts", event=range(len(games))))
    blocks: list[Part | Picture] = [
        f"These are the chances that we published before {plural(len(games), 'game')}. None was worked out afterwards.",
        Picture("The chance that we gave, against how often it happened", partial(plots.calibration, bins)),
        "Each dot gathers results that we gave about the same chance, and more dots appear as games are played. "
        "Good forecasts lie near the grey line.",
        *said_and_happened(games, "game", "player"),
        Table(("Event", "Games forecast"), [(str(title), f"{len(own):,}") for title, own in games.groupby("title")]),
    ]
    return as_html(front, blocks)


def _games_of(summary: Summary) -> pd.DataFrame:
    games = pd.DataFrame(summary["games"]).assign(event=summary["event"], title=summary["title"])
    return games.assign(meeting=games.groupby(_GAME).cumcount())
