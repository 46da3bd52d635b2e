"""Replay one event under one model, round by round."""

from dataclasses import replace
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from halfpoint.data.careers.estimates import read_estimates
from halfpoint.data.event import Event, with_background
from halfpoint.data.games import CHOSEN_AT_THE_BOARD, KNOWN_ONLY_AFTERWARDS, outcomes, played
from halfpoint.data.results import CHANCES
from halfpoint.data.rules import Rules, Scoring
from halfpoint.data.so_far.columns import with_standings
from halfpoint.inference import runner
from halfpoint.inference.fit import Fit
from halfpoint.inference.settings import FitSettings
from halfpoint.models.building.model import Model
from halfpoint.models.building.registry import find
from halfpoint.models.priors.families import Fixed
from halfpoint.models.priors.widths import centre
from halfpoint.studies.backtest.events import is_finished
from halfpoint.studies.shared.refitting import for_a_study
from halfpoint.studies.standings.function import standings
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.settings import SimSettings
from halfpoint.tournament.simulation.run import run_plan

BASELINES = ("constant", "ratings-only")


class Replay(TypedDict):
    games: list[dict[str, float]]  # each game's three chances, and its outcome
    winner: list[dict[str, float]]  # for each round
    players: list[dict[str, float]]  # for each round and player
    warned: int  # fits


def baselines(priors: Any, event: Event) -> list[Model]:
    """At the event's speed, and knowing no careers."""
    rates = Fixed(read_estimates().rates[event.speed])
    constant = find("base-rate").with_priors({"rates": rates, **priors.get("constant", {})})
    davidson = for_a_study(find("davidson").with_priors(priors.get("davidson")), with_background(event, careers="none"))
    centres = {name: centre(prior) for name, prior in davidson.priors.items()}
    return [
        replace(model, name=name)
        for model, name in zip((constant, replace(davidson, by_label={}).with_priors(centres)), BASELINES, strict=True)
    ]


def replay(model: Model, event: Event, fitting: FitSettings, simulating: SimSettings, by_rules: bool = False) -> Replay:
    """Events differ in their tie-breaks, so unless `by_rules`, the winner is judged on points alone."""
    on_points = format_of(event).stages is None and not by_rules
    event = _without_tiebreaks(event) if on_points else event
    final = standings(event).as_ranked.table
    won = final["points"] == final["points"].max() if on_points else final["rank"] == 1
    result = Replay(games=[], winner=[], players=[], warned=0)
    for number, games in played(event.games).groupby("round"):
        so_far = event.after_round(number - 1)
        fit = runner.run(for_a_study(model, so_far), so_far, fitting)
        result["warned"] += bool(fit.diagnostics["warnings"])
        chances = fit.chances(_as_listed(with_standings(so_far, fit.columns_read), games)).mean(axis=2)
        rows = zip(chances.tolist(), outcomes(games).tolist(), strict=True)
        result["games"] += [dict(zip(CHANCES, p, strict=True), outcome=outcome) for p, outcome in rows]
        if is_finished(event):
            loss, held = _against_the_finish(so_far, fit, simulating, final["points"], won)
            result["winner"].append({"winner_log_loss": loss})
            result["players"] += [{"coverage_95": float(each)} for each in held]
    return result


def _without_tiebreaks(event: Event) -> Event:
    lacks_armageddons = event.rules.scoring.armageddon and not (event.games["status"] == "armageddon").any()
    scoring = Scoring() if lacks_armageddons else event.rules.scoring
    return event.under(Rules(scoring=scoring, teams=event.rules.of_teams if event.has_matches else None))


def _against_the_finish(
    so_far: Event, fit: Fit, settings: SimSettings, points: pd.Series, won: pd.Series
) -> tuple[float, pd.Series]:
    """The log loss of the real winners, and whether each player's final score fell in their 95% interval."""
    plan, goals = format_of(so_far).plan(so_far, fit), list(settings.goals(so_far).values())
    tally, _ = run_plan(plan, goals, settings.sims, settings.seed, batches=1)
    seats = pd.Index(so_far.as_ranked.players).get_indexer(points.index)
    shares = (tally.places[seats, 0] + 0.5) / (tally.sims + len(seats) / 2)  # a winner never sampled is not impossible
    lower, upper = (bound[seats] / so_far.as_ranked.rules.scoring.per_point for bound in tally.interval())
    held = ((lower <= points) & (points <= upper))[seats >= 0]  # a late entrant was not forecast
    return -np.log(shares[won]).mean(), held


def _as_listed(so_far: Event, games: pd.DataFrame) -> pd.DataFrame:
    """The next round's games as they were listed beforehand, without a trace of how they went."""
    key = ["round", "white", "black"]
    pending = so_far.games.query("status == 'pending'").drop_duplicates(key)
    listed = games[key].merge(pending, on=key, how="left")
    if listed["status"].hasnans and so_far.phases:  # a later phase is not drawn until it begins
        return games.drop(columns=[*KNOWN_ONLY_AFTERWARDS, *CHOSEN_AT_THE_BOARD, "result"], errors="ignore").assign(
            status="pending"
        )
    return listed
