"""Draws from a whole model's prior."""

import numpy as np
import pandas as pd

from halfpoint.data.games import outcomes
from halfpoint.inference.density import Density
from halfpoint.inference.methods.nuts import nuts
from halfpoint.inference.methods.sample import CHAINS, Request
from halfpoint.inference.programs import compiled_for
from halfpoint.models.blueprint import Blueprint
from halfpoint.models.prior_draws import named_draws
from halfpoint.system.errors import InputError

THINNING = 2  # of draws that are Markov chains


class NoPriorDraws(InputError):
    """The prior is flat, or it reads the games."""


def prior_draws(
    blueprint: Blueprint, games: pd.DataFrame, count: int, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """Each variable, as an array (draw, ...). The results of the fitted `games` play no part."""
    if (quick := named_draws(blueprint, count, rng)) is not None:
        return quick
    model, layout = blueprint.model, blueprint.layout
    if improper := [name for name in layout.in_body if layout.variables[name].text.startswith(("Flat", "HalfFlat"))]:
        raise NoPriorDraws(f"In {model.name} the prior of '{improper[0]}' is flat, so there are no draws from it.")
    if not layout.generative:
        return _sampled(blueprint, games, count, rng)

    from halfpoint.models import by_pymc

    built = blueprint.to_pymc(games)
    try:
        values = by_pymc.evaluated(built, [built[name] for name in layout.variables], {}, count, rng)
    except NotImplementedError:  # a distribution that is known by its density alone
        return _sampled(blueprint, games, count, rng)
    return dict(zip(layout.variables, values, strict=True))


def prior_points(blueprint: Blueprint, games: pd.DataFrame, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draws from the prior in the sampler's coordinates, as an array (draw, coordinate)."""
    layout, drawn = blueprint.layout, prior_draws(blueprint, games, count, rng)
    parts = [drawn[name] for name in layout.free]
    free = [layout.variables[name] for name in layout.free]
    if layout.scales or any(variable.support != "real" or variable.tied_axes for variable in free):
        from halfpoint.models import by_pymc, coordinates

        built = blueprint.to_pymc(games)
        coordinates.rescale_funnels(built, leave=layout.constrained)
        parts = by_pymc.evaluated(
            built, coordinates.unconstrained(built), dict(zip(layout.free, parts, strict=True)), count
        )
    return np.nan_to_num(np.hstack([part.reshape(count, -1) for part in parts]), posinf=30, neginf=-30)


def _sampled(blueprint: Blueprint, games: pd.DataFrame, count: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """PyMC's own draws would ignore a potential, or a transform that puts values in order. So NUTS fits no games."""
    if blueprint.layout.prior_reads_games:
        raise NoPriorDraws(f"The prior of {blueprint.model.name} can't be drawn from, since it reads the games.")
    program, none = compiled_for(blueprint).quick, games.head(0)
    density = Density(blueprint, program, blueprint.columns(none), outcomes(none))
    points = np.concatenate(nuts(density, Request(THINNING * max(-(-count // CHAINS), 10)), rng).points)[::THINNING][
        :count
    ]
    values = Density(blueprint, program, blueprint.columns(games), outcomes(games)).constrain(points.T)
    return {name: np.moveaxis(value, -1, 0) for name, value in values.items()}
