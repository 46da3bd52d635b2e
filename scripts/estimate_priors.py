"""Estimate the default priors of `davidson` and `ordered` from an archive, and print them as TOML.

    python scripts/estimate_priors.py ARCHIVE [--until YEAR] > data/careers/estimates.toml

First come the settings that turn games into careers, by how well each year's styles foretell the next year's draws.
Then, for each model and speed, come the numbers that make the last eleven years' events most likely, under the model's
own function. A player has a form and a style in each event, around what their age and career said before it, and each
event has a draw level. The draw rate may drift with the years, and is given for the last. A shared prior's width
joins the estimate's error to how much events differ.
"""

import argparse
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from archive import periods_in, rated_games
from marginal import Events, most_likely, spread_between_events
from scipy.optimize import minimize

import halfpoint as hp
from halfpoint.data.careers import building
from halfpoint.data.careers.estimates import SHARED, CareerSettings, Curve, is_wide
from halfpoint.data.careers.matching import matched
from halfpoint.data.careers.table import as_of, checked
from halfpoint.data.games import SIDES, outcomes, seats
from halfpoint.data.results import DRAW, RESULTS
from halfpoint.data.speeds import CLASSICAL, SPEEDS

YEARS = 11
ELITE = 2650  # the mean rating of the games from which a backtest's constant rates come
START = {"drift": 0, "event": 0.2, "form": 40, "wide_form": 50, "own_style": 0.2, "style_carry": 1, "form_carry": 1}
UNITS = {"slope": 0.05, "white_edge": 5, "draws": 0.1, "level": 0.02, "mismatch": 0.1, "drift": 0.02, "youth": 1}
UNITS |= {
    "ageing": 1,
    "event": 0.05,
    "form": 5,
    "wide_form": 5,
    "own_style": 0.05,
    "style_carry": 0.1,
    "form_carry": 0.2,
}
WIDTHS, CARRIED = ("event", "form", "wide_form", "own_style"), ("style_carry", "form_carry")


def ratings_alone(games: pd.DataFrame) -> Curve:
    white, black, happened = games["white_elo"].to_numpy(), games["black_elo"].to_numpy(), outcomes(games)
    units = np.array([1, 50, 1, 0.2, 1])

    def log_loss(numbers: np.ndarray) -> float:
        chances = Curve(*numbers * units).chances(white - black, (white + black) / 2)
        return float(-np.log(chances[happened, np.arange(len(games))]).mean())

    return Curve(*minimize(log_loss, np.ones(5), method="L-BFGS-B", tol=1e-10).x * units)


def career_settings(periods: list[building.Period], curve: Curve, years: range) -> CareerSettings:
    """The half-life and the spread under which styles best foretell draws. Age is left for the fit."""

    def log_loss(logs: np.ndarray) -> float:
        total, style = 0.0, pd.Series([], dtype=float)
        for period, styles in building.styles_after(periods, CareerSettings(curve, *np.exp(logs), 0, 0)):
            games = period.games
            if games["day"].iloc[0].year in years:
                white, black = (games[f"{side}_rating"].to_numpy() for side in SIDES)
                both = sum(style.reindex(games[side], fill_value=0).to_numpy() for side in SIDES)
                drawn = curve.chances(white - black, (white + black) / 2, both)[1]
                total -= np.log(np.where(games["result"] == DRAW, drawn, 1 - drawn)).sum()
            style = styles["style"]
        return total

    best = minimize(log_loss, np.log([4, 0.4]), method="Nelder-Mead", options={"xatol": 0.01, "fatol": 0.01})
    return CareerSettings(curve, *np.exp(best.x).round(2), youth=0, ageing=0)


def with_careers(games: pd.DataFrame, table: pd.DataFrame, settings: CareerSettings) -> pd.DataFrame:
    """With each side's `career` and its `width` as an event would get them, and whether the field is `wide`."""
    parts = []
    for day, events in games.groupby("first_day"):
        rows = as_of(table, day, settings)
        for _, event in events.groupby("event_id"):
            players = (
                seats(event, own=["id", "elo"]).groupby("name").agg(fide_id=("id", "first"), rating=("elo", "median"))
            )
            careers = matched(players.fillna("").assign(id_is_fides=True), rows)
            columns = {"wide": float(is_wide(players["rating"].to_numpy()))}
            for side in SIDES:
                columns[f"{side}_career"] = event[side].map(careers["style"]).fillna(0)
                columns[f"{side}_width"] = event[side].map(careers["style_sigma"]).fillna(settings.spread)
            parts.append(event.assign(**columns))
    return pd.concat(parts, ignore_index=True)


