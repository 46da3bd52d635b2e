"""`halfpoint.explore`: the outcomes against each predictor, before any model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from halfpoint.data.games import KNOWN_ONLY_AFTERWARDS, SIDES, games_digest, outcomes, played
from halfpoint.data.load import Loadable, as_event
from halfpoint.data.results import OUTCOMES
from halfpoint.display.document import Block, Heading, Table, figure, with_error
from halfpoint.display.json_values import records
from halfpoint.display.plots import predictors as plots
from halfpoint.display.plots.canvas import Axes
from halfpoint.studies.shared.arguments import several
from halfpoint.studies.shared.result import Study
from halfpoint.studies.shared.view import Plot, View
from halfpoint.system.errors import InputError, listing, plural, unknown
from halfpoint.system.notices import Notice, collecting, notify, remark
from halfpoint.system.provenance import Provenance
from halfpoint.system.versions import versions

MOST_CATEGORIES = 12  # the rarer ones are counted together
MOST_COLUMNS = 24
MOST_SLIPS = 0.1  # of a column's cells
OTHERS, MISSING = "(all others)", "(none)"
_NO_PREDICTORS = ("result", "status", "colours_known", "winner")
_USUAL = (
    *("rating_dif", "white_rating", "black_rating", "turns", "move_time", "increment"),
    *("rated", "victory_status", "opening_family"),
)


@dataclass(frozen=True, eq=False, repr=False)
class Exploration(Study):
    """`numbers` sums up each numeric column by outcome, `shares` has the outcomes' shares in each category, and
    `correlations` is Pearson's, between the numeric columns. `table` is the first two together."""

    kind: ClassVar[str] = "explore"

    event: str
    games: int
    numbers: pd.DataFrame
    shares: pd.DataFrame
    correlations: pd.DataFrame
    notices: tuple[Notice, ...]
    provenance: Provenance

    @property
    def table(self) -> pd.DataFrame:
        return pd.concat([part for part in (self.numbers, self.shares) if not part.empty], ignore_index=True)

    def plot_numbers(self, ax: Axes = None, column: str | None = None) -> Axes:
        """Each numeric predictor by outcome."""
        return plots.boxes(_of_column(self.numbers, column, "numeric column"), ax)

    def plot_shares(self, ax: Axes = None, column: str | None = None) -> Axes:
        """The outcomes' shares in each category."""
        return plots.shares(_of_column(self.shares, column, "column of categories"), ax)

    def plot_correlations(self, ax: Axes = None) -> Axes:
        """The correlations between the numeric predictors."""
        if len(self.correlations) < 2:
            raise InputError("Correlations need two numeric columns. Give them with --column.")
        return plots.correlations(self.correlations, ax)

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint explore --json` prints."""
        return {
            "event": self.event,
            "games": self.games,
            "numbers": records(self.numbers),
            "shares": records(self.shares),
            "correlations": dict(zip(self.correlations.index, records(self.correlations), strict=True)),
            "notices": list(self.notices),
            "record": self.record,
        }


def explore(games: Loadable, columns: str | Sequence[str] = ()) -> Exploration:
    """Each numeric predictor by outcome, the outcomes' shares by category, and the predictors' correlations.

    Parameters
    ----------
    columns : by default the ratings and their difference, the game's length, the clock and the opening, where the
        games have them; or if they have none of those, every column.
    """
    event = as_event(games)
    table = _with_rating_dif(played(event.games))
    if table.empty:
        raise InputError(f"{event.name} has no played game to explore.")
    names, outcome = _chosen(table, several(columns)), pd.Series(np.array(OUTCOMES)[outcomes(table)], name="outcome")
    with collecting() as notices:
        table = table.assign(**{name: _numbers_despite_slips(table[name]) for name in names if name not in SIDES})
        numbers = _finite_numbers(table[names])
        if late := [name for name in names if name in KNOWN_ONLY_AFTERWARDS]:
            remark("columns", f"Known only once a game is over, and so of no use to a forecast: {listing(late)}.")
    summaries = [_by_outcome(numbers[name], outcome) for name in numbers]
    shares = [_shares(table[name], outcome) for name in names if name not in numbers]
    record = {
        "versions": versions(),
        "games_digest": games_digest(table[list(dict.fromkeys(["white", "black", "result", *names]))]),
    }
    return Exploration(
        event.name,
        len(table),
        pd.concat(summaries, ignore_index=True) if summaries else pd.DataFrame(),
        pd.concat(shares, ignore_index=True) if shares else pd.DataFrame(),
        numbers.corr(),
        (*event.notices, *notices),
        Provenance(record | {"columns": names}, event.files),
    )


def _with_rating_dif(games: pd.DataFrame) -> pd.DataFrame:
    return games if "rating_dif" in games else games.assign(rating_dif=games["white_rating"] - games["black_rating"])


def _chosen(games: pd.DataFrame, asked: Sequence[str]) -> list[str]:
    present = [name for name in games if name not in _NO_PREDICTORS and games[name].notna().any()]
    for name in asked:
        if name not in present:
            raise unknown("column", name, present)
    varying = [name for name in present if games[name].nunique() > 1]
    names = list(dict.fromkeys(asked)) or [name for name in _USUAL if name in varying] or varying[:MOST_COLUMNS]
    if not 0 < len(names) <= MOST_COLUMNS:
        raise InputError(f"Choose from 1 to {MOST_COLUMNS} columns among: {listing(present, 30)}.")
    return names


def _numbers_despite_slips(column: pd.Series) -> pd.Series:
    """A few cells of text, such as "n.a.", don't make a column of numbers into categories."""
    if not pd.api.types.is_string_dtype(column.dtype):
        return column
    numbers, filled = pd.to_numeric(column, errors="coerce"), column.fillna("") != ""
    slips = column[filled & numbers.isna()]
    if len(slips) > MOST_SLIPS * filled.sum() or numbers.nunique() <= MOST_CATEGORIES:
        return column
    if len(slips):
        notify("columns", f"In {column.name}, what is no number was taken as missing: {listing(slips.unique(), 5)}.")
    return numbers


def _finite_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """The numeric columns, with NaN for whatever is missing or infinite."""
    numbers = table[[name for name in table if _is_numeric(table[name])]].astype(float)
    numbers = numbers.where(np.isfinite(numbers))
    for name, missing in numbers.isna().sum().items():
        if missing:
            notify("columns", f"{plural(missing, 'game')} with no {name} left out of it.")
    return numbers


def _is_numeric(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)


def _by_outcome(values: pd.Series, outcome: pd.Series) -> pd.DataFrame:
    summary = values.groupby(outcome).describe(percentiles=[0.05, 0.25, 0.5, 0.75, 0.95]).reindex(OUTCOMES)
    names = {"count": "games", "std": "sd", "5%": "q05", "25%": "q25", "50%": "median", "75%": "q75", "95%": "q95"}
    summary = summary.rename(columns=names).fillna({"games": 0}).astype({"games": int}).reset_index()
    summary.insert(0, "column", values.name)
    return summary


def _shares(values: pd.Series, outcome: pd.Series) -> pd.DataFrame:
    labels = values.astype("str").fillna(MISSING).replace("", MISSING)
    order = list(labels.value_counts().index)
    if len(order) > MOST_CATEGORIES:
        order = [*order[: MOST_CATEGORIES - 1], OTHERS]
        labels = labels.where(labels.isin(order), OTHERS)
    counts = pd.crosstab(labels, outcome).reindex(index=order, columns=list(OUTCOMES), fill_value=0)
    totals = counts.sum(axis=1)
    shares = counts.div(totals, axis=0).add_prefix("share_").rename_axis(columns=None).reset_index(drop=True)
    return pd.concat(
        [pd.DataFrame({"column": values.name, "category": order, "games": totals.to_numpy()}), shares], axis=1
    )


def _of_column(table: pd.DataFrame, column: str | None, kind: str) -> pd.DataFrame:
    if table.empty:
        raise InputError(f"There is no {kind} here to plot. Give one with --column.")
    if column is not None and column not in set(table["column"]):
        raise unknown(kind, column, table["column"].unique())
    return table if column is None else table[table["column"] == column]


def exploration_document(result: Exploration) -> list[Block]:
    blocks: list[Block] = [Heading(f"{result.event}: {plural(result.games, 'game')}")]
    if not result.numbers.empty:
        rows = [
            (
                row["column"] * (row["outcome"] == "white"),
                row["outcome"],
                f"{row['games']:,}",
                *(figure(row[name]) for name in ("mean", "sd", "q25", "median", "q75")),
            )
            for row in result.numbers.to_dict("records")
        ]
        blocks.append(Table(("Predictor", "Outcome", "Games", "Mean", "SD", "25%", "Median", "75%"), rows, (0, 1)))
    for column, own in result.shares.groupby("column", sort=False) if not result.shares.empty else ():
        lines = [
            (row.category, f"{row.games:,}", *(f"{p:.1%}" for p in (row.share_white, row.share_draw, row.share_black)))
            for row in own.itertuples()
        ]
        blocks.append(Table((str(column), "Games", "White wins", "Draws", "Black wins"), lines))
    if len(result.correlations) > 1:
        cells = [
            (name, *(with_error(round(r, 2) + 0, digits=2) for r in row))
            for name, row in result.correlations.iterrows()
        ]
        blocks.append(Table(("Correlation", *result.correlations.columns), cells))
    return blocks


def _plots_with_data(result: Exploration) -> list[str]:
    has = {"numbers": len(result.numbers), "shares": len(result.shares), "correlations": len(result.correlations) > 1}
    return [name for name, has_data in has.items() if has_data]


VIEW = View[Exploration](
    exploration_document,
    {
        "numbers": Plot(Exploration.plot_numbers, detail="column"),
        "shares": Plot(Exploration.plot_shares, detail="column"),
        "correlations": Plot(Exploration.plot_correlations),
    },
    best_plots=_plots_with_data,
)
