"""`Sensitivity`: a conclusion under each of many priors."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from halfpoint.data.cleaning.spelling import find_player
from halfpoint.display.json_values import records
from halfpoint.display.plots import studies as plots
from halfpoint.display.plots.canvas import Axes
from halfpoint.inference.glossary import in_words, meaning_of
from halfpoint.models.building.model import Model
from halfpoint.studies.sensitivity.sweep import in_use
from halfpoint.studies.shared.result import Study
from halfpoint.system.errors import InputError, unknown
from halfpoint.system.notices import Notice
from halfpoint.system.provenance import Provenance
from halfpoint.tournament.goals.goal import Goal

CELL = ["model", "method", "after_round"]


@dataclass(frozen=True, eq=False, repr=False)
class Sensitivity(Study):
    """`table` is tidy: a row for each cell of the grid and each player, or parameter, with Monte Carlo errors
    and that fit's diagnostics, and under each varied prior's name its width. `findings` says what moved.
    After power-scaling, `psense` has ArviZ's summary."""

    kind: ClassVar[str] = "sensitivity"

    table: pd.DataFrame
    about: Mapping[str, Any]
    findings: tuple[str, ...]
    notices: tuple[Notice, ...]
    provenance: Provenance
    psense: pd.DataFrame | None = None
    _width_columns: Mapping[str, str] = field(default_factory=dict)  # by the name of each varied prior
    goal: Goal | None = None  # what the odds are of, if there are any
    models: Sequence[Model] = ()

    def in_words(self, parameter: str) -> str:
        return in_words(self._model_with(parameter), parameter) if self.models else parameter

    def meaning_of(self, parameter: str) -> str:
        return meaning_of(self._model_with(parameter), parameter) if self.models else ""

    def _model_with(self, parameter: str) -> Model:
        return next((model for model in self.models if meaning_of(model, parameter)), self.models[0])

    @property
    def _who_and_what(self) -> tuple[str, str]:
        return ("player", self.goal.chance) if self.goal else ("parameter", "mean")

    @property
    def _label(self) -> str:
        return f"chance of {self.goal.words}" if self.goal else "posterior mean"

    @property
    def tipping(self) -> Mapping[str, Any] | None:
        """Where a search for it found one: the `prior`, its `width` with `width_se`, and the favourite's chance."""
        return self.about.get("tipping")

    @property
    def grid(self) -> list[str]:
        """The priors that were varied together, if there are several."""
        together = max((varied.split(" and ") for varied in self.table["varied"].unique()), key=len)
        return together if len(together) > 1 else []

    @property
    def wide(self) -> pd.DataFrame:
        """The odds, or posterior means, with a row for each cell. The favourite, or what moves most, comes first."""
        who, value = self._who_and_what
        keys = [*(name for name in CELL if self.table[name].nunique() > 1), "prior"]
        wide = in_use(self.table).pivot_table(value, keys, who, sort=False)
        order = (
            wide.mean()
            if who == "player"
            else (wide.max() - wide.min()) / self.table.groupby(who)["sd"].median().fillna(1)
        )
        return wide[order[wide.columns].sort_values(ascending=False, kind="stable").index]

    def plot_widths(self, ax: Axes = None, prior: str | None = None) -> Axes:
        """The odds against the width of one prior, by default the one that moves them most.

        It shows the first model, method and round of the grid, with any other priors at their first,
        and leaves out what reweighting could not reach.
        """
        if self.grid:
            return self._along_one(prior or self.grid[0], ax)
        rows, cell = self._first_cell(self.table)
        who, value = self._who_and_what
        moved = rows.groupby(["varied", who])[value].agg(np.ptp).groupby("varied").max()
        if (prior := prior or moved.idxmax()) not in moved:
            raise unknown("varied prior", prior, moved.index)
        return plots.against_priors(
            rows[rows["varied"] == prior],
            value,
            self._label,
            str(prior),
            ", ".join(cell),
            ax,
            self.in_words,
            self.tipping,
        )

    def plot_grid(self, ax: Axes = None, player: str | None = None) -> Axes:
        """The favourite's odds, or another player's, over two priors. With no odds, the parameter that moves most."""
        if not self.grid:
            raise InputError("A heat map needs two priors. Give --vary twice, for different ones.")
        rows, cell = self._first_cell(self.table[self.table["varied"] == " and ".join(self.grid)])
        rows, cell = self._held_at_first(rows, cell, self.grid[2:])
        who, value = self._who_and_what
        name = find_player(player, list(self.wide.columns)) if player else self.wide.columns[0]
        rows = rows[rows[who] == name]
        across, down = (self._axis(rows, prior) for prior in self.grid[:2])
        table = rows.pivot_table(value, down, across, sort=False, observed=True).sort_index().sort_index(axis=1)
        return plots.over_two_priors(
            table,
            str(name) if self.goal else self.in_words(str(name)),
            self._label,
            who == "player",
            ", ".join(cell),
            ax,
        )

    def specs(self, rows: pd.DataFrame, prior: str) -> pd.Series:
        """What one prior of a grid is in each of these rows."""
        return rows["prior"].str.extract(rf"(?:^|; ){re.escape(prior)}=([^;]*)", expand=False)

    def _first_cell(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
        rows = rows[(rows.groupby(CELL, dropna=False, sort=False).ngroup() == 0) & rows.get("reliable", True)]
        varying = [name for name in CELL if self.table[name].nunique() > 1]
        return rows, [f"{name.replace('_', ' ')} {rows[name].iloc[0]}" for name in varying]

    def _held_at_first(self, rows: pd.DataFrame, cell: list[str], priors: list[str]) -> tuple[pd.DataFrame, list[str]]:
        for prior in priors:
            specs = self.specs(rows, prior)
            rows, cell = rows[specs == specs.iloc[0]], [*cell, f"{prior}={specs.iloc[0]}"]
        return rows, cell

    def _along_one(self, prior: str, ax: Axes) -> Axes:
        if prior not in self.grid:
            raise unknown("varied prior", prior, self.grid)
        rows, cell = self._first_cell(self.table[self.table["varied"] == " and ".join(self.grid)])
        rows, cell = self._held_at_first(rows, cell, [other for other in self.grid if other != prior])
        rows = rows.assign(prior=self.specs(rows, prior), width=rows[self._width_columns[prior]])
        return plots.against_priors(rows, self._who_and_what[1], self._label, prior, ", ".join(cell), ax, self.in_words)

    def _axis(self, rows: pd.DataFrame, prior: str) -> pd.Series:
        """Its widths, if they tell its priors apart, or else the priors themselves in the order given."""
        specs, widths = self.specs(rows, prior), rows[self._width_columns[prior]]
        if widths.notna().all() and widths.nunique() == specs.nunique():
            return widths.rename(f"Width of the prior of {self.in_words(prior)}")
        return specs.astype(pd.CategoricalDtype(specs.unique(), ordered=True)).rename(
            f"Prior of {self.in_words(prior)}"
        )

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint sensitivity --json` prints."""
        psense = {} if self.psense is None else {"psense": records(self.psense)}
        return {
            **self.about,
            **({"goal": self.goal.asked or self.goal.name} if self.goal else {}),
            "rows": records(self.table),
            **psense,
            "findings": list(self.findings),
            "notices": list(self.notices),
            "record": self.record,
        }
