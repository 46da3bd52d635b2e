"""`Posterior`: all that the runner makes and a saved fit keeps. `Fit` is its public face."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress, product
from typing import Any, cast

import numpy as np
import pandas as pd

from halfpoint.data.games import outcomes
from halfpoint.inference import prediction
from halfpoint.inference.prior import prior_draws
from halfpoint.models.blueprint import Blueprint
from halfpoint.models.declaration import Model
from halfpoint.models.design import Design
from halfpoint.models.layout import Layout
from halfpoint.system.errors import InputError

type Arrays = Mapping[str, np.ndarray]  # each (chain, draw, ...)

SEED = 1886
MOST_POINTWISE = 10**9  # games times draws, in a group that has a number for each
LEAST_PRIOR_DRAWS = 1000


def varies(numbers: np.ndarray) -> np.ndarray:
    """Which of the numbers (chain, draw, number) differ between draws, by more than rounding."""
    return ~(np.ptp(numbers, axis=(0, 1)) <= 1e-12 * abs(numbers[0, 0]))


@dataclass(frozen=True, eq=False)
class Posterior:
    blueprint: Blueprint
    method: str
    seed: int
    draws: Arrays  # of every variable in the layout
    games: pd.DataFrame  # those that were fitted
    versions: Mapping[str, str]
    stats: Arrays = field(default_factory=dict)  # the sampler's own, if the draws are Markov chains
    diagnostics: Mapping[str, Any] = field(default_factory=dict)
    groups: Mapping[str, Arrays] = field(default_factory=dict)  # ArviZ's optional ones
    notices: tuple[str, ...] = ()  # of how its priors were come by
    sampling: Mapping[str, Any] = field(default_factory=dict)  # the method's settings, where the user set them
    seconds: float = 0.0  # that the method took, if it ran in this process

    @property
    def model(self) -> Model:
        return cast(Model, self.blueprint.model)

    @property
    def design(self) -> Design:
        return self.blueprint.design

    @property
    def layout(self) -> Layout:
        return self.blueprint.layout

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of chains, and of draws in each."""
        chains, length = next(iter(self.draws.values())).shape[:2]
        return chains, length

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    def by_draw(self) -> dict[str, np.ndarray]:
        """Each parameter as an array (draw, ...), with the chains end to end."""
        return {name: value.reshape(self.size, *value.shape[2:]) for name, value in self.draws.items()}

    def names_in(self, variable: str) -> list[str]:
        """A name such as `turns[draw]` for each of its numbers."""
        cells = product(*self.blueprint.labels_along(variable, self.draws[variable].shape[2:]))
        return [f"{variable}[{', '.join(labels)}]" if labels else variable for labels in cells]

    def flat(self, free_only: bool = False) -> tuple[list[str], np.ndarray]:
        """The name of each number that a fit reports, and an array (chain, draw, number).

        `free_only` leaves out what is derived or fixed, as is the diagonal of a matrix of correlations.
        """
        variables = self.layout.named("parameter") if free_only else self.layout.reported
        names = [name for variable in variables for name in self.names_in(variable)]
        parts = [self.draws[variable].reshape(*self.shape, -1) for variable in variables]
        numbers = np.concatenate([np.empty((*self.shape, 0)), *parts], axis=2)
        if not free_only or self.size == 1 or (moving := varies(numbers)).all():
            return names, numbers
        return list(compress(names, moving)), numbers[..., moving]

    def take(self, draws: np.ndarray) -> "Posterior":
        one_chain = {name: value[None, draws] for name, value in self.by_draw().items()}
        return replace(self, draws=one_chain, stats={}, groups={})

    def log_chances(self, games: pd.DataFrame, new_players: bool = False) -> Iterator[tuple[slice, slice, np.ndarray]]:
        """Blocks of log chances (game, outcome, draw), with the games and the draws that each covers."""
        return prediction.log_chances(self.blueprint, self.by_draw(), self.seed, games, new_players)

    def chances(self, games: pd.DataFrame) -> np.ndarray:
        chances = np.empty((len(games), 3, self.size))
        for some, draws, block in self.log_chances(games):
            np.exp(block, out=chances[some, :, draws])
        return chances

    def with_log_likelihood(self) -> "Posterior":
        """Of each game, as `arviz.loo` needs."""
        self._check_pointwise("log-likelihood")
        observed, terms = outcomes(self.games), np.empty((self.size, len(self.games)))
        for some, draws, block in self.log_chances(self.games):
            terms[draws, some] = block[np.arange(len(block)), observed[some]].T
        group = {"observed": terms.reshape(*self.shape, len(self.games))}
        return replace(self, groups={**self.groups, "log_likelihood": group})

    def log_priors(self) -> dict[str, np.ndarray]:
        """Of each parameter and each potential, by draw."""
        return prediction.log_priors(self.blueprint, self.by_draw(), self.games)

    def with_log_prior(self) -> "Posterior":
        """Of each parameter and each potential, as `arviz.psense` needs."""
        terms = self.log_priors()
        group = {name: terms[name].reshape(self.shape) for name in self.layout.densities}
        return replace(self, groups={**self.groups, "log_prior": group})

    def with_predictive(self) -> "Posterior":
        """With draws from the prior, and the fitted games replayed under those and under the posterior."""
        rng = np.random.default_rng([self.seed, 1])  # not the dice that made the draws
        drawn = prior_draws(self.blueprint, self.games, max(self.size, LEAST_PRIOR_DRAWS), rng)
        prior = replace(self, draws={name: value[None] for name, value in drawn.items()})
        groups = {
            "prior": prior.draws,
            "prior_predictive": {"observed": prior.replayed(rng)},
            "posterior_predictive": {"observed": self.replayed(rng)},
        }
        return replace(self, groups={**self.groups, **groups})

    def replayed(self, rng: np.random.Generator) -> np.ndarray:
        """An outcome for each fitted game under each draw: (chain, draw, game)."""
        self._check_pointwise("simulated result")
        replays = np.empty((self.size, len(self.games)), np.int64)
        for some, draws, block in self.log_chances(self.games):
            thresholds = np.exp(block[:, :2]).cumsum(axis=1)
            replays[draws, some] = (rng.random((len(block), 1, block.shape[2])) > thresholds).sum(axis=1).T
        return replays.reshape(*self.shape, len(self.games))

    def _check_pointwise(self, what: str) -> None:
        if len(self.games) * self.size > MOST_POINTWISE:
            raise InputError(f"A {what} for each game and draw would pass 8 GB. Use fewer draws or games.")
