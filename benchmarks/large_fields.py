"""Time large forecasts beside the first release, as whole processes, and print the ratios.

    python benchmarks/large_fields.py [DATA]

DATA is the folder of real games, by default ../shared/data. It needs git and uv. Run nothing else meanwhile.
Each timed run has a seed of its own, so it fits afresh, but finds its compiled code in the cache.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import workloads
from run import report

RELEASE = "f454bbf"
TURNS = 3
ROOT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Ran:
    seconds: float
    megabytes: float
    error: float  # the root mean square of the Monte Carlo errors of the chances of the title
    draws: int

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB, error {self.error:.3%}, {self.draws:,} draws"


def installed_release(folder: Path) -> Path:
    source, packages = folder / "source", folder / "release"
    source.mkdir()
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, check=True, capture_output=True).stdout
    subprocess.run(["tar", "-x"], cwd=source, input=archive, check=True)
    uv = shutil.which("uv") or str(ROOT / ".tools/bin/uv")
    options = ["--quiet", "--no-deps", "--compile-bytecode", "--python", sys.executable, "--target", str(packages)]
    subprocess.run([uv, "pip", "install", *options, str(source)], cwd=folder, check=True)
    return packages


def forecast(words: list[object], seed: int, folder: Path, release: Path | None) -> Ran:
    settings = {"HALFPOINT_CACHE": str(folder / f"cache-{bool(release)}"), "PYTHONPATH": str(release or "")}
    command = [sys.executable, "-m", "halfpoint", "forecast", *map(str, words), "--seed", str(seed), "--json"]
    with (folder / "odds.json").open("w+") as printed:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env=os.environ | settings, stdout=printed, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        assert status == 0, command
        printed.seek(0)
        odds = json.load(printed)
    leaders = sorted(odds.get("teams") or odds["players"], key=lambda row: -row["p_win"])[:10]
    error = (sum(row["p_win_se"] ** 2 for row in leaders) / len(leaders)) ** 0.5
    return Ran(seconds, usage.ru_maxrss / 1024, error, odds["draws"])


def typical(runs: list[Ran]) -> Ran:
    seconds, megabytes, error = (
        median(getattr(run, name) for run in runs) for name in ("seconds", "megabytes", "error")
    )
    return Ran(seconds, megabytes, error, runs[0].draws)


def main(data: Path, folder: Path) -> None:
    release = installed_release(folder)
    workloads.open_swiss(500, 5, 9).games.query("status == 'played'").iloc[:, :7].drop(columns="status").to_csv(
        folder / "open.csv", index=False
    )
    swiss = [next(data.rglob("grand-swiss-2021.csv")), "--after-round", 6, "--rules", "grand-swiss", "--sims", 20_000]
    large = [folder / "open.csv", "--rules", "grand-swiss", "--rounds", 9, "--sims", 20_000]
    olympiad = [data / "teams/olympiad-2024-open.pgn", "--after-round", 6, "--rules", "olympiad", "--sims", 10_000]
    work = {
        "old swiss": (swiss, release),
        "swiss": (swiss, None),
        "page": ([*swiss, "--out", folder / "page.html"], None),
        "old open": (large, release),
        "open": (large, None),
        "olympiad": (olympiad, None),
    }
    runs: dict[str, list[Ran]] = {name: [] for name in work}
    for turn in range(TURNS + 1):  # in turns, so that a slow spell falls on both sides. The first fills the caches
        for at, (name, (words, version)) in enumerate(work.items()):
            if name != "old open" or turn == 1:  # which takes minutes
                runs[name].append(forecast(words, 10 * turn + at, folder, version))
    took = {name: typical(each[-TURNS:]) for name, each in runs.items()}

    print("| Work | halfpoint | The first release | Ratio | Target |\n|---|---|---|---|---|")
    for title, name, baseline, target in (
        ("The 2021 Grand Swiss after round 6", "swiss", "old swiss", "<=0.5"),
        ("The same with its page", "page", "old swiss", "<=2"),
        ("A simulated open of 500 players", "open", "old open", "<=0.33"),
        ("The 2024 Olympiad after round 6", "olympiad", "old swiss", "<=3"),
    ):
        report(title, str(took[name]), str(took[baseline]), took[name].seconds / took[baseline].seconds, target)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else ROOT.parent / "shared/data").resolve(), Path(scratch))
