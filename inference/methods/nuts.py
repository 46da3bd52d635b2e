"""The No-U-Turn Sampler, by nutpie, in coordinates where the posterior is nearly a round normal."""

from collections.abc import Callable
from typing import Any

import numpy as np

from halfpoint.inference import routes
from halfpoint.inference.compiler.program import free_scales
from halfpoint.inference.density import Density
from halfpoint.inference.methods.mode import NEWTON_SIZE, check_gradient, find_mode
from halfpoint.inference.methods.sample import CHAINS, Sample
from halfpoint.inference.native import machine_code, nutpie_core
from halfpoint.inference.native.unroll import Declined
from halfpoint.system.progress import progress
from halfpoint.system.threads import threads

TUNE_WHEN_ROUND, TUNE = 150, 500
LONG_LOOP = 12_000  # games


def nuts(density: Density, draws: int, rng: np.random.Generator) -> Sample:
    # With a free scale the joint mode lies far from the posterior's bulk, so it is no place to start.
    mode = None if free_scales(density.model) else find_mode(density)
    if not (mode and mode.converged):
        check_gradient(density)
    centre = mode.point if mode and mode.converged else density.guess[0]
    small, tune = density.size <= NEWTON_SIZE, TUNE
    root = np.minimum(density.guess[1], 1) / 2  # a vector stands for a diagonal matrix
    if mode and mode.converged and small:
        root, tune = mode.root, TUNE_WHEN_ROUND
    elif small:
        root = np.diag(root)

    @np.errstate(all="ignore")
    def by_numpy(x: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = density.at(centre + (root @ x if small else root * x))
        return value, gradient @ root if small else gradient * root

    def start(seed: int) -> np.ndarray:
        return np.random.default_rng(seed).normal(size=density.size)

    settings, seed = {"num_tune": tune, "num_draws": draws, "num_chains": CHAINS}, int(rng.integers(2**32))

    def run(logp: Callable[..., Any], threaded: bool) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        sampler = nutpie_core.sample if nutpie_core.is_tested() else _by_public_route
        with progress("Sampling", CHAINS * (tune + draws)) as advance:

            def report(chains: Any) -> None:
                advance(sum(chain.finished_draws for chain in chains))

            return sampler(logp, density.size, start, settings, seed, min(threads(), CHAINS) if threaded else 1, report)

    def by_machine_code() -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """It is held to NumPy where the chains may start, and where they have been."""
        if not nutpie_core.is_tested():
            raise Declined(f"machine code needs nutpie {' or '.join(nutpie_core.TESTED)}")
        code = machine_code.machine_code(density, centre, root)
        machine_code.check(code, by_numpy, np.random.default_rng(0).normal(size=(3, density.size)))
        positions, stats = run(code, threaded=True)
        machine_code.check(code, by_numpy, np.concatenate(positions[:, [draws // 2, -1]]))
        return positions, stats

    native, slow_because = machine_code.suits(density), ""
    if native:
        try:
            positions, stats = by_machine_code()
        except Declined as why:
            native, slow_because = False, str(why)
            routes.announce_slow(density.model, routes.NUMPY, slow_because)
    if not native:
        # Threads help only where the interpreter is idle, inside NumPy's long loops.
        positions, stats = run(by_numpy, threaded=density.games >= LONG_LOOP and density.program.is_source)
    points = centre + (positions @ root.T if small else positions * root)
    return Sample(points, stats, native=native, slow_because=slow_because)


def _by_public_route(
    logp: Callable[..., Any],
    size: int,
    start: Callable[[int], np.ndarray],
    settings: dict[str, int],
    seed: int,
    cores: int,
    report: Callable[[Any], None],
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    import nutpie
    from nutpie.compiled_pyfunc import from_pyfunc

    model = from_pyfunc(
        size,
        lambda: logp,
        nutpie_core.keep_position,
        [np.dtype(float)],
        [(size,)],
        ["position"],
        make_initial_point_fn=start,
    )
    lengths = {name.removeprefix("num_"): value for name, value in settings.items()}
    quiet = {"save_warmup": False, "progress_bar": False, "progress_callback": report}
    # Blocking, nutpie would answer Ctrl-C with a short trace, which must not pass for a fit.
    trace = nutpie.sample(model, **lengths, **quiet, cores=1, seed=seed, blocking=False).wait()
    return trace.posterior["position"].values, {name: trace.sample_stats[name].values for name in nutpie_core.STATS}
