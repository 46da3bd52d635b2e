"""`halfpoint.sensitivity`: how much a conclusion depends on the prior."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

from halfpoint.data.load import Loadable
from halfpoint.display.chances import percent
from halfpoint.inference.methods.table import sampling_for, settings_of
from halfpoint.inference.record import provenance_of
from halfpoint.inference.settings import DRAWS, SEED
from halfpoint.models import Model
from halfpoint.models.building.bound_model import structure_on
from halfpoint.models.building.structure import Structure
from halfpoint.studies.forecast.boards import with_boards_priced
from halfpoint.studies.forecast.function import DEFAULT_MODEL, check_forecastable, hindsight
from halfpoint.studies.sensitivity.result import Sensitivity
from halfpoint.studies.sensitivity.sweep import Cell, Sweep, what_moved
from halfpoint.studies.sensitivity.tipping import LADDER, Search
from halfpoint.studies.shared import variations
from halfpoint.studies.shared.arguments import (
    Models,
    Priors,
    for_a_study,
    methods_of,
    models_with,
    prior_notices,
    several,
)
from halfpoint.studies.shared.history import event_for
from halfpoint.system.errors import InputError, listing, unknown
from halfpoint.tournament.simulate import SIMS

MOST_CELLS = 100_000


def sensitivity(
    games: Loadable,
    models: Models = DEFAULT_MODEL,
    vary: Mapping[str, Any] | None = None,
    *,
    methods: str | Sequence[str] = "nuts",
    after_round: int | Sequence[int] = (),
    priors: Priors = None,
    power_scale: bool = False,
    scaled: str | Sequence[str] = (),
    tipping: str | None = None,
    threshold: float | None = None,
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
    power_scale : reweight one fit instead, which is quick but holds only near the priors that it used.
    scaled : the priors and potentials that `power_scale` raises to a power. By default the top of each hierarchy.
    tipping : a prior, whose width is searched for the point at which the favourite changes.
    threshold : search instead for the width at which the favourite's odds cross this chance.
    """
    chosen, methods = models_with(models, priors), methods_of(methods)
    sampling = sampling_for(methods, chains=chains, tune=tune, step=step, target_accept=target_accept)
    event = event_for(chosen, games)
    events = {number: event.after_round(number) for number in several(after_round)}
    events = events or {None: with_boards_priced(event, None, None)}
    notices = [*dict.fromkeys(notice for each in events.values() for notice in each.notices)]
    notices += prior_notices(chosen, [event])
    if titles := bool(event.format) and not any(hindsight(model, event) for model in chosen):
        for model, each in product(chosen, events.values()):
            check_forecastable(model, each, sims)
        if (event.rules.top or 1) > 1:
            notices.append(f"These odds are of the title. For the top {event.rules.top}, give forecast each --prior.")
    elif not event.format:
        notices.append("These games settle no event's format, so parameters are reported. For odds, give --format.")
    if power_scale and (vary or "map" in methods):
        raise InputError("--power-scale reweights the draws of one fit, so it takes neither --vary nor --method map.")
    places = list(product(chosen, methods, events))
    _check_tipping(tipping, threshold, alone=len(places) == 1 and not (vary or power_scale), titles=titles)

    settings: dict[str, Any] = {"draws": draws, "sims": sims if titles else None, "seed": seed}
    if scaled := several(scaled):
        _check_scaled(scaled, power_scale, [structure_on(model, event) for model in chosen])
        settings["scaled"] = scaled
    sweep = Sweep(event, events, settings, sampling, power_scale, jobs, scheduler)
    vary, careers = variations.without_careers(vary or {}, chosen)
    patterns = variations.expanded(vary, chosen)
    places = [(for_a_study(model, events[number]), method, number) for model, method, number in places]
    structures = {model.name: structure_on(model, event) for model in chosen}
    tip, said = None, list[str]()
    if tipping:
        cells, tip, said = _tipped(sweep, Cell(*places[0]), structures[chosen[0].name], tipping, threshold)
    elif power_scale:
        cells = [Cell(*place) for place in places]
    elif careers:
        cells = [
            Cell(varied, method, number, labels)
            for model, method, number in product(chosen, methods, events)
            for labels, varied in variations.by_careers(
                model, structures[model.name], patterns, careers, events[number]
            )
        ]
    else:
        cells = [
            Cell(varied, method, number, labels)
            for model, method, number in places
            for labels, varied in variations.of(model, structures[model.name], patterns)
        ]
        notices += [notice for model in chosen if not patterns for notice in _not_varied(model, structures[model.name])]
        if len(patterns) > 2:
            notices.append(f"A plot holds {listing(list(patterns)[2:])} at the first prior given. The table has all.")
    if len(cells) > MOST_CELLS:
        raise InputError(f"That grid has {len(cells):,} cells, past the limit of {MOST_CELLS:,}.")

    outcome = sweep.run(cells)
    table, width_columns = _with_widths(outcome.table, cells, structures)
    trusted = table[table["reliable"]] if power_scale else table
    moved = [what_moved(own, sims) for _, own in trusted.groupby("after_round", dropna=False)]
    about = {"event": event.name, "models": ", ".join(m.name for m in chosen), "methods": ", ".join(methods)}
    asked = {
        "vary": {name: list(map(str, priors)) for name, priors in patterns.items()}
        | ({"careers": careers} if careers else {})
        or None,
        "power_scale": power_scale or None,
        "tipping": tipping,
        "threshold": threshold,
        "after_round": None if None in events else list(events),
    }
    provenance = provenance_of(chosen, [event], methods, **settings, **settings_of(sampling), **asked)
    return Sensitivity(
        table,
        about | settings | ({"tipping": tip} if tipping else {}),
        (*said, *moved, *outcome.findings),
        (*notices, *outcome.notices),
        replace(provenance, files=(*provenance.files, *map(Path, careers))),
        outcome.psense if power_scale else None,
        width_columns,
    )


