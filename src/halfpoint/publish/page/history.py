"""How the odds have moved, and how each round's odds compare with its results."""

import numpy as np
import pandas as pd

from halfpoint.data.results import CHANCES, RESULTS
from halfpoint.data.squads import GAME_POINTS, in_points
from halfpoint.display.chances import percent
from halfpoint.display.chart import Step, as_table, chart
from halfpoint.display.document import Table
from halfpoint.display.legend import Legend
from halfpoint.display.page import Part, fold
from halfpoint.publish.page.past_rounds import PastRounds
from halfpoint.studies.forecast.games_view import result_words
from halfpoint.studies.forecast.result import Forecast
from halfpoint.system.errors import plural


def leaders_in(past: PastRounds, forecast: Forecast) -> list[str]:
    """Today's, and then those of any earlier round."""
    peaks = past.odds.groupby("player")["p"].max().sort_values(ascending=False, kind="stable")
    return [*forecast.table.index[:10], *(name for name in peaks.index if name in forecast.table.index)]


def timeline(past: PastRounds, forecast: Forecast, legend: Legend) -> list[Part]:
    chances, statuses, sims = (
        past.odds.pivot(index="player", columns="after_round", values=name).reindex(forecast.table.index)
        for name in ("p", "status", "sims")
    )
    chances = chances.sort_values(chances.columns[-1], ascending=False, kind="stable")
    if not forecast.real_event:
        statuses[statuses.columns[-1]] = [forecast.status_of(name) for name in statuses.index]
    settled = statuses.where(statuses.isin(list(forecast.goal.short_statuses))).ffill(axis=1)
    words, side, steps = forecast.goal.short_statuses, forecast.event.shape.side, _steps(list(chances), forecast)
    texts = pd.DataFrame(
        {
            number: [
                words.get(settled.at[name, number]) or percent(p, sims.at[name, number]) for name, p in own.items()
            ]
            for number, own in chances.items()
        },
        chances.index,
    )
    error = 100 / np.sqrt(past.odds["sims"].min())
    return [
        chart(chances, texts, steps, legend, side, forecast.goal.words),
        "Point at the chart, or move the slider, for each round's odds. Each uses only what was known then, and is "
        f"good to about ±{max(error, 1):.0f}%." + (" An assumed result is not in them." if forecast.real_event else ""),
        fold("The odds after every round, as a table", [as_table(texts.rename(index=legend.name), steps, side)]),
    ]


def _steps(rounds: list[int], forecast: Forecast) -> list[Step]:
    steps = list(map(Step.after, rounds))
    if forecast.round_begun != forecast.after_round:
        steps[-1] = Step.during(forecast.round_begun)
    if forecast.games["by_hand"].any():
        steps[-1] = Step("Now", "Now, with games set by hand")
    return steps


def odds_against_results(game_odds: pd.DataFrame, forecast: Forecast, legend: Legend) -> list[Part]:
    encounter = forecast.event.shape.encounter
    given = game_odds[CHANCES].to_numpy(float)[np.arange(len(game_odds)), game_odds["outcome"].to_numpy(int)]
    game_odds = game_odds.assign(given=given, loss=-np.log(given.clip(1e-12)), baseline=-np.log(game_odds["constant"]))
    by_round = game_odds.groupby("round").agg(
        count=("loss", "size"), loss=("loss", "sum"), baseline=("baseline", "sum")
    )
    lead = (by_round["baseline"] - by_round["loss"]).cumsum()
    scores = [
        (str(number), f"{row.loss / row['count']:.3f}", f"{row.baseline / row['count']:.3f}", f"{lead[number]:+.2f}")
        for number, row in by_round.iterrows()
    ]
    ours, theirs = np.exp(-game_odds[["loss", "baseline"]].mean())
    is_clear = abs(lead.iloc[-1]) > 2 * (game_odds["loss"] - game_odds["baseline"]).std() * len(game_odds) ** 0.5
    constant = "Playing every board at" if forecast.event.has_matches else "Giving every game"
    verdict = (
        f"Over {plural(len(game_odds), encounter)}, the model gave the actual result {percent(ours)} on average. "
        f"{constant} the usual rates of elite chess would have made that {percent(theirs)}. "
        + (f"So the model is {'ahead' if ours > theirs else 'behind'}." if is_clear else "Luck could explain that gap.")
    )
    rounds = [
        fold(f"Round {number}", _round(own, forecast, legend), open=number == by_round.index[-1] and len(own) <= 8)
        for number, own in game_odds.groupby("round")
    ]
    key = (
        f"Those averages are geometric. Each score is the mean log loss of a {encounter}, so lower is better. "
        "The running lead adds up the difference so far, and is above zero when the model is ahead."
    )
    return [verdict, Table(("Round", "The model", "Constant rates", "Running lead"), scores), key, *rounds[::-1]]


def _round(game_odds: pd.DataFrame, forecast: Forecast, legend: Legend) -> list[Part]:
    rows, shades = [], []
    for game in game_odds.to_dict("records"):
        is_a_match = forecast.event.has_matches
        result = "-".join(in_points(game[name]) for name in GAME_POINTS) if is_a_match else RESULTS[game["outcome"]]
        chances = [f"{'✓ ' if at == game['outcome'] else ''}{game[name]:.0%}" for at, name in enumerate(CHANCES)]
        rows.append(
            (f"{legend.name(game['white'])} - {legend.name(game['black'])}", result.replace("1/2", "½"), *chances)
        )
        shades.append([0, 0, *(0.45 * (at == game["outcome"]) for at in range(3))])
    return [
        Table((forecast.event.shape.encounter.capitalize(), "Result", *result_words(forecast)), rows, shades=shades)
    ]
