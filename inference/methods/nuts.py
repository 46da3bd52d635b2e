"""The No-U-Turn Sampler, by nutpie, in coordinates where the posterior is nearly a round normal."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from halfpoint.data.progress import progress
from halfpoint.inference.compiler.program import free_scales
from halfpoint.inference.density import Density
from halfpoint.inference.methods.mode import NEWTON_SIZE, find_mode
from halfpoint.inference.methods.sample import CHAINS, Sample

TUNE = 300


def nuts(density: Density, draws: int, rng: np.random.Generator) -> Sample:
    # With a free scale the joint mode lies far from the posterior's bulk, so it is no place to start.
    mode = None if free_scales(density.model) else find_mode(density)
    stretch: Callable[[np.ndarray], np.ndarray]
    pull: Callable[[np.ndarray], np.ndarray]
    if mode and mode.converged and density.size <= NEWTON_SIZE:
        centre, stretch, pull = mode.point, mode.root.dot, np.ascontiguousarray(mode.root.T).dot
    else:
        centre, width = (
            (mode.point if mode and mode.converged else density.guess[0]),
            np.minimum(density.guess[1], 1) / 2,
        )
        stretch = pull = lambda x: (x.T * width).T

    def logp(position: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = density.at(centre + stretch(position))
        return value, pull(gradient)

    seed = int(rng.integers(2**32))
    with progress("Sampling", CHAINS * (TUNE + draws)) as advance:
        positions, stats = _run_nutpie(logp, density.size, draws, seed, advance)
    points = centre + stretch(positions.reshape(-1, density.size).T).T
    return Sample(points.reshape(positions.shape), stats)


def _run_nutpie(
    logp: Callable[..., Any], size: int, draws: int, seed: int, advance: Callable[[int], None]
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    import nutpie
    from nutpie.compiled_pyfunc import from_pyfunc

    quiet = np.errstate(all="ignore")(logp)
    model = from_pyfunc(
        size,
        lambda: quiet,
        lambda *seeds: lambda position: {"position": position.copy()},
        [np.dtype(float)],
        [(size,)],
        ["position"],
        make_initial_point_fn=lambda seed: np.random.default_rng(seed).normal(size=size),
    )
    sampler = partial(nutpie.sample, model, draws=draws, tune=TUNE, chains=CHAINS, cores=1, seed=seed)
    trace = sampler(
        save_warmup=False,
        progress_bar=False,
        progress_callback=lambda chains: advance(sum(chain.finished_draws for chain in chains)),
        blocking=False,
    ).wait()
    stats = {name: trace.sample_stats[name].values for name in ("diverging", "energy", "step_size", "n_steps")}
    return trace.posterior["position"].values, stats
