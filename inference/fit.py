"""`Fit`: posterior draws, and all that is needed to read them and to predict from them."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.reading.columns import as_pairings
from halfpoint.display.plots import fits as plots
from halfpoint.display.plots.canvas import Axes, literal
from halfpoint.display.result import Shown
from halfpoint.inference import curves, prediction
from halfpoint.inference.compiler import program as compiled
from halfpoint.inference.convergence import ess_and_rhat
from halfpoint.inference.record import model_file, record_of
from halfpoint.models.declaration import Model
from halfpoint.models.design import Design, outcomes
from halfpoint.system.errors import InputError
from halfpoint.system.provenance import Provenance

if TYPE_CHECKING:
    from xarray import DataTree


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Shown):
    """A model's posterior on some games. Every method returns one; MAP's has a single draw.

    `idata` is the ArviZ `DataTree`, `table` the summary of each parameter, and `diagnostics` the checks.
    """

    model: Model
    method: str
    seed: int
    _design: Design
    _posterior: Mapping[str, np.ndarray]  # each (chain, draw, ...)
    _stats: Mapping[str, np.ndarray]
    _games: pd.DataFrame
    diagnostics: Mapping[str, Any]
    versions: Mapping[str, str]
    _groups: Mapping[str, Mapping[str, np.ndarray]] = field(default_factory=dict)
    _files: tuple[Path, ...] = ()  # those that its games came from

    @cached_property
    def _provenance(self) -> Provenance:
        record = record_of(
            [self.model], self._games, [self.method], self.versions, draws=self._shape[1], seed=self.seed
        )
        return Provenance(record, (*self._files, model_file(self.model)))

    def _shown(self) -> tuple[str, Any, Sequence[str]]:
        title = f"Fit of {self.model.name} to {len(self._games):,} games by {self.method}"
        return title, self.table.dropna(axis=1, how="all"), self.diagnostics["warnings"]

    @property
    def players(self) -> tuple[str, ...]:
        return self._design.labels["player"]

    @property
    def games(self) -> pd.DataFrame:
        """The games that were fitted, with the columns that the model read."""
        return self._games.copy(deep=False)

    @cached_property
    def idata(self) -> "DataTree":
        from halfpoint.inference.storage import to_tree

        return to_tree(self)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Mean, standard deviation and central 95% interval of each parameter, with odds ratios for logits."""
        names, draws = self._flat()
        flat = draws.reshape(self.size, -1)
        table = pd.DataFrame({"mean": flat.mean(axis=0)}, index=pd.Index(names, name="parameter"))
        table[["sd", "lower_95", "upper_95", "ess", "rhat"]] = np.nan
        if self.size > 1:
            table["sd"] = flat.std(axis=0, ddof=1)
            table["lower_95"], table["upper_95"] = np.quantile(flat, [0.025, 0.975], axis=0)
        if self._stats:
            free = table.index.isin(self._flat(free_only=True)[0])
            table.loc[free, ["ess", "rhat"]] = np.transpose(ess_and_rhat(draws[..., free]))
        priors = compiled.parameters(self.model)
        logit = np.array(["versus_white" in priors[name.partition("[")[0]].dims for name in names])
        if logit.any():
            ratios = table[["mean", "lower_95", "upper_95"]].clip(upper=700).to_numpy()
            table[["odds_ratio", "odds_ratio_lower_95", "odds_ratio_upper_95"]] = np.exp(
                np.where(logit[:, None], ratios, np.nan)
            )
        return table

    def predict(self, games: Event | pd.DataFrame, *, new_players: bool = False) -> pd.DataFrame:
        """`p_white`, `p_draw` and `p_black` for each game, averaged over the posterior.

        A category that the fit never saw gets the prior. An unknown player is an error, being most often a
        misspelling, unless `new_players` gives them the prior too.
        """
        rows = games.games.query("black != ''") if isinstance(games, Event) else as_pairings(games)
        mean = np.zeros((len(rows), 3))
        for some, _, block in self._log_chances(rows, new_players):
            mean[some] += np.exp(block).sum(axis=2) / self.size
        chances = pd.DataFrame(mean, index=rows.index, columns=["p_white", "p_draw", "p_black"])
        labels = [name for name in ("round", "white", "black") if name in rows and rows[name].notna().any()]
        return pd.concat([rows[labels], chances], axis=1)

    def _with_log_likelihood(self) -> "Fit":
        """A copy whose `idata` has the log-likelihood of each game, as `arviz.loo` needs."""
        if len(self._games) * self.size > 10**9:
            raise InputError("A log-likelihood for each game and draw would pass 8 GB. Use fewer draws or games.")
        observed, terms = outcomes(self._games), np.empty((self.size, len(self._games)))
        for some, draws, block in self._log_chances(self._games):
            terms[draws, some] = block[np.arange(len(block)), observed[some]].T
        group = {"observed": terms.reshape(*self._shape, len(self._games))}
        return replace(self, _groups={**self._groups, "log_likelihood": group})

    def _with_log_prior(self) -> "Fit":
        """A copy whose `idata` has the log prior of each parameter, as `arviz.psense` needs."""
        terms = prediction.log_priors(self.model, self._design, self._by_draw())
        group = {name: term.reshape(self._shape) for name, term in terms.items()}
        return replace(self, _groups={**self._groups, "log_prior": group})

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one netCDF file, which `halfpoint.load_fit` and ArviZ both read."""
        from halfpoint.inference.storage import save

        save(self, path)

    def plot_posterior(self, ax: Axes = None, parameter: str | None = None) -> Axes:
        """The prior against the posterior, for one parameter: by default the one with most entries."""
        return plots.prior_and_posterior(*curves.prior_and_posterior(self, parameter), ax)

    def plot_ratings(self, ax: Axes = None) -> Axes:
        """The three outcomes' chances against the difference in ratings."""
        return plots.against_rating(*curves.against_rating(self), self.model.name, ax)

    def plot_trace(self, parameter: str | None = None) -> Any:
        """ArviZ's trace plot of one parameter, by default the first. It makes its own figure."""
        import arviz as az

        name, _ = curves.prior_and_posterior(self, parameter or next(iter(compiled.free_parameters(self.model)), None))
        draws = self.idata.posterior.to_dataset()[[name]]
        axes = [axis for axis in draws.dims if axis not in ("chain", "draw")]
        draws = draws.isel({axis: slice(12 if len(axes) == 1 else 4) for axis in axes})
        figure = {"figsize": (12, 0.6 + 2.4 * -(-draws[name][0, 0].size // 3)), "layout": "constrained"}
        return az.plot_trace(
            draws.assign_coords({axis: list(map(literal, draws[axis].values)) for axis in axes}),
            backend="matplotlib",
            col_wrap=3,
            figure_kwargs=figure,
        )

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint fit --json` prints."""
        return {
            **self.about,
            "games": len(self._games),
            "parameters": self.table.astype(object).where(self.table.notna(), None).to_dict("index"),
            "record": self.record,
        }

    @property
    def about(self) -> dict[str, Any]:
        """How the fit was made."""
        return {
            "model": self.model.name,
            "priors": {name: str(prior) for name, prior in self.model.priors.items()},
            "method": self.method,
            "draws": self.size,
            "seed": self.seed,
            "diagnostics": dict(self.diagnostics),
        }

    @property
    def _shape(self) -> tuple[int, int]:
        """The numbers of chains, and of draws in each."""
        chains, draws = next(iter(self._posterior.values())).shape[:2]
        return chains, draws

    @property
    def size(self) -> int:
        return self._shape[0] * self._shape[1]

    def chances(self, games: pd.DataFrame) -> np.ndarray:
        """The chances of each game under each draw, as an array (game, outcome, draw)."""
        chances = np.empty((len(games), 3, self.size))
        for some, draws, block in self._log_chances(games):
            np.exp(block, out=chances[some, :, draws])
        return chances

    def take(self, draws: np.ndarray) -> "Fit":
        """A fit with only these draws, which are numbered across the chains."""
        posterior = {name: value[None, draws] for name, value in self._by_draw().items()}
        return replace(self, _posterior=posterior, _stats={}, _groups={})

    def _flat(self, free_only: bool = False) -> tuple[list[str], np.ndarray]:
        """A name such as `turns[draw]` for each number in the posterior, and an array (chain, draw, number)."""
        priors = (compiled.free_parameters if free_only else compiled.parameters)(self.model)
        names = [
            f"{name}[{', '.join(labels)}]" if labels else name
            for name, prior in priors.items()
            for labels in product(*(self._design.labels[axis] for axis in prior.dims))
        ]
        parts = [self._posterior[name].reshape(*self._shape, -1) for name in priors]
        return names, np.concatenate([np.empty((*self._shape, 0)), *parts], axis=2)

    def _by_draw(self) -> dict[str, np.ndarray]:
        return {name: value.reshape(self.size, *value.shape[2:]) for name, value in self._posterior.items()}

    def _log_chances(self, games: pd.DataFrame, new_players: bool = False) -> Iterator[tuple[slice, slice, np.ndarray]]:
        return prediction.log_chances(self.model, self._design, self._by_draw(), self.seed, games, new_players)
