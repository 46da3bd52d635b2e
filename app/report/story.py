"""The forecast as a page to publish: odds, timeline, the next round, heat maps, crosstable, and how it was made."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.display.chances import title_chance
from halfpoint.display.document import Block, Heading, Table
from halfpoint.display.page import Picture, Widget, as_html
from halfpoint.display.plots.canvas import colours
from halfpoint.report import forecast as sections
from halfpoint.report.record import record_notes
from halfpoint.report.stakes import next_round
from halfpoint.report.standings import crosstable
from halfpoint.results.story import Picks, Story
from halfpoint.system.errors import plural
from halfpoint.tournament.standings import contenders

MOST_BARS = 14


def as_page(story: Story) -> str:
    forecast, timeline, goal = story.forecast, story.timeline, story.forecast.goal
    table, colour = forecast.table.head(MOST_BARS), colours(contenders(forecast.event))
    bars = [
        {"name": name, "p": p, "text": title_chance(p, status, forecast.sims, forecast.is_over), "colour": colour[name]}
        for name, p, status in zip(table.index, table[goal.chance], table[goal.status], strict=True)
    ]
    blocks: list[Block | Picture | Widget] = [
        f"{sections.state(forecast)}. {sections.when(forecast)} From {plural(forecast.sims, 'simulated tournament')}.",
        Heading(f"Who takes {goal.words}"),
        Widget("bars", {"rows": bars}),
        *_folded(sections.odds(forecast, everything=True)),
        *sections.first_place(forecast, everything=False),
    ]
    if timeline:
        picture = Picture(f"Each player's chance of {goal.words} after each round", timeline.plot_odds)
        blocks += [Heading("How the odds have moved"), picture, "Each point uses only what was known then."]
    if story.picks:
        blocks += [
            Heading("The next round"),
            _picks(story.picks, bars, goal.places),
            *next_round(forecast, everything=False),
        ]
    blocks += [Heading("Where they will finish"), "Each figure is a chance in percent; under 0.5 is left blank."]
    maps = forecast.heat_maps()
    blocks += [_heat_map(name, maps[name]) for name in (maps if forecast.ranked_on_points else ["Rank"])]
    blocks += [
        Heading("The crosstable"),
        *_folded(crosstable(story.standings.contest, everything=True, for_page=True)),
    ]
    if notices := sections.FORECAST.notices(forecast):
        blocks += [Heading("Notices"), *notices]
    blocks += [Heading("How it was made"), *sections.method(forecast), *record_notes(forecast.record)]
    return as_html(forecast.event.name, blocks)


def _folded(blocks: list[Block]) -> list[Block | Widget]:
    """A long table shows its leaders, and the rest on request."""
    table, *notes = blocks
    if not isinstance(table, Table) or len(table.rows) <= sections.SHOWN_PLAYERS:
        return [table, *notes]
    leaders, rest = (
        replace(table, rows=rows)
        for rows in (table.rows[: sections.SHOWN_PLAYERS], table.rows[sections.SHOWN_PLAYERS :])
    )
    return [leaders, Widget("more", {"summary": plural(len(rest.rows), "more player"), "table": rest}), *notes]


def _heat_map(name: str, chances: pd.DataFrame) -> Table:
    rows = [(str(player), *(f"{100 * p:.0f}" if p > 0.005 else "" for p in row)) for player, row in chances.iterrows()]
    shades = np.pad(chances.to_numpy() / chances.max(axis=None), ((0, 0), (1, 0)))
    return Table((name, *(f"{column:g}" for column in chances)), rows, shades=shades.tolist())


def _picks(picks: Picks, bars: list[dict[str, Any]], places: int) -> Widget:
    chance, titles = picks.titles.to_numpy().sum(axis=1) / places, picks.titles[[bar["name"] for bar in bars]]
    scenarios = [[float(f"{x:.3g}") for x in row] for row in np.column_stack([chance, picks.variance, titles])]
    games = (picks.games["white"] + " - " + picks.games["black"]).tolist()
    return Widget("picks", {"games": games, "rows": bars, "scenarios": scenarios})
