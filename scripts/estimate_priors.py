"""Estimate the priors of `davidson` and `ordered` from a folder of events, and print them as TOML.

    python scripts/estimate_priors.py FOLDER [--until YEAR] > priors.toml

Every event is fitted at once by NUTS, with the model's own function. A player has a form and a style in
each event, and each event a draw level, under scales that are learnt. The draw rate may drift with the
years, and is reported for the last one. Games without both ratings are left out.
"""

import argparse
import re
from typing import Any

import pandas as pd

import halfpoint as hp
from halfpoint.studies.backtest import load_events

SHARED = ("slope", "white_edge", "draws", "level", "mismatch")
SCALES = ("event", "form", "style")


def pooled(model: hp.Model) -> hp.Model:
    @hp.model(
        name=f"pooled {model.name}",
        slope=hp.Normal(1, 0.5),
        white_edge=hp.Normal(0, 100),
        draws=hp.Normal(0, 2),
        level=hp.Normal(0, 0.5),
        mismatch=hp.Normal(0, 1),
        drift=hp.Normal(0, 0.05),
        event=hp.Normal(0, hp.HalfNormal(0.5), dims="occasion"),
        form=hp.Normal(0, hp.HalfNormal(100), dims="player"),
        style=hp.Normal(0, hp.HalfNormal(0.5), dims="player"),
    )
    def every_event(games: Any, drift: Any, event: Any, **rest: Any) -> Any:
        here = event[games.occasion] + drift * games.years_on
        return model.log_weights(games, event=here, unrated=0 * rest["form"], unrated_draws=0, **rest)

    return every_event


def year_of(event: hp.Event) -> int:
    dates = " ".join(event.games["date"].dropna()) if "date" in event.games else ""
    if not (years := re.findall(r"\b(?:19|20)\d\d\b", f"{dates} {event.name}")):
        raise hp.InputError(f"{event.name} has no year in its dates or its name.")
    return int(years[0])


def all_games(folder: str, until: int) -> pd.DataFrame:
    tables = []
    for number, event in enumerate(load_events([folder])):
        if (year := year_of(event)) <= until:
            games = event.games.query("status == 'played'").dropna(subset=["white_rating", "black_rating"])
            seats = {f"{side}_id": f"{number} " + games[side] for side in ("white", "black")}
            tables.append(games[["result", "white_rating", "black_rating"]].assign(**seats, occasion=number, year=year))
    if not tables:
        raise hp.InputError(f"{folder} has no event up to {until}.")
    games = pd.concat(tables, ignore_index=True)
    return games.assign(years_on=games["year"] - games["year"].max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--until", type=int, default=9999, help="the last year to use")
    parser.add_argument("--draws", type=int, default=500)
    arguments = parser.parse_args()

    games = all_games(arguments.folder, arguments.until)
    years = f"{games['year'].min()} to {games['year'].max()}"
    print(f"# From {len(games):,} games in {games['occasion'].nunique()} events, {years}.")
    shares = games["result"].value_counts(normalize=True)
    white, black = round(shares["1-0"], 3), round(shares["0-1"], 3)
    print(f'\n[constant]\nrates = "{hp.Fixed([white, round(1 - white - black, 3), black])}"')
    for name in ("davidson", "ordered"):
        table = hp.fit(pooled(hp.models(name)), games, draws=arguments.draws).table
        print(f"\n[{name}]")
        for key in SHARED:
            print(f'{key} = "Normal({table.loc[key, "mean"]:.3g}, {table.loc[key, "sd"]:.2g})"')
        for key in SCALES:
            print(f'{key} = "Normal(0, {table.loc[f"{key}_sigma", "mean"]:.2g})"', flush=True)


if __name__ == "__main__":
    try:
        main()
    except hp.InputError as error:
        raise SystemExit(f"Error: {error}") from error
