"""`halfpoint.season`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.season import Season, read_season
from halfpoint.data.so_far.names import reads_standings
from halfpoint.inference import runner
from halfpoint.inference.fit import Fit
from halfpoint.inference.record import provenance_of
from halfpoint.inference.settings import DRAWS, SEED
from halfpoint.models import Model
from halfpoint.models.building.bound_model import structure_on
from halfpoint.studies.season.result import SeasonOdds
from halfpoint.studies.shared.arguments import DEFAULT_MODEL, Priors, as_recorded, fit_settings, models_with
from halfpoint.studies.shared.forecastable import check_forecastable
from halfpoint.system.errors import InputError
from halfpoint.tournament.goals.goal import Goal
from halfpoint.tournament.phases.season import Tour, TourTally
from halfpoint.tournament.settings import SIMS, SimSettings
from halfpoint.tournament.simulation.run import run_plan


def season(
    path: str | os.PathLike[str],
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
    top: int | None = None,
) -> SeasonOdds:
    """Add up the tour points of a season's finished legs, and play out the others.

    One model is fitted to the games of all the legs, so a player has one strength throughout each simulated season.
    `top` is how many qualify, where the file should not decide.
    """
    tour, (chosen,) = Tour(_checked(read_season(Path(path).expanduser()), model)), models_with([model], priors)
    (fitting,) = fit_settings(method, draws, seed, chains=chains, tune=tune, step=step, target_accept=target_accept)
    whole = tour.season.as_one
    settings = SimSettings.for_event(whole, sims, seed, top, "title")
    goals, table = (
        list(settings.goals(whole).values()),
        pd.DataFrame({"tour_points": tour.totals()[:, 0]}, tour.earned.index),
    )
    fit = runner.warn(runner.run(chosen, whole, fitting, cached=True)) if tour.open_legs else None
    columns, by_place = _simulated(tour, fit, goals, settings) if fit else _as_it_ended(tour, goals)
    table = table.assign(**columns, **{goal.status: tour.statuses(goal) for goal in goals}).sort_index()
    table = table.sort_values(["p_win", goals[-1].chance, "expected_tour_points"], ascending=False, kind="stable")
    return SeasonOdds(
        tour.season,
        table,
        tour.earned.loc[table.index],
        by_place,
        goals,
        settings.sims,
        fit.about if fit else {},
        (*tour.season.notices, *(fit.notices if fit else ())),
        provenance_of([chosen], [whole], [method], **as_recorded([fitting], sims=sims)),
    )


def _checked(season: Season, model: Model | str) -> Season:
    """A leg that a later one has followed is over, so its file holds all of it."""
    (chosen,), legs = models_with([model], None), list(season.legs)
    for at, leg in enumerate(legs):
        if any(later.event.counts["played"] for later in legs[at + 1 :]):
            legs[at] = replace(leg, event=leg.event.as_whole())
        try:
            if reads_standings(structure_on(chosen, leg.event).needs):
                raise InputError(f"{chosen.name} reads the standings of one event, so it can't forecast a season.")
            check_forecastable(chosen, legs[at].event)
        except InputError as error:
            raise InputError(f"{leg.name}: {error} In a season, a flag is a key of its [[leg]].") from error
    return replace(season, legs=tuple(legs))


def _as_it_ended(tour: Tour, goals: Sequence[Goal]) -> tuple[dict[str, Any], pd.DataFrame]:
    columns, finish = {"expected_tour_points": tour.totals()[:, 0]}, tour.finish((), 1)
    for goal in goals:
        columns |= {goal.chance: goal.reached(finish)[:, 0], f"{goal.chance}_se": np.zeros(len(finish.place))}
    return columns, pd.DataFrame(columns=["player", "place", "p", *(goal.chance for goal in goals)])


def _simulated(
    tour: Tour, fit: Fit, goals: Sequence[Goal], settings: SimSettings
) -> tuple[dict[str, Any], pd.DataFrame]:
    sums = TourTally(tour, goals)
    tally, errors = run_plan(tour.plan(fit, settings.sims), goals, settings.sims, settings.seed, watch=sums.watch)
    (totals, (times, *reached)), means = sums.sums(), tally.means(goals)
    columns = {"expected_tour_points": totals / settings.sims}
    for goal in goals:
        columns |= {goal.chance: means[goal.chance], f"{goal.chance}_se": errors[goal.chance].to_numpy()}

    seen = np.nonzero(times)
    by_place = {"player": np.array(tour.open_legs[0].event.players)[seen[0]], "place": seen[1] + 1}
    by_place |= {"p": times[seen] / settings.sims}
    by_place |= {goal.chance: own[seen] / times[seen] for goal, own in zip(goals, reached, strict=True)}
    return columns, pd.DataFrame(by_place)
