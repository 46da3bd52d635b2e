"""The whole page, and its compact form."""

import hashlib
from dataclasses import replace
from functools import partial
from itertools import filterfalse

import numpy as np
import pandas as pd

from halfpoint.display.document import Block, Table
from halfpoint.display.legend import Legend
from halfpoint.display.page import Front, Part, Widget, as_html, fold, how_it_was_made, is_for_the_maker, section
from halfpoint.display.record import record_notes
from halfpoint.publish.options import Publishing
from halfpoint.publish.page.bracket import bracket, can_be_picked
from halfpoint.publish.page.content import PageContent, content_of, first_screen_of
from halfpoint.publish.page.follow import follow
from halfpoint.publish.page.history import leaders_in, log_losses, odds_against_results, timeline
from halfpoint.publish.page.scenario import scenario
from halfpoint.publish.page.top import WITHOUT_PICKS, bar, in_page_order, top
from halfpoint.publish.page.wording import for_readers, knockout_in, moment, round_name, title_of
from halfpoint.studies.forecast import games_view, odds_view
from halfpoint.studies.forecast import view as sections
from halfpoint.studies.forecast.outcomes_view import outcomes
from halfpoint.studies.forecast.result import Forecast
from halfpoint.studies.shared.field import contenders
from halfpoint.studies.standings.view import crosstable
from halfpoint.system.errors import listing, plural
from halfpoint.tournament.goals.goal import status_words

IN_PLAIN_WORDS = (
    "A statistical model learns from the ratings and the games so far. The rest of the event is then played out many "
    "thousands of times under its rules, and each chance is the share of those in which a thing happened."
)
NO_HISTORY = "Past odds are not shown. They need a round for every game, and a model that can be fitted again."


type Sections = dict[tuple[str, str], list[Part]]  # by id and heading


def as_page(forecast: Forecast, publishing: Publishing) -> str:
    content = content_of(forecast := for_readers(forecast), publishing.ledger)
    leaders = [*(leaders_in(content.past, forecast) if content.past else ()), *forecast.table.index]
    legend = Legend.of(contenders(forecast.event), publishing.names(list(forecast.table.index)), leaders)
    what_ifs, own_scripts = _what_ifs(forecast, legend)
    parts = what_ifs | _to_read(content, legend, publishing)
    scripts = ["address.js", "follow.js", "search.js", *own_scripts, *["timeline.js"] * bool(content.past)]

    details = [block for own in parts.values() for block in own if is_for_the_maker(block)]
    blocks: list[Part] = [top(content, legend, compact=False)]
    blocks += [section(*key, filterfalse(is_for_the_maker, own)) for key, own in parts.items()]
    bracket_first = int(knockout_in(forecast.event) is not None)  # as a part of the first screen
    blocks.insert(1 + bracket_first, Widget("contents", {"sections": list(parts)[bracket_first:]}))
    blocks.append(how_it_was_made([*_method(content), *details, *record_notes(forecast.record)]))
    return as_html(replace(_front(forecast, legend, publishing), scripts=scripts), blocks)


def as_compact_page(forecast: Forecast, publishing: Publishing) -> str:
    content = first_screen_of(forecast := for_readers(forecast), publishing.ledger)
    legend = Legend.of(contenders(forecast.event), publishing.names(list(forecast.table.index)), forecast.table.index)
    return as_html(replace(_front(forecast, legend, publishing), compact=True), [top(content, legend, compact=True)])


def _what_ifs(forecast: Forecast, legend: Legend) -> tuple[Sections, list[str]]:
    """With their scripts. A reader picks the winners in a bracket if there is one, and otherwise sets games."""
    parts, scripts = {}, list[str]()
    if knockout := knockout_in(forecast.event):
        parts["set" if can_be_picked(forecast) else "draw", "The bracket"], own = bracket(forecast, knockout, legend)
        scripts += own
    if not forecast.is_over and not (knockout and can_be_picked(forecast)):
        parts["set", f"Set the {plural(2, forecast.event.shape.encounter)[2:]}"], own = scenario(forecast, legend)
        scripts += own
    return parts, scripts


def _to_read(content: PageContent, legend: Legend, publishing: Publishing) -> Sections:
    forecast, past, side = content.forecast, content.past, content.forecast.event.shape.side
    parts = {("follow", f"Follow a {side}"): follow(content, legend, list(map(forecast.named, publishing.players)))}
    if past:
        parts["timeline", "How the odds have moved"] = timeline(past, forecast, legend)
    if past and len(past.game_odds):
        parts["said", "What we said, and what happened"] = odds_against_results(past.game_odds, forecast, legend)
    if coming := _to_come(forecast, legend):
        parts["next", "What is at stake"] = coming
    if not forecast.is_over or forecast.table["p_win"].max() < 1:
        parts["finish", "Where they will finish"] = _finish(forecast, legend)
    if more := outcomes(forecast, everything=True):
        parts["outcomes", "What else is at stake"] = [WITHOUT_PICKS, *_each_folded(legend.shortened(more))]
    table = legend.shortened(crosstable(content.standings.as_ranked, everything=True, in_detail=False))
    parts["table", "The standings"] = [WITHOUT_PICKS, *_folded(table, side), *_who_has_left(forecast)]
    return parts


