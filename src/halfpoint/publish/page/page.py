"""The whole page, and its compact form."""

import hashlib
from dataclasses import replace

import numpy as np
import pandas as pd

from halfpoint.display.document import Block, Table
from halfpoint.display.legend import Legend
from halfpoint.display.page import Front, Part, as_html, fold, section
from halfpoint.display.record import record_notes
from halfpoint.publish.options import Publishing
from halfpoint.publish.page.content import PageContent
from halfpoint.publish.page.follow import follow
from halfpoint.publish.page.history import leaders_in, odds_against_results, timeline
from halfpoint.publish.page.scenario import SCRIPTS, scenario, why_nothing_can_be_set
from halfpoint.publish.page.top import WITHOUT_PICKS, bar, top
from halfpoint.studies.forecast import games_view
from halfpoint.studies.forecast import view as sections
from halfpoint.studies.forecast.outcomes_view import outcomes
from halfpoint.studies.forecast.result import Forecast
from halfpoint.studies.shared.field import contenders
from halfpoint.studies.standings.view import crosstable
from halfpoint.system.errors import listing, plural

NO_HISTORY = "Past odds are not shown. They need a round for every game, and a model that can be fitted again."


def as_page(content: PageContent, publishing: Publishing) -> str:
    forecast, past, shape = content.forecast, content.past, content.forecast.event.shape
    leaders = [*(leaders_in(past, forecast) if past else ()), *forecast.table.index]
    legend = Legend.of(contenders(forecast.event), publishing.names(list(forecast.table.index)), leaders)
    parts: dict[tuple[str, str], list[Part]] = {}
    scripts = ["address.js", "follow.js"]
    to_set = "set", f"Set the {plural(2, shape.encounter)[2:]}"
    if content.scenarios:
        parts[to_set] = scenario(forecast, content.scenarios, legend)
        scripts += SCRIPTS[type(content.scenarios)]
    elif not forecast.is_over:
        parts[to_set] = [why_nothing_can_be_set(forecast)]
    parts["follow", f"Follow a {shape.side}"] = follow(content, legend, list(map(forecast.named, publishing.players)))
    if past:
        parts["timeline", "How the odds have moved"] = timeline(past, forecast, legend)
        scripts.append("timeline.js")
    if past and len(past.game_odds):
        parts["said", "Said against happened"] = odds_against_results(past.game_odds, forecast, legend)
    if coming := _to_come(forecast, legend):
        parts["next", "What is at stake"] = coming
    if not forecast.is_over or forecast.table["p_win"].max() < 1:
        parts["finish", "Where they will finish"] = _finish(forecast, legend)
    if more := outcomes(forecast, everything=True):
        parts["outcomes", "What else is at stake"] = [WITHOUT_PICKS, *_each_folded(legend.shortened(more))]
    table = legend.shortened(crosstable(content.standings.as_ranked, everything=True, in_detail=False))
    parts["table", "The standings"] = [*_folded(table, shape.side), *_who_has_left(forecast)]

    blocks: list[Part] = [top(forecast, legend, list(parts), compact=False)]
    blocks += [section(key, heading, own) for (key, heading), own in parts.items()]
    blocks.append(section("method", "How it was made", _method(content)))
    return as_html(replace(_front(forecast, legend, publishing), scripts=scripts), blocks)


def as_compact_page(forecast: Forecast, publishing: Publishing) -> str:
    legend = Legend.of(contenders(forecast.event), publishing.names(list(forecast.table.index)), forecast.table.index)
    return as_html(
        replace(_front(forecast, legend, publishing), compact=True), [top(forecast, legend, (), compact=True)]
    )


def _front(forecast: Forecast, legend: Legend, publishing: Publishing) -> Front:
    leaders = ", ".join("{name} {text}".format_map(bar(forecast, legend, name)) for name in forecast.in_order[:3])
    state = (forecast.made_at, forecast.table.to_numpy().tolist(), forecast.games.to_numpy().tolist())
    return Front(
        title=publishing.title or forecast.event.name,
        kicker=forecast.stage,
        made_at=forecast.made_at,
        credit=publishing.credit,
        description=f"The chance of {forecast.goal.words}{forecast.supposing}: {leaders}. {forecast.caveat}".rstrip(),
        url=publishing.url,
        image=publishing.image_address,
        stamp=hashlib.sha256(repr(state).encode()).hexdigest()[:16] if publishing.live else "",
    )


def _to_come(forecast: Forecast, legend: Legend) -> list[Part]:
    side = forecast.event.shape.side
    blocks = _folded(legend.shortened(games_view.next_round(forecast, everything=True)), "row")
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
        *_folded(legend.shortened(sections.odds(forecast, everything=True)), side),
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
    return [
        *sections.by_model(forecast),
        *sections.method(forecast),
        *([NO_HISTORY] if lacks_history else []),
        *(
            [fold(f"What was assumed in reading the games: {plural(len(notices), 'notice')}", notices)]
            if notices
            else []
        ),
        fold("The priors, and the record", record_notes(forecast.record)),
    ]


def _folded(blocks: list[Block], noun: str) -> list[Part]:
    """A long table shows its leaders, and the rest on request."""
    shown = sections.SHOWN_PLAYERS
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
