"""Run the cells of a sensitivity study, and say what moved."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.display.chances import percent
from halfpoint.display.json_values import records
from halfpoint.inference import runner
from halfpoint.inference.settings import FitSettings
from halfpoint.inference.summaries import is_idle
from halfpoint.models import Model
from halfpoint.studies.forecast.in_play.boards import following_the_boards
from halfpoint.studies.sensitivity.power_scale import power_scaled
from halfpoint.studies.shared.refitting import for_a_study, with_labels_resolved
from halfpoint.studies.shared.tasks import Task, Workers, run_tasks
from halfpoint.system.errors import listing, plural
from halfpoint.system.notices import Notice
from halfpoint.tournament.goals.goal import Goal
from halfpoint.tournament.settings import SimSettings
from halfpoint.tournament.simulate import chances_of_goals

_WHAT_ELSE = "Give an earlier --after-round, or --parameters for the model's own."


@dataclass(frozen=True)
class Cell:
    model: Model
    fitting: FitSettings
    after_round: int | None
    labels: Mapping[str, Any] = field(default_factory=dict)  # of its priors: `prior`, `varied` and `width`
    turn: int = 0  # added to the seed, for a repeat with other dice


class Outcome(NamedTuple):
    table: pd.DataFrame  # whose column `cell` counts the cells
    psense: pd.DataFrame
    findings: list[str]
    notices: list[Notice]


@dataclass(frozen=True)
class Sweep:
    whole: Event
    events: Mapping[int | None, Event]  # by the round after which each was cut
    simulating: SimSettings | None  # None where there are no odds
    power_scaled: Sequence[str] | None  # None to refit; or the priors to reweight, which are the usual ones if empty
    workers: Workers

    def prepared(self, cell: Cell) -> Cell:
        """With its event's own default priors."""
        return replace(cell, model=for_a_study(cell.model, self.events[cell.after_round]))

    def run(self, cells: Sequence[Cell]) -> Outcome:
        results = run_tasks(list(map(self._task, cells)), "Sweeping", self.workers)
        statuses = {number: self._statuses(event) for number, event in self.events.items()}
        rows, psense, findings, notices = [], [], [], []
        for at, (cell, result) in enumerate(zip(cells, results, strict=True)):
            labels = {
                "model": cell.model.name,
                "method": cell.fitting.method,
                "after_round": cell.after_round,
                **cell.labels,
            }
            checks, proved = result["diagnostics"], statuses[cell.after_round]
            figures = {name: checks[name] for name in ("min_ess", "max_rhat", "divergences")}
            figures |= {"warnings": " ".join(checks["warnings"]), "cell": at}
            rows += [
                labels | row | ({"status": proved[row["player"]]} if proved else {}) | figures for row in result["rows"]
            ]
            psense += [labels | row for row in result.get("psense", ())]
            notices += [
                Notice("fit", f"{labels.get('prior', labels['model'])}: {warning}") for warning in checks["warnings"]
            ]
            findings += result.get("findings", ())
        table = pd.DataFrame(rows).astype({"after_round": "Int64", "width": float})
        return Outcome(table, pd.DataFrame(psense), findings, notices)

    def _task(self, cell: Cell) -> Task:
        seed = cell.fitting.seed + cell.turn
        settings = replace(cell.fitting, seed=seed), self.simulating and replace(self.simulating, seed=seed)
        model, event = with_labels_resolved(cell.model, [self.whole]), self.events[cell.after_round]
        if self.power_scaled is None:
            return Task(_refitted, model, event, settings)
        return Task(power_scaled, model, event, (*settings, self.power_scaled))

    def _statuses(self, event: Event) -> dict[str, str]:
        """Who has clinched the goal, and who is out of reach of it."""
        if not self.simulating:
            return {}
        return dict(zip(event.as_ranked.players, self.simulating.chosen(event).prospects(event)[0], strict=True))


def _refitted(model: Model, event: Event, fitting: FitSettings, simulating: SimSettings | None) -> dict[str, Any]:
    fit = runner.run(model, event, fitting)
    if simulating:
        table = chances_of_goals(event, following_the_boards(fit, event), simulating).rename_axis("player")
    else:
        table = fit.table[["mean", "sd", "lower_95", "upper_95"]]
        table = table.assign(mean_se=table["sd"] / np.sqrt(fit.table["ess"].fillna(fit.size)))
        table = table.assign(is_idle=[is_idle(fit, name) for name in table.index])
    return {"rows": records(table.reset_index()), "diagnostics": fit.diagnostics}


def in_use(rows: pd.DataFrame) -> pd.DataFrame:
    """Without the parameters that no game bears on, unless those are all."""
    return rows[~rows["is_idle"]] if "is_idle" in rows and not rows["is_idle"].all() else rows


def what_moved(rows: pd.DataFrame, sims: int, goal: Goal | None) -> str:
    others = [name for name in ("model", "method") if rows[name].nunique() > 1]
    label = rows["prior"].str.cat([rows[name] for name in others], sep=", ") if others else rows["prior"]
    rows, number = rows.assign(cell=label), rows["after_round"].iloc[0]
    start = f"Over {plural(label.nunique(), 'cell')}" + ("" if pd.isna(number) else f" after round {number}")
    if goal is None:
        by_name = in_use(rows).groupby("parameter")
        name = (by_name["mean"].agg(np.ptp) / by_name["sd"].median().fillna(1).clip(lower=1e-300)).idxmax()
        low, high = (by_name.get_group(name).sort_values("mean").iloc[at] for at in (0, -1))
        if f"{low['mean']:.3g}" == f"{high['mean']:.3g}":
            return f"{start}, even {name}, which moves most, stays at {low['mean']:.3g}."
        span = f"from {low['mean']:.3g} ({low['cell']}) to {high['mean']:.3g} ({high['cell']})"
        return f"{start}, {name} moves most: {span}."
    rows = rows.assign(p=rows[goal.chance], p_se=rows[f"{goal.chance}_se"])
    is_open = rows["status"] == "open"
    rows = rows[is_open] if is_open.any() and goal.places != 1 else rows  # where several may reach it, some are there
    favourite = rows.groupby("player")["p"].mean().idxmax()
    own = rows[rows["player"] == favourite].set_index("cell", drop=False)
    low, high = (own.sort_values("p").iloc[at] for at in (0, -1))
    if low["status"] == "clinched":
        return f"{favourite} has clinched {goal.words}, so no prior matters. {_WHAT_ELSE}"
    tops = rows.loc[rows.groupby("cell", sort=False)["p"].idxmax()]
    tops = tops[tops["player"] != favourite].set_index("cell")
    gap, errors = tops["p"] - own["p"][tops.index], tops["p_se"] + own["p_se"][tops.index]
    upsets = [f"{player} under {cell}" for cell, player in tops["player"][gap > 3 * errors].items()]
    same = "The favourite never changes" + (" by more than Monte Carlo error." if len(tops) else ".")
    return (
        f"{start}, the chance of {goal.words} for {favourite} runs from {percent(low['p'], sims)} ({low['cell']}) to "
        f"{percent(high['p'], sims)} ({high['cell']}). "
        + (f"The favourite changes to {listing(upsets, 6)}." if upsets else same)
    )
