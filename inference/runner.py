"""One `fit` for every model and every method."""

import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import prod

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import outcomes
from halfpoint.data.history import after_its_history
from halfpoint.data.so_far.columns import notices_of_standings, with_standings_throughout
from halfpoint.inference.backends import routes
from halfpoint.inference.backends.programs import Compiled, compiled_for
from halfpoint.inference.density import Density, blaming
from halfpoint.inference.diagnostics import NO_CHAINS, TARGET_ACCEPT, FitWarning, check_chains, with_warnings
from halfpoint.inference.fit import Fit
from halfpoint.inference.methods.sample import CHAINS, Request, Sample
from halfpoint.inference.methods.table import METHODS, Method
from halfpoint.inference.settings import FitSettings
from halfpoint.inference.storage import fit_cache
from halfpoint.models.building.bound_model import BoundModel, bind, structure_on
from halfpoint.models.building.design import as_fitted, is_over_time
from halfpoint.models.building.model import Model, in_zoo
from halfpoint.models.building.prior_notices import notices_of
from halfpoint.system.errors import InputError
from halfpoint.system.versions import versions

MOST_PARAMETERS = 1_000_000
MOST_NUMBERS = 250_000_000  # parameters times draws: 2 GB, of which a sampler holds several copies
CHECKED_DRAWS = 4


def run(model: Model, event: Event, settings: FitSettings | None = None, cached: bool = False) -> Fit:
    """Fit the event's played games. With none, the result is the prior."""
    settings, event = settings or FitSettings(), _with_any_history(model, event)
    bound = bind(model, event)
    games = bound.played(event)
    unsampled = _unsampled(bound, event, games, settings)
    key = fit_cache.key_of(unsampled, settings) if cached else None
    return _with_all_warnings(fit_cache.fetch(key, unsampled) or _sampled(unsampled, games, settings, key))


def from_prior(model: Model, event: Event, draws: int, seed: int) -> Fit:
    """Independent draws from the prior, for this event's players and categories."""
    from halfpoint.inference.methods.prior import prior_draws

    bound = bind(model, event)
    games = bound.played(event)
    _check_size(model, _least_size(bound), draws)
    if not in_zoo(model):
        _check_are_log_weights(bound, compiled_for(bound), games)
    drawn = prior_draws(bound, games, draws, np.random.default_rng(seed))
    one_chain, diagnostics = {name: value[None] for name, value in drawn.items()}, {**NO_CHAINS, "warnings": []}
    return Fit(bound, "prior", seed, one_chain, games.head(0), versions(), diagnostics=diagnostics)


def method_to_refit(fit: Fit) -> str:
    """The fit's own method, unless the draws were made elsewhere."""
    return fit.method if fit.method in METHODS else "nuts"


def warn(fit: Fit) -> Fit:
    """Raise each of the fit's warnings as a `FitWarning`."""
    for complaint in fit.diagnostics["warnings"]:
        warnings.warn(complaint, FitWarning, stacklevel=3)
    return fit


def _with_any_history(model: Model, event: Event) -> Event:
    if event.as_read.history is None or not is_over_time(needs := structure_on(model, event).needs):
        return event
    return after_its_history(with_standings_throughout(event, needs))


def _unsampled(bound: BoundModel, event: Event, games: pd.DataFrame, settings: FitSettings) -> Fit:
    """The fit, with all but its draws and their diagnostics."""
    truth = event.as_read.truth
    return Fit(
        bound=bound,
        method=settings.method,
        seed=settings.seed,
        draws={},
        fitted_games=as_fitted(games, bound.structure.needs),
        versions=versions(),
        notices=(*notices_of(bound, games), *notices_of_standings(event, bound.structure.needs)),
        sampling=settings.sampling,
        files=event.files,
        truth=truth if truth and truth.model == bound.model.name else None,
        event_name=event.name,
    )


def _sampled(unsampled: Fit, games: pd.DataFrame, settings: FitSettings, key: str | None) -> Fit:
    """Compile the model, check it on these games, run the method, and keep the result under any `key`."""
    bound, method = unsampled.bound, METHODS[settings.method]
    count = 1 if method.gives_the_mode else settings.sampling.get("chains", CHAINS) * settings.draws
    _check_size(bound.model, _least_size(bound), count)
    programs = compiled_for(bound, jacobian=not method.gives_the_mode)
    density = _checked_density(bound, programs, games, count)
    draw = partial(_sample, method=method, request=_request(density, games, method, settings), seed=settings.seed)
    density, sample = (density, draw(density)) if in_zoo(bound.model) else _held_to_pytensor(density, programs, draw)

    fit = replace(unsampled, draws=_constrained(density, sample), stats=sample.stats, seconds=sample.seconds)
    fit = replace(fit, diagnostics=_diagnostics(fit, density, sample))
    if programs.quick.is_source:  # or else it may run Python code, which the key doesn't show
        fit_cache.keep(key, fit)
    return fit


def _with_all_warnings(fit: Fit) -> Fit:
    """The event's own warning is not cached, since the same games may be another event's."""
    doubt = fit.model.event_defaults and fit.model.event_defaults.warning
    return replace(fit, diagnostics=with_warnings(fit.diagnostics, *[doubt] if doubt else []))


