"""`halfpoint.timeline`: the odds after every round, each from what was known then."""

from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from halfpoint.data.event import Event, with_games
from halfpoint.data.games import rounds_over_and_begun
from halfpoint.data.load import Loadable, as_event
from halfpoint.data.results import CHANCES
from halfpoint.display.chances import percent
from halfpoint.display.chart import Step, as_table, chart
from halfpoint.display.document import Block, Heading
from halfpoint.display.json_values import records
from halfpoint.display.legend import Cast, Part
from halfpoint.display.plots import studies as plots
from halfpoint.display.plots.canvas import Axes
from halfpoint.display.result import Result, Summary
from halfpoint.inference import runner
from halfpoint.inference.methods.table import Sampling, sampling_for
from halfpoint.inference.record import provenance_of
from halfpoint.inference.settings import DRAWS, SEED, FitSettings
from halfpoint.models import Model
from halfpoint.studies.forecast.boards import following_the_boards, with_boards_priced
from halfpoint.studies.forecast.function import DEFAULT_MODEL, check_forecastable
from halfpoint.studies.forecast.summary import simulate
from halfpoint.studies.forecast.view import SHOWN_PLAYERS
from halfpoint.studies.shared.arguments import Priors, for_a_study, methods_of, models_with, prior_notices, settled
from halfpoint.studies.shared.forecastable import check_own_columns, pairs_in_simulations
from halfpoint.studies.shared.tasks import Task, run_tasks
from halfpoint.studies.shared.view import Plot, View
from halfpoint.studies.standings.result import contenders
from halfpoint.system.errors import plural
from halfpoint.system.provenance import Provenance
from halfpoint.tournament.goals.goal import TITLE, Goal, top_and_goal
from halfpoint.tournament.simulate import SIMS

MOST_WARNINGS = 6


@dataclass(frozen=True, eq=False, repr=False)
class Timeline(Result):
    """`table` has a row for each round and player. Round 0 is the eve of the event."""

    kind: ClassVar[str] = "timeline"

    event: Event
    table: pd.DataFrame
    said: pd.DataFrame  # the chances that each game was given before its round
    notices: tuple[str, ...]
    provenance: Provenance
    goal: Goal = TITLE

    def _summary(self) -> Summary:
        return f"Timeline of {self.event.name}", self.odds.round(3), self.notices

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
            "goal": self.goal.name,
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
    goal: str | None = None,
) -> Timeline:
    """Fit and forecast afresh before the event and after each of its rounds so far."""
    event, (chosen,), (method,) = as_event(event), models_with([model], priors), methods_of(method)
    event = event.as_whole() if event.rounds else event  # tonight's Swiss or match looks like a finished one
    check_forecastable(chosen, event, sims)
    check_own_columns(chosen, event, simulated=pairs_in_simulations(event))
    chosen, (top, aim) = settled(chosen, [event]), top_and_goal(event, top, goal)
    sampling = sampling_for([method], chains=chains, tune=tune, step=step, target_accept=target_accept)[method]
    settings = {"method": method, "draws": draws, "sims": sims, "seed": seed, "sampling": sampling, "top": top}
    stages = [event.after_round(number) for number in range(event.reached + 1)]
    over, begun = rounds_over_and_begun(event.games)
    if over != begun == event.reached:
        priced = with_boards_priced(event, None, None)
        under_way = f"Round {begun} is under way, so its odds are those of this moment."
        stages[-1] = event = with_games(priced, priced.games, [under_way])
    elif (event.games["status"] == "playoff").any():  # the last round's point takes in the play-off that followed it
        stages[-1] = event
    tasks = [Task(_odds, for_a_study(chosen, stage), stage, settings) for stage in stages]
    rows, notices = [], [*event.notices, *prior_notices([chosen], [event])]
    complaints, said = list[str](), list[dict[str, Any]]()
    for number, result in enumerate(run_tasks(tasks, "Replaying rounds", jobs, scheduler)):
        rows += [{"after_round": number, **row} for row in result["players"]]
        said += result["said"]
        complaints += [f"After round {number}: {warning}" for warning in result["warnings"]]
    notices += complaints[:MOST_WARNINGS]
    if len(complaints) > MOST_WARNINGS:
        notices.append(f"The fits gave {len(complaints) - MOST_WARNINGS:,} more such warnings.")
    provenance = provenance_of([chosen], [event], [method], draws=draws, seed=seed, sims=sims, **sampling)
    return Timeline(event, pd.DataFrame(rows), pd.DataFrame(said), tuple(notices), provenance, aim)


def _odds(
    model: Model, event: Event, method: str, draws: int, sims: int, seed: int, sampling: Sampling, top: int
) -> dict[str, Any]:
    fit = runner.run(model, event, FitSettings(method, draws, seed, sampling))
    forecast = simulate(event, following_the_boards(fit, event), sims, seed, min(top, len(event.as_ranked.players)))
    table = forecast.table.filter(TIMELINE_COLUMNS).rename_axis("player").reset_index()
    said = forecast.pairings[(forecast.pairings["round"] == event.reached + 1).fillna(False)]
    return {
        "players": records(table),
        "said": records(said[["round", "white", "black", *CHANCES]]),
        "warnings": fit.diagnostics["warnings"],
    }


TIMELINE_COLUMNS = ["points", "expected_points", "p_win", "p_win_se", "status", "p_top", "p_top_se", "status_top"]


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
