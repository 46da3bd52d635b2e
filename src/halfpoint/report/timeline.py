"""What is shown of a timeline."""

import pandas as pd

from halfpoint.data.games import rounds_over_and_begun
from halfpoint.display.chances import percent
from halfpoint.display.document import Block, Heading
from halfpoint.report.forecast import SHOWN_PLAYERS
from halfpoint.report.page.cast import Cast, Part
from halfpoint.report.page.chart import Step, as_table, chart
from halfpoint.report.view import Plot, View
from halfpoint.results.timeline import Timeline
from halfpoint.system.errors import plural


def timeline_document(timeline: Timeline, everything: bool = False) -> list[Block]:
    side, texts = timeline.event.shape.side, _texts(timeline).iloc[: None if everything else SHOWN_PLAYERS]
    clinched = timeline.goal.short_statuses["clinched"]
    return [
        Heading(f"{timeline.event.name}: the chance of {timeline.goal.words} after each round"),
        as_table(texts, _steps(timeline), side),
        f"Each column uses only what was known then. Out and {clinched} are proved, not simulated.",
        *([f"--all shows {plural(hidden, f'more {side}')}."] if (hidden := len(timeline.odds) - len(texts)) else []),
    ]


def _texts(timeline: Timeline) -> pd.DataFrame:
    table, goal, odds = timeline.table, timeline.goal, timeline.odds
    has_nothing_to_gain = (table["expected_points"] - table["points"]).abs() < 1e-9
    is_over = has_nothing_to_gain.groupby(table["after_round"]).transform("all")
    texts = [
        goal.short_statuses.get(status) or percent(p, timeline.record["sims"], exact)
        for p, status, exact in zip(table[goal.chance], table[goal.status], is_over, strict=True)
    ]
    by_round = table.assign(text=texts).pivot(index="player", columns="after_round", values="text")
    return by_round.reindex(odds.index).fillna("")


def _steps(timeline: Timeline) -> list[Step]:
    over, begun = rounds_over_and_begun(timeline.event.games)
    return [Step.during(number) if number == begun != over else Step.after(number) for number in timeline.odds]


def _chart(timeline: Timeline) -> list[Part]:
    odds, event = timeline.odds, timeline.event
    cast = Cast.of(event, {}, [*odds.index[:10], *odds.max(axis=1).sort_values(ascending=False, kind="stable").index])
    return [chart(odds, _texts(timeline), _steps(timeline), cast, event.shape.side, timeline.goal)]


TIMELINE = View[Timeline](
    timeline_document,
    lambda timeline: timeline.notices,
    {"odds": Plot(Timeline.plot_odds)},
    whole={"everything": True},
    for_a_page=_chart,
    scripts=("address.js", "timeline.js"),
)
