"""`Fit`: a posterior as its user sees it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.reading.columns import as_pairings
from halfpoint.data.results import CHANCES
from halfpoint.data.simulation import Truth
from halfpoint.display.plots import fits as plots
from halfpoint.display.plots.canvas import Axes
from halfpoint.display.result import Result, Summary
from halfpoint.inference import curves
from halfpoint.inference.convergence import ess_and_rhat
from halfpoint.inference.pairs import Pairs
from halfpoint.inference.posterior import Posterior, varies
from halfpoint.inference.record import model_file, record_of
from halfpoint.models.declaration import Model
from halfpoint.models.declared import priors_as_text
from halfpoint.system.files import refuse_to_replace
from halfpoint.system.provenance import Provenance

if TYPE_CHECKING:
    from xarray import DataTree


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Result):
    """A model's posterior on some games. Every method returns one; MAP's has a single draw.

    `idata` is the ArviZ `DataTree`, `table` the summary of each parameter, and `diagnostics` the checks.
    """

    kind: ClassVar[str] = "fit"

    posterior: Posterior
    files: tuple[Path, ...] = ()  # those that its games came from
    truth: Truth | None = None  # if they were simulated from a model of this name
    event_name: str = ""  # which a saved fit doesn't keep

    @property
    def model(self) -> Model:
        return self.posterior.model

    @property
    def method(self) -> str:
        return self.posterior.method

    @property
    def seed(self) -> int:
        return self.posterior.seed

    @property
    def size(self) -> int:
        """The number of draws, over all chains."""
        return self.posterior.size

    @property
    def diagnostics(self) -> Mapping[str, Any]:
        return self.posterior.diagnostics

    @property
    def notices(self) -> tuple[str, ...]:
        """What was assumed in making its priors."""
        return self.posterior.notices

    @property
    def versions(self) -> Mapping[str, str]:
        return self.posterior.versions

    @property
    def players(self) -> tuple[str, ...]:
        return self.posterior.design.labels["player"]

    @property
    def games(self) -> pd.DataFrame:
        """The games that were fitted, with the columns that the model read."""
        return self.posterior.games.copy(deep=False)

    @cached_property
    def provenance(self) -> Provenance:
        _, draws = self.posterior.shape
        record = record_of(
            [self.model],
            self.games,
            [self.method],
            self.versions,
            draws=draws,
            seed=self.seed,
            **self.posterior.sampling,
        )
        return Provenance(record, (*self.files, model_file(self.model)))

    @cached_property
    def idata(self) -> "DataTree":
        from halfpoint.inference.tree import to_tree  # xarray is slow to load

        return to_tree(self.posterior)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Mean, standard deviation and central 95% interval of each parameter, with odds ratios for logits."""
        names, draws = self.posterior.flat()
        flat = draws.reshape(self.size, -1)
        table = pd.DataFrame({"mean": flat.mean(axis=0)}, index=pd.Index(names, name="parameter"))
        table[["sd", "lower_95", "upper_95", "ess", "rhat"]] = np.nan
        if self.size > 1:
            table["sd"] = flat.std(axis=0, ddof=1)
            table["lower_95"], table["upper_95"] = np.quantile(flat, [0.025, 0.975], axis=0)
        if self.posterior.stats:
            moving = varies(draws)
            if moving.any():
                table.loc[moving, ["ess", "rhat"]] = np.transpose(ess_and_rhat(draws[..., moving]))
        layout = self.posterior.layout
        is_logit = ["versus_white" in layout.variables[name].dims for name in layout.reported]
        logit = np.repeat(is_logit, [self.posterior.draws[name][0, 0].size for name in layout.reported])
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
        for some, _, block in self.posterior.log_chances(rows, new_players):
            mean[some] += np.exp(block).sum(axis=2) / self.size
        chances = pd.DataFrame(mean, index=rows.index, columns=CHANCES)
        labels = [name for name in ("round", "white", "black") if name in rows and rows[name].notna().any()]
        return pd.concat([rows[labels], chances], axis=1)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one netCDF file, which `halfpoint.load_fit` and ArviZ both read."""
        from halfpoint.inference import storage

        refuse_to_replace(path, self.provenance.files)
        storage.write(self.posterior, self.idata, self.record, path)

    def plot_posterior(self, ax: Axes = None, parameter: str | None = None) -> Axes:
        """The prior against the posterior, for one parameter: by default the one with most entries."""
        name, rows = curves.prior_and_posterior(self.posterior, parameter)
        return self.draw_curves(name, rows, range(curves.MOST_CURVES), ax)

    def draw_curves(self, name: str, rows: Mapping[str, tuple[np.ndarray, np.ndarray]], which: range, ax: Axes) -> Axes:
        truths = [self.truth.values.get(each, np.nan) for each in self.posterior.names_in(name)] if self.truth else []
        some = dict(islice(rows.items(), which.start, which.stop))
        part = f"{which.start + 1} to {which.start + len(some)} of {len(rows):,}" if len(some) < len(rows) else ""
        return plots.prior_and_posterior(name, some, truths[which.start : which.stop], part, ax)

    def plot_ratings(self, ax: Axes = None) -> Axes:
        """The three outcomes' chances against the difference in ratings."""
        return plots.against_rating(*curves.against_rating(self.posterior), self.model.name, ax)

    def plot_strength(self, ax: Axes = None, parameter: str | None = None) -> Axes:
        """Each player's strength over the years, or any other variable that has a value by player and by time."""
        return plots.over_time(*curves.over_time(self.posterior, parameter), ax)

    def plot_trace(self, parameter: str | None = None) -> Any:
        """ArviZ's trace plot of one parameter, by default the first. It makes its own figure."""
        name = curves.chosen_variable(self.posterior, parameter)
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

    def chances(self, games: pd.DataFrame) -> np.ndarray:
        """The chances of each game under each draw, as an array (game, outcome, draw)."""
        return self.posterior.chances(games)

    @property
    def columns_read(self) -> tuple[str, ...]:
        """For the simulator: the columns of the games on which their chances depend."""
        return self.posterior.layout.needs

    def of_pairs(self, seats: pd.DataFrame, rounds: Sequence[int]) -> Pairs:
        """For the simulator: the chances of any two of these players, in any of these rounds."""
        return Pairs(self.posterior.blueprint, self.posterior.by_draw(), self.seed, seats, rounds)

    def take(self, draws: np.ndarray) -> "Fit":
        """A fit with only these draws, which are numbered across the chains."""
        return replace(self, posterior=self.posterior.take(draws))

    def _summary(self) -> Summary:
        title = f"Fit of {self.model.name} to {len(self.games):,} games by {self.method}"
        return title, self.table.dropna(axis=1, how="all"), [*self.notices, *self.diagnostics["warnings"]]
