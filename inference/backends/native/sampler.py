"""The one way into this folder: NUTS by the quickest means that will serve."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from halfpoint.inference.backends import agreement
from halfpoint.inference.backends.native import machine_code, nutpie_core
from halfpoint.inference.backends.native.unroll import Declined
from halfpoint.inference.backends.whitened import Chains, LogDensity, NutsSettings, Whitened
from halfpoint.system.threads import threads

# Games and parameters together. Past the first a tape is quicker, even with numba to load.
BEST_UNROLLED, MOST_UNROLLED = 350, 2000
LONG_LOOP = 12_000  # games, from which NumPy spends its time on arithmetic, and is no slow route


def sample(whitened: Whitened, settings: NutsSettings, slow_because: Callable[[str], None]) -> Chains | None:
    """None if it is left to nutpie's public API. `slow_because` hears of anything quicker that had to be given up."""
    density = whitened.density
    if density.games < LONG_LOOP and density.program.gradient.is_source:
        try:
            return _by_machine_code(whitened, settings)
        except Declined as why:
            slow_because(str(why))
    if not nutpie_core.is_tested():
        return None
    # Threads help only where the interpreter is idle, inside NumPy's long loops.
    long_loops = density.games >= LONG_LOOP and density.program.is_source
    return nutpie_core.sample(whitened, whitened, settings, threads() if long_loops else 1)


def _by_machine_code(whitened: Whitened, settings: NutsSettings) -> Chains:
    """It is held to NumPy where the chains may start, and where they have been."""
    if not nutpie_core.is_tested():
        raise Declined(f"machine code needs nutpie {' or '.join(nutpie_core.TESTED)}")
    code = _machine_code(whitened)
    _check(code, whitened, np.random.default_rng(0).normal(size=(3, whitened.density.size)))
    chains = nutpie_core.sample(code, whitened, settings, threads())
    _check(code, whitened, np.concatenate(chains.positions[:, [settings.draws // 2, -1]]))
    return replace(chains, native=True)


def _machine_code(whitened: Whitened) -> nutpie_core.NativeCode:
    density, centre, root = whitened.density, whitened.centre, whitened.root
    if density.games + density.size > BEST_UNROLLED:
        from halfpoint.inference.backends.native.player import player  # numba is slow to load

        try:
            return player(density, centre, root)
        except Declined:
            if density.games + density.size > MOST_UNROLLED:
                raise
    return machine_code.machine_code(density, centre, root)


def _check(code: LogDensity, by_numpy: LogDensity, points: np.ndarray) -> None:
    if why := agreement.on_machine_code(code, by_numpy, points):
        raise Declined(why)
