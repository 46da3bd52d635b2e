"""How to fit, as one record."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from halfpoint.inference.methods.table import Sampling, sampling_for
from halfpoint.system.errors import whole_number

DRAWS = 1000
SEED = 1886


@dataclass(frozen=True)
class FitSettings:
    method: str = "nuts"
    draws: int = DRAWS  # in each chain
    seed: int = SEED
    sampling: Sampling = field(default_factory=dict)

    def __post_init__(self) -> None:
        """Check each setting, and keep it as a plain Python value."""
        object.__setattr__(self, "sampling", sampling_for([self.method], **self.sampling)[self.method])
        object.__setattr__(self, "draws", whole_number("draws", self.draws, 10, 1_000_000))
        object.__setattr__(self, "seed", whole_number("seed", self.seed, 0, 2**63 - 1))


def settings_for(methods: Sequence[str], draws: int, seed: int, **sampling: Any) -> list[FitSettings]:
    """A record for each method, with those of the samplers' settings that it takes."""
    return [FitSettings(method, draws, seed, own) for method, own in sampling_for(methods, **sampling).items()]
