"""One `fit` for every model and every method."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from halfpoint.data.cache import digest, versions
from halfpoint.data.errors import unknown, whole_number
from halfpoint.data.event import Event
from halfpoint.inference.compiler.store import fingerprint, program_for
from halfpoint.inference.density import Density
from halfpoint.inference.diagnostics import FitWarning, check_chains
from halfpoint.inference.fit import Fit
from halfpoint.inference.methods.laplace import laplace
from halfpoint.inference.methods.map import optimise
from halfpoint.inference.methods.metropolis import metropolis
from halfpoint.inference.methods.nuts import nuts
from halfpoint.inference.methods.sample import Sample
from halfpoint.inference.prior import prior_draws
from halfpoint.inference.remembered import recall, remember
from halfpoint.models.declaration import Model
from halfpoint.models.design import Design, outcomes, played_games, sources_of

DRAWS = 1000
SEED = 1886

METHODS: Mapping[str, Callable[[Density, int, np.random.Generator], Sample]] = {
    "nuts": nuts,
    "metropolis": metropolis,
    "map": optimise,
    "laplace": laplace,
}


def run(
    model: Model, event: Event, method: str = "nuts", draws: int = DRAWS, seed: int = SEED, cached: bool = False
) -> Fit:
    """Fit the event's played games. With none, the result is the prior."""
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    draws, seed = whole_number("draws", draws, 10, 1_000_000), whole_number("seed", seed, 0, 2**63 - 1)
    games = played_games(event)
    design = Design.of(model, event)
    program = program_for(model, jacobian=method != "map")
    kept = dict.fromkeys(["white", "black", "result", *program.needs, *sources_of(program.needs)])
    fitted = games[[column for column in kept if column in games]]
    identity = fingerprint(model) if cached else None
    key = identity and digest(
        identity, fitted, sorted(design.labels.items()), design.typical_rating, method, draws, seed
    )
    if known := recall(key):
        posterior, stats, diagnostics = known
        return Fit(model, method, seed, design, posterior, stats, fitted, diagnostics, versions())

    density = Density(model, program, design, design.arrays(model, program.needs, games), outcomes(games))
    rng = np.random.default_rng(seed)
    sample = METHODS[method](density, draws, rng) if density.size else Sample(np.empty((1, 1, 0)), chained=False)

    chains, length, _ = sample.points.shape
    values = density.constrain(sample.points.reshape(chains * length, density.size).T)
    posterior = {name: np.moveaxis(v, -1, 0).reshape(chains, length, *v.shape[:-1]) for name, v in values.items()}
    fit = Fit(model, method, seed, design, posterior, sample.stats, fitted, {}, versions())

    figures: dict[str, object] = {"min_ess": None, "max_rhat": None, "divergences": 0}
    complaints = list(sample.warnings)
    if sample.chained:
        names, table = fit._flat(free_only=True)
        figures, more = check_chains(table, names, sample.stats, method)
        complaints += more
    diagnostics = {**figures, **sample.figures, "warnings": complaints}
    remember(key, posterior, sample.stats, diagnostics)
    return replace(fit, diagnostics=diagnostics)


def from_prior(model: Model, event: Event, draws: int, seed: int) -> Fit:
    """Independent draws from the prior, for this event's players and categories."""
    design = Design.of(model, event)
    drawn = {
        name: value[None] for name, value in prior_draws(model, design, draws, np.random.default_rng(seed)).items()
    }
    unchecked: dict[str, object] = {"min_ess": None, "max_rhat": None, "divergences": 0, "warnings": []}
    return Fit(model, "prior", seed, design, drawn, {}, played_games(event).head(0), unchecked, versions())


def warn(fit: Fit) -> Fit:
    for complaint in fit.diagnostics["warnings"]:
        warnings.warn(complaint, FitWarning, stacklevel=3)
    return fit
