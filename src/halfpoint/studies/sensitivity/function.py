"""`halfpoint.sensitivity`: how much a conclusion depends on the prior."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.load import Loadable
from halfpoint.inference.record import provenance_of
from halfpoint.inference.settings import DRAWS, SEED
from halfpoint.models import Model
from halfpoint.models.building.bound_model import structure_on
from halfpoint.models.building.structure import Structure
from halfpoint.models.priors.families import Prior
from halfpoint.studies.forecast.function import rewards_in
from halfpoint.studies.forecast.in_play.boards import with_boards_priced
from halfpoint.studies.sensitivity.result import Sensitivity
from halfpoint.studies.sensitivity.sweep import Cell, Sweep, what_moved
from halfpoint.studies.sensitivity.tipping import tipping_point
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
from halfpoint.studies.shared.forecastable import check_forecastable, hindsight
from halfpoint.studies.shared.refitting import prior_notices
from halfpoint.studies.shared.tasks import Workers
from halfpoint.system.errors import InputError, listing, unknown
from halfpoint.system.notices import collecting, notify, pass_on, remark
from halfpoint.tournament.settings import SIMS, GoalAsked, SimSettings

MOST_CELLS = 100_000


def sensitivity(
    games: Loadable,
    models: Models = DEFAULT_MODEL,
    vary: Mapping[str, Any] | None = None,
    *,
    methods: str | Sequence[str] = "nuts",
    after_round: int | Sequence[int] = (),
    priors: Priors = None,
    parameters: bool = False,
    power_scale: bool = False,
    scaled: str | Sequence[str] = (),
    tipping: str | None = None,
    threshold: float | None = None,
    top: int | None = None,
    goal: GoalAsked | None = None,
    draws: int = DRAWS,
    sims: int = SIMS,
    seed: int = SEED,
    chains: int | None = None,
    tune: int | None = None,
    step: float | None = None,
    target_accept: float | None = None,
    jobs: int = 1,
    scheduler: Any = None,
) -> Sensitivity:
    """Refit and forecast under each prior. Every cell has the same seed, and so the same random numbers.

    Parameters
    ----------
    vary : for some priors, a list of them or a pattern such as `"Normal(0, {0.2, 1})"`. Several names make a
        grid. With none, each prior in turn is scaled from a tenth to ten times its width. The name
        `"careers"` takes tables of careers, such as `["default", "none"]`.
    after_round : rounds at which to cut the event, as a further axis of the grid.
    parameters : report the model's parameters in place of the odds. Games that are no event always do.
    power_scale : reweight one fit instead, which is quick but holds only near the priors that it used.
    scaled : the priors and potentials that `power_scale` raises to a power. By default the top of each hierarchy.
    tipping : a prior, whose width is searched for the point at which the favourite changes.
    threshold : search instead for the width at which the favourite's odds cross this chance.
    top, goal : what the odds are of, as `forecast` takes them. By default it is the title.
    """
    chosen, methods = models_with(models, priors), list(dict.fromkeys(several(methods)))
    fittings = fit_settings(methods, draws, seed, chains=chains, tune=tune, step=step, target_accept=target_accept)
    event, scaled = event_for(chosen, games), several(scaled)
    events = {number: event.after_round(number) for number in several(after_round)}
    events = events or {None: with_boards_priced(event, None, None)}
    structures = {model.name: structure_on(model, event) for model in chosen}

    with collecting() as notices:
        pass_on(dict.fromkeys(notice for each in events.values() for notice in each.notices))
        pass_on(prior_notices(chosen, [event]))
        has_odds = not parameters and _has_odds(chosen, event, events.values())
        simulating = _simulating(event, has_odds, SimSettings(sims, seed), top, goal)
        aim = simulating.chosen(event) if simulating else None
        pass_on(aim.notices if aim else ())
        if power_scale and (vary or "map" in methods):
            raise InputError(
                "--power-scale reweights the draws of one fit, so it takes neither --vary nor --method map."
            )
        grid = [Cell(*each) for each in product(chosen, fittings, events)]
        _check_tipping(tipping, threshold, alone=len(grid) == 1 and not (vary or power_scale), titles=bool(simulating))
        _check_scaled(scaled, power_scale, structures.values())

        sweep = Sweep(event, events, simulating, scaled if power_scale else None, Workers(jobs, scheduler))
        vary, careers = variations.without_careers(vary or {}, chosen)
        patterns, tip = variations.expanded(vary, chosen), None
        if tipping:
            tip = tipping_point(sweep, sweep.prepared(grid[0]), structures[chosen[0].name], tipping, threshold)
        if power_scale:
            cells = list(map(sweep.prepared, grid))
        else:
            cells = tip.cells if tip else _varied(sweep, grid, structures, patterns, careers)
        outcome = sweep.run(cells)

    table, width_columns = _with_widths(outcome.table, cells, structures)
    table = table[sorted(table, key=lambda column: column == "is_idle")]  # a CSV gains columns only at its end
    trusted = table[table["reliable"]] if power_scale else table
    moved = [what_moved(own, sims, aim) for _, own in trusted.groupby("after_round", dropna=False)]
    settings = {"draws": draws, "sims": sims if simulating else None, "seed": seed} | (
        {"scaled": scaled} if scaled else {}
    )
    varied = {name: list(map(str, priors)) for name, priors in patterns.items()} | (
        {"careers": careers} if careers else {}
    )
    asked = {
        "vary": varied or None,
        "goal": aim.asked or aim.name if aim and aim.name != "title" else None,
        "top": simulating.top or None if simulating else None,
        "parameters": parameters or None,
        "power_scale": power_scale or None,
        "tipping": tipping,
        "threshold": threshold,
        "after_round": None if None in events else list(events),
    }
    provenance = provenance_of(chosen, [event], methods, **settings | as_recorded(fittings) | asked | rewards_in(event))
    about = {"event": event.name, "models": ", ".join(model.name for model in chosen), "methods": ", ".join(methods)}
    return Sensitivity(
        table,
        about | settings | ({"tipping": tip.point} if tip else {}),
        (*(tip.findings if tip else ()), *moved, *outcome.findings),
        (*notices, *outcome.notices),
        replace(provenance, files=(*provenance.files, *map(Path, careers))),
        outcome.psense if power_scale else None,
        width_columns,
        aim,
        chosen,
    )


def _has_odds(models: Sequence[Model], event: Event, cuts: Iterable[Event]) -> bool:
    """Whether the study is of the odds. Otherwise it is of the parameters."""
    if not event.format and not event.as_read.is_collection:
        notify("format", "These games settle no event's format, so parameters are reported. For odds, give --format.")
    if not event.format or any(hindsight(model, event) for model in models):
        return False
    for model, cut in product(models, cuts):
        check_forecastable(model, cut)
    return True


def _simulating(
    event: Event, has_odds: bool, plain: SimSettings, top: int | None, goal: GoalAsked | None
) -> SimSettings | None:
    if top is None and goal is None:
        if has_odds and ((event.rules.top or 1) > 1 or event.rules.ineligible):
            notify("goal", "These odds are of the title. For the places that qualify, give --goal top.")
        return plain if has_odds else None
    if not has_odds:
        raise InputError("--goal and --top are about an event's odds, and this study is of a model's parameters.")
    return SimSettings.for_event(event, plain.sims, plain.seed, top, "top" if goal is None else goal)


def _varied(
    sweep: Sweep,
    grid: Sequence[Cell],
    structures: Mapping[str, Structure],
    patterns: Mapping[str, Sequence[Prior]],
    careers: Sequence[str],
) -> list[Cell]:
    """Each cell of the grid under each of its model's variations."""

    def of(cell: Cell) -> Iterator[variations.Variation]:
        structure = structures[cell.model.name]
        if careers:
            return variations.by_careers(cell.model, structure, patterns, careers, sweep.events[cell.after_round])
        return variations.of(sweep.prepared(cell).model, structure, patterns)

    cells = [replace(cell, model=model, labels=labels) for cell in grid for labels, model in of(cell)]
    if len(cells) > MOST_CELLS:
        raise InputError(f"That grid has {len(cells):,} cells, past the limit of {MOST_CELLS:,}.")
    if not careers and not patterns:
        for name, model in {cell.model.name: cell.model for cell in grid}.items():
            _notify_of_unscaled(model, structures[name])
    if not careers and len(patterns) > 2:
        remark("plots", f"A plot holds {listing(list(patterns)[2:])} at the first prior given. The table has all.")
    return cells