def _check_scaled(names: Sequence[str], power_scale: bool, structures: Sequence[Structure]) -> None:
    if not power_scale:
        raise InputError("--scaled chooses the priors for --power-scale. To refit under others, give --vary.")
    known = dict.fromkeys(name for structure in structures for name in structure.densities)
    for name in names:
        if name not in known:
            raise unknown("prior", name, known)


def _not_varied(model: Model, structure: Structure) -> list[str]:
    if not (in_body := [name for name in structure.in_body if name not in model.replaced]):
        return []
    return [
        f"Only the named priors of {model.name} are scaled. Its body declares {listing(in_body)}: "
        "to try other priors there, give --vary or --power-scale."
    ]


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
        raise InputError("--tipping is about an event's odds, so it needs an event, and a model that can forecast.")


def _tipped(
    sweep: Sweep, base: Cell, structure: Structure, name: str, threshold: float | None
) -> tuple[list[Cell], dict[str, Any] | None, list[str]]:
    """The cells of the ladder and of the tipping point, that point, and what is said of it."""

    def cell(factor: float, turn: int = 0) -> Cell:
        labels, model = variations.scaled_by(base.model, structure, name, factor)
        return replace(base, model=model, labels=labels, turn=turn)

    def forecasts(asked: Sequence[tuple[float, int]]) -> list[pd.DataFrame]:
        table = sweep.run([cell(*each) for each in asked]).table
        return [rows.set_index("player") for _, rows in table.groupby("cell")]

    if cell(1).labels["width"] is None:
        raise InputError(f"{cell(1).labels['prior']} has no one width to search along. Give --vary instead.")
    search = Search(forecasts, threshold)
    ladder, tip = list({each.labels["prior"]: each for each in map(cell, LADDER)}.values()), search.tip()
    if tip is None:
        return ladder, None, [_no_tip(search, name, threshold, [each.labels["width"] for each in ladder])]

    at_tip = cell(tip.factor)
    odds, width = forecasts([(tip.factor, 0)])[0].loc[search.favourite], at_tip.labels["width"]
    point = {
        "prior": name,
        "width": width,
        "width_se": abs(cell(tip.factor * (1 + tip.log_error)).labels["width"] - width),
        "spec": at_tip.labels["prior"].rpartition(f"{name}=")[2],
        "player": search.favourite,
        "p_win": float(odds["p_win"]),
        "p_win_se": float(odds["p_win_se"]),
        "threshold": threshold,
        "rival": tip.rival if threshold is None else None,
    }
    what = f"The favourite changes between {search.favourite} and {tip.rival}"
    if threshold is not None:
        what = f"The odds of {search.favourite} cross {percent(threshold, exact=True)}"
    said = [
        f"{what} at a width of {width:.3g} ± {point['width_se']:.2g}: under {at_tip.labels['prior']}, "
        f"{search.favourite} has {odds['p_win']:.1%}. The ± is its Monte Carlo error."
        + (" Each player's own prior was scaled with it, and kept its centre." if name in at_tip.model.by_label else "")
    ]
    for pair in search.crossings[1:]:
        low, high = (cell(margin.factor).labels["width"] for margin in pair)
        said.append(f"It tips again between the widths {low:.3g} and {high:.3g}.")
    cells = {each.labels["prior"]: each for each in [*ladder, at_tip]}.values()
    return sorted(cells, key=lambda each: each.labels["width"]), point, said


def _no_tip(search: Search, name: str, threshold: float | None, widths: Sequence[float]) -> str:
    start = f"There is no tipping point for {name} between the widths {min(widths):.3g} and {max(widths):.3g}"
    start += ", where it is flat" * (len(widths) < len(LADDER))
    hedge = "" if all(margin.is_clear for margin in search.ladder) else ", or within Monte Carlo error of it"
    if threshold is None:
        return f"{start}: {search.favourite} stays the favourite{hedge}."
    side = "above" if sum(margin.size for margin in search.ladder) > 0 else "below"
    return f"{start}: {search.favourite} stays {side} {percent(threshold, exact=True)}{hedge}."
