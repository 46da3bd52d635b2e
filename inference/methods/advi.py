"""Automatic differentiation variational inference (Kucukelbir and others, 2017), by PyMC's own `pm.fit`.

It finds the independent normals, in the unconstrained space, that are nearest to the posterior.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from halfpoint.inference.density import Density
from halfpoint.inference.methods.approximations.importance import weighed
from halfpoint.inference.methods.approximations.mode import check_start, find_mode
from halfpoint.inference.methods.sample import Request, Sample
from halfpoint.inference.methods.table import Method
from halfpoint.system.errors import InputError
from halfpoint.system.progress import announce

STEPS = 8000
FIRST_RATE, LAST_RATE = 0.05, 0.0005  # Adam's, which falls so that the noise in its gradients dies away


def advi(density: Density, request: Request, rng: np.random.Generator) -> Sample:
    check_start(density)
    centre, width = density.guess
    if not density.bound.structure.scales and (mode := find_mode(density)).converged:
        centre, width = mode.point, mode.width
    means, sds = _by_pymc(density, centre, width, int(rng.integers(2**31)))

    standard = rng.normal(size=(request.chains * request.draws, density.size))
    points = centre + width * (means + sds * standard)
    figures, complaint = weighed(density, points, -(standard**2).sum(axis=1) / 2, "ADVI's approximation")
    return Sample(points.reshape(request.chains, request.draws, -1), {}, figures, complaint, chained=False)


def _by_pymc(density: Density, centre: np.ndarray, width: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """One learning rate can't suit both Elo points and log odds, so PyMC works in units of `width` about `centre`."""
    import pymc as pm
    import pytensor

    from halfpoint.models.building.graph import coordinates
    from halfpoint.models.priors.by_pymc import ONE_AT_A_TIME

    announce(f"PyMC is compiling {density.model.name} for ADVI; this takes up to half a minute.")
    bound = density.bound
    with ONE_AT_A_TIME, _without_pymcs_log():
        built = bound.on_columns(density.columns, density.observed)
        coordinates.rescale_funnels(built, leave=bound.structure.constrained)
        centres, widths = ([part[..., 0] for part in density.split(each[:, None])] for each in (centre, width))
        coordinates.measure_from(built, centres, widths)
        at_centre = density.constrain(centre[:, None])
        start = {name: np.array(at_centre[name][..., 0]) for name in bound.structure.free}
        rate = pytensor.shared(FIRST_RATE)

        def slow_down(approximation: Any, losses: Any, done: int) -> None:
            rate.set_value(FIRST_RATE * (LAST_RATE / FIRST_RATE) ** (done / STEPS))

        try:
            fitted = pm.fit(
                STEPS,
                "advi",
                model=built,
                random_seed=seed,
                start=start,
                obj_optimizer=pm.adam(learning_rate=rate),
                callbacks=[slow_down],
                progressbar=False,
            )
        except FloatingPointError as error:
            raise InputError(
                f"ADVI lost its way in {density.model.name}. Try tighter priors, or --method nuts."
            ) from error
    (group,) = fitted.groups
    order = np.concatenate([np.arange(density.size)[group.ordering[value.name][1]] for value in built.value_vars])
    mean, rho = (group.params_dict[name].get_value()[order] for name in ("mu", "rho"))
    return mean, np.logaddexp(0, rho)


@contextmanager
def _without_pymcs_log() -> Iterator[None]:
    """It would print the last loss, in units that mean nothing here."""
    log = logging.getLogger("pymc.variational.inference")
    level = log.level
    log.setLevel(logging.WARNING)
    try:
        yield
    finally:
        log.setLevel(level)


METHOD = Method(advi)
