"""Estimate the priors of `in-play` from a table of positions, and score it on an event that it has not seen.

    python scripts/estimate_in_play.py positions.csv.gz --hold-out grand-swiss-2025

The table has `event`, `game`, both ratings, `ply`, `eval`, both clocks and `result`, with the games in order of play.
A game's pre-game chances come from `davidson`, fitted to the event's earlier games, as they would in a forecast.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import halfpoint as hp
from halfpoint.data.games import outcomes
from halfpoint.data.results import CHANCES, as_pregame

ROUNDS = 10  # into which an event is cut, since the table names none
RESAMPLES = 30
FLAT = dict.fromkeys(hp.models("in-play").priors, "Normal(0, 10)")


def fitted(model: str, rows: pd.DataFrame, **settings: object) -> hp.Fit:
    rows = rows.drop(columns="event").assign(id=range(len(rows)))
    return hp.fit(model, hp.load(rows, event="*", careers="none"), method="map", **settings)


def with_pregame(positions: pd.DataFrame) -> pd.DataFrame:
    """The table names no players, so each game has two of its own, and only the event's habits are learnt."""
    positions = positions.assign(white=positions["game"] + " White", black=positions["game"] + " Black")
    parts = []
    for _, games in positions.drop_duplicates("game").groupby("event"):
        rounds = np.arange(len(games)) * ROUNDS // len(games)
        for number in range(ROUNDS):
            so_far = games.assign(result=games["result"].where(rounds < number, "*"))
            chances = fitted("davidson", so_far).predict(games[rounds == number])[CHANCES].to_numpy()
            parts.append(pd.DataFrame(as_pregame(chances.T), games["game"][rounds == number]))
    return positions.join(pd.concat(parts), on="game").assign(white="White", black="Black")


def priors_from(positions: pd.DataFrame) -> pd.DataFrame:
    """A game's positions share one result, so the errors come from resampling whole games."""
    rows_of, rng = list(positions.groupby("game").indices.values()), np.random.default_rng(0)
    samples = (
        np.concatenate([rows_of[at] for at in rng.integers(len(rows_of), size=len(rows_of))]) for _ in range(RESAMPLES)
    )
    again = [fitted("in-play", positions.iloc[rows], priors=FLAT).table["mean"] for rows in samples]
    return pd.DataFrame({"mean": fitted("in-play", positions, priors=FLAT).table["mean"], "sd": np.std(again, axis=0)})


def report(fit: hp.Fit, held_out: pd.DataFrame) -> None:
    happened = np.eye(3)[outcomes(held_out)]
    tables = {
        "before the first move": held_out.assign(ply=0),
        "from ratings and the board": held_out.drop(columns=["pregame_lead", "pregame_draws"]),
        "from the earlier games and the board": held_out,
    }
    for name, rows in tables.items():
        said = fit.predict(rows)[CHANCES].to_numpy()
        print(f"Log loss {name}: {-np.log((said * happened).sum(axis=1)).mean():.3f}")

    cells = pd.DataFrame(
        {"said": said.ravel(), "seen": happened.ravel(), "game": held_out["game"].repeat(3).to_numpy()}
    )
    bins = cells.groupby(pd.cut(cells["said"], np.linspace(0, 1, 6)))

    def error(own: pd.DataFrame) -> float:
        return float(np.sqrt(((own["seen"] - own["said"]).groupby(own["game"]).sum() ** 2).sum()) / len(own))

    print(bins[["said", "seen"]].mean().assign(error=bins.apply(error)).round(3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("positions", type=Path)
    parser.add_argument("--hold-out", required=True, help="the event to score")
    arguments = parser.parse_args()

    warnings.simplefilter("ignore", hp.FitWarning)
    positions = with_pregame(pd.read_csv(arguments.positions).dropna())
    is_held_out = positions["event"] == arguments.hold_out
    report(fitted("in-play", positions[~is_held_out], priors=FLAT), positions[is_held_out])
    for name, (mean, sd) in priors_from(positions).iterrows():
        print(f"    {name}=Normal({mean:.3g}, {sd:.2g}),")


if __name__ == "__main__":
    main()
