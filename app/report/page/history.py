"""How the odds have moved, and how each round's odds compare with its results."""

from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.results import CHANCES, RESULTS
from halfpoint.data.squads import GAME_POINTS, in_points
from halfpoint.display.chances import percent
from halfpoint.display.document import Table
from halfpoint.display.page import Widget
from halfpoint.report.page.cast import Cast, Part, fold
from halfpoint.report.page.top import status_of
from halfpoint.report.stakes import result_words
from halfpoint.results.story import History
from halfpoint.system.errors import plural
from halfpoint.tournament.forecast import Forecast

MOST_TICKS = 8
LEAST_DRAWN = 0.002


def leaders_in(history: History, forecast: Forecast) -> list[str]:
    """Today's, and then those of any earlier round."""
    peaks = history.odds.groupby("player")["p"].max().sort_values(ascending=False, kind="stable")
    return [*forecast.table.index[:10], *(name for name in peaks.index if name in forecast.table.index)]


def timeline(history: History, forecast: Forecast, cast: Cast) -> list[Part]:
    chances, statuses, sims = (
        history.odds.pivot(index="player", columns="after_round", values=name).reindex(forecast.table.index)
        for name in ("p", "status", "sims")
    )
    chances = chances.sort_values(chances.columns[-1], ascending=False, kind="stable")
    if not forecast.real_event:
        statuses[statuses.columns[-1]] = [status_of(forecast, name) for name in statuses.index]
    settled = statuses.where(statuses.isin(["clinched", "eliminated"])).ffill(axis=1)
    words = forecast.goal.short_statuses
    step = next(step for step in (0.02, 0.05, 0.1, 0.25) if 4 * step >= min(chances.max(axis=None), 1))
    across = np.linspace(0, 100, chances.shape[1])

    def row(name: str) -> dict[str, Any]:
        own = chances.loc[name]
        cells = zip(own, settled.loc[name], sims.loc[name], strict=True)
        points = " ".join(f"{x:.1f},{100 - 25 * p / step:.1f}" for x, p in zip(across, own, strict=True) if p >= 0)
        return {
            "key": name,
            "name": cast.name(name),
            "colour": cast.colour(name),
            "faint": name not in cast.colours,
            "points": points if name in cast.colours or own.max() >= LEAST_DRAWN else "",
            "chances": own.fillna(-1).round(5).tolist(),
            "texts": [words.get(status) or percent(p, count) for p, status, count in cells],
        }

    rows, steps = list(map(row, chances.index)), _steps(list(chances.columns), across, forecast)
    ticks = [{"at": 25 * level, "text": f"{level * step:.0%}"} for level in range(5)]
    description = f"A line for each {forecast.event.shape.side}'s chance of {forecast.goal.words}, round by round"
    header = (forecast.event.shape.side.capitalize(), *(each["short"] for each in steps))
    error = 100 / np.sqrt(history.odds["sims"].min())
    return [
        Widget("timeline", {"rows": rows, "steps": steps, "ticks": ticks, "description": description}),
        "Point at the chart, or move the slider, for each round's odds. Each uses only what was known then, and is "
        f"good to about ±{max(error, 1):.0f}." + (" An assumed result is not in them." if forecast.real_event else ""),
        fold(
            "The odds after every round, as a table", [Table(header, [(each["name"], *each["texts"]) for each in rows])]
        ),
    ]


def _steps(rounds: list[int], across: np.ndarray, forecast: Forecast) -> list[dict[str, Any]]:
    steps = [
        {
            "at": round(at, 1),
            "short": str(number or "Start"),
            "name": f"After round {number}" if number else "At the start",
        }
        for number, at in zip(rounds, across, strict=True)
    ]
    if forecast.round_begun != forecast.after_round:
        steps[-1] |= {"short": "Now", "name": f"During round {forecast.round_begun}"}
    if forecast.games["by_hand"].any():
        steps[-1] |= {"short": "Now", "name": "Now, with games set by hand"}
    every = -(-len(steps) // MOST_TICKS)
    return [step | {"tick": "" if (len(steps) - 1 - at) % every else step["short"]} for at, step in enumerate(steps)]


def said_against_happened(said: pd.DataFrame, forecast: Forecast, cast: Cast) -> list[Part]:
    encounter = forecast.event.shape.encounter
    given = said[CHANCES].to_numpy(float)[np.arange(len(said)), said["outcome"].to_numpy(int)]
    said = said.assign(given=given, loss=-np.log(given.clip(1e-12)), baseline=-np.log(said["constant"]))
    by_round = said.groupby("round").agg(count=("loss", "size"), loss=("loss", "sum"), baseline=("baseline", "sum"))
    lead = (by_round["baseline"] - by_round["loss"]).cumsum()
    scores = [
        (str(number), f"{row.loss / row['count']:.3f}", f"{row.baseline / row['count']:.3f}", f"{lead[number]:+.2f}")
        for number, row in by_round.iterrows()
    ]
    ours, theirs = np.exp(-said[["loss", "baseline"]].mean())
    is_clear = abs(lead.iloc[-1]) > 2 * (said["loss"] - said["baseline"]).std() * len(said) ** 0.5
    constant = "Playing every board at" if forecast.event.has_matches else "Giving every game"
    verdict = (
        f"Over {plural(len(said), encounter)}, what happened had typically been given {percent(ours)}. {constant} "
        f"the usual rates of elite chess would have made that {percent(theirs)}. "
        + (f"So the model is {'ahead' if ours > theirs else 'behind'}." if is_clear else "Luck could explain that gap.")
    )
    rounds = [
        fold(f"Round {number}", _round(own, forecast, cast), open=number == by_round.index[-1] and len(own) <= 8)
        for number, own in said.groupby("round")
    ]
    key = f"Each score is the mean log loss of a {encounter}, so lower is better. The lead is the model's, in all."
    return [verdict, Table(("Round", "The model", "Constant rates", "Running lead"), scores), key, *rounds[::-1]]


def _round(said: pd.DataFrame, forecast: Forecast, cast: Cast) -> list[Part]:
    rows, shades = [], []
    for game in said.to_dict("records"):
        is_a_match = forecast.event.has_matches
        result = "-".join(in_points(game[name]) for name in GAME_POINTS) if is_a_match else RESULTS[game["outcome"]]
        chances = [f"{'✓ ' if at == game['outcome'] else ''}{game[name]:.0%}" for at, name in enumerate(CHANCES)]
        rows.append((f"{cast.name(game['white'])} - {cast.name(game['black'])}", result.replace("1/2", "½"), *chances))
        shades.append([0, 0, *(0.45 * (at == game["outcome"]) for at in range(3))])
    return [
        Table((forecast.event.shape.encounter.capitalize(), "Result", *result_words(forecast)), rows, shades=shades)
    ]
