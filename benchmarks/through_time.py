"""Score `through-time` beside Elo and Glicko-2, as Duffield, Power and Rimella (2024) score rating systems.

    python benchmarks/through_time.py ARCHIVE [YEAR ...] [--speed]

For each year, everything learns from the three before it, and predicts each month from the games before that month.
The games are the classical ones between players rated 2700 or more, and no method sees a rating. Elo and Glicko-2 get
the same outcome model as each other: Davidson's, with White's edge and a draw rate fitted to the games so far.
"""

import argparse
import resource
import time
import warnings
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import brentq, minimize
from scipy.special import expit, log_softmax

import halfpoint as hp
from halfpoint.data.games import outcomes
from halfpoint.data.results import CHANCES

ELITE, YEARS_BEFORE = 2700, 3
COLUMNS = ["date", "white", "black", "result"]
PER_ELO = np.log(10) / 400
K = 10  # FIDE's, for these players
FIRST_DEVIATION, FIRST_VOLATILITY, TAU = 60 * PER_ELO, 0.03, 0.5  # a field so select starts far closer than 350


def classical(archive: Path) -> pd.DataFrame:
    games = pd.concat(pd.read_csv(file, low_memory=False) for file in sorted(archive.glob("[12]*.csv*")))
    return games[games["speed"] == "classical"].sort_values("date", kind="stable", ignore_index=True)


def elo_gaps(games: pd.DataFrame) -> np.ndarray:
    """White's lead in log odds before each game's month."""
    rating, gaps = defaultdict[str, float](float), []
    for _, month in games.groupby("month"):
        gaps += [rating[white] - rating[black] for white, black in zip(month["white"], month["black"], strict=True)]
        for white, black, score in zip(month["white"], month["black"], 1 - outcomes(month) / 2, strict=True):
            change = K * PER_ELO * (score - expit(rating[white] - rating[black]))
            rating[white], rating[black] = rating[white] + change, rating[black] - change
    return np.array(gaps)


def glicko_gaps(games: pd.DataFrame) -> np.ndarray:
    """Glickman's "Example of the Glicko-2 system", with a month for a rating period."""
    names = pd.Index(pd.concat([games["white"], games["black"]]).unique())
    mu, phi, sigma = (np.full(len(names), first) for first in (0.0, FIRST_DEVIATION, FIRST_VOLATILITY))
    seen, gaps = np.zeros(len(names), bool), []
    for _, month in games.groupby("month"):
        white, black = (names.get_indexer(month[side]) for side in ("white", "black"))
        gaps += list(damping(np.hypot(phi[white], phi[black])) * (mu[white] - mu[black]))
        own, other, score = np.r_[white, black], np.r_[black, white], np.r_[2 - outcomes(month), outcomes(month)] / 2
        g = damping(phi[other])
        expected = expit(g * (mu[own] - mu[other]))
        information = np.bincount(own, g**2 * expected * (1 - expected), len(names))
        surprise = np.bincount(own, g * (score - expected), len(names))
        for at in np.flatnonzero(information):
            sigma[at] = volatility(sigma[at], phi[at] ** 2 + 1 / information[at], surprise[at] / information[at])
        seen[own] = True
        phi = np.where(seen, (1 / (phi**2 + sigma**2) + information) ** -0.5, phi)
        mu += phi**2 * surprise
    return np.array(gaps)


def damping(phi: np.ndarray) -> np.ndarray:
    return (1 + 3 * phi**2 / np.pi**2) ** -0.5


def volatility(sigma: float, variance: float, delta: float) -> float:
    def slope(x: float) -> float:
        total = variance + np.exp(x)
        return np.exp(x) * (delta**2 - total) / (2 * total**2) - (x - 2 * np.log(sigma)) / TAU**2

    return np.exp(brentq(slope, 2 * np.log(sigma) - 5, 2 * np.log(sigma) + 5) / 2)


