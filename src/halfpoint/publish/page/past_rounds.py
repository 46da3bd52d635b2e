"""The odds before each past round: as they were published, or else from a model that is fitted again."""

from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from halfpoint.data.careers.estimates import read_estimates
from halfpoint.data.event import Event
from halfpoint.data.formats import table as data_formats
from halfpoint.data.games import games_digest, in_round_order, outcomes, played
from halfpoint.data.results import CHANCES
from halfpoint.display.json_values import records
from halfpoint.inference import runner
from halfpoint.inference.backends.routes import announce_once
from halfpoint.inference.fit import Fit
from halfpoint.inference.settings import FitSettings
from halfpoint.models.building.model import Model
from halfpoint.publish.ledger import Published
from halfpoint.studies.forecast.previous import refit_roughly, rough_settings, sims_for_change
from halfpoint.studies.forecast.result import Forecast
from halfpoint.studies.shared.forecastable import check_own_columns, pairs_in_simulations
from halfpoint.studies.shared.refitting import for_a_study, with_labels_resolved
from halfpoint.studies.shared.tasks import Task, Workers, run_tasks
from halfpoint.system.errors import InputError
from halfpoint.tournament.settings import SimSettings
from halfpoint.tournament.simulate import chances_of_goals, check_playable, next_round

CHARTED_SIMS = {False: 20_000, True: 1_000}  # by whether each round has to be paired
_GAME = ["round", "white", "black", "meeting"]
_ODDS = ["after_round", "player", "p", "status", "sims", "is_refitted"]

_last_of: WeakKeyDictionary[Fit, tuple[object, pd.DataFrame, pd.DataFrame]] = WeakKeyDictionary()  # for --watch


@dataclass(frozen=True, eq=False)
class PastRounds:
    """The odds before each round so far. What `is_refitted` was worked out afterwards, and not published."""

    odds: pd.DataFrame  # `after_round`, `player`, and the goal's chance `p`, its `status` and the `sims` behind it
    game_odds: pd.DataFrame  # each finished game's `round`, players, chances and `outcome`, and its `constant` chance


def past_rounds_of(forecast: Forecast, published: Published | None) -> PastRounds | None:
    """None if nothing was published, and the rounds can't be replayed."""
    event, latest, goal = forecast.as_played, forecast.round_begun, forecast.goal
    if not latest or played(event.games)["round"].hasnans:
        return None
    real = "_before" if forecast.real_event else ""
    now = forecast.table.rename_axis("player")[[goal.chance + real, goal.status + real]].set_axis(
        ["p", "status"], axis=1
    )
    odds, games = [now.reset_index().assign(after_round=latest, sims=forecast.sims, is_refitted=False)], []
    if published:
        odds.append(published.of(goal).query("after_round < @latest").assign(is_refitted=False))
        games.append(published.games.assign(is_refitted=False))
    if isinstance(forecast.odds, Fit):
        charted, priced = set(pd.concat(odds)["after_round"]), set(published.games["round"] if published else ())
        try:
            refitted_odds, refitted_games = _refitted(forecast, forecast.odds, charted, priced)
            odds.append(refitted_odds.assign(is_refitted=True))
            games.append(refitted_games.assign(is_refitted=True))
        except InputError as error:  # the forecast itself stands
            announce_once(f"Notice: The page can't work out the odds of past rounds. {error}")
    by_round = pd.concat(filter(len, odds), ignore_index=True).reindex(columns=_ODDS)
    if by_round["after_round"].nunique() < 2:
        return None
    return PastRounds(by_round, against_results(pd.concat([*filter(len, games)] or [pd.DataFrame()]), event))


