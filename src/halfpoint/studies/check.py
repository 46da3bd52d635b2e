"""`halfpoint.check`: what the prior expects of an event, and whether the posterior can replay it."""

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import outcomes, played
from halfpoint.data.load import Loadable
from halfpoint.inference import runner
from halfpoint.inference.fit import Fit
from halfpoint.models import Model
from halfpoint.models.building.registry import find
from halfpoint.results.check import Check
from halfpoint.studies.expectations import Expectations, schedule_for
from halfpoint.studies.forecast import DEFAULT_MODEL, provenance_from
from halfpoint.studies.history import event_for
from halfpoint.tournament.ranking.cards import numbered

REPLAYS = 1000
PRIOR_DRAWS = 4000
MOST_SCORES = 200  # players; past that, single scores are not followed


def check(games: Loadable, fit: Fit | Model | str = DEFAULT_MODEL, *, seed: int = runner.SEED) -> Check:
    """Run prior and posterior predictive checks. `fit` is a `Fit`, or a model to fit with the default settings."""
    model, rng = fit.model if isinstance(fit, Fit) else find(fit), np.random.default_rng(seed)
    event = event_for([model], games)
    if not isinstance(fit, Fit):
        fit = runner.warn(runner.run(model, event, seed=seed, cached=True))
    fitted = played(event.games)
    schedule, draws = schedule_for(fit.model, event), PRIOR_DRAWS if len(event.players) <= MOST_SCORES else REPLAYS
    from_prior = runner.from_prior(fit.model, event, draws, seed)

    counts, scores = _replayed(from_prior.take(np.arange(REPLAYS)), schedule, event, rng)
    shares = counts.div(max(len(schedule), 1))
    prior = pd.DataFrame({"Draw rate": shares["Draws"], "White's score": shares["White wins"] + shares["Draws"] / 2})
    if event.format and not scores.empty:
        prior["Winning score"] = scores.max(axis=1)
        prior["Points from first to last"] = scores.max(axis=1) - scores.min(axis=1)
    tables, expectations = [_summary(prior).assign(check="prior")], Expectations(fit.model, event)
    if expectations.quantities:
        tables.append(_summary(expectations.under(from_prior, expectations.quantities)).assign(check="underlying"))
    if len(fitted):
        replays = pd.concat(_replayed(fit.take(np.arange(REPLAYS) * fit.size // REPLAYS), fitted, event, rng), axis=1)
        observed = pd.concat(_tallied(outcomes(fitted)[:, None], fitted, event), axis=1).to_numpy()[0]
        above = (np.sign(replays.to_numpy() - observed).mean(axis=0) + 1) / 2
        tables.append(_summary(replays).assign(check="posterior", observed=observed, p_above=above))
    columns = ["check", "statistic", "median", "lower_95", "upper_95", "observed", "p_above", "lower_90", "upper_90"]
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
    table = draws.quantile([0.5, 0.025, 0.975, 0.05, 0.95], interpolation="nearest").T
    return (
        table.set_axis(["median", "lower_95", "upper_95", "lower_90", "upper_90"], axis=1)
        .rename_axis("statistic")
        .reset_index()
    )
