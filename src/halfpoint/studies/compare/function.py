"""`halfpoint.compare`: score models and methods on games that they have not seen."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from typing import Any

from halfpoint.data.event import Event
from halfpoint.data.games import outcomes, played
from halfpoint.data.load import Loadable
from halfpoint.data.so_far.columns import notices_of_standings, with_standings
from halfpoint.inference.record import provenance_of
from halfpoint.inference.settings import DRAWS, SEED, FitSettings
from halfpoint.models import Model
from halfpoint.models.building.bound_model import structure_on
from halfpoint.studies.compare.held_out import hold_out, leave_one_out
from halfpoint.studies.compare.result import Comparison
from halfpoint.studies.compare.scores import Results, findings_in, scores_table
from halfpoint.studies.compare.splits import HeldOut, held_out_of
from halfpoint.studies.shared import variations
from halfpoint.studies.shared.arguments import (
    DEFAULT_MODEL,
    Models,
    Priors,
    as_recorded,
    event_for,
    fit_settings,
    models_with,
    several,
)
from halfpoint.studies.shared.forecastable import check_own_columns
from halfpoint.studies.shared.refitting import for_a_study, prior_notices, with_labels_resolved
from halfpoint.studies.shared.tasks import Task, Workers, run_tasks
from halfpoint.system.errors import InputError
from halfpoint.system.notices import Notice


def compare(
    games: Loadable,
    models: Models = DEFAULT_MODEL,
    methods: str | Sequence[str] = "nuts",
    *,
    priors: Priors = None,
    vary: Mapping[str, Any] | None = None,
    splits: int = 5,
    test_share: float = 0.2,
    forward: bool = False,
    train_size: int | Sequence[int] = (),
    loo: bool = False,
    draws: int = DRAWS,
    seed: int = SEED,
    chains: int | None = None,
    tune: int | None = None,
    step: float | None = None,
    target_accept: float | None = None,
    jobs: int = 1,
    scheduler: Any = None,
) -> Comparison:
    """Score each model under each method on the same held-out games, beside chance and the base rate.

    Parameters
    ----------
    models : one or more. One may come several times, with other priors from `Model.with_priors`.
    vary : for some priors, a list of them or a pattern such as `"Normal(0, {0.2, 1})"`, as in `sensitivity`.
    splits, test_share : how many random splits, stratified by outcome, and the share that each holds out.
    forward : hold out the latest games instead, in `splits` blocks.
    train_size : learn from only so many games. Several sizes show where averaging starts to beat MAP.
    loo : use ArviZ's PSIS-LOO on one fit, in place of splits.
    """
    chosen, methods = models_with(models, priors, namesakes=True), several(methods)
    fittings = fit_settings(methods, draws, seed, chains=chains, tune=tune, step=step, target_accept=target_accept)
    event, sizes = event_for(chosen, games), sorted(set(several(train_size)))
    if loo and (sizes or forward or "map" in methods):
        raise InputError("--loo needs draws from one fit to all the games, so not map, --train-size or --forward.")
    notices = [*event.notices, *prior_notices(chosen, [event])]
    varied = variations.named_apart(chosen, variations.expanded(vary or {}, chosen))
    chosen = [with_labels_resolved(for_a_study(model, event), [event]) for model in varied]
    for model in chosen if forward else ():
        check_own_columns(model, event)

    needs = [column for model in chosen for column in structure_on(model, event).needs]
    notices += notices_of_standings(event, needs)
    event = with_standings(event, needs)  # before the games are split up
    usable = played(event.games)
    held_out = held_out_of(usable, splits, test_share, fittings[0].seed, forward, loo)
    by_size = {size: held_out.trained_on(size) for size in sizes} or {None: held_out}
    results = _fitted(event, list(product(chosen, fittings)), by_size, Workers(jobs, scheduler))
    table = scores_table(outcomes(usable), by_size, results, with_speed=len(fittings) > 1)

    how_split = {"splits": splits, "test_share": test_share, "forward": forward, "train_size": sizes or None}
    recorded = as_recorded(fittings) | ({"loo": True} if loo else how_split)
    return Comparison(
        games=len(usable),
        how=held_out.how,
        table=table,
        about={"event": event.name, "draws": draws, "seed": fittings[0].seed},
        findings=findings_in(table),
        notices=(*notices, *_warnings_in(results)),
        provenance=provenance_of(chosen, [event], [fitting.method for fitting in fittings], **recorded),
    )


def _fitted(
    event: Event, cells: Sequence[tuple[Model, FitSettings]], by_size: Mapping[int | None, HeldOut], workers: Workers
) -> Results:
    tasks = [
        Task(leave_one_out, model, event, (fitting,))
        if held_out.leaves_one_out
        else Task(hold_out, model, event, (fitting, sorted(train.tolist()), test.tolist()))
        for held_out in by_size.values()
        for model, fitting in cells
        for train, test in held_out.splits
    ]
    finished = iter(run_tasks(tasks, "Fitting", workers))
    return {
        size: {(model.name, fitting.method): list(islice(finished, len(held_out.splits))) for model, fitting in cells}
        for size, held_out in by_size.items()
    }


def _warnings_in(results: Results) -> Iterator[Notice]:
    for size, by_cell in results.items():
        for (model, method), own in by_cell.items():
            if complaints := [result["warnings"][0] for result in own if result["warnings"]]:
                fits = f"{len(complaints)} of {len(own)} fits" + (f" to {size:,} games" if size else "")
                yield Notice("fit", f"{model} by {method} warned in {fits}: {complaints[0]}")
