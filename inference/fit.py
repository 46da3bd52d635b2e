"""`Fit`: a model's posterior draws, and the way in to all that is made of them.

Tables, plots and files are made elsewhere, by modules that a method imports when it is called. A forecast needs none.
"""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, product
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import SCORING, players_in
from halfpoint.data.reading.columns import as_pairings
from halfpoint.data.results import CHANCES
from halfpoint.data.so_far.columns import with_standings
from halfpoint.data.so_far.names import SO_FAR, reads_standings
from halfpoint.display.document import Heading
from halfpoint.display.notebook import as_notebook_html, in_a_cell
from halfpoint.display.result import Result
from halfpoint.inference import prediction
from halfpoint.inference.diagnostics import varies
from halfpoint.inference.glossary import in_words, meaning_of
from halfpoint.inference.record import model_file, record_of
from halfpoint.models.building.bound_model import BoundModel
from halfpoint.models.building.design import Design
from halfpoint.models.building.model import Model, priors_as_text
from halfpoint.models.building.structure import Structure
from halfpoint.system.errors import listing
from halfpoint.system.files import refuse_to_replace
from halfpoint.system.notices import Notice, to_check
from halfpoint.system.provenance import Provenance

if TYPE_CHECKING:
    from xarray import DataTree

    from halfpoint.data.reading.true_values import Truth
    from halfpoint.display.plots.canvas import Axes
    from halfpoint.inference.lanes import Listed
    from halfpoint.inference.pairs import Pairs
    from halfpoint.inference.summaries import Curves


type Arrays = Mapping[str, np.ndarray]  # each (chain, draw, ...)

