"""`halfpoint.timeline`: the odds after every round, each from what was known then."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import pandas as pd

from halfpoint.data.event import Event, with_games
from halfpoint.data.games import rounds_over_and_begun
from halfpoint.data.load import Loadable, as_event
from halfpoint.display.chances import percent
from halfpoint.display.chart import Step, as_table, chart
from halfpoint.display.document import Block, Detail, Heading
from halfpoint.display.json_values import records
from halfpoint.display.legend import Legend
from halfpoint.display.page import Part
from halfpoint.display.plots import studies as plots
from halfpoint.display.plots.canvas import Axes
from halfpoint.inference.record import provenance_of
from halfpoint.inference.settings import DRAWS, SEED
from halfpoint.models import Model
from halfpoint.studies.forecast.by_round import RoundOdds, by_round, odds_at
from halfpoint.studies.forecast.function import rewards_in
from halfpoint.studies.forecast.in_play.boards import with_boards_priced
from halfpoint.studies.forecast.view import SHOWN_PLAYERS
from halfpoint.studies.shared.arguments import DEFAULT_MODEL, Priors, as_recorded, fit_settings, models_with
from halfpoint.studies.shared.field import contenders
from halfpoint.studies.shared.forecastable import check_forecastable, check_own_columns, pairs_in_simulations
from halfpoint.studies.shared.refitting import prior_notices, with_labels_resolved
from halfpoint.studies.shared.result import Study
from halfpoint.studies.shared.tasks import Workers
from halfpoint.studies.shared.view import Plot, View
from halfpoint.system.errors import plural
from halfpoint.system.notices import Notice, Weight
from halfpoint.system.provenance import Provenance
from halfpoint.tournament.goals.goal import Goal
from halfpoint.tournament.settings import SIMS, GoalAsked, SimSettings

MOST_WARNINGS = 6


@dataclass(frozen=True, eq=False, repr=False)
class Timeline(Study):
    """`table` has a row for each round and player. Round 0 is the eve of the event."""

    kind: ClassVar[str] = "timeline"

    event: Event
    table: pd.DataFrame
    goal: Goal
    notices: tuple[Notice, ...]
    provenance: Provenance

    @property
    def odds(self) -> pd.DataFrame:
        """The chance of the goal, with a row for each player, the present favourite first."""
        wide = self.table.pivot(index="player", columns="after_round", values=self.goal.chance)
        return wide.sort_values(list(wide.columns[::-1]), ascending=False)

    def plot_odds(self, ax: Axes = None) -> Axes:
        """The leaders' odds by round."""
        return plots.odds_by_round(self.odds, contenders(self.event), self.event.name, self.goal.words, ax)

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint timeline --json` prints."""
        return {
            "event": self.event.name,
            "goal": self.goal.asked or self.goal.name,
            "rows": records(self.table),
            "notices": list(self.notices),
            "record": self.record,
        }


def timeline(
    event: Loadable,
    model: Model | str = DEFAULT_MODEL,
    *,
    method: str = "nuts",
    priors: Priors = None,
    draws: int = DRAWS,
    sims: int = SIMS,
    seed: int = SEED,
    chains: int | None = None,
    tune: int | None = None,
    step: float | None = None,
    target_accept: float | None = None,
    jobs: int = 1,
    scheduler: Any = None,
    top: int | None = None,
    goal: GoalAsked | None = None,
) -> Timeline:
    """Fit and forecast afresh before the event and after each of its rounds so far."""
    event, (chosen,) = as_event(event), models_with([model], priors)
    (fitting,) = fit_settings(method, draws, seed, chains=chains, tune=tune, step=step, target_accept=target_accept)
    event = event.as_whole() if event.rounds else event  # tonight's Swiss or match looks like a finished one
    check_forecastable(chosen, event)
    check_own_columns(chosen, event, simulated=pairs_in_simulations(event))
    simulating = SimSettings.for_event(event, sims, seed, top, goal)

    chosen, moments = with_labels_resolved(chosen, [event]), _moments_of(event)
    results = odds_at(moments, chosen, fitting, simulating, Workers(jobs, scheduler))
    event = moments[-1] if _is_mid_round(event) else event
    return Timeline(
        event,
        by_round(results),
        simulating.chosen(event),
        (*event.notices, *simulating.chosen(event).notices, *prior_notices([chosen], [event]), *_warnings_in(results)),
        provenance_of([chosen], [event], [method], **as_recorded([fitting], sims=sims), **rewards_in(event)),
    )


def _is_mid_round(event: Event) -> bool:
    over, begun = rounds_over_and_begun(event.games)
    return over != begun == event.reached


def _moments_of(event: Event) -> list[Event]:
    """The event on its eve, and after each round. The last takes in any boards under way, or any play-off."""
    moments = [event.after_round(number) for number in range(event.reached + 1)]
    if _is_mid_round(event):
        priced = with_boards_priced(event, None, None)
        under_way = f"Round {event.reached} is under way, so its odds are those of this moment."
        moments[-1] = with_games(priced, priced.games, [Notice("rounds", under_way, Weight.REMARK)])
    elif (event.games["status"] == "playoff").any():
        moments[-1] = event
    return moments


def _warnings_in(results: Sequence[RoundOdds]) -> list[Notice]:
    texts = [f"After round {number}: {text}" for number, each in enumerate(results) for text in each["warnings"]]
    if (more := len(texts) - MOST_WARNINGS) > 0:
        texts[MOST_WARNINGS:] = [f"The fits gave {more:,} more such warnings."]
    return [Notice("fit", text) for text in texts]


def timeline_document(timeline: Timeline, everything: bool = False) -> list[Block]:
    side, texts = timeline.event.shape.side, _texts(timeline).iloc[: None if everything else SHOWN_PLAYERS]
    proved = f" Out and {timeline.goal.once_clinched} are proved, not simulated."
    return [
        Heading(f"{timeline.event.name}: the chance of {timeline.goal.words} after each round"),
        replace(table := as_table(texts, _steps(timeline), side), optional=table.header[2:-1]),
        "Each column uses only what was known then."
        + (proved if texts.isin(list(timeline.goal.short_statuses.values())).any(axis=None) else ""),
        *(
            [Detail(f"--all shows {plural(hidden, f'more {side}')}.")]
            if (hidden := len(timeline.odds) - len(texts))
            else []
        ),
    ]


def _texts(timeline: Timeline) -> pd.DataFrame:
    table, goal, odds = timeline.table, timeline.goal, timeline.odds
    has_nothing_to_gain = (table["expected_points"] - table["points"]).abs() < 1e-9
    is_over = has_nothing_to_gain.groupby(table["after_round"]).transform("all")
    texts = [
        goal.short_statuses.get(status) or percent(p, timeline.record["sims"], exact)
        for p, status, exact in zip(table[goal.chance], table[goal.status], is_over, strict=True)
    ]
    wide = table.assign(text=texts).pivot(index="player", columns="after_round", values="text")
    return wide.reindex(odds.index).fillna("")


def _steps(timeline: Timeline) -> list[Step]:
    over, begun = rounds_over_and_begun(timeline.event.games)
    return [Step.during(number) if number == begun != over else Step.after(number) for number in timeline.odds]


def _chart(timeline: Timeline) -> list[Part]:
    odds, event = timeline.odds, timeline.event
    legend = Legend.of(
        contenders(event), {}, [*odds.index[:10], *odds.max(axis=1).sort_values(ascending=False, kind="stable").index]
    )
    return [chart(odds, _texts(timeline), _steps(timeline), legend, event.shape.side, timeline.goal.words)]


VIEW = View[Timeline](
    timeline_document,
    {"odds": Plot(Timeline.plot_odds)},
    whole={"everything": True},
    has_more_rows=True,
    for_a_page=_chart,
    scripts=("address.js", "timeline.js"),
)
