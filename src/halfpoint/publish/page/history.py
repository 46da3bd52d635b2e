"""How the odds have moved, and how each round's odds compare with its results."""

import numpy as np
import pandas as pd

from halfpoint.data.games import SIDES
from halfpoint.data.results import CHANCES, RESULTS
from halfpoint.data.squads import GAME_POINTS, in_points
from halfpoint.display.chances import percent
from halfpoint.display.chart import Step, as_table, chart
from halfpoint.display.document import Heading, Table
from halfpoint.display.legend import Legend
from halfpoint.display.page import Part, fold
from halfpoint.publish.page.past_rounds import PastRounds
from halfpoint.publish.page.said import chance_given, said_and_happened
from halfpoint.publish.page.wording import in_a_sentence, round_name
from halfpoint.studies.forecast.games_view import result_words
from halfpoint.studies.forecast.result import Forecast
from halfpoint.tournament.goals.goal import status_words

MOST_IN_DETAIL = 150  # players; of the rest a page has only where they stand, so that it stays small


def in_detail(forecast: Forecast) -> pd.Index:
    return forecast.table.index[:MOST_IN_DETAIL] if not forecast.event.has_matches else forecast.table.index


def leaders_in(past: PastRounds, forecast: Forecast) -> list[str]:
    """Today's, and then those of any earlier round."""
    peaks = past.odds.groupby("player")["p"].max().sort_values(ascending=False, kind="stable")
    return [*forecast.table.index[:10], *(name for name in peaks.index if name in forecast.table.index)]


def timeline(past: PastRounds, forecast: Forecast, legend: Legend) -> list[Part]:
    chances, statuses, sims = (
        past.odds.pivot(index="player", columns="after_round", values=name).reindex(forecast.table.index)
        for name in ("p", "status", "sims")
    )
    chances = chances[chances.index.isin(in_detail(forecast)) | (chances.max(axis=1) >= 0.01)]
    chances = chances.sort_values(chances.columns[-1], ascending=False, kind="stable")
    if not forecast.real_event:
        statuses[statuses.columns[-1]] = [forecast.status_of(name) for name in statuses.index]
    statuses, sims = statuses.loc[chances.index], sims.loc[chances.index]
    settled = statuses.where(statuses.isin(list(forecast.goal.short_statuses))).ffill(axis=1)
    words, side = status_words(forecast.goal), forecast.event.shape.side
    refitted = set(past.odds["after_round"][past.odds["is_refitted"]])
    is_mixed = 0 < len(refitted) < len(chances.columns) - 1
    steps = _steps(list(chances), forecast, refitted, is_mixed)
    texts = pd.DataFrame(
        {
            number: [
                words.get(status) or percent(p, count)
                for status, p, count in zip(settled[number], own, sims[number], strict=True)
            ]
            for number, own in chances.items()
        },
        chances.index,
    )
    error = max(100 / np.sqrt(past.odds["sims"].min()), 1)
    afterwards = f"worked out afterwards, from only what was known then, and are good to about ±{error:.0f}%."
    origin = (
        f"Those marked * were not published at the time. They were {afterwards}"
        if is_mixed
        else f"Past odds were {afterwards}"
    )
    return [
        chart(chances, texts, steps, legend, side, forecast.goal.words),
        "Point at the chart, or move the slider, for each round's odds. "
        + (origin if refitted else "They are the odds that we published at the time.")
        + (" An assumed result is not in them." if forecast.real_event else ""),
        fold("The odds after every round, as a table", [as_table(texts.rename(index=legend.name), steps, side)]),
    ]


def _steps(rounds: list[int], forecast: Forecast, refitted: set[int], is_marked: bool) -> list[Step]:
    event, steps = forecast.as_played, []
    for number in rounds:
        step = Step(str(number), f"After {in_a_sentence(event, number)}") if number else Step.after(0)
        steps.append(Step(f"{step.short}*", f"{step.name} *") if is_marked and number in refitted else step)
    if forecast.round_begun != forecast.after_round:
        steps[-1] = Step("Now", f"During {in_a_sentence(event, rounds[-1])}")
    if forecast.games["by_hand"].any():
        steps[-1] = Step("Now", "Now, with games set by hand")
    return steps


def odds_against_results(game_odds: pd.DataFrame, forecast: Forecast, legend: Legend) -> list[Part]:
    event, is_refitted = forecast.as_played, game_odds["is_refitted"].astype(bool)
    names = {number: round_name(event, number) for number in game_odds["round"].unique()}
    origin = "These are the chances that we published before each round."
    if is_refitted.all():
        origin = "These chances were worked out afterwards, from only what was known before each round."
    elif is_refitted.any():
        origin += " Those of a round marked * were worked out afterwards, from only what was known before it."
        names |= {number: f"{names[number]} *" for number in game_odds["round"][is_refitted].unique()}
    in_words = game_odds.assign(
        when=game_odds["round"].map(names), **{side: game_odds[side].map(legend.name) for side in SIDES}
    )
    left_out = forecast.table.index.difference(in_detail(forecast))
    listed = game_odds[~game_odds[list(SIDES)].isin(set(left_out)).all(axis=1)]
    rounds = [fold(names[number], _round(own, forecast, legend)) for number, own in listed.groupby("round")]
    heading = "Round by round" + f", for the leading {MOST_IN_DETAIL}" * (len(listed) < len(game_odds))
    summary = said_and_happened(in_words, event.shape.encounter, event.shape.side)
    return [origin, *summary, Heading(heading), *rounds[::-1]]


def log_losses(game_odds: pd.DataFrame, forecast: Forecast) -> list[Part]:
    """For the part on how the odds are made."""
    losses = game_odds.assign(
        loss=-np.log(chance_given(game_odds).clip(1e-12)), baseline=-np.log(game_odds["constant"])
    )
    by_round = losses.groupby("round").agg(count=("loss", "size"), loss=("loss", "sum"), baseline=("baseline", "sum"))
    lead = (by_round["baseline"] - by_round["loss"]).cumsum()
    scores = [
        (str(number), f"{row.loss / row['count']:.3f}", f"{row.baseline / row['count']:.3f}", f"{lead[number]:+.2f}")
        for number, row in by_round.iterrows()
    ]
    is_clear = abs(lead.iloc[-1]) > 2 * (losses["loss"] - losses["baseline"]).std() * len(losses) ** 0.5
    verdict = (
        f"The model is {'ahead' if lead.iloc[-1] > 0 else 'behind'}." if is_clear else "Luck could explain the gap."
    )
    key = (
        f"Each score is the mean log loss of a {forecast.event.shape.encounter}, so lower is better. Constant rates "
        f"are the usual ones of elite chess. The running lead adds up the difference so far. {verdict}"
    )
    return [Table(("Round", "The model", "Constant rates", "Running lead"), scores), key]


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
