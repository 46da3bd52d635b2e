"""`Fit`: a posterior as its user sees it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, islice, product
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import outcomes
from halfpoint.data.reading.columns import as_pairings
from halfpoint.data.reading.true_values import Truth
from halfpoint.data.results import CHANCES
from halfpoint.display.plots import fits as plots
from halfpoint.display.plots.canvas import Axes
from halfpoint.display.result import Result, Summary
from halfpoint.inference import curves, prediction
from halfpoint.inference.convergence import ess_and_rhat
from halfpoint.inference.pairs import Pairs
from halfpoint.inference.prior import prior_draws
from halfpoint.inference.record import model_file, record_of
from halfpoint.models.building.bound_model import BoundModel
from halfpoint.models.building.design import Design
from halfpoint.models.building.model import Model, priors_as_text
from halfpoint.models.building.structure import Structure
from halfpoint.system.errors import InputError
from halfpoint.system.files import refuse_to_replace
from halfpoint.system.provenance import Provenance

if TYPE_CHECKING:
    from xarray import DataTree


type Arrays = Mapping[str, np.ndarray]  # each (chain, draw, ...)

MOST_POINTWISE = 10**9  # games times draws, in a group that has a number for each
LEAST_PRIOR_DRAWS = 1000


def varies(numbers: np.ndarray) -> np.ndarray:
    """Which of the numbers (chain, draw, number) differ between draws, by more than rounding."""
    return ~(np.ptp(numbers, axis=(0, 1)) <= 1e-12 * abs(numbers[0, 0]))


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Result):
    """A model's posterior on some games. Every method returns one; MAP's has a single draw.

    `idata` is the ArviZ `DataTree`, `table` the summary of each parameter, and `diagnostics` the checks.
    """

    kind: ClassVar[str] = "fit"

    bound: BoundModel
    method: str
    seed: int
    draws: Arrays  # of every variable in the layout
    fitted_games: pd.DataFrame  # those that were fitted
    versions: Mapping[str, str]
    stats: Arrays = field(default_factory=dict)  # the sampler's own, if the draws are Markov chains
    diagnostics: Mapping[str, Any] = field(default_factory=dict)
    groups: Mapping[str, Arrays] = field(default_factory=dict)  # ArviZ's optional ones
    notices: tuple[str, ...] = ()  # of how its priors were come by
    sampling: Mapping[str, Any] = field(default_factory=dict)  # the method's settings, where the user set them
    seconds: float = 0.0  # that the method took, if it ran in this process
    files: tuple[Path, ...] = ()  # those that its games came from
    truth: Truth | None = None  # if they were simulated from a model of this name
    event_name: str = ""  # which a saved fit doesn't keep

    @property
    def model(self) -> Model:
        return self.bound.model

    @property
    def design(self) -> Design:
        return self.bound.design

    @property
    def structure(self) -> Structure:
        return self.bound.structure

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of chains, and of draws in each."""
        chains, length = next(iter(self.draws.values())).shape[:2]
        return chains, length

    @property
    def size(self) -> int:
        """The number of draws, over all chains."""
        return self.shape[0] * self.shape[1]

    def by_draw(self) -> dict[str, np.ndarray]:
        """Each parameter as an array (draw, ...), with the chains end to end."""
        return {name: value.reshape(self.size, *value.shape[2:]) for name, value in self.draws.items()}

    def names_in(self, variable: str) -> list[str]:
        """A name such as `turns[draw]` for each of its numbers."""
        cells = product(*self.bound.labels_along(variable, self.draws[variable].shape[2:]))
        return [f"{variable}[{', '.join(labels)}]" if labels else variable for labels in cells]

    def flat(self, free_only: bool = False) -> tuple[list[str], np.ndarray]:
        """The name of each number that a fit reports, and an array (chain, draw, number).

        `free_only` leaves out what is derived or fixed, as is the diagonal of a matrix of correlations.
        """
        variables = self.structure.named("parameter") if free_only else self.structure.reported
        names = [name for variable in variables for name in self.names_in(variable)]
        parts = [self.draws[variable].reshape(*self.shape, -1) for variable in variables]
        numbers = np.concatenate([np.empty((*self.shape, 0)), *parts], axis=2)
        if not free_only or self.size == 1 or (moving := varies(numbers)).all():
            return names, numbers
        return list(compress(names, moving)), numbers[..., moving]

    def take(self, draws: np.ndarray) -> "Fit":
        """A fit with only these draws, which are numbered across the chains."""
        one_chain = {name: value[None, draws] for name, value in self.by_draw().items()}
        return replace(self, draws=one_chain, stats={}, groups={})

    def log_chances(self, games: pd.DataFrame, new_players: bool = False) -> Iterator[tuple[slice, slice, np.ndarray]]:
        """Blocks of log chances (game, outcome, draw), with the games and the draws that each covers."""
        return prediction.log_chances(self.bound, self.by_draw(), self.seed, games, new_players)

    def chances(self, games: pd.DataFrame) -> np.ndarray:
        """The chances of each game under each draw, as an array (game, outcome, draw)."""
        chances = np.empty((len(games), 3, self.size))
        for some, draws, block in self.log_chances(games):
            np.exp(block, out=chances[some, :, draws])
        return chances

    def with_log_likelihood(self) -> "Fit":
        """Of each game, as `arviz.loo` needs."""
        self._check_pointwise("log-likelihood")
        observed, terms = outcomes(self.fitted_games), np.empty((self.size, len(self.fitted_games)))
        for some, draws, block in self.log_chances(self.fitted_games):
            terms[draws, some] = block[np.arange(len(block)), observed[some]].T
        group = {"observed": terms.reshape(*self.shape, len(self.fitted_games))}
        return replace(self, groups={**self.groups, "log_likelihood": group})

    def log_priors(self) -> dict[str, np.ndarray]:
        """Of each parameter and each potential, by draw."""
        return prediction.log_priors(self.bound, self.by_draw(), self.fitted_games)

    def with_log_prior(self) -> "Fit":
        """Of each parameter and each potential, as `arviz.psense` needs."""
        terms = self.log_priors()
        group = {name: terms[name].reshape(self.shape) for name in self.structure.densities}
        return replace(self, groups={**self.groups, "log_prior": group})

    def with_predictive(self) -> "Fit":
        """With draws from the prior, and the fitted games replayed under those and under the posterior."""
        rng = np.random.default_rng([self.seed, 1])  # not the dice that made the draws
        drawn = prior_draws(self.bound, self.fitted_games, max(self.size, LEAST_PRIOR_DRAWS), rng)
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
        replays = np.empty((self.size, len(self.fitted_games)), np.int64)
        for some, draws, block in self.log_chances(self.fitted_games):
            thresholds = np.exp(block[:, :2]).cumsum(axis=1)
            replays[draws, some] = (rng.random((len(block), 1, block.shape[2])) > thresholds).sum(axis=1).T
        return replays.reshape(*self.shape, len(self.fitted_games))

    def _check_pointwise(self, what: str) -> None:
        if len(self.fitted_games) * self.size > MOST_POINTWISE:
            raise InputError(f"A {what} for each game and draw would pass 8 GB. Use fewer draws or games.")

    @property
    def players(self) -> tuple[str, ...]:
        return self.design.labels["player"]

    @property
    def games(self) -> pd.DataFrame:
        """The games that were fitted, with the columns that the model read."""
        return self.fitted_games.copy(deep=False)

    @cached_property
    def provenance(self) -> Provenance:
        _, draws = self.shape
        record = record_of(
            [self.model],
            self.games,
            [self.method],
            self.versions,
            draws=draws,
            seed=self.seed,
            **self.sampling,
        )
        return Provenance(record, (*self.files, model_file(self.model)))

    @cached_property
    def idata(self) -> "DataTree":
        from halfpoint.inference.storage.tree import to_tree  # xarray is slow to load

        return to_tree(self)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Mean, standard deviation and central 95% interval of each parameter, with odds ratios for logits."""
        names, draws = self.flat()
        flat = draws.reshape(self.size, -1)
        table = pd.DataFrame({"mean": flat.mean(axis=0)}, index=pd.Index(names, name="parameter"))
        table[["sd", "lower_95", "upper_95", "ess", "rhat"]] = np.nan
        if self.size > 1:
            table["sd"] = flat.std(axis=0, ddof=1)
            table["lower_95"], table["upper_95"] = np.quantile(flat, [0.025, 0.975], axis=0)
        if self.stats:
            moving = varies(draws)
            if moving.any():
                table.loc[moving, ["ess", "rhat"]] = np.transpose(ess_and_rhat(draws[..., moving]))
        structure = self.structure
        is_logit = ["versus_white" in structure.variables[name].dims for name in structure.reported]
        logit = np.repeat(is_logit, [self.draws[name][0, 0].size for name in structure.reported])
        if logit.any():
            ratios = table[["mean", "lower_95", "upper_95"]].clip(upper=700).to_numpy()
            table[["odds_ratio", "odds_ratio_lower_95", "odds_ratio_upper_95"]] = np.exp(
                np.where(logit[:, None], ratios, np.nan)
            )
        if self.truth:
            table["true_value"] = pd.Series(self.truth.values, dtype=float)
        return table

    def predict(self, games: Event | pd.DataFrame, *, new_players: bool = False) -> pd.DataFrame:
        """`p_white`, `p_draw` and `p_black` for each game, averaged over the posterior.

        A category that the fit never saw gets the prior. An unknown player is an error, being most often a
        misspelling, unless `new_players` gives them the prior too.
        """
        rows = games.games.query("black != ''") if isinstance(games, Event) else as_pairings(games)
        mean = np.zeros((len(rows), 3))
        for some, _, block in self.log_chances(rows, new_players):
            mean[some] += np.exp(block).sum(axis=2) / self.size
        chances = pd.DataFrame(mean, index=rows.index, columns=CHANCES)
        labels = [name for name in ("round", "white", "black") if name in rows and rows[name].notna().any()]
        return pd.concat([rows[labels], chances], axis=1)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one netCDF file, which `halfpoint.load_fit` and ArviZ both read."""
        from halfpoint.inference.storage import reading

        refuse_to_replace(path, self.provenance.files)
        reading.write(self, self.idata, self.record, path)

    def plot_posterior(self, ax: Axes = None, parameter: str | None = None) -> Axes:
        """The prior against the posterior, for one parameter: by default the one with most entries."""
        name, rows = curves.prior_and_posterior(self, parameter)
        return self.draw_curves(name, rows, range(curves.MOST_CURVES), ax)

    def draw_curves(self, name: str, rows: Mapping[str, tuple[np.ndarray, np.ndarray]], which: range, ax: Axes) -> Axes:
        truths = [self.truth.values.get(each, np.nan) for each in self.names_in(name)] if self.truth else []
        some = dict(islice(rows.items(), which.start, which.stop))
        part = f"{which.start + 1} to {which.start + len(some)} of {len(rows):,}" if len(some) < len(rows) else ""
        return plots.prior_and_posterior(name, some, truths[which.start : which.stop], part, ax)

    def plot_ratings(self, ax: Axes = None) -> Axes:
        """The three outcomes' chances against the difference in ratings."""
        return plots.against_rating(*curves.against_rating(self), self.model.name, ax)

    def plot_strength(self, ax: Axes = None, parameter: str | None = None) -> Axes:
        """Each player's strength over the years, or any other variable that has a value by player and by time."""
        return plots.over_time(*curves.over_time(self, parameter), ax)

    def plot_trace(self, parameter: str | None = None) -> Any:
        """ArviZ's trace plot of one parameter, by default the first. It makes its own figure."""
        name = curves.chosen_variable(self, parameter)
        return plots.trace(self.idata.posterior.to_dataset()[[name]], name)

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint fit --json` prints."""
        return {
            **self.about,
            "games": len(self.games),
            "parameters": self.table.astype(object).where(self.table.notna(), None).to_dict("index"),
            "notices": list(self.notices),
            "record": self.record,
        }

    @property
    def about(self) -> dict[str, Any]:
        """How the fit was made."""
        return {
            "model": self.model.name,
            "priors": priors_as_text(self.model),
            "method": self.method,
            "draws": self.size,
            "seed": self.seed,
            "diagnostics": dict(self.diagnostics),
        }

    @property
    def columns_read(self) -> tuple[str, ...]:
        """For the simulator: the columns of the games on which their chances depend."""
        return self.structure.needs

    def of_pairs(self, seats: pd.DataFrame, rounds: Sequence[int]) -> Pairs:
        """For the simulator: the chances of any two of these players, in any of these rounds."""
        return Pairs(self.bound, self.by_draw(), self.seed, seats, rounds)

    def _summary(self) -> Summary:
        title = f"Fit of {self.model.name} to {len(self.games):,} games by {self.method}"
        return title, self.table.dropna(axis=1, how="all"), [*self.notices, *self.diagnostics["warnings"]]
