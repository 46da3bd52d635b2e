"""`halfpoint.check`: what the prior expects of an event, and whether the posterior can replay it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.load import as_event
from halfpoint.display.json_values import records
from halfpoint.display.plots import studies as plots
from halfpoint.display.plots.canvas import Axes
from halfpoint.display.result import Shown
from halfpoint.inference import runner
from halfpoint.inference.fit import Fit
from halfpoint.models import Model
from halfpoint.models.design import outcomes, played_games
from halfpoint.models.registry import find
from halfpoint.studies.forecast import DEFAULT_MODEL, hindsight, provenance_from
from halfpoint.system.provenance import Provenance
from halfpoint.tournament.ranking.cards import numbered

REPLAYS = 1000
MOST_SCORES = 200  # players; past that, single scores are not followed


@dataclass(frozen=True, eq=False, repr=False)
class Check(Shown):
    """`table` has each statistic's median and 95% interval over simulated replays. The prior replays the whole
    schedule, and the posterior the games played, beside what was `observed`. `p_above` is the chance of a replay
    above that, counting a tie as half: near 0 or 1, the model can't reproduce it. Points are 1, ½, 0."""

    model: str
    table: pd.DataFrame
    _prior_draws: pd.DataFrame
    notices: tuple[str, ...]
    _provenance: Provenance

    def plot_prior(self, ax: Axes = None) -> Axes:
        """The draw rates and spreads of final scores that the prior expects."""
        return plots.prior_predictive(self._prior_draws, ax)

    def plot_posterior(self, ax: Axes = None) -> Axes:
        """The outcome counts and the scores, against their replays."""
        return plots.posterior_predictive(self.table[self.table["check"] == "posterior"], ax)

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint check --json` prints."""
        return {"model": self.model, "rows": records(self.table), "notices": list(self.notices), "record": self.record}

    def _shown(self) -> tuple[str, Any, Sequence[str]]:
        return f"Predictive checks of {self.model}", self.table.set_index(["check", "statistic"]), self.notices


def check(games: Any, fit: Fit | Model | str = DEFAULT_MODEL, *, seed: int = runner.SEED) -> Check:
    """Run prior and posterior predictive checks. `fit` is a `Fit`, or a model to fit with the default settings."""
    event, rng = as_event(games), np.random.default_rng(seed)
    if not isinstance(fit, Fit):
        fit = runner.warn(runner.run(find(fit), event, seed=seed, cached=True))
    played = played_games(event)
    schedule = played if hindsight(fit.model) else event.games.query("status in ('played', 'pending')")

    counts, scores = _replayed(runner.from_prior(fit.model, event, REPLAYS, seed), schedule, event, rng)
    shares = counts.div(max(len(schedule), 1))
    prior = pd.DataFrame({"Draw rate": shares["Draws"], "White's score": shares["White wins"] + shares["Draws"] / 2})
    if event.format and not scores.empty:
        prior["Winning score"] = scores.max(axis=1)
        prior["Points from first to last"] = scores.max(axis=1) - scores.min(axis=1)
    tables = [_summary(prior).assign(check="prior")]
    if len(played):
        replays = pd.concat(_replayed(fit.take(np.arange(REPLAYS) * fit.size // REPLAYS), played, event, rng), axis=1)
        observed = pd.concat(_tallied(outcomes(played)[:, None], played, event), axis=1).to_numpy()[0]
        above = (np.sign(replays.to_numpy() - observed).mean(axis=0) + 1) / 2
        tables.append(_summary(replays).assign(check="posterior", observed=observed, p_above=above))
    columns = ["check", "statistic", "median", "lower_95", "upper_95", "observed", "p_above"]
    table = pd.concat(tables, ignore_index=True).reindex(columns=columns)
    return Check(fit.model.name, table, prior, event.notices, provenance_from(fit, event, replay_seed=seed))


def _replayed(
    fit: Fit, games: pd.DataFrame, event: Event, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    totals = _tallied(np.empty((0, fit.size), int), games.head(0), event)
    for start in range(0, len(games), 1000):
        some = games.iloc[start : start + 1000]
        outcome = (rng.random((len(some), 1, fit.size)) > fit.chances(some).cumsum(axis=1)[:, :2]).sum(axis=1)
        counts, scores = _tallied(outcome, some, event)
        totals = (totals[0] + counts, totals[1] + scores)
    return totals


def _tallied(outcome: np.ndarray, games: pd.DataFrame, event: Event) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The counts of outcomes and the players' scores, with a row for each replay, from outcomes (game, replay)."""
    counts = {name: (outcome == at).sum(axis=0) for at, name in enumerate(("White wins", "Draws", "Black wins"))}
    players = event.players if len(event.players) <= MOST_SCORES else ()
    scores = np.zeros((len(players), outcome.shape[1]))
    for seats, points in (
        zip(numbered(games, players).T, (1 - outcome / 2, outcome / 2), strict=True) if players else ()
    ):
        np.add.at(scores, seats, points)
    return pd.DataFrame(counts), pd.DataFrame(scores.T, columns=[f"Score of {name}" for name in players])


def _summary(draws: pd.DataFrame) -> pd.DataFrame:
    table = draws.quantile([0.5, 0.025, 0.975], interpolation="nearest").T
    return table.set_axis(["median", "lower_95", "upper_95"], axis=1).rename_axis("statistic").reset_index()
