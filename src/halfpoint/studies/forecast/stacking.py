"""Several fits as one source of odds, weighted by stacking (Yao, Vehtari, Simpson and Gelman, 2018).

The weights are those under which a blend would best have foretold each game, had it been left out of the fits. Each
simulated tournament is then played under one of the models, so the blend's odds are the weighted mean of theirs.
"""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import SIDES, outcomes, played
from halfpoint.data.so_far.columns import with_standings
from halfpoint.data.so_far.standing import State
from halfpoint.inference.backends.routes import NO_ROUTE
from halfpoint.inference.diagnostics import MOST_PARETO_K, NO_CHAINS, smoothed_weights
from halfpoint.inference.fit import Fit
from halfpoint.inference.lanes import of_lanes
from halfpoint.models.building.design import is_over_time
from halfpoint.studies.forecast.fit_notices import results_in, results_seen_by
from halfpoint.system.errors import InputError, plural
from halfpoint.system.notices import Notice, notify
from halfpoint.tournament.odds import OfListed, OfPairs

# Made-up games for each model, that it alone foretold. They are a Dirichlet(3, 3, ...) prior on the weights.
PRIOR_GAMES = 2
_IMPOSSIBLE = -30.0  # as a log chance
_LEAST_DRAWS = 4000  # of a blend, so that rounding moves no weight by much
_GAMES_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Stack:
    """Odds whose every draw is a draw of one of the fits."""

    fits: Sequence[Fit]
    owner: np.ndarray  # of each draw

    @classmethod
    def of(cls, fits: Sequence[Fit], weights: Sequence[float]) -> "Stack":
        """Each fit's draws are spread evenly, so that every batch of tournaments has the same blend."""
        size = max(_LEAST_DRAWS, *(fit.size for fit in fits))
        counts = np.diff(np.round(size * np.cumsum([0, *weights])).astype(int))
        kept = [(fit, count) for fit, count in zip(fits, counts, strict=True) if count]
        places = np.concatenate([(np.arange(count) + 0.5) / count for _, count in kept])
        owner = np.repeat(np.arange(len(kept)), [count for _, count in kept])[places.argsort(kind="stable")]
        return cls([fit.take(np.arange(count) * fit.size // count) for fit, count in kept], owner)

    @property
    def size(self) -> int:
        return len(self.owner)

    @property
    def columns_read(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(column for fit in self.fits for column in fit.columns_read))

    def chances(self, games: pd.DataFrame) -> np.ndarray:
        chances = np.empty((len(games), 3, self.size))
        for at, fit in enumerate(self.fits):
            chances[..., self.owner == at] = fit.chances(games)
        return chances

    def of_pairs(self, seats: pd.DataFrame, rounds: Sequence[int]) -> OfPairs:
        each = [fit.of_pairs(seats, rounds) for fit in self.fits]

        def chances(
            white: np.ndarray, black: np.ndarray, draws: np.ndarray, number: int, state: State | None = None
        ) -> np.ndarray:
            def of_one(at: int, lanes: np.ndarray, own_draws: np.ndarray) -> np.ndarray:
                return each[at](white[:, lanes], black[:, lanes], own_draws, number, _in_lanes(state or {}, lanes))

            return self._by_fit(of_one, len(white), draws)

        return chances

    def of_listed(self, games: pd.DataFrame) -> OfListed:
        each = [fit.of_listed(games) for fit in self.fits]
        return lambda rows, draws, state: self._by_fit(
            lambda at, lanes, own_draws: each[at](rows, own_draws, _in_lanes(state, lanes)), len(rows), draws
        )

    def take(self, draws: np.ndarray) -> "Stack":
        kept, owner = np.unique(self.owner[draws], return_inverse=True)
        fits = [self.fits[fit].take(self._own_draws[draws[owner == at]]) for at, fit in enumerate(kept)]
        return Stack(fits, owner)

    @cached_property
    def _own_draws(self) -> np.ndarray:
        return pd.Series(self.owner).groupby(self.owner).cumcount().to_numpy()

    def _by_fit(
        self, of_one: Callable[[int, np.ndarray, np.ndarray], np.ndarray], games: int, draws: np.ndarray
    ) -> np.ndarray:
        chances = np.empty((games, 3, len(draws)))
        for at in np.unique(self.owner[draws]):
            lanes = np.flatnonzero(self.owner[draws] == at)
            chances[..., lanes] = of_one(at, lanes, self._own_draws[draws[lanes]])
        return chances


def _in_lanes(state: State, lanes: np.ndarray) -> State:
    return {name: of_lanes(column, lanes) for name, column in state.items()}


def named_apart(fits: Sequence[Fit]) -> dict[str, Fit]:
    """By their models' names. A model that comes again, as with other priors, is numbered."""
    named, times = {}, Counter[str]()
    for fit in fits:
        times[name := fit.model.name] += 1
        named[name if times[name] == 1 else f"{name} ({times[name]})"] = fit
    return named


def stacking_weights(fits: dict[str, Fit], event: Event) -> dict[str, float]:
    from arviz_stats import compare
    from arviz_stats.utils import ELPDDataLOO
    from xarray import DataArray

    made_up = np.where(np.eye(len(fits)), 0, _IMPOSSIBLE).repeat(PRIOR_GAMES, axis=1)
    results = {}
    for (name, fit), games, own in zip(fits.items(), _games_to_score(fits, event), made_up, strict=True):
        scores = np.append(_left_out(name, fit, games), own)
        sizes: dict[str, Any] = {"n_samples": fit.size, "n_data_points": len(scores), "pareto_k": DataArray(0 * scores)}
        figures = {"elpd": scores.sum(), "se": 0.0, "p": 0.0, "scale": "log", "warning": False, "good_k": MOST_PARETO_K}
        results[name] = ELPDDataLOO(**sizes | figures, elpd_i=DataArray(scores))
    with warnings.catch_warnings(action="ignore"):
        weights = compare(results, method="stacking", round_to="none")["weight"][list(fits)].clip(lower=0)
    return (weights / weights.sum()).to_dict()


def _games_to_score(fits: dict[str, Fit], event: Event) -> Iterator[pd.DataFrame]:
    """The same games for each fit, in the same order. One that follows the years may have seen earlier ones too."""
    real, seen = results_in(played(event.games)), {name: results_seen_by(fit, event) for name, fit in fits.items()}
    if all(own == real or (own > real and is_over_time(fits[name].columns_read)) for name, own in seen.items()):
        return (played(with_standings(event, fit.columns_read).games) for fit in fits.values())
    (first, its_own), *others = seen.items()
    for name, own in others:
        if own != its_own:
            raise InputError(
                f"{first} and {name} were fitted to different games ({its_own.total():,} and {own.total():,}, with "
                f"{(own & its_own).total():,} in common), so they can't be weighed against each other. "
                "Fit both to the same games."
            )
    return (fit.games.sort_values([*SIDES, "result"], kind="stable") for fit in fits.values())


def _left_out(name: str, fit: Fit, games: pd.DataFrame) -> np.ndarray:
    """Each game's log chance under the fit without it, by Pareto-smoothed importance sampling."""
    if fit.size == 1 and fit.structure.free:
        raise InputError(f"Stacking needs draws, and the fit of {name} is a single estimate. Use --method nuts.")
    scores, doubtful = [], 0
    for start in range(0, len(games), _GAMES_AT_ONCE):
        some = games.iloc[start : start + _GAMES_AT_ONCE]
        for chances in fit.chances(some)[np.arange(len(some)), outcomes(some)] + 1e-300:
            weights, pareto_k = smoothed_weights(-np.log(chances))
            scores.append(max(np.log(weights @ chances), _IMPOSSIBLE))
            doubtful += pareto_k > MOST_PARETO_K
    if doubtful > len(games) / 20:
        notify(
            "stacking", f"The weight of {name} is rough, since it leans heavily on {plural(doubtful, 'single game')}."
        )
    return np.array(scores)


def about_stack(fits: dict[str, Fit], weights: dict[str, float], stack: Stack, seed: int) -> dict[str, Any]:
    """As a fit's `about`, with each model's own under `models`."""
    complaints = [
        Notice(each.kind, f"{name}: {each}", each.weight)
        for name, fit in fits.items()
        for each in fit.diagnostics["warnings"]
    ]
    return {
        "model": " + ".join(fits),
        "priors": {},
        "method": "stacking",
        "draws": stack.size,
        "seed": seed,
        "diagnostics": {**NO_CHAINS, **NO_ROUTE, "warnings": complaints},
        "weights": weights,
        "models": {name: fit.about for name, fit in fits.items()},
    }
