"""The forecast as a page to publish: odds, timeline, the next round, heat maps, crosstable, and how it was made."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.display.chances import title_chance
from halfpoint.display.document import Block, Heading, Table
from halfpoint.display.page import Picture, Widget
from halfpoint.display.plots.canvas import colours
from halfpoint.report import forecast as sections
from halfpoint.report.record import record_notes
from halfpoint.report.standings import crosstable
from halfpoint.system.errors import plural
from halfpoint.tournament.forecast import Forecast
from halfpoint.tournament.simulate import format_of
from halfpoint.tournament.simulation.conditional import titles_by_results
from halfpoint.tournament.standings import contenders, standings_of

MOST_BARS = 14
MOST_PICKS = 7
EACH_COMBINATION = 600  # simulations at least, which the script's "<0.5%" needs
EFFORT = 3e8  # roughly, the numbers worked through for the picks


def story(forecast: Forecast, timeline: Any) -> list[Block | Picture | Widget]:
    table, colour = forecast.table.head(MOST_BARS), colours(contenders(forecast.event))
    bars = [
        {"name": name, "p": p, "text": title_chance(p, status, forecast.sims, forecast.is_over), "colour": colour[name]}
        for name, p, status in zip(table.index, table["p_win"], table["status"], strict=True)
    ]
    blocks: list[Block | Picture | Widget] = [
        f"{sections.state(forecast)}. From {plural(forecast.sims, 'simulated tournament')}.",
        Heading("Who takes the title"),
        Widget("bars", {"rows": bars}),
        *_folded(sections.odds(forecast, everything=True)),
        *sections.first_place(forecast, everything=False),
    ]
    if timeline:
        picture = Picture("Each player's chance of the title after each round", timeline.plot_odds)
        blocks += [Heading("How the odds have moved"), picture, "Each point uses only what was known then."]
    if not forecast.stakes.empty:
        blocks += [Heading("The next round"), _picks(forecast, bars), *sections.next_round(forecast, everything=False)]
    blocks += [Heading("Where they will finish"), "Each figure is a chance in percent; under 0.5 is left blank."]
    maps = forecast._heat_maps()
    blocks += [_heat_map(name, maps[name]) for name in (maps if forecast.stages.empty else ["Rank"])]
    blocks += [
        Heading("The crosstable"),
        *_folded(crosstable(standings_of(forecast.event), everything=True, for_page=True)),
    ]
    if notices := [*forecast.notices, *forecast.about["diagnostics"]["warnings"]]:
        blocks += [Heading("Notices"), *notices]
    return [*blocks, Heading("How it was made"), *sections.method(forecast), *record_notes(forecast.record)]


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


def _picks(forecast: Forecast, bars: list[dict[str, Any]]) -> Widget:
    event = forecast.event
    plan = format_of(event).plan(event, forecast._odds)
    affordable = int(np.clip(EFFORT / plan.width / (1 if plan.kernels else 2.5), 20_000, 2_000_000))
    count = min(MOST_PICKS, int(np.log(affordable / EACH_COMBINATION) / np.log(3)))
    games = forecast.stakes.drop_duplicates("game").head(count)
    sims = min(affordable, 3 ** len(games) * max(forecast.sims // 10, EACH_COMBINATION))
    joint, variance = titles_by_results(plan, games["game"].tolist(), len(event.players), sims, forecast.about["seed"])
    shown = pd.Index(event.players).get_indexer([bar["name"] for bar in bars])
    scenarios = [
        [float(f"{x:.3g}") for x in row] for row in np.column_stack([joint.sum(axis=1), variance, joint[:, shown]])
    ]
    return Widget(
        "picks", {"games": (games["white"] + " - " + games["black"]).tolist(), "rows": bars, "scenarios": scenarios}
    )
