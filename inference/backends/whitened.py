"""A density in coordinates where it is nearly a round normal, and a run of NUTS on one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from halfpoint.inference.density import Density

STATS = ("diverging", "energy", "step_size", "n_steps")


class LogDensity(Protocol):
    """What NUTS asks of any route: the log density at one point, and its gradient there."""

    def __call__(self, x: np.ndarray) -> tuple[float, np.ndarray]: ...


@dataclass(frozen=True, eq=False)
class Whitened:
    """The density at `centre + root @ x`. A vector as `root` stands for a diagonal matrix."""

    density: Density
    centre: np.ndarray
    root: np.ndarray

    @np.errstate(all="ignore")
    def __call__(self, x: np.ndarray) -> tuple[float, np.ndarray]:
        """The log density, and its gradient in x."""
        if self.root.ndim == 1:
            logp, gradient = self.density.at(self.centre + self.root * x)
            return logp, gradient * self.root
        logp, gradient = self.density.at(self.centre + self.root @ x)
        return logp, gradient @ self.root

    def unwhitened(self, positions: np.ndarray) -> np.ndarray:
        points = positions * self.root if self.root.ndim == 1 else positions @ self.root.T
        points += self.centre  # in place, since they may be a hundred megabytes
        return points

    def start(self, seed: int) -> np.ndarray:
        return np.random.default_rng(seed).normal(size=self.density.size)


@dataclass(frozen=True)
class NutsSettings:
    chains: int
    tune: int
    draws: int
    seed: int
    report: Callable[[Any], None]  # is given nutpie's progress for each chain
    target_accept: float


@dataclass(frozen=True, eq=False)
class Chains:
    positions: np.ndarray  # (chain, draw, coordinate)
    stats: dict[str, np.ndarray]
    native: bool = False  # whether machine code made them


def keep_position(*seeds: int) -> Callable[[np.ndarray], dict[str, np.ndarray]]:
    """For nutpie, which asks what to record of each draw."""
    return lambda position: {"position": position.copy()}
