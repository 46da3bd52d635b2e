"""The one way into this folder: NUTS by the quickest means that will serve."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from halfpoint.inference.native import machine_code, nutpie_core
from halfpoint.inference.native.unroll import Declined
from halfpoint.inference.whitened import Chains, NutsSettings, Whitened
from halfpoint.system.threads import threads

LONG_LOOP = 12_000  # games


def sample(whitened: Whitened, settings: NutsSettings, slow_because: Callable[[str], None]) -> Chains | None:
    """None if it is left to nutpie's public API. `slow_because` hears of anything quicker that had to be given up."""
    density = whitened.density
    if machine_code.suits(density):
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
    code = machine_code.machine_code(whitened.density, whitened.centre, whitened.root)
    machine_code.check(code, whitened, np.random.default_rng(0).normal(size=(3, whitened.density.size)))
    chains = nutpie_core.sample(code, whitened, settings, threads())
    machine_code.check(code, whitened, np.concatenate(chains.positions[:, [settings.draws // 2, -1]]))
    return replace(chains, native=True)