def _checked_density(bound: BoundModel, programs: Compiled, games: pd.DataFrame, draws: int) -> Density:
    """Make the density, and check its sizes. For a user's model PyTensor evaluates it, which shows up any slip."""
    model, columns = bound.model, bound.columns(games)
    density = Density(bound, programs.quick if in_zoo(model) else programs.as_written, columns, outcomes(games))
    _check_size(model, density.size, draws)
    with blaming(model.name):
        values = {name: value[..., 0] for name, value in density.constrain(density.guess[0][:, None]).items()}
    if not values:
        raise InputError(f"{model.name} has no parameter. Give it a prior, even if only Fixed(0).")
    for name, value in values.items():
        bound.check_shape(name, value)
    _check_size(model, density.size, draws, kept=sum(value.size for value in values.values()))
    if in_zoo(model):
        return density
    _check_are_log_weights(bound, programs, games)
    return density.under(programs.quick)


def _check_are_log_weights(bound: BoundModel, programs: Compiled, games: pd.DataFrame) -> None:
    """Refuse a body that returns chances: positive values that always sum to 1. Three thirds are right either way."""
    columns, observed = bound.columns(games), outcomes(games)
    if games.empty:
        if not all(bound.design.labels.values()):
            return
        columns, observed = bound.design.made_up_games(bound.structure.needs)
    density = Density(bound, programs.as_written, columns, observed)
    centre, width = density.guess
    steps = np.random.default_rng(0).normal(size=(density.size, 3)) * [0, 0.3, 0.3]
    with blaming(bound.model.name):
        values = density.evaluated(programs.returned, centre[:, None] + steps * np.minimum(width, 1)[:, None])
    is_a_distribution = np.allclose(values.sum(axis=1), 1) and (values[..., 0] > 0).mean() > 0.9
    if is_a_distribution and not np.allclose(values, 1 / 3):
        raise InputError(
            f"{bound.model.name} returns three chances that sum to 1, where their logarithms are due. Write "
            "`return hp.math.log(chances)`, or `return hp.math.log(white), hp.math.log(draw), hp.math.log(black)`."
        )


def _constrained(density: Density, sample: Sample) -> dict[str, np.ndarray]:
    """Each variable as an array (chain, draw, ...). In memory its draws lie together, as predictions read them."""
    chains, length, size = sample.points.shape
    values = density.constrain(sample.points.reshape(chains * length, size).T)
    return {
        name: np.moveaxis(np.ascontiguousarray(value), -1, 0).reshape(chains, length, *value.shape[:-1])
        for name, value in values.items()
    }


def _diagnostics(fit: Fit, density: Density, sample: Sample) -> dict[str, object]:
    figures, complaints = dict(NO_CHAINS), list[str]()
    names, draws = fit.flat(free_only=True) if sample.chained else ([], np.empty(0))
    if names:
        target_accept = fit.sampling.get("target_accept", TARGET_ACCEPT)
        figures, complaints = check_chains(draws, names, sample.stats, fit.method, target_accept)
    return {**figures, **sample.figures, **_route(density, sample), "warnings": [*sample.warnings, *complaints]}


def _least_size(bound: BoundModel) -> int:
    """Count the parameters before anything is allocated, by the axes that have labels."""
    variables = (bound.structure.variables[name] for name in bound.structure.inputs)
    return sum(prod(len(bound.labels.get(axis, "1")) for axis in variable.dims) for variable in variables)


def _check_size(model: Model, size: int, draws: int, kept: int = 0) -> None:
    """`kept` counts the derived values too."""
    if size > MOST_PARAMETERS:
        raise InputError(f"{model.name} has {size:,} parameters here, past the limit of {MOST_PARAMETERS:,}.")
    if (size := max(size, kept)) * draws > MOST_NUMBERS:
        raise InputError(
            f"{draws:,} draws of {size:,} parameters are past the limit of {MOST_NUMBERS:,} numbers in one fit. "
            f"Give --draws {MOST_NUMBERS // size // CHAINS} or fewer."
        )


def _request(density: Density, games: pd.DataFrame, method: Method, settings: FitSettings) -> Request:
    request = Request(settings.draws, **settings.sampling)
    if not (method.starts_from_prior and density.size):
        return request

    from halfpoint.inference.methods.prior import prior_points

    rng = np.random.default_rng([settings.seed, 2])
    return replace(request, starts=prior_points(density.bound, games, request.chains, rng))


def _sample(density: Density, method: Method, request: Request, seed: int) -> Sample:
    if not density.program.gradient.is_source:
        routes.announce_slow(density.model, routes.PYTENSOR, density.program.declined)
    if not density.size:
        return Sample(np.empty((1, 1, 0)), chained=False)
    began = time.perf_counter()
    sample = method.run(density, request, np.random.default_rng(seed))
    return replace(sample, seconds=time.perf_counter() - began)


def _held_to_pytensor(
    density: Density, programs: Compiled, sample: Callable[[Density], Sample]
) -> tuple[Density, Sample]:
    """Check a user's model against PyTensor before and after sampling. It takes over if the translation differs."""
    from halfpoint.inference.backends import agreement

    why = agreement.on_fitted_games(density, programs.as_written, agreement.near_the_prior(density), from_prior=True)
    if not why:
        drawn = sample(density)
        points = np.concatenate(drawn.points)
        some = agreement.evenly_spaced(len(points), CHECKED_DRAWS)
        if not (why := agreement.on_fitted_games(density, programs.as_written, points[some].T, from_prior=False)):
            return density, drawn
    density = density.under(programs.instead(why))
    return density, sample(density)


def _route(density: Density, sample: Sample) -> dict[str, str | None]:
    if not density.program.gradient.is_source:
        return {"route": routes.PYTENSOR, "slow_because": density.program.declined}
    return {"route": routes.NATIVE if sample.native else routes.NUMPY, "slow_because": sample.slow_because or None}