def _check_scaled(names: Sequence[str], power_scale: bool, structures: Iterable[Structure]) -> None:
    if names and not power_scale:
        raise InputError("--scaled chooses the priors for --power-scale. To refit under others, give --vary.")
    known = dict.fromkeys(name for structure in structures for name in structure.densities)
    for name in names:
        if name not in known:
            raise unknown("prior", name, known)


def _notify_of_unscaled(model: Model, structure: Structure) -> None:
    if in_body := [name for name in structure.in_body if name not in model.replaced]:
        notify(
            "priors",
            f"Only the named priors of {model.name} are scaled. Its body declares {listing(in_body)}: "
            "to try other priors there, give --vary or --power-scale.",
        )


def _with_widths(
    table: pd.DataFrame, cells: Sequence[Cell], structures: Mapping[str, Structure]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """With a column for each varied prior, of its width in each cell; and the name of each one's column."""
    names = dict.fromkeys(name for varied in table["varied"].unique() for name in varied.split(" and ") if name)
    columns = {name: f"{name}_width" if name in (*table, "record") else name for name in names}
    by_cell = [{name: variations.width_in(c.model, name, structures[c.model.name]) for name in names} for c in cells]
    widths = pd.DataFrame(by_cell, columns=list(names), dtype=float).iloc[table.pop("cell")].set_axis(table.index)
    own = {name: widths[name].mask(table["varied"] == name, table["width"]) for name in names}
    return table.assign(**{columns[name]: own[name] for name in names}), columns


def _check_tipping(tipping: str | None, threshold: float | None, alone: bool, titles: bool) -> None:
    if threshold is not None and not tipping:
        raise InputError("--threshold goes with --tipping PRIOR, which names the prior to search along.")
    if threshold is not None and not (isinstance(threshold, Real) and 0 < threshold < 1):
        raise InputError(f"--threshold is a chance between 0 and 1, such as 0.9, not {threshold!r}.")
    if tipping and not alone:
        raise InputError("--tipping takes one model, one method and one round, and neither --vary nor --power-scale.")
    if tipping and not titles:
        raise InputError(
            "--tipping is about an event's odds, so it needs an event, a model that can forecast, and no --parameters."
        )
