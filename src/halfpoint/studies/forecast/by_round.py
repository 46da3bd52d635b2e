"""Fit and forecast afresh at several moments of an event, for a timeline."""

from collections.abc import Sequence
from typing import Any, TypedDict

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.results import CHANCES
from halfpoint.display.json_values import records
from halfpoint.inference import runner
from halfpoint.inference.settings import FitSettings
from halfpoint.models.building.model import Model
from halfpoint.studies.forecast.in_play.boards import following_the_boards
from halfpoint.studies.forecast.summary import in_order_of, played_out
from halfpoint.studies.shared.refitting import for_a_study
from halfpoint.studies.shared.tasks import Task, Workers, run_tasks
from halfpoint.tournament.goals.stakes import GAME
from halfpoint.tournament.settings import SimSettings


class RoundOdds(TypedDict):
    players: list[dict[str, Any]]  # points, and the chance and the status of each goal
    games: list[dict[str, Any]]  # the chances in each game of the next round
    warnings: list[str]


def odds_at(
    moments: Sequence[Event], model: Model, fitting: FitSettings, simulating: SimSettings, workers: Workers
) -> list[RoundOdds]:
    tasks = [Task(_odds, for_a_study(model, moment), moment, (fitting, simulating)) for moment in moments]
    return run_tasks(tasks, "Replaying rounds", workers)


def by_round(results: Sequence[RoundOdds]) -> pd.DataFrame:
    """A row for each round and player, from the odds on the eve and after each round."""
    return pd.DataFrame([{"after_round": at, **row} for at, each in enumerate(results) for row in each["players"]])


def _odds(model: Model, event: Event, fitting: FitSettings, simulating: SimSettings) -> RoundOdds:
    fit = runner.run(model, event, fitting)
    forecast = played_out(event, following_the_boards(fit, event), simulating)
    of_goals = [name for goal in forecast.goals for name in (goal.chance, f"{goal.chance}_se", goal.status)]
    by_title = in_order_of(forecast.goals[0], forecast.table, forecast.ranks, event)
    players = by_title[["points", "expected_points", *of_goals]].rename_axis("player").reset_index()
    games = forecast.pairings[(forecast.pairings["round"] == event.reached + 1).fillna(False)]
    return RoundOdds(
        players=records(players), games=records(games[[*GAME, *CHANCES]]), warnings=fit.diagnostics["warnings"]
    )