def _refitted(forecast: Forecast, fit: Fit, charted: set[int], priced: set[int]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The odds after each round that is not `charted`, and the chances in the games of each that is not `priced`."""
    event, goal, latest = forecast.as_played, forecast.goal, forecast.round_begun or 0
    odds, eve = [], min(latest - 1, event.reached)
    if (previous := f"{goal.chance}_previous") in forecast.table and latest - 1 not in charted:
        before = forecast.table[previous].dropna().rename("p").rename_axis("player").reset_index()
        odds.append(before.assign(after_round=latest - 1, sims=sims_for_change(event, forecast.sims)))
        charted = {*charted, latest - 1}
    to_chart = [number for number in range(eve + 1) if number not in charted]
    to_price = [number for number in range(eve + 1) if number + 1 not in priced]
    sims = min(forecast.sims, CHARTED_SIMS[any(map(_is_paired, event.tables))])
    settings, then = replace(forecast.settings, sims=sims, seed=fit.seed), event.after_round(eve)
    key = (games_digest(then.games), then.as_read.seeding, then.rules, then.shape, to_chart, to_price, settings)
    if _last_of.get(fit, (None,))[0] != key:
        _last_of[fit] = key, *_replayed(fit, event, to_chart, to_price, settings)
    replayed, games = _last_of[fit][1:]
    if len(replayed):
        odds.append(replayed.assign(sims=sims))
    return pd.concat(odds or [pd.DataFrame()]), games


def _is_paired(table: Event) -> bool:
    return data_formats.format_of(table.shape).paired_by_results


def _replayed(
    fit: Fit, event: Event, to_chart: list[int], to_price: list[int], settings: SimSettings
) -> tuple[pd.DataFrame, pd.DataFrame]:
    moments, results = {number: event.after_round(number) for number in {*to_chart, *to_price}}, {}
    if to_chart:
        model = with_labels_resolved(fit.model, [moments[to_chart[-1]]])
        check_own_columns(model, moments[to_chart[-1]], simulated=pairs_in_simulations(event))
        tasks = [
            Task(_rough_odds, for_a_study(model, moments[number]), moments[number], (rough_settings(fit), settings))
            for number in to_chart
        ]
        results = dict(zip(to_chart, run_tasks(tasks, "Replaying rounds", Workers()), strict=True))
    games = [pd.DataFrame()]
    for number in to_price:
        if number in results:
            games.append(pd.DataFrame(results[number]["games"]))
        else:
            check_playable(moments[number])
            games.append(next_round(moments[number], refit_roughly(fit, moments[number])))
    odds = [{"after_round": number, **row} for number, each in results.items() for row in each["players"]]
    return pd.DataFrame(odds), pd.concat(games, ignore_index=True)


def _rough_odds(model: Model, event: Event, fitting: FitSettings, simulating: SimSettings) -> dict[str, Any]:
    """Only what the chart needs. It has no use for errors, so two batches will do."""
    check_playable(event)
    fit, goal = runner.run(model, event, fitting), simulating.chosen(event)
    chances = chances_of_goals(event, fit, simulating, batches=2)[goal.chance]
    statuses, _ = goal.prospects(event)
    players = [
        {"player": name, "p": chances[name], "status": own}
        for name, own in zip(event.as_ranked.players, statuses, strict=True)
    ]
    return {"players": players, "games": records(next_round(event, fit))}


def against_results(game_odds: pd.DataFrame, event: Event) -> pd.DataFrame:
    """Those of the games that have since been played, with their outcomes."""

    def numbered(games: pd.DataFrame) -> pd.DataFrame:
        return games.astype({"round": int, "white": "str", "black": "str"}).assign(
            meeting=games.groupby(_GAME[:3]).cumcount()
        )

    results = played(event.as_ranked.games).dropna(subset="round")
    results = (
        numbered(results).assign(outcome=outcomes(results)).filter([*_GAME, "outcome", "white_halves", "black_halves"])
    )
    game_odds = game_odds.reindex(columns=[*_GAME[:3], *CHANCES, "is_refitted"]).reset_index(drop=True)
    both = in_round_order(numbered(game_odds).merge(results, on=_GAME))
    return both.assign(constant=_constant_rates(event)[both["outcome"].to_numpy(int)])


def _constant_rates(event: Event) -> np.ndarray:
    """Those of the backtest's baseline; and for a match between teams, of so many such games."""
    rates, by_lead = np.array(read_estimates().rates[event.speed]), np.ones(1)
    for colour in event.shape.colours or "W":
        by_lead = np.convolve(by_lead, rates if colour == "W" else rates[::-1])
    level = len(by_lead) // 2
    return np.array([by_lead[:level].sum(), by_lead[level], by_lead[level + 1 :].sum()])
