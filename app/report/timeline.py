"""What is shown of a timeline."""

from halfpoint.display.chances import percent
from halfpoint.display.document import Block, Heading, Table
from halfpoint.report.forecast import SHOWN_PLAYERS
from halfpoint.report.view import Plot, View
from halfpoint.results.timeline import Timeline
from halfpoint.system.errors import plural


def timeline_document(timeline: Timeline, everything: bool = False) -> list[Block]:
    statuses = timeline.table.pivot(index="player", columns="after_round", values=timeline.goal.status)
    side = timeline.event.shape.side
    short = timeline.goal.short_statuses
    to_gain = timeline.table["expected_points"] - timeline.table["points"]
    is_over = (to_gain.abs() < 1e-9).groupby(timeline.table["after_round"]).all()
    rows = [
        (
            name,
            *(
                short.get(statuses.loc[name, number]) or percent(p, timeline.record["sims"], is_over[number])
                for number, p in row.items()
            ),
        )
        for name, row in timeline.odds.iloc[: None if everything else SHOWN_PLAYERS].iterrows()
    ]
    return [
        Heading(f"{timeline.event.name}: the chance of {timeline.goal.words} after each round"),
        Table((side.capitalize(), "Start", *map(str, timeline.odds.columns[1:])), rows),
        f"Each column uses only what was known then. Out and {short['clinched']} are proved, not simulated.",
        *([f"--all shows {plural(hidden, f'more {side}')}."] if (hidden := len(timeline.odds) - len(rows)) else []),
    ]


TIMELINE = View[Timeline](
    timeline_document, lambda timeline: timeline.notices, {"odds": Plot(Timeline.plot_odds)}, whole={"everything": True}
)
