"""Estimate the default priors of `davidson` and `ordered` from an archive, and print them as TOML.

    python scripts/estimate_priors.py ARCHIVE [--until YEAR] > data/careers/estimates.toml
    python scripts/estimate_priors.py ARCHIVE [--until YEAR] --update-shifts data/careers/estimates.toml

First come the settings that turn games into careers, by how well each year's styles foretell the next year's draws.
Then, for each model and speed, come the numbers that make the last eleven years' events most likely, under the model's
own function. A player has a form and a style in each event, around what their age and career said before it, and each
event has a draw level. The draw rate may drift with the years, and is given for the last. A shared prior's width
joins the estimate's error to how much events differ.

Last come the shifts of the classical priors by year and kind, from all the years: see shifts.py. `--update-shifts`
estimates those alone, around the other numbers of a file, and rewrites them in it.
"""

import argparse
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from archive import periods_in, rated_games
from marginal import Events, most_likely, spread_between_events
from scipy.optimize import minimize
from shifts import evidence_of, shifts_from

import halfpoint as hp
from halfpoint.data.careers import building
from halfpoint.data.careers.estimates import SHARED, CareerSettings, Curve, Estimates, Shifts, estimates_in, is_wide
from halfpoint.data.careers.matching import matched
from halfpoint.data.careers.table import as_of, checked
from halfpoint.data.games import SIDES, outcomes, seats
from halfpoint.data.results import DRAW, RESULTS
from halfpoint.data.speeds import CLASSICAL, SPEEDS

YEARS = 11
SHIFTS = "\n# Shifts by year and kind"  # begins the last part of the file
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


def classical_games(games: pd.DataFrame, periods: list[building.Period], settings: CareerSettings) -> pd.DataFrame:
    """Those of every year, with all that `Events` needs."""
    table = checked(building.table_of(periods, settings), "The careers")
    return with_ages_and_years(with_careers(games[games["speed"] == CLASSICAL], table, settings), settings)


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
    parser.add_argument("--update-shifts", type=Path, metavar="FILE", help="estimate only the shifts of this file")
    arguments = parser.parse_args()
    if arguments.update_shifts and (arguments.as_priors or arguments.model):
        parser.error("--update-shifts takes its models from the file, and writes no --priors")

    games = rated_games(arguments.archive).query("year <= @arguments.until and is_fair and speed != 'online'")
    last_year = games["year"].max()
    periods = [period for period in periods_in(arguments.archive) if period.games["day"].iloc[0].year <= last_year]
    if arguments.update_shifts:
        text = arguments.update_shifts.read_text().partition(SHIFTS)[0]
    else:
        text = "\n".join(tables(games, periods, arguments.model or ["davidson", "ordered"], arguments.as_priors)) + "\n"
    if not arguments.as_priors:
        estimates = estimates_in(text)
        text += shift_tables(classical_games(games, periods, estimates.careers), estimates)
    if arguments.update_shifts:
        arguments.update_shifts.write_text(text)
    else:
        print(text, end="")


def tables(games: pd.DataFrame, periods: list[building.Period], models: list[str], for_priors: bool) -> Iterator[str]:
    """All but the shifts."""
    years = range(games["year"].max() - YEARS + 1, games["year"].max() + 1)
    games = games[games["year"].isin(years)]
    settings = career_settings(periods, ratings_alone(games[games["speed"] == CLASSICAL]), years)
    games = with_careers(games, checked(building.table_of(periods, settings), "The careers"), settings)
    games = with_ages_and_years(games, settings)

    yield f"# From {len(games):,} games in {games['event_id'].nunique():,} events, {years[0]} to {years[-1]}."
    for name, speed in product(models, SPEEDS[: 1 if for_priors else None]):
        table = fitted(name, games[games["speed"] == speed], settings)
        if not settings.youth:
            settings = replace(settings, youth=table["mean"]["youth"], ageing=table["mean"]["ageing"])
        yield as_priors(name, table) if for_priors else as_defaults(f"{name}.{speed}", table)
    if not for_priors:
        careers, elite = asdict(settings), games[games["white_elo"] + games["black_elo"] >= 2 * ELITE]
        yield as_toml("careers", careers.pop("curve") | careers)
        yield as_toml("rates", {speed: shares_of_results(own) for speed, own in elite.groupby("speed")})


def shift_tables(games: pd.DataFrame, estimates: Estimates) -> str:
    lines = [
        f"{SHIFTS}, from {len(games):,} games in {games['event_id'].nunique():,} events.",
        f"# A year's row is {', '.join(SHARED)}. A kind has each shift with its standard error.",
    ]
    for model in estimates.defaults:
        lines += as_shifts(f"{model}.{CLASSICAL}", shifts_from(evidence_of(games, model, estimates)))
    return "\n".join(lines) + "\n"


def as_shifts(title: str, shifts: Shifts) -> list[str]:
    years = as_toml(f"{title}.years", {str(year): row for year, row in shifts.years.items()})
    return [years, *(as_toml(f"{title}.kinds.{kind}", dict(own)) for kind, own in shifts.kinds.items())]


def as_defaults(title: str, table: pd.DataFrame) -> str:
    means, errors = table["mean"], table["sd"].map("{:.2g}".format)
    values = {key: (means[key], float(errors[key])) for key in SHARED}
    values |= {key: abs(means[key]) for key in WIDTHS} | {key: means[key] for key in CARRIED}
    listed = ", ".join(f"{key} {errors[key]}" for key in (*WIDTHS, *CARRIED))
    return f"{as_toml(title, values)}\n# Standard errors: {listed}."


def as_priors(title: str, table: pd.DataFrame) -> str:
    """Form and style are left out, since a whole prior for either would replace the careers."""
    lines = [f'{key} = "Normal({table["mean"][key]:.3g}, {table["sd"][key]:.2g})"' for key in SHARED]
    lines.append(f'event = "Normal(0, {abs(table["mean"]["event"]):.2g})"')
    followers = [
        name for name, model in hp.models().items() if {own.table for own in model.follows.values()} == {title}
    ]
    return "\n".join(line for name in followers for line in (f"\n[{name}]", *lines))


def shares_of_results(games: pd.DataFrame) -> list[float]:
    white, _, black = games["result"].value_counts(normalize=True)[list(RESULTS)].round(3)
    return [white, 1 - white - black, black]


if __name__ == "__main__":
    try:
        main()
    except hp.InputError as error:
        raise SystemExit(f"Error: {error}") from error
