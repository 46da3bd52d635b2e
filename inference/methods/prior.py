"""Draws from a whole model's prior."""

import numpy as np
import pandas as pd

from halfpoint.data.games import outcomes
from halfpoint.inference.backends.programs import compiled_for
from halfpoint.inference.density import Density
from halfpoint.inference.methods.sample import CHAINS, Request
from halfpoint.inference.methods.table import METHODS
from halfpoint.models.building.bound_model import BoundModel
from halfpoint.models.building.model import parameters
from halfpoint.models.priors.draws import draw, learnt_arguments, with_offsets
from halfpoint.system.errors import InputError

THINNING = 2  # of draws that are Markov chains


class NoPriorDraws(InputError):
    """The prior is flat, or it reads the games."""


def prior_draws(bound: BoundModel, games: pd.DataFrame, count: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Draw each variable from the prior, as an array (draw, ...). The results of the fitted `games` play no part."""
    if (quick := _named_draws(bound, count, rng)) is not None:
        return quick
    model, structure = bound.model, bound.structure
    for name in structure.in_body:
        if structure.variables[name].text.startswith(("Flat", "HalfFlat")):
            raise NoPriorDraws(f"In {model.name} the prior of '{name}' is flat, so there are no draws from it.")
    if not structure.generative:
        return _sampled(bound, games, count, rng)

    from halfpoint.models.priors import by_pymc

    built = bound.to_pymc(games)
    try:
        values = by_pymc.evaluated(built, [built[name] for name in structure.variables], {}, count, rng)
    except NotImplementedError:  # a distribution that is known by its density alone
        return _sampled(bound, games, count, rng)
    return dict(zip(structure.variables, values, strict=True))


def prior_points(bound: BoundModel, games: pd.DataFrame, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draws from the prior in the sampler's coordinates, as an array (draw, coordinate)."""
    structure, drawn = bound.structure, prior_draws(bound, games, count, rng)
    parts = [drawn[name] for name in structure.free]
    free = [structure.variables[name] for name in structure.free]
    if structure.scales or any(variable.support != "real" or variable.tied_axes for variable in free):
        from halfpoint.models.building.graph import coordinates
        from halfpoint.models.priors import by_pymc

        built = bound.to_pymc(games)
        coordinates.rescale_funnels(built, leave=structure.constrained)
        parts = by_pymc.evaluated(
            built, coordinates.unconstrained(built), dict(zip(structure.free, parts, strict=True)), count
        )
    return np.nan_to_num(np.hstack([part.reshape(count, -1) for part in parts]), posinf=30, neginf=-30)


def _named_draws(bound: BoundModel, count: int, rng: np.random.Generator) -> dict[str, np.ndarray] | None:
    """Every variable as an array (draw, ...), if the model is no more than its named priors."""
    priors, structure = parameters(bound.model), bound.structure
    offsets = {f"{name}_offset" for name, prior in priors.items() if prior.non_centred and not prior.is_a_walk}
    if structure.variables.keys() - priors.keys() - offsets or structure.potentials or structure.in_body:
        return None
    drawn: dict[str, np.ndarray] = {}
    for name, prior in priors.items():
        known = {key: bound.settings[f"{name}.{key}"] for key in prior.values if key not in prior.hyperpriors}
        arguments = learnt_arguments(name, prior, drawn, len(prior.dims)) | known
        drawn[name] = draw(prior, arguments, (count, *(len(bound.labels[axis]) for axis in prior.dims)), rng)
    return with_offsets(priors, drawn)


def _sampled(bound: BoundModel, games: pd.DataFrame, count: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """PyMC's own draws would ignore a potential, or a transform that puts values in order. So NUTS fits no games."""
    if bound.structure.prior_reads_games:
        raise NoPriorDraws(f"The prior of {bound.model.name} can't be drawn from, since it reads the games.")
    program, none = compiled_for(bound).quick, games.head(0)
    density = Density(bound, program, bound.columns(none), outcomes(none))
    sample = METHODS["nuts"].run(density, Request(THINNING * max(-(-count // CHAINS), 10)), rng)
    points = np.concatenate(sample.points)[::THINNING][:count]
    values = Density(bound, program, bound.columns(games), outcomes(games)).constrain(points.T)
    return {name: np.moveaxis(value, -1, 0) for name, value in values.items()}
