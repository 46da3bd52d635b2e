"""Simulated inputs of any size, and work that runs in a process of its own so that its memory can be read."""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from baselines import RESULTS, predictors

import halfpoint as hp
from halfpoint.data.formats.berger import table
from halfpoint.data.ledger import ledger
from halfpoint.tournament.ranking.cards import deal


def online_games(count: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    white, black, turns = (
        rng.normal(1600, 200, count).round(),
        rng.normal(1600, 200, count).round(),
        rng.gamma(3, 20, count).round(),
    )
    logits = np.stack([0 * turns, -4 - 0.0024 * (white - black) + 0.023 * turns, -0.2 - 0.0044 * (white - black)])
    result = pd.array(list(RESULTS), "str").take((logits + rng.gumbel(size=logits.shape)).argmax(axis=0))
    accounts = {f"{side}_id": pd.Series(rng.integers(5000, size=count)).astype("str") for side in ("white", "black")}
    return pd.DataFrame({"result": result, "white_rating": white, "black_rating": black, "turns": turns, **accounts})


def open_swiss(players: int, played: int, rounds: int) -> hp.Event:
    from pairing import approximate  # here, so that numba adds nothing to the other workloads' memory

    rng, rows = np.random.default_rng(0), []
    ratings = np.sort(rng.normal(2100, 200, players).round())[::-1]
    boards = [(seed, seed + players // 2)[:: -1 if seed % 2 else 1] for seed in range(players // 2)]
    for slot in range(played):
        for a, b in boards:
            lead = (ratings[a] - ratings[b]) / 250
            result = list(RESULTS)[(rng.gumbel(size=3) + np.array([lead, 0, -lead])).argmax()]
            rows.append((slot + 1, f"P{a}", f"P{b}", result, ratings[a], ratings[b]))
        games = pd.DataFrame(rows, columns=["round", "white", "black", "result", "white_elo", "black_elo"])
        event = hp.load(games, rules="grand-swiss", rounds=rounds)
        cards = deal(ledger(event), [f"P{seed}" for seed in range(players)], rounds=rounds)[0]
        boards = approximate(cards, slot + 1, np.arange(players), np.ones(players, bool))
    paired = [(played + 1, f"P{a}", f"P{b}", "*", ratings[a], ratings[b]) for a, b in boards]
    return hp.load(pd.DataFrame([*rows, *paired], columns=games.columns), rules="grand-swiss", rounds=rounds)


def prepared(name: str, size: int, folder: Path) -> Callable[[], object]:
    """Do whatever is not to be timed, and return the rest."""
    if name == "pgn":
        with (folder / "games.pgn").open("w") as file:
            for number, board in map(divmod, range(size), [1000] * size):
                tags = {"Event": "Open", "Site": "Here", "Date": "2026.01.01", "Round": f"{number + 1}.{board + 1}"}
                tags |= {"White": f"White{board}, A", "Black": f"Black{(board + number) % 1000}, B", "Result": "1-0"}
                tags |= {"WhiteElo": "2500", "BlackElo": "2400", "ECO": "C65"}
                file.write(
                    "".join(f'[{k} "{v}"]\n' for k, v in tags.items()) + "\n" + "1. e4 e5 2. Nf3 Nc6\n" * 30 + "1-0\n\n"
                )
        return lambda: hp.load(folder / "games.pgn")
    if name == "round_robin":
        rows = [(r, f"P{a}", f"P{b}", "1/2" if r <= size // 2 else "*") for (a, b), r in table(size).items()]
        event = hp.load(
            pd.DataFrame(rows, columns=["round", "white", "black", "result"]).assign(white_elo=2600, black_elo=2600)
        )
        hp.fit("davidson", event, method="map")
        return lambda: hp.forecast(event)
    if name == "simulations":
        event = hp.load("candidates-2022").after_round(9)
        hp.forecast(event, fit := hp.fit("davidson", event), sims=10**6)
        return lambda: hp.forecast(event, fit, sims=size)
    games = online_games(size)
    if name == "mnlogit":
        from statsmodels.api import MNLogit

        x, y = predictors(games), games["result"].map(RESULTS).to_numpy()
        return lambda: MNLogit(y, x).fit(disp=False).cov_params()
    event = hp.load(games)
    hp.fit("rating-turns", games.head(500), method=name)
    return lambda: hp.fit("rating-turns", event, method=name, seed=time.time_ns()).table


def alone(name: str, size: int) -> tuple[float, float]:
    """Seconds, and the process's peak memory in megabytes."""
    ran = subprocess.run([sys.executable, __file__, name, str(size)], check=True, capture_output=True, text=True)
    seconds, memory = map(float, ran.stdout.split())
    return seconds, memory


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        work = prepared(sys.argv[1], int(sys.argv[2]), Path(scratch))
        start = time.perf_counter()
        work()
        seconds = time.perf_counter() - start
        # getrusage would count the parent's memory as well.
        print(seconds, int(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1024)
