"""A forecast's ratings, norms, prizes and board medals, as tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.system.notices import Notice, Weight
from halfpoint.tournament.outcomes.norm_rules import CONDITIONS
from halfpoint.tournament.outcomes.norms import may_lack_the_title
from halfpoint.tournament.outcomes.tally import Histogram, OutcomeTally

_NORM_COLUMNS = ["player", "norm", "p", "p_se", "checked_in_full", "reached", "needs", "needs_is_exact", "p_fails"]


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What the event may come to for each player, in a team event too.

    Attributes
    ----------
    players : the `rating`, `k` and `k_source`; the `rating_change` and `performance` so far; the expected ones at the
        end, with 95% intervals; and where there are board medals, the `board`, `p_board_gold` and `p_board_medal`.
    norms : a row for each player and each `norm` that they could use. `p` is its chance; or only that of the
        conditions that could be checked, unless it is `checked_in_full`. `needs` is the score from here, which is
        that for an even chance unless `needs_is_exact`. `p_fails` has the chance that each condition fails.
    """

    players: pd.DataFrame
    norms: pd.DataFrame
    notices: tuple[Notice, ...]


def with_outcomes(
    table: pd.DataFrame, stakes: pd.DataFrame, tally: OutcomeTally
) -> tuple[pd.DataFrame, pd.DataFrame, Outcomes | None]:
    """Add columns to a forecast's two tables, while they are still in the order in which they were made."""
    event, outcomes = tally.reckoner.event, _outcomes(tally) if tally.personal else None
    if event.rules.prizes:
        expected, error = tally.mean("prize")
        given = tally.total("prize_by_outcome").ravel() / (stakes["p_outcome"] * tally.total("sims"))
        table, stakes = (
            table.assign(expected_prize=expected, expected_prize_se=error),
            stakes.assign(expected_prize=given),
        )
    if outcomes and not event.has_matches:
        table = table.join(outcomes.players.drop(columns="rating"))
    return table, stakes, outcomes


def _outcomes(tally: OutcomeTally) -> Outcomes:
    reckoner = tally.reckoner
    norms = pd.DataFrame([row for title in tally.titles for row in _norm_rows(tally, title)], columns=_NORM_COLUMNS)
    norms = norms.astype({"p": float, "needs": float, "checked_in_full": bool, "reached": bool})
    seekers = [player for own in reckoner.norms.seekers.values() for player in own]
    has_hopes = (may_lack_the_title(norms, reckoner.event) & (norms["p"] > 0)).any()
    notices = (
        *reckoner.rating_notices(),
        *reckoner.norm_notices(seekers, Weight.CHECK if has_hopes else Weight.REMARK),
    )
    return Outcomes(_players(tally), norms.sort_values("p", ascending=False, kind="stable", ignore_index=True), notices)


def _players(tally: OutcomeTally) -> pd.DataFrame:
    reckoner, ratings = tally.reckoner, tally.reckoner.ratings
    so_far, table = reckoner.so_far, ratings.listed.to_frame("rating").join(ratings.k).rename_axis("name")
    table["rating_change"] = so_far.rating_change[:, 0]
    table["expected_rating_change"], table["expected_rating_change_se"] = tally.mean("rating_change")
    table[["rating_change_lower_95", "rating_change_upper_95"]] = ratings.change(np.transpose(tally.surplus.interval()))
    table["performance"] = so_far.performance[:, 0]
    with np.errstate(invalid="ignore"):
        table["expected_performance"] = tally.total("performance") / tally.total("has_a_performance")
    table["performance_lower_95"], table["performance_upper_95"] = tally.performance.interval()
    if reckoner.boards is None:
        return table
    medals = {f"p_{name}": tally.mean(name)[0] for name in ("board_gold", "board_medal")}
    return table.assign(board=reckoner.boards, games=so_far.games_played[:, 0], **medals)


def _norm_rows(tally: OutcomeTally, title: str) -> Iterator[tuple[Any, ...]]:
    norms, failed = tally.reckoner.norms, tally.failed[title]
    so_far, (chance, error) = norms.so_far[norms.so_far["norm"] == title], tally.mean(f"norm {title}")
    exact = norms.points_needed(title)
    needs = _for_an_even_chance(tally.scored[title], tally.reached[title]) if exact is None else exact
    ways = failed.least + np.arange(failed.counts.shape[1])
    fails = {words: failed.counts @ (ways & bit != 0) / tally.total("sims") for bit, words in CONDITIONS.items()}
    for at, own in enumerate(so_far.itertuples()):
        failing = {words: float(p[at]) for words, p in sorted(fails.items(), key=lambda each: -each[1][at]) if p[at]}
        need = (0, True) if own.reached else (needs[at], exact is not None)
        yield own.player, title, chance[at], error[at], own.checked_in_full, own.reached, *need, failing


def _for_an_even_chance(scored: Histogram, reached: Histogram) -> np.ndarray:
    """The least score that made the norm in half of the tournaments that had it; or NaN."""
    is_enough = (2 * reached.counts >= scored.counts) & (reached.counts > 0)
    return np.where(is_enough.any(axis=1), (is_enough.argmax(axis=1) + scored.least) / 2, np.nan)
