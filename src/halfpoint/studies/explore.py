"""`halfpoint.explore`: the outcomes against each predictor, before any model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from halfpoint.data.games import KNOWN_ONLY_AFTERWARDS, SIDES, games_digest, outcomes, played
from halfpoint.data.load import Loadable, as_event
from halfpoint.data.results import OUTCOMES
from halfpoint.results.exploration import Exploration
from halfpoint.studies.choices import several
from halfpoint.system.errors import InputError, listing, plural, unknown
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


def explore(games: Loadable, columns: str | Sequence[str] = ()) -> Exploration:
    """Each numeric predictor by outcome, the outcomes' shares by category, and the predictors' correlations.

    Parameters
    ----------
    columns : by default the ratings and their difference, the game's length, the clock and the opening, where the
        games have them; or if they have none of those, every column.
    """
    event = as_event(games)
    table, notices = _with_rating_dif(played(event.games)), list(event.notices)
    if table.empty:
        raise InputError(f"{event.name} has no played game to explore.")
    names = _chosen(table, several(columns))
    table = table.assign(**{name: _numbers_despite_slips(table[name], notices) for name in names if name not in SIDES})
    outcome = pd.Series(np.array(OUTCOMES)[outcomes(table)], name="outcome")
    numbers = table[[name for name in names if _is_numeric(table[name])]].astype(float)
    numbers = numbers.where(np.isfinite(numbers))

    notices += [f"{plural(n, 'game')} with no {name} left out of it." for name, n in numbers.isna().sum().items() if n]
    if late := [name for name in names if name in KNOWN_ONLY_AFTERWARDS]:
        notices.append(f"Known only once a game is over, and so of no use to a forecast: {listing(late)}.")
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
        tuple(notices),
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


def _numbers_despite_slips(column: pd.Series, notices: list[str]) -> pd.Series:
    """A few cells of text, such as "n.a.", don't make a column of numbers into categories."""
    if not pd.api.types.is_string_dtype(column.dtype):
        return column
    numbers, filled = pd.to_numeric(column, errors="coerce"), column.fillna("") != ""
    slips = column[filled & numbers.isna()]
    if len(slips) > MOST_SLIPS * filled.sum() or numbers.nunique() <= MOST_CATEGORIES:
        return column
    if len(slips):
        notices.append(f"In {column.name}, what is no number was taken as missing: {listing(slips.unique(), 5)}.")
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
