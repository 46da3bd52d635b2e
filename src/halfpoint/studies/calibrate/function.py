"""`halfpoint.calibrate`."""

from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.games import played
from halfpoint.data.load import Loadable
from halfpoint.inference.methods.table import METHODS
from halfpoint.inference.record import provenance_of
from halfpoint.inference.settings import SEED
from halfpoint.models import Model
from halfpoint.models.building.bound_model import structure_on
from halfpoint.studies.calibrate.result import Calibration
from halfpoint.studies.calibrate.runs import some_runs
from halfpoint.studies.shared.arguments import Priors, as_recorded, event_for, fit_settings, models_with
from halfpoint.studies.shared.refitting import for_a_study
from halfpoint.studies.shared.replays import as_if_played, without_history
from halfpoint.studies.shared.tasks import Task, Workers, run_tasks
from halfpoint.system.errors import InputError, whole_number

RUNS, FEWEST_RUNS, MOST_RUNS = 200, 10, 10_000
DRAWS = 250
RUNS_A_TASK = 10


def calibrate(
    model: Model | str,
    games: Loadable,
    runs: int = RUNS,
    *,
    method: str = "nuts",
    priors: Priors = None,
    draws: int = DRAWS,
    seed: int = SEED,
    chains: int | None = None,
    tune: int | None = None,
    step: float | None = None,
    target_accept: float | None = None,
    jobs: int = 1,
    scheduler: Any = None,
) -> Calibration:
    """Check that a method recovers a model's posterior, by simulation-based calibration.

    Each run draws true values from the prior, plays these pairings under them, and fits the results. If all is right,
    a true value is as likely to rank anywhere among its draws. The real results play no part.

    Parameters
    ----------
    games : the schedule: every game that is played or pending.
    draws : in each chain of each run.
    """
    (fitting,) = fit_settings(method, draws, seed, chains=chains, tune=tune, step=step, target_accept=target_accept)
    (chosen,), runs = models_with([model], priors), whole_number("runs", runs, FEWEST_RUNS, MOST_RUNS)
    if METHODS[method].gives_the_mode:
        raise InputError(f"{method} gives one estimate, among which a true value has no rank. Try --method laplace.")
    event = event_for([chosen], games)
    chosen, structure = for_a_study(chosen, event), structure_on(chosen, event)
    schedule = as_if_played(without_history(event), structure.needs)
    if played(schedule.games).empty:
        raise InputError(f"{event.name} lists no game to simulate.")
    if not structure.free:
        raise InputError(f"{chosen.name} has no free parameter, so there is nothing to calibrate.")

    starts = range(0, runs, RUNS_A_TASK)
    tasks = [Task(some_runs, chosen, schedule, (fitting, first, min(RUNS_A_TASK, runs - first))) for first in starts]
    results = run_tasks(tasks, "Simulating and fitting", Workers(jobs, scheduler))
    ranks = np.concatenate([result["ranks"] for result in results])

    about = {"model": chosen.name, "method": method, "runs": runs, "games": len(played(schedule.games))}
    return Calibration(
        pd.DataFrame(ranks, columns=pd.Index(results[0]["names"], name="parameter")).rename_axis("run"),
        {**about, "warned": sum(result["warned"] for result in results)},
        event.notices,
        provenance_of([chosen], [schedule], [method], **as_recorded([fitting], runs=runs)),
    )
