"""The methods by name, and the settings that each takes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from numbers import Real
from typing import TYPE_CHECKING, Any

from halfpoint.system.errors import InputError, listing, unknown, whole_number
from halfpoint.system.lazy import LazyTable

if TYPE_CHECKING:
    from numpy.random import Generator

    from halfpoint.inference.density import Density
    from halfpoint.inference.methods.sample import Request, Sample

type Sampling = Mapping[str, Any]  # those of `chains`, `tune`, `step` and `target_accept` that the user has set

MOST_CHAINS, MOST_TUNE = 256, 1_000_000


@dataclass(frozen=True)
class Method:
    run: "Callable[[Density, Request, Generator], Sample]"
    settings: tuple[str, ...] = ()
    starts_from_prior: bool = False
    gives_the_mode: bool = False  # one point, of the parameters as they are declared, and so with no Jacobian


METHODS = LazyTable[Method](
    {
        "nuts": "halfpoint.inference.methods.nuts:METHOD",
        "metropolis": "halfpoint.inference.methods.metropolis:METHOD",
        "random-walk": "halfpoint.inference.methods.random_walk:METHOD",
        "map": "halfpoint.inference.methods.map:METHOD",
        "laplace": "halfpoint.inference.methods.laplace:METHOD",
        "advi": "halfpoint.inference.methods.advi:METHOD",
    }
)


def sampling_for(methods: Sequence[str], **settings: Any) -> dict[str, Sampling]:
    """Each method's share of the settings that are not None. One that no method here takes is an error."""
    for method in methods:
        if method not in METHODS:
            raise unknown("method", method, METHODS)
    given = {name: _checked(name, value) for name, value in settings.items() if value is not None}
    for name in given:
        if not any(name in METHODS[method].settings for method in methods):
            takers = [method for method, each in METHODS.items() if name in each.settings]
            raise InputError(
                f"--{name.replace('_', '-')} is no setting of {listing(methods)}. It is for: {listing(takers)}."
            )
    return {method: {name: v for name, v in given.items() if name in METHODS[method].settings} for method in methods}


def _checked(name: str, value: Any) -> float:
    if name in ("chains", "tune"):
        return whole_number(name, value, *((1, MOST_CHAINS) if name == "chains" else (0, MOST_TUNE)))
    limit = 1 if name == "target_accept" else inf
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < limit:
        raise InputError(f"{name} must be a number above 0{' and below 1' * (limit == 1)}, not {value!r}.")
    return float(value)
