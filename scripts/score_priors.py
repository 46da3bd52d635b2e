"""Score estimates on the archive's later games, against the priors of the first release.

    python scripts/score_priors.py ARCHIVE scripts/estimates-until-2022.toml --since 2023

Before each round of each event, `davidson` is fitted to the event's earlier rounds, and its chances for that round are
scored. Careers are built under the given estimates, and each event gets those from before its first day.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from archive import periods_in, rated_games
from joblib import Parallel, delayed

import halfpoint as hp
from halfpoint.data.careers.building import table_of
from halfpoint.data.careers.estimates import Estimates, read_estimates
from halfpoint.data.careers.table import as_of
from halfpoint.data.games import outcomes, seats
from halfpoint.data.speeds import SPEEDS
from halfpoint.inference import runner
from halfpoint.inference.settings import FitSettings
from halfpoint.models.building.event_defaults import with_event_defaults

FIRST_RELEASE = {
    "slope": "Normal(0.807, 0.044)",
    "white_edge": "Normal(47.9, 3.1)",
    "draws": "Normal(1.31, 0.06)",
    "level": "Normal(0.204, 0.026)",
    "mismatch": "Normal(0.427, 0.17)",
    "event": "Normal(0, 0.11)",
    "form": "Normal(0, 23)",
    "style": "Normal(0, 0.19)",
}
COLUMNS = ["white", "black", "result", "white_elo", "black_elo"]
ELITE, LARGE = 2650, 100  # a game's mean rating, and an event's players


def replayed(games: pd.DataFrame, careers: pd.DataFrame, estimates: Estimates, method: str) -> pd.DataFrame:
    """Each game's log chance under each set of priors. Most events are there only in part, so none has a format."""
    day = games["date"] + games["round"].str.extract(r"(\d+)", expand=False).fillna("").str.zfill(3)
    ids = {f"{side}_fide_id": games[f"{side}_id"] for side in ("white", "black")}
    rows = games[COLUMNS].assign(**ids, date=games["date"], step=day.rank(method="dense"), row=games.index)
    event = hp.load(rows, event="*", speed=games["speed"].iloc[0], careers=careers)
    whole, davidson = event.games, hp.models("davidson")
    models = {"first_release": davidson.with_priors(FIRST_RELEASE), "now": davidson}
    models = {name: with_event_defaults(model, event, estimates) for name, model in models.items()}

    scores = []
    for step, this_round in whole[whole["status"] == "played"].groupby("step"):
        listed = whole[whole["step"] <= step]
        so_far = event.with_only(listed.assign(status=listed["status"].mask(listed["step"] == step, "pending")))
        log_chances = {}
        for name, model in models.items():
            chances = runner.run(model, so_far, FitSettings(method, draws=250)).chances(this_round).mean(axis=2)
            log_chances[name] = np.log(chances[np.arange(len(this_round)), outcomes(this_round)])
            log_chances[f"{name}_draw"] = chances[:, 1]
        scores.append(pd.DataFrame(log_chances, this_round["row"].astype(int)))
    return pd.concat(scores) if scores else pd.DataFrame()


def summary(games: pd.DataFrame) -> pd.Series:
    """The gain's standard error is paired, and clustered by event."""
    gain = games["now"] - games["first_release"]
    error = np.sqrt(((gain - gain.mean()).groupby(games["event_id"]).sum() ** 2).sum()) / len(games)
    return pd.Series(
        {
            "games": len(games),
            "events": games["event_id"].nunique(),
            "log_loss": -games["now"].mean(),
            "gain": gain.mean(),
            "±": error,
            "draws_said_then": games["first_release_draw"].mean(),
            "draws_said_now": games["now_draw"].mean(),
            "drawn": (outcomes(games) == 1).mean(),
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path)
    parser.add_argument("estimates", type=Path)
    parser.add_argument("--since", type=int, required=True, help="the first year to score")
    parser.add_argument("--speed", action="append", choices=SPEEDS)
    parser.add_argument("--method", default="map")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()

    estimates = read_estimates(arguments.estimates)
    table = table_of(periods_in(arguments.archive), estimates.careers)
    games = rated_games(arguments.archive).query("year >= @arguments.since and is_fair")
    games = games[games["speed"].isin(arguments.speed or SPEEDS)]

    def careers_on(day: pd.Timestamp) -> pd.DataFrame:
        return as_of(table, day.date(), estimates.careers).assign(date=day)

    tasks = (
        delayed(replayed)(event, careers_on(event["first_day"].iloc[0]), estimates, arguments.method)
        for _, event in games.groupby(["event_id", "speed"])  # a play-off is an event of its own
    )
    games = games.join(pd.concat(Parallel(arguments.jobs)(tasks)), how="inner")

    players = seats(games, shared=["event_id"]).groupby("event_id")["name"].nunique()
    is_elite, is_large = games["white_elo"] + games["black_elo"] > 2 * ELITE, games["event_id"].map(players) > LARGE
    parts = {}
    for speed in SPEEDS:
        own = games["speed"] == speed
        parts[speed] = games[own]
        parts[f"{speed}, mean rating over {ELITE}"] = games[own & is_elite]
        parts[f"{speed}, over {LARGE} players"] = games[own & is_large]
    print(pd.DataFrame({name: summary(part) for name, part in parts.items() if len(part)}).T.round(4).to_string())


if __name__ == "__main__":
    main()