def _front(forecast: Forecast, legend: Legend, publishing: Publishing) -> Front:
    leaders = ", ".join("{name} {text}".format_map(bar(forecast, legend, name)) for name in in_page_order(forecast)[:3])
    state = (forecast.made_at, forecast.table.to_numpy().tolist(), forecast.games.to_numpy().tolist())
    return Front(
        title=title_of(forecast.event, publishing),
        kicker=moment(forecast),
        made_at=forecast.made_at,
        credit=publishing.credit,
        description=f"The chance of {forecast.goal.words}{forecast.supposing}: {leaders}. {forecast.caveat}".rstrip(),
        url=publishing.url,
        image=publishing.image_address,
        stamp=hashlib.sha256(repr(state).encode()).hexdigest()[:16] if publishing.live else "",
        home=publishing.home,
    )


def _to_come(forecast: Forecast, legend: Legend) -> list[Part]:
    side = forecast.event.shape.side
    blocks = _folded(
        legend.shortened(games_view.next_round(forecast, None, partial(round_name, forecast.event))), "row"
    )
    if len(forecast.pairings) > forecast.stakes["game"].nunique() or forecast.event.has_matches:
        listed = [*games_view.matches(forecast, everything=True), *games_view.games(forecast, everything=True)]
        words = "and their likeliest scores" if side == "team" else "with its odds"
        blocks += [fold(f"Everything that is listed to be played, {words}", legend.shortened(listed))] if listed else []
    return [WITHOUT_PICKS, *games_view.expected_rounds(forecast), *blocks] if blocks else []


def _finish(forecast: Forecast, legend: Legend) -> list[Part]:
    side, maps = forecast.event.shape.side, forecast.heat_maps()
    key = "Each figure below is a chance in percent, and under 0.5 is left blank."
    if len(maps["Rank"]) < len(forecast.table):
        key += f" They are for the {len(maps['Rank'])} leading {side}s, and as many ranks."
    heat_maps = [_heat_map(name, maps[name]) for name in (maps if forecast.ranked_on_points else ["Rank"])]
    return [
        WITHOUT_PICKS,
        *_folded(legend.shortened(odds_view.odds(forecast, None, in_detail=False, words=status_words)), side),
        *legend.shortened([*sections.first_place(forecast, everything=False), key, *heat_maps]),
    ]


def _who_has_left(forecast: Forecast) -> list[str]:
    as_read = forecast.event.as_ranked.as_read
    annulled = [name for name in as_read.roster if name not in forecast.table.index]
    others = [name for name in as_read.withdrawals.named if name not in annulled]
    notes = {"Withdrew, and is not counted": annulled, "Withdrew": others}
    return [f"{what}: {listing(names, 100)}." for what, names in notes.items() if names]


def _method(content: PageContent) -> list[Part]:
    forecast, notices = content.forecast, sections.VIEW.notices(content.forecast)
    lacks_history = not content.past and forecast.event.counts["played"]
    has_scores = content.past and len(content.past.game_odds)
    return [
        IN_PLAIN_WORDS,
        *odds_view.by_model(forecast),
        *sections.method(forecast),
        *([NO_HISTORY] if lacks_history else []),
        *(log_losses(content.past.game_odds, forecast) if content.past and has_scores else []),
        *notices,
    ]


def _folded(blocks: list[Block], noun: str) -> list[Part]:
    """A long table shows its leaders, and the rest on request."""
    shown = odds_view.SHOWN_PLAYERS
    if not blocks or not isinstance(table := blocks[0], Table) or len(table.rows) <= shown + 4:
        return list(blocks)
    while shown < len(table.rows) and table.rows[shown][0].startswith("  "):  # a row that belongs to the one above
        shown += 1
    leaders, rest = replace(table, rows=table.rows[:shown]), replace(table, rows=table.rows[shown:])
    return [leaders, fold(plural(len(rest.rows), f"more {noun}"), [rest]), *blocks[1:]]


def _each_folded(blocks: list[Block]) -> list[Part]:
    return [part for block in blocks for part in _folded([block], "row")]


def _heat_map(name: str, chances: pd.DataFrame) -> Table:
    rows = [(str(player), *(f"{100 * p:.0f}" if p > 0.005 else "" for p in row)) for player, row in chances.iterrows()]
    shades = np.pad(chances.to_numpy() / chances.max(axis=None), ((0, 0), (1, 0)))
    return Table((name, *(f"{column:g}" for column in chances)), rows, shades=shades.tolist())
