"""Time halfpoint beside its baselines, in one run, and print the ratios.

    python benchmarks/run.py [commands] [simulator] [logit] [million] [growth]

`commands` needs JAGS on the PATH. Run nothing else meanwhile. All but the Candidates' games are simulated.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import baselines
import workloads

import halfpoint as hp
from halfpoint.tournament.settings import SimSettings
from halfpoint.tournament.simulate import chances_of_goals

FORECAST = "forecast candidates-2022 --after-round 9 --model candidates"
HALFPOINT = str(Path(sys.executable).with_name("halfpoint"))


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def process(*command: str) -> float:
    return timed(lambda: subprocess.run(command, check=True, capture_output=True))


def halfpoint(words: str, *more: str) -> float:
    return process(HALFPOINT, *words.split(), *more)


def report(work: str, ours: str, baseline: str, ratio: float) -> None:
    print(f"| {work} | {ours} | {baseline} | {ratio:.3g} |", flush=True)


def commands(folder: Path) -> None:
    draws, jags = baselines.jags(folder)
    cells = ", ".join(str(0.3 + step / 50) for step in range(11))
    sweep = FORECAST.replace("forecast", "sensitivity")
    times: dict[str, list[float]] = {}
    for turn in range(5):  # in turns, so that a slow spell of the machine falls on both sides
        os.environ["HALFPOINT_CACHE"] = str(folder / f"cache-{turn}")
        os.environ["PYTENSOR_FLAGS"] = f"base_compiledir={folder / f'pytensor-{turn}'}"
        found = {
            "jags": timed(jags),
            "first": halfpoint(FORECAST),
            "new": halfpoint(FORECAST, "--seed", "1"),
            "again": halfpoint(FORECAST, "--out", str(folder / "odds.json")),
            "if": halfpoint(FORECAST, "--if", "Ding beats Rapport"),
            "cell": (
                halfpoint(sweep, "--vary", f"strength=Normal(0, {{{cells}}})")
                - halfpoint(sweep, "--vary", "strength=Normal(0, 1)")
            )
            / 10,
            "pandas": process(sys.executable, "-c", "import pandas"),
            "--help": halfpoint("--help"),
            "match": halfpoint("match --win 0.2 --loss 0.15 --games 12 --target 0.99"),
            "standings": halfpoint("standings candidates-2022"),
        }
        for name, seconds in found.items():
            times.setdefault(name, []).append(seconds)
    took = {name: median(values) for name, values in times.items()}
    ess = hp.fit("candidates", hp.load("candidates-2022").after_round(9), seed=1).diagnostics["min_ess"]
    for work, name in (
        (f"A new fit (ESS {ess:,.0f}), compiled code cached", "new"),
        ("The first run on a machine", "first"),
        ("The same fit again, with `--out`", "again"),
        ("The same fit again, with `--if`", "if"),
        ("Each further cell of a sweep", "cell"),
    ):
        report(
            work,
            f"{took[name]:.2f} s",
            f"JAGS, {draws:,} draws: {took['jags']:.2f} s",
            took[name] / took["jags"],
        )
    for name in ("--help", "match", "standings"):
        report(
            f"`{name}`",
            f"{took[name]:.2f} s",
            f"`import pandas`: {took['pandas']:.2f} s",
            took[name] / took["pandas"],
        )


def simulator(folder: Path) -> None:
    event = hp.load("candidates-2022", rules={"tiebreaks": ["sonneborn-berger"]}).after_round(0)
    fit = hp.fit("davidson", event)
    os.environ["HALFPOINT_THREADS"] = "2"
    ours, plain = chances_of_goals(event, fit, SimSettings(10**6))["p_win"], baselines.plain_numpy(event, fit, 200_000)
    assert abs(ours - plain).max() < 0.006, "the two simulators must agree"
    quick = 50 / min(timed(lambda: chances_of_goals(event, fit, SimSettings(50 * 10**6))) for _ in range(3))
    slow = 0.3 / min(timed(lambda: baselines.plain_numpy(event, fit, 300_000)) for _ in range(3))
    report(
        "56 games, ranked by Sonneborn-Berger",
        f"{quick:.1f} million/s",
        f"NumPy: {slow:.2f} million/s",
        quick / slow,
    )


def logit(folder: Path) -> None:
    event = hp.load(workloads.online_games(20_000))
    hp.fit("rating-turns", event, method="map")  # so that both sides are timed without compiling
    start = time.perf_counter()
    quick = hp.fit("rating-turns", event).diagnostics["min_ess"] / (time.perf_counter() - start)
    slow = baselines.naive_pymc(event.games)
    report(
        "`rating-turns` by NUTS, 20,000 games",
        f"{quick:.0f} ESS/s",
        f"PyMC's NUTS: {slow:.0f} ESS/s",
        quick / slow,
    )


def million(folder: Path) -> None:
    slow, _ = workloads.alone("mnlogit", 10**6)
    for method in ("map", "laplace"):
        seconds, memory = workloads.alone(method, 10**6)
        report(
            f"`rating-turns` by {method}, a million games",
            f"{seconds:.1f} s, {memory:.0f} MB",
            f"MNLogit: {slow:.1f} s",
            seconds / slow,
        )


def growth(folder: Path) -> None:
    print("\n| Work | Usual | Time, peak memory | Ten times | Time, peak memory |\n|---|---|---|---|---|")
    for work, name, size in (
        ("Reading PGN, games", "pgn", 100_000),
        ("`rating-turns` by MAP, games", "map", 100_000),
        ("Fit and forecast of a round-robin, players", "round_robin", 8),
        ("Forecast of the Candidates, simulations", "simulations", 10**7),
    ):
        cells = [f"{n:,} | {{:.1f}} s, {{:.0f}} MB".format(*workloads.alone(name, n)) for n in (size, 10 * size)]
        print(f"| {work} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    print("| Work | halfpoint | Baseline | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HALFPOINT_CACHE"] = scratch
        for part in (commands, simulator, logit, million, growth):
            if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
                part(Path(scratch))