MOST_ROWS = 20  # that it shows of itself


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Result):
    """A model's posterior on some games. Every method returns one; MAP's has a single draw.

    `idata` is the ArviZ `DataTree`, `table` the summary of each parameter, and `diagnostics` the checks.
    """

    kind: ClassVar[str] = "fit"

    bound: BoundModel
    method: str
    seed: int
    draws: Arrays  # of every variable of the structure
    fitted_games: pd.DataFrame
    versions: Mapping[str, str]
    stats: Arrays = field(default_factory=dict)  # the sampler's own, if the draws are Markov chains
    diagnostics: Mapping[str, Any] = field(default_factory=dict)
    groups: Mapping[str, Arrays] = field(default_factory=dict)  # ArviZ's optional ones
    notices: tuple[Notice, ...] = ()  # of how its priors were come by
    sampling: Mapping[str, Any] = field(default_factory=dict)  # the method's settings, where the user set them
    seconds: float = 0.0  # that the method took, if it ran in this process
    files: tuple[Path, ...] = ()  # those that its games came from
    truth: "Truth | None" = None  # if they were simulated from a model of this name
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
        one_chain = {
            name: np.moveaxis(np.moveaxis(value, 0, -1).take(draws, -1), -1, 0)[None]
            for name, value in self.by_draw().items()
        }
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

    def log_priors(self) -> dict[str, np.ndarray]:
        """The log prior of each parameter and each potential, by draw."""
        return prediction.log_priors(self.bound, self.by_draw(), self.fitted_games)

    def with_log_likelihood(self) -> "Fit":
        """Add each game's log-likelihood, as `arviz.loo` needs."""
        from halfpoint.inference.storage import groups

        return replace(self, groups={**self.groups, "log_likelihood": groups.log_likelihood(self)})

    def with_log_prior(self) -> "Fit":
        """Add the log prior of each parameter and each potential, as `arviz.psense` needs."""
        terms = {name: term.reshape(self.shape) for name, term in self.log_priors().items()}
        return replace(self, groups={**self.groups, "log_prior": terms})

    def with_predictive(self) -> "Fit":
        """Add draws from the prior, and the fitted games replayed under those and under the posterior."""
        from halfpoint.inference.storage import groups

        return replace(self, groups={**self.groups, **groups.predictive(self)})

    def replayed(self, rng: np.random.Generator) -> np.ndarray:
        """Draw an outcome for each fitted game under each draw: (chain, draw, game)."""
        from halfpoint.inference.storage import groups

        return groups.replayed(self, rng)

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
        settings = {"draws": draws, "seed": self.seed, **self.sampling}
        record = record_of([self.model], self.games, [self.method], self.versions, **settings)
        return Provenance(record, (*self.files, model_file(self.model)))

    @cached_property
    def idata(self) -> "DataTree":
        from halfpoint.inference.storage.tree import to_tree

        return to_tree(self)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Mean, standard deviation and central 95% interval of each parameter, with odds ratios for logits."""
        from halfpoint.inference.summaries import parameter_table

        return parameter_table(self)

    def predict(self, games: Event | pd.DataFrame, *, new_players: bool = False) -> pd.DataFrame:
        """`p_white`, `p_draw` and `p_black` for each game, averaged over the posterior.

        A category that the fit never saw gets the prior. An unknown player is an error, being most often a
        misspelling, unless `new_players` gives them the prior too. Under `through-time` they get it with a warning.
        """
        rows = self._to_predict(games) if isinstance(games, Event) else _as_pairings(games)
        if self.design.takes_newcomers and not new_players and (new := self.design.newcomers(players_in(rows))):
            warnings.warn(f"The fit never saw {listing(new)}, who get the prior. Check the spelling.", stacklevel=2)
        mean = np.zeros((len(rows), 3))
        for some, _, block in self.log_chances(rows, new_players):
            mean[some] += np.exp(block).sum(axis=2) / self.size
        chances = pd.DataFrame(mean, index=rows.index, columns=CHANCES)
        labels = [name for name in ("round", "white", "black") if name in rows and rows[name].notna().any()]
        return pd.concat([rows[labels], chances], axis=1)

    def _to_predict(self, event: Event) -> pd.DataFrame:
        games = with_standings(event, self.columns_read).games.query("black != ''")
        return games[games["status"].isin(SCORING)] if reads_standings(self.columns_read) else games

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one netCDF file, which `halfpoint.load_fit` and ArviZ both read."""
        from halfpoint.inference.storage import writing

        refuse_to_replace(path, self.provenance.files)
        writing.write(self, path)

    def plot_posterior(self, ax: "Axes" = None, parameter: str | None = None) -> "Axes":
        """Plot the prior against the posterior, for one parameter: by default the one with most entries."""
        from halfpoint.inference import summaries

        return self.draw_curves(*summaries.prior_and_posterior(self, parameter), range(summaries.MOST_CURVES), ax)

    def draw_curves(self, name: str, rows: "Curves", which: range, ax: "Axes") -> "Axes":
        """Plot some of a parameter's entries, for one that has too many for a figure."""
        from halfpoint.display.plots import fits as plots
        from halfpoint.inference import summaries

        words, meaning = in_words(self.model, name), meaning_of(self.model, name)
        return plots.prior_and_posterior(words, meaning, *summaries.one_figure(self, name, rows, which), ax)

    def plot_ratings(self, ax: "Axes" = None) -> "Axes":
        """Plot the three outcomes' chances against the difference in ratings."""
        from halfpoint.display.plots import fits as plots
        from halfpoint.inference import summaries

        return plots.against_rating(*summaries.against_rating(self), self.model.name, ax)

    def plot_strength(self, ax: "Axes" = None, parameter: str | None = None) -> "Axes":
        """Plot each player's strength over the years, or any other variable that has a value by player and by time."""
        from halfpoint.display.plots import fits as plots
        from halfpoint.inference import summaries

        return plots.over_time(*summaries.over_time(self, parameter), ax)

    def plot_trace(self, parameter: str | None = None) -> Any:
        """Draw ArviZ's trace plot of one parameter, by default the first. It makes its own figure."""
        from halfpoint.display.plots import fits as plots
        from halfpoint.inference import summaries

        name = summaries.chosen_variable(self, parameter)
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

    def of_pairs(self, seats: pd.DataFrame, rounds: Sequence[int]) -> "Pairs":
        """For the simulator: the chances of any two of these players, in any of these rounds."""
        from halfpoint.inference.pairs import Pairs

        return Pairs(self.bound, self.by_draw(), self.seed, seats, rounds)

    def of_listed(self, games: pd.DataFrame) -> "Listed":
        """For the simulator: the chances of these games, under the standings of each tournament."""
        from halfpoint.inference.lanes import Listed

        return Listed(self.bound, self.by_draw(), self.seed, games)

    def __repr__(self) -> str:
        title, table, notes = self._summary()
        cells = table.to_string(max_rows=MOST_ROWS, min_rows=MOST_ROWS, float_format="{:.4g}".format)
        return "\n".join([f"<{title}>", cells, *notes])

    def _repr_html_(self) -> str:
        title, table, notes = self._summary()
        cells = table.to_html(max_rows=MOST_ROWS, float_format="{:.4g}".format, na_rep="")
        return as_notebook_html([Heading(title)]) + in_a_cell(cells) + as_notebook_html(notes)

    def _summary(self) -> tuple[str, pd.DataFrame, Sequence[str]]:
        from halfpoint.inference.summaries import is_idle

        title = f"Fit of {self.model.name} to {len(self.games):,} games by {self.method}"
        in_use = self.table.loc[[name for name in self.table.index if not is_idle(self, name)]]
        return title, in_use.dropna(axis=1, how="all"), to_check([*self.notices, *self.diagnostics["warnings"]])


def _as_pairings(table: pd.DataFrame) -> pd.DataFrame:
    """Rows of an event keep their standings."""
    games = as_pairings(table)
    return games.assign(**{name: table[name].to_numpy() for name in SO_FAR.values() if name in table})