def with_ages_and_years(games: pd.DataFrame, settings: CareerSettings) -> pd.DataFrame:
    columns = {"years_on": games["year"] - games["year"].max()}
    for side in SIDES:
        age = games[f"{side}_age"].fillna(30)
        columns[f"{side}_youth"] = replace(settings, youth=1, ageing=0).form_at(age)
        columns[f"{side}_ageing"] = replace(settings, youth=0, ageing=1).form_at(age)
    return games.assign(**columns)


def fitted(model: str, games: pd.DataFrame, settings: CareerSettings) -> pd.DataFrame:
    """The first fit learns what age is worth, and the others how much of that they carry over."""
    start = asdict(ratings_alone(games)) | {"youth": settings.youth, "ageing": settings.ageing} | START
    held = ("youth", "ageing") if settings.youth else ("form_carry",)
    events = Events(games, model)
    table = most_likely(events, start, {name: unit for name, unit in UNITS.items() if name not in held})
    table = table.reindex(list(UNITS)).fillna({"mean": start, "sd": 0})

    # A new event's own value is uncertain by more than the average of all events' is. For `draws`, that is `event`.
    between = spread_between_events(events, table["mean"], {name: UNITS[name] for name in SHARED if name != "draws"})
    table.loc[between.index, "sd"] = np.hypot(table["sd"][between.index], between)
    table.loc["wide_form", "mean"] = table["mean"][["form", "wide_form"]].abs().max()
    return table


def as_toml(title: str, values: dict[str, Any]) -> str:
    def text(value: Any) -> str:
        return f"[{', '.join(map(text, value))}]" if np.ndim(value) else f"{float(f'{value:.3g}'):g}"

    return "\n".join([f"\n[{title}]", *(f"{name} = {text(value)}" for name, value in values.items())])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--until", type=int, default=9999, help="the last year to use")
    parser.add_argument("--model", action="append", help="davidson must come first")
    parser.add_argument("--as-priors", action="store_true", help="print the shared classical ones, for --priors")
    arguments = parser.parse_args()

    games = rated_games(arguments.archive).query("year <= @arguments.until and is_fair and speed != 'online'")
    years = range(games["year"].max() - YEARS + 1, games["year"].max() + 1)
    games = games[games["year"].isin(years)]
    periods = [period for period in periods_in(arguments.archive) if period.games["day"].iloc[0].year <= years[-1]]
    settings = career_settings(periods, ratings_alone(games[games["speed"] == CLASSICAL]), years)
    games = with_careers(games, checked(building.table_of(periods, settings), "The careers"), settings)
    games = with_ages_and_years(games, settings)

    print(f"# From {len(games):,} games in {games['event_id'].nunique():,} events, {years[0]} to {years[-1]}.")
    for name, speed in product(
        arguments.model or ("davidson", "ordered"), SPEEDS[: 1 if arguments.as_priors else None]
    ):
        table = fitted(name, games[games["speed"] == speed], settings)
        if not settings.youth:
            settings = replace(settings, youth=table["mean"]["youth"], ageing=table["mean"]["ageing"])
        print(as_priors(name, table) if arguments.as_priors else as_defaults(f"{name}.{speed}", table), flush=True)
    if not arguments.as_priors:
        careers, elite = asdict(settings), games[games["white_elo"] + games["black_elo"] >= 2 * ELITE]
        print(as_toml("careers", careers.pop("curve") | careers))
        print(as_toml("rates", {speed: shares_of_results(own) for speed, own in elite.groupby("speed")}))


def as_defaults(title: str, table: pd.DataFrame) -> str:
    means, errors = table["mean"], table["sd"].map("{:.2g}".format)
    values = {key: (means[key], float(errors[key])) for key in SHARED}
    values |= {key: abs(means[key]) for key in WIDTHS} | {key: means[key] for key in CARRIED}
    listed = ", ".join(f"{key} {errors[key]}" for key in (*WIDTHS, *CARRIED))
    return f"{as_toml(title, values)}\n# Standard errors: {listed}."


def as_priors(title: str, table: pd.DataFrame) -> str:
    """Form and style are left out, since a whole prior for either would replace the careers."""
    lines = [f'{key} = "Normal({table["mean"][key]:.3g}, {table["sd"][key]:.2g})"' for key in SHARED]
    return "\n".join([f"\n[{title}]", *lines, f'event = "Normal(0, {abs(table["mean"]["event"]):.2g})"'])


def shares_of_results(games: pd.DataFrame) -> list[float]:
    white, _, black = games["result"].value_counts(normalize=True)[list(RESULTS)].round(3)
    return [white, 1 - white - black, black]


if __name__ == "__main__":
    try:
        main()
    except hp.InputError as error:
        raise SystemExit(f"Error: {error}") from error
