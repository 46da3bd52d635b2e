"""`halfpoint.timeline`: the odds after every round, each from what was known then."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.load import as_event
from halfpoint.display.json_values import records
from halfpoint.display.plots import studies as plots
from halfpoint.display.plots.canvas import Axes
from halfpoint.display.result import Shown
from halfpoint.inference import runner
from halfpoint.inference.fit import Fit
from halfpoint.inference.record import provenance_of
from halfpoint.models import Model
from halfpoint.studies.choices import Priors, methods_of, models_with
from halfpoint.studies.forecast import DEFAULT_MODEL, check_forecastable
from halfpoint.studies.tasks import Task, run_tasks
from halfpoint.system.errors import InputError
from halfpoint.system.provenance import Provenance
from halfpoint.tournament.forecast import Forecast
from halfpoint.tournament.simulate import SIMS, simulate
from halfpoint.tournament.standings import contenders

COLUMNS = ["points", "expected_points", "p_win", "p_win_se", "status"]


@dataclass(frozen=True, eq=False, repr=False)
class Timeline(Shown):
    """`table` has a row for each round and player. Round 0 is the eve of the event."""

    event: Event
    table: pd.DataFrame
    notices: tuple[str, ...]
    _provenance: Provenance

    def _shown(self) -> tuple[str, Any, Sequence[str]]:
        return f"Timeline of {self.event.name}", self.odds.round(3), self.notices

    @property
    def odds(self) -> pd.DataFrame:
        """The chance of the title, with a row for each player, the present favourite first."""
        wide = self.table.pivot(index="player", columns="after_round", values="p_win")
        return wide.sort_values(list(wide.columns[::-1]), ascending=False)

    def plot_odds(self, ax: Axes = None) -> Axes:
        """The leaders' odds by round."""
        return plots.odds_by_round(self.odds, contenders(self.event), self.event.name, ax)

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint timeline --json` prints."""
        return {
            "event": self.event.name,
            "rows": records(self.table),
            "notices": list(self.notices),
            "record": self.record,
        }


def timeline(
    event: Any,
    model: Model | str = DEFAULT_MODEL,
    *,
    method: str = "nuts",
    priors: Priors = None,
    draws: int = runner.DRAWS,
    sims: int = SIMS,
    seed: int = runner.SEED,
    jobs: int = 1,
    scheduler: Any = None,
) -> Timeline:
    """Fit and forecast afresh before the event and after each of its rounds so far."""
    event, (chosen,), (method,) = as_event(event), models_with([model], priors), methods_of(method)
    check_forecastable(chosen, event, sims)
    settings = {"method": method, "draws": draws, "sims": sims, "seed": seed}
    stages = [event.after_round(number) for number in range(event.reached + 1)]
    if (event.games["status"] == "playoff").any():  # the last round's point takes in the play-off that followed it
        stages[-1] = event
    tasks = [Task(_odds, chosen, stage, settings) for stage in stages]
    rows, notices = [], list(event.notices)
    for number, result in enumerate(run_tasks(tasks, "Replaying rounds", jobs, scheduler)):
        rows += [{"after_round": number, **row} for row in result["players"]]
        notices += [f"After round {number}: {warning}" for warning in result["warnings"]]
    provenance = provenance_of([chosen], [event], [method], draws=draws, seed=seed, sims=sims)
    return Timeline(event, pd.DataFrame(rows), tuple(notices), provenance)


def leading_to(forecast: Forecast) -> Timeline | None:
    """The timeline that ends in this forecast, by its own model and method. None if there can't be one."""
    fit, event = forecast._odds, forecast._real or forecast.event
    if not isinstance(fit, Fit) or not event.reached:
        return None
    try:
        earlier = event.after_round(event.reached - 1)
    except InputError:  # some games have no round
        return None
    draws = max(forecast.about["draws"] // 4, 10)
    before = timeline(
        earlier, fit.model, method=fit.method, draws=draws, sims=min(forecast.sims, 20_000), seed=fit.seed
    )
    now = forecast.table.assign(p_win=forecast.table.get("p_win_before", forecast.table["p_win"]))[COLUMNS]
    last = now.rename_axis("player").reset_index().assign(after_round=event.reached)
    return Timeline(event, pd.concat([before.table, last], ignore_index=True), before.notices, before._provenance)


def _odds(model: Model, event: Event, method: str, draws: int, sims: int, seed: int) -> dict[str, Any]:
    fit = runner.run(model, event, method, draws, seed)
    table = simulate(event, fit, sims, seed).table[COLUMNS].rename_axis("player").reset_index()
    return {"players": records(table), "warnings": fit.diagnostics["warnings"]}
