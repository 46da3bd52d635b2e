"""`halfpoint.check`: what the prior expects of an event, and whether the posterior can replay it."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import outcomes, played
from halfpoint.data.ledger import numbered
from halfpoint.data.load import Loadable
from halfpoint.display.document import Block, Heading, Table
from halfpoint.display.json_values import records
from halfpoint.display.plots import studies as plots
from halfpoint.display.plots.canvas import Axes
from halfpoint.inference import runner
from halfpoint.inference.fit import Fit
from halfpoint.inference.settings import SEED, FitSettings
from halfpoint.models import Model
from halfpoint.models.building.bound_model import structure_on
from halfpoint.models.building.registry import find
from halfpoint.studies.forecast.function import provenance_from
from halfpoint.studies.shared.arguments import DEFAULT_MODEL, event_for
from halfpoint.studies.shared.expectations import Expectations
from halfpoint.studies.shared.forecastable import hindsight
from halfpoint.studies.shared.replays import as_if_played, replays
from halfpoint.studies.shared.result import Study
from halfpoint.studies.shared.view import Plot, View
from halfpoint.system.notices import Notice
from halfpoint.system.provenance import Provenance

COLUMNS = ["check", "statistic", "median", "lower_95", "upper_95", "observed", "p_above", "lower_90", "upper_90"]
REPLAYS = 1000
PRIOR_DRAWS = 4000
MOST_SCORES = 200  # players; past that, single scores are not followed


@dataclass(frozen=True, eq=False, repr=False)
class Check(Study):
    """`table` has each statistic's median and 95% interval over simulated replays. The prior replays the whole
    schedule, and the posterior the games played, beside what was `observed`. `p_above` is the chance of a replay
    above that, counting a tie as half: near 0 or 1, the model can't reproduce it. Points are 1, ½, 0. The rows of
    `underlying` are the prior's rates themselves, without the luck of the games, which are what `elicit` sets."""

    kind: ClassVar[str] = "check"

    model: str
    table: pd.DataFrame
    _prior_draws: pd.DataFrame
    notices: tuple[Notice, ...]
    provenance: Provenance

    def plot_prior(self, ax: Axes = None) -> Axes:
        """The draw rates and spreads of final scores that the prior expects."""
        return plots.prior_predictive(self._prior_draws, ax)

    def plot_posterior(self, ax: Axes = None) -> Axes:
        """The outcome counts and the scores, against their replays."""
        return plots.posterior_predictive(self.table[self.table["check"] == "posterior"], ax)

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint check --json` prints."""
        return {"model": self.model, "rows": records(self.table), "notices": list(self.notices), "record": self.record}


def check(games: Loadable, fit: Fit | Model | str = DEFAULT_MODEL, *, seed: int = SEED) -> Check:
    """Run prior and posterior predictive checks. `fit` is a `Fit`, or a model to fit with the default settings."""
    model, rng = fit.model if isinstance(fit, Fit) else find(fit), np.random.default_rng(seed)
    event = event_for([model], games)
    if not isinstance(fit, Fit):
        fit = runner.warn(runner.run(model, event, FitSettings(seed=seed), cached=True))
    tables, prior_draws = _prior_checks(fit.model, event, seed, rng)
    if event.counts["played"]:
        tables.append(_posterior_check(fit, event, rng))
    table = pd.concat(tables, ignore_index=True).reindex(columns=COLUMNS)
    return Check(fit.model.name, table, prior_draws, event.notices, provenance_from(fit, event, replay_seed=seed))


def _prior_checks(
    model: Model, event: Event, seed: int, rng: np.random.Generator
) -> tuple[list[pd.DataFrame], pd.DataFrame]:
    """The summaries of the schedule's replays and of the underlying rates; and the replays' own statistics."""
    schedule = event if hindsight(model, event) else as_if_played(event, structure_on(model, event).needs)
    draws = PRIOR_DRAWS if len(event.players) <= MOST_SCORES else REPLAYS
    from_prior = runner.from_prior(model, event, draws, seed)
    counts, scores = _replayed(from_prior.take(np.arange(REPLAYS)), schedule, rng)
    shares = counts.div(max(len(played(schedule.games)), 1))
    prior = pd.DataFrame({"Draw rate": shares["Draws"], "White's score": shares["White wins"] + shares["Draws"] / 2})
    if event.format and not scores.empty:
        prior["Winning score"] = scores.max(axis=1)
        prior["Points from first to last"] = scores.max(axis=1) - scores.min(axis=1)
    tables, expectations = [_summary(prior).assign(check="prior")], Expectations(model, event)
    if expectations.quantities:
        tables.append(_summary(expectations.under(from_prior, expectations.quantities)).assign(check="underlying"))
    return tables, prior


def _posterior_check(fit: Fit, event: Event, rng: np.random.Generator) -> pd.DataFrame:
    games = played(event.games)
    replays = pd.concat(_replayed(fit.take(np.arange(REPLAYS) * fit.size // REPLAYS), event, rng), axis=1)
    observed = pd.concat(_tallied(outcomes(games)[:, None], games, event), axis=1).to_numpy()[0]
    above = (np.sign(replays.to_numpy() - observed).mean(axis=0) + 1) / 2
    return _summary(replays).assign(check="posterior", observed=observed, p_above=above)


def _replayed(fit: Fit, event: Event, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    totals = _tallied(np.empty((0, fit.size), int), event.games.head(0), event)
    for some, outcome in replays(event, fit, rng):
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


def check_document(check: Check) -> list[Block]:
    def cells(row: Any) -> tuple[str, ...]:
        show = "{:.0%}".format if row.statistic in ("Draw rate", "White's score") else "{:g}".format
        return row.statistic, show(row.median), f"{show(row.lower_95)} to {show(row.upper_95)}"

    prior, posterior = (list(check.table[check.table["check"] == kind].itertuples()) for kind in ("prior", "posterior"))
    blocks: list[Block] = [
        Heading(f"What the prior of {check.model} expects of these games"),
        Table(("Simulated", "Median", "95% interval"), list(map(cells, prior))),
    ]
    if not (rates := check.table[check.table["check"] == "underlying"]).empty:
        lines = [(r.statistic, f"{r.median:.1%}", f"{r.lower_90:.1%} to {r.upper_90:.1%}") for r in rates.itertuples()]
        blocks.append(Table(("Underlying, without luck", "Median", "90% interval"), lines, is_detail=bool(posterior)))
    if posterior:
        posterior[3:] = sorted(posterior[3:], key=lambda row: -abs(row.p_above - 0.5))  # the worst fitted players first
        rows = [(*cells(row), f"{row.observed:g}", f"{row.p_above:.2f}") for row in posterior]
        blocks += [
            Heading("The games played, replayed under the posterior"),
            Table(("Simulated", "Median", "95% interval", "Observed", "P(above)"), rows),
            "P(above) near 0 or 1 marks something that the model can't reproduce.",
        ]
    return blocks


VIEW = View[Check](
    check_document,
    {"prior": Plot(Check.plot_prior), "posterior": Plot(Check.plot_posterior)},
)