def by_gaps(gaps: np.ndarray, games: pd.DataFrame, known: np.ndarray, coming: np.ndarray) -> np.ndarray:
    def log_chances(numbers: np.ndarray, rows: np.ndarray) -> np.ndarray:
        x = numbers[0] * gaps[rows] + numbers[1]
        return log_softmax(np.column_stack([x / 2, 0 * x + numbers[2], -x / 2]), axis=1)

    happened = np.eye(3)[outcomes(games[known])]
    return np.exp(log_chances(minimize(lambda at: -(happened * log_chances(at, known)).sum(), np.ones(3)).x, coming))


def by_through_time(games: pd.DataFrame, known: np.ndarray, coming: np.ndarray, **settings: object) -> np.ndarray:
    settings = {"method": "laplace", "draws": 100, **settings}
    fit = hp.fit("through-time", hp.load(games.loc[known, COLUMNS], event="*"), **settings)
    return fit.predict(games.loc[coming, COLUMNS], new_players=True)[CHANCES].to_numpy()


def losses_in(year: int, elite: pd.DataFrame, **settings: object) -> pd.DataFrame:
    """A row for each game of that year."""
    games = elite[elite["date"].between(str(year - YEARS_BEFORE), str(year + 1))].reset_index(drop=True)
    games["month"] = games["date"].str[:7]
    elo, glicko = elo_gaps(games), glicko_gaps(games)
    methods: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
        "constant": lambda *rows: by_gaps(0 * elo, games, *rows),
        "Elo": lambda *rows: by_gaps(elo, games, *rows),
        "Glicko-2": lambda *rows: by_gaps(glicko, games, *rows),
        "through-time": lambda *rows: by_through_time(games, *rows, **settings),
    }
    months = []
    for month in games["month"][games["month"] >= str(year)].unique():
        known, coming = (games["month"] < month).to_numpy(), (games["month"] == month).to_numpy()
        happened = np.arange(coming.sum()), outcomes(games[coming])
        losses = {name: -np.log(method(known, coming)[happened]) for name, method in methods.items()}
        months.append(pd.DataFrame(losses).assign(month=month))
    return pd.concat(months, ignore_index=True)


def summary(losses: pd.DataFrame) -> str:
    """The gain's standard error is paired, and clustered by month."""
    gain = losses["constant"] - losses["through-time"]
    error = np.sqrt(((gain - gain.mean()).groupby(losses["month"]).sum() ** 2).sum()) / len(gain)
    means = " | ".join(f"{mean:.3f}" for mean in losses.drop(columns="month").mean())
    return f"{len(losses):,} | {means} | {gain.mean():.3f} ± {error:.3f}"


def timings(games: pd.DataFrame, elite: pd.DataFrame) -> None:
    for some, method in ((elite[elite["date"] < "2020"].tail(4000), "laplace"), (games, "map")):
        start = time.perf_counter()
        fit = hp.fit("through-time", hp.load(some[COLUMNS], event="*"), method=method, seed=time.time_ns())
        peak, seconds = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, time.perf_counter() - start
        print(
            f"{len(some):,} games of {len(fit.players):,} players by {method}: {seconds:.0f} s, {peak:.1f} GB at most"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path)
    parser.add_argument("years", type=int, nargs="*", default=range(2016, 2026))
    parser.add_argument("--speed", action="store_true", help="time two large fits instead")
    arguments = parser.parse_args()
    games = classical(arguments.archive)
    elite = games[(games["white_elo"] >= ELITE) & (games["black_elo"] >= ELITE)]
    if arguments.speed:
        return timings(games, elite)
    warnings.simplefilter("ignore", hp.FitWarning)
    print("| Year | Games | Constant rates | Elo | Glicko-2 | `through-time` | Gain on constant rates |")
    by_year = []
    for year in arguments.years:
        by_year.append(losses_in(year, elite))
        print(f"| {year} | {summary(by_year[-1])} |", flush=True)
    return print(f"| All | {summary(pd.concat(by_year))} |")


if __name__ == "__main__":
    main()
