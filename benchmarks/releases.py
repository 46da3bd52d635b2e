"""Time forecasts beside earlier releases, as whole processes and in turns, and print the ratios.

    python benchmarks/releases.py [new] [again] [swiss] [olympiad] [page] [open] [outcomes] [swiss-outcomes]

It needs git, uv and the real games in ../shared/data. Run nothing else meanwhile. Every timed run finds its compiled
code in the cache. All but `again` have a seed of their own each time, so they fit afresh.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median

import workloads

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared/data"


@dataclass(frozen=True)
class Ran:
    seconds: float
    megabytes: float
    error: float  # the root mean square of the Monte Carlo errors of the chances of the title

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB, error {self.error:.3%}"


@dataclass(frozen=True)
class Work:
    title: str
    words: list[object]
    against: str  # a commit, or "" for the checkout without `more`
    turns: int
    is_repeated: bool = False
    more: tuple[str, ...] = ()


@cache
def installed(commit: str, folder: Path) -> Path:
    """That commit's package, or with "" the checkout's, as pip would install it."""
    source, packages = folder / f"source-{commit}" if commit else ROOT, folder / f"packages-{commit}"
    if commit:
        source.mkdir()
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x"], cwd=source, input=archive, check=True)
    uv = shutil.which("uv") or str(ROOT / ".tools/bin/uv")
    options = ["--quiet", "--no-deps", "--reinstall", "--compile-bytecode", "--python", sys.executable]
    subprocess.run([uv, "pip", "install", *options, "--target", str(packages), str(source)], cwd=folder, check=True)
    return packages


def forecast(words: list[object], seed: int, folder: Path, commit: str) -> Ran:
    settings = {"HALFPOINT_CACHE": str(folder / f"cache-{commit}"), "PYTHONPATH": str(installed(commit, folder))}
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
    return Ran(seconds, usage.ru_maxrss / 1024, error)


def typical(runs: list[Ran]) -> Ran:
    seconds, megabytes, error = (
        median(getattr(run, name) for run in runs) for name in ("seconds", "megabytes", "error")
    )
    return Ran(seconds, megabytes, error)


def all_work(folder: Path) -> dict[str, Work]:
    games = workloads.open_swiss(500, 5, 9).games.query("status == 'played'")
    games.iloc[:, :7].drop(columns="status").to_csv(folder / "open.csv", index=False)
    candidates: list[object] = ["candidates-2022", "--after-round", 9, "--model", "candidates"]
    swiss = [next(DATA.rglob("grand-swiss-2021.csv")), "--after-round", 6, "--rules", "grand-swiss", "--sims", 20_000]
    olympiad = [DATA / "teams/olympiad-2024-open.pgn", "--after-round", 6, "--rules", "olympiad", "--sims", 10_000]
    large = [folder / "open.csv", "--rules", "grand-swiss", "--rounds", 9, "--sims", 20_000]
    everything = ("--outcomes", "--prizes", "50000,30000,10000", "--ineligible", "Caruana", "--goal", "rating>=2800")
    return {
        "new": Work("A new Candidates forecast", candidates, "f454bbf", turns=11),
        "again": Work("The same forecast again", candidates, "f454bbf", turns=11, is_repeated=True),
        "swiss": Work("The 2021 Grand Swiss after round 6", swiss, "10af070", turns=3),
        "olympiad": Work("The 2024 Olympiad after round 6", olympiad, "10af070", turns=3),
        "page": Work("The Grand Swiss with its page", [*swiss, "--out", folder / "page.html"], "10af070", turns=3),
        "open": Work("A simulated open of 500 players", large, "10af070", turns=3),
        "outcomes": Work("The Candidates with every outcome", candidates, "", turns=7, more=everything),
        "swiss-outcomes": Work("The Grand Swiss with every outcome", swiss, "", turns=3, more=everything),
    }


def compared(work: Work, first_seed: int, folder: Path) -> str:
    """In turns, so that a slow spell of the machine falls on both sides. One more turn first fills the caches."""
    seeds = [first_seed + turn * (not work.is_repeated) for turn in range(work.turns + 1)]
    sides = (([*work.words, *work.more], "", 0), (work.words, work.against, 50 * bool(work.more)))  # and no shared fit
    _, *turns = ([forecast(words, seed + apart, folder, commit) for words, commit, apart in sides] for seed in seeds)
    ours, theirs = (typical(list(side)) for side in zip(*turns, strict=True))
    return f"| {work.title} | {ours} | {work.against or 'Without'}: {theirs} | {ours.seconds / theirs.seconds:.2f} |"


if __name__ == "__main__":
    print("| Work | halfpoint | An earlier release | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for at, (name, work) in enumerate(all_work(Path(scratch)).items()):
            if name in sys.argv[1:] or not sys.argv[1:]:
                print(compared(work, 100 * at, Path(scratch)), flush=True)
