"""nutpie's sampler, reached through its extension module. This is halfpoint's only use of a private API.

Importing nutpie imports ArviZ and matplotlib, which takes longer than a whole fit, and its public route
can't call machine code directly. A private signature that has changed would crash the process, or worse, so
this is used only with the versions that were tested.
"""

import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pyarrow

from halfpoint.inference.backends.whitened import STATS, Chains, LogDensity, NutsSettings, Whitened, keep_position
from halfpoint.system.versions import versions

TESTED = ("0.16.11",)


@runtime_checkable
class NativeCode(LogDensity, Protocol):
    """A whitened density whose functions `logp` and `copy` have the signatures that nutpie calls."""

    @property
    def data(self) -> np.ndarray: ...
    def address(self, function: str) -> int: ...


def is_tested() -> bool:
    return versions()["nutpie"] in TESTED


def sample(logp: LogDensity, whitened: Whitened, settings: NutsSettings, threads: int) -> Chains:
    """`logp` is the whitened density itself, or its machine code."""
    lib, size, start = _extension(), whitened.density.size, whitened.start
    sizes: dict[str, int] = {}
    variables = lib.PyVariable.new_variables(["position"], ["float64"], [(size,)], sizes, {})
    if isinstance(logp, NativeCode):
        density = lib.LogpFunc(logp.address("logp"), logp.data.ctypes.data, logp)
        copy = lib.ExpandFunc(size, size, logp.address("copy"), logp.data.ctypes.data, logp)
        model, run = lib.PyMcModel(density, copy, variables, size, sizes, {}, start, None), lib.PySampler.from_pymc
    else:
        model = lib.PyModel(
            lambda: logp,
            keep_position,
            variables,
            size,
            dim_sizes=sizes,
            coords={},
            init_point_func=start,
            transform_adapter=None,
        )
        run = lib.PySampler.from_pyfunc
    options = lib.PyNutsSettings.Diag(settings.seed)
    options.update({"num_tune": settings.tune, "num_draws": settings.draws, "num_chains": settings.chains})
    options.update({"target_accept": settings.target_accept})
    sampler = run(
        options,
        min(threads, settings.chains),
        model,
        lib.ProgressType.none(),
        settings.report,
        100,
        lib.PyStorage.arrow(),
    )
    try:
        sampler.wait(None)
    except KeyboardInterrupt:
        sampler.abort()
        raise
    draws, stats = sampler.take_results().get_arrow_trace()

    def column(chains: list[Any], name: str) -> np.ndarray:
        arrays = [pyarrow.array(chain.column(name))[settings.tune :] for chain in chains]
        return np.array([(array.flatten() if name == "position" else array).to_numpy(False) for array in arrays])

    positions = column(draws, "position").reshape(settings.chains, settings.draws, size)
    return Chains(positions, {name: column(stats, name) for name in STATS})


def _extension() -> Any:
    if "nutpie._lib" not in sys.modules:
        package: Any = find_spec("nutpie")
        spec: Any = PathFinder.find_spec("nutpie._lib", package.submodule_search_locations)
        module = module_from_spec(spec)
        spec.loader.exec_module(module)
        sys.modules[spec.name] = module  # it can be loaded only once, so a later `import nutpie` must find it
    return sys.modules["nutpie._lib"]
