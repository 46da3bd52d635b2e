"""The No-U-Turn Sampler (Hoffman and Gelman, 2014), by nutpie."""

from typing import Any

import numpy as np

from halfpoint.inference.backends import routes
from halfpoint.inference.backends.native import sampler as native
from halfpoint.inference.backends.whitened import STATS, Chains, NutsSettings, Whitened, keep_position
from halfpoint.inference.density import Density
from halfpoint.inference.diagnostics import TARGET_ACCEPT
from halfpoint.inference.methods.approximations.mode import NEWTON_SIZE, check_gradient, check_start, find_mode
from halfpoint.inference.methods.sample import Request, Sample
from halfpoint.inference.methods.table import Method
from halfpoint.system.errors import InputError
from halfpoint.system.progress import progress

TUNE_WHEN_ROUND, TUNE_WHEN_LARGE, TUNE_OTHERWISE = 150, 250, 500
# Past so many parameters a full matrix costs more than the gradient. It is kept only for a posterior that is so much
# longer than it is wide.
FULL_MATRIX_SIZE, MOST_STRETCH = 150, 5


def nuts(density: Density, request: Request, rng: np.random.Generator) -> Sample:
    if request.tune == 0:
        raise InputError("NUTS finds its step size by tuning, so --tune can't be 0. Try --method random-walk.")
    whitened, enough = _whitened(density)
    tune = enough if request.tune is None else request.tune
    reasons: list[str] = []

    def slow_because(why: str) -> None:
        reasons.append(why)
        routes.announce_slow(density.model, routes.NUMPY, why)

    with progress("Sampling", request.chains * (tune + request.draws)) as advance:

        def report(chains: Any) -> None:
            advance(sum(chain.finished_draws for chain in chains))

        settings = NutsSettings(
            request.chains,
            tune,
            request.draws,
            int(rng.integers(2**32)),
            report,
            request.target_accept or TARGET_ACCEPT,
        )
        chains = native.sample(whitened, settings, slow_because) or _by_public_api(whitened, settings)
    return Sample(
        whitened.unwhitened(chains.positions), chains.stats, native=chains.native, slow_because="".join(reasons)
    )


def _whitened(density: Density) -> tuple[Whitened, int]:
    """By the curvature at the mode if there is one, or else by the prior; and how long that leaves it to tune."""
    # With a learnt scale the joint mode lies far from the posterior's bulk, so it is no place to start.
    check_start(density)
    mode = None if density.bound.structure.scales else find_mode(density)
    centre, width = density.guess
    small = density.size <= NEWTON_SIZE
    scale = np.minimum(width, 1) / 2
    if not (mode and mode.converged):
        check_gradient(density)
        return Whitened(density, centre, np.diag(scale) if small else scale), TUNE_OTHERWISE
    if not small:
        return Whitened(density, mode.point, _widths_about(density, mode.point, scale)), TUNE_WHEN_LARGE
    widths = np.linalg.norm(mode.root, axis=1)
    is_round = density.size > FULL_MATRIX_SIZE and np.linalg.cond(mode.root / widths[:, None]) < MOST_STRETCH
    return Whitened(density, mode.point, widths if is_round else mode.root), TUNE_WHEN_ROUND


def _widths_about(density: Density, centre: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """For a normal, a coordinate's variance is a step along it over the change in slope that the step brings."""
    rng = np.random.default_rng(0)
    for _ in range(2):
        steps = widths[:, None] * rng.choice([-1, 1], (density.size, 16))
        with np.errstate(all="ignore"):
            better = np.sqrt(widths / np.sqrt((density.gradient(centre[:, None] + steps) ** 2).mean(axis=1)))
        widths = np.where(np.isfinite(better) & (better > 0), np.minimum(better, density.guess[1]), widths)
    return widths


def _by_public_api(whitened: Whitened, settings: NutsSettings) -> Chains:
    import nutpie
    from nutpie.compiled_pyfunc import from_pyfunc

    size = whitened.density.size
    model = from_pyfunc(
        size,
        lambda: whitened,
        keep_position,
        [np.dtype(float)],
        [(size,)],
        ["position"],
        make_initial_point_fn=whitened.start,
    )
    lengths: dict[str, float] = {"chains": settings.chains, "tune": settings.tune, "draws": settings.draws}
    lengths |= {"target_accept": settings.target_accept}
    quiet = {"save_warmup": False, "progress_bar": False, "progress_callback": settings.report}
    # Blocking, nutpie would answer Ctrl-C with a short trace, which must not pass for a fit.
    trace = nutpie.sample(model, **lengths, **quiet, cores=1, seed=settings.seed, blocking=False).wait()
    return Chains(trace.posterior["position"].values, {name: trace.sample_stats[name].values for name in STATS})


METHOD = Method(nuts, settings=("chains", "tune", "target_accept"))
