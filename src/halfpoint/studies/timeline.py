"""`halfpoint.timeline`: the odds after every round, each from what was known then."""

from typing import Any

import pandas as pd

from halfpoint.data.event import Event, with_games
from halfpoint.data.games import rounds_over_and_begun
from halfpoint.data.load import Loadable, as_event
from halfpoint.data.results import CHANCES
from halfpoint.display.json_values import records
from halfpoint.inference import runner
from halfpoint.inference.methods.table import Sampling, sampling_for
from halfpoint.inference.record import provenance_of
from halfpoint.models import Model
from halfpoint.results.timeline import TIMELINE_COLUMNS, Timeline
from halfpoint.studies.boards import following_the_boards, with_boards_priced
from halfpoint.studies.choices import Priors, for_a_study, methods_of, models_with, prior_notices, settled
from halfpoint.studies.forecast import DEFAULT_MODEL, check_forecastable
from halfpoint.studies.own_columns import check_own_columns, pairs_in_simulations
from halfpoint.studies.tasks import Task, run_tasks
from halfpoint.tournament.goal import top_and_goal
from halfpoint.tournament.simulate import SIMS, simulate

MOST_WARNINGS = 6


def timeline(
    event: Loadable,
    model: Model | str = DEFAULT_MODEL,
    *,
    method: str = "nuts",
    priors: Priors = None,
    draws: int = runner.DRAWS,
    sims: int = SIMS,
    seed: int = runner.SEED,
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
    fit = runner.run(model, event, method, draws, seed, sampling)
    forecast = simulate(event, following_the_boards(fit, event), sims, seed, min(top, len(event.as_ranked.players)))
    table = forecast.table.filter(TIMELINE_COLUMNS).rename_axis("player").reset_index()
    said = forecast.pairings[(forecast.pairings["round"] == event.reached + 1).fillna(False)]
    return {
        "players": records(table),
        "said": records(said[["round", "white", "black", *CHANCES]]),
        "warnings": fit.diagnostics["warnings"],
    }
