"""The No-U-Turn Sampler, by nutpie, in coordinates where the posterior is nearly a round normal."""

from collections.abc import Callable
from typing import Any

import numpy as np

from halfpoint.data.progress import progress
from halfpoint.data.threads import threads
from halfpoint.inference.compiler.machine_code import machine_code
from halfpoint.inference.compiler.program import free_scales
from halfpoint.inference.density import Density
from halfpoint.inference.methods import nutpie_core
from halfpoint.inference.methods.mode import NEWTON_SIZE, find_mode
from halfpoint.inference.methods.sample import CHAINS, Sample

TUNE_WHEN_ROUND, TUNE = 150, 500
LONG_LOOP = 12_000  # games


def nuts(density: Density, draws: int, rng: np.random.Generator) -> Sample:
    # With a free scale the joint mode lies far from the posterior's bulk, so it is no place to start.
    mode = None if free_scales(density.model) else find_mode(density)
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

    native = machine_code(density, centre, root)
    # Threads help only where the interpreter is idle: in machine code, or inside NumPy's long loops.
    long_loops = density.games >= LONG_LOOP and density.program.is_source
    cores = min(threads(), CHAINS) if native or long_loops else 1
    settings = {"num_tune": tune, "num_draws": draws, "num_chains": CHAINS}
    with progress("Sampling", CHAINS * (tune + draws)) as advance:
        job = (native or by_numpy, density.size, start, settings, int(rng.integers(2**32)), cores)

        def report(chains: Any) -> None:
            advance(sum(chain.finished_draws for chain in chains))

        try:
            positions, stats = nutpie_core.sample(*job, report)
        except (AttributeError, ImportError, KeyError, TypeError, ValueError):
            positions, stats = _by_public_route(*job, report)
    return Sample(centre + (positions @ root.T if small else positions * root), stats)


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
