"""How large a page is, and how soon its odds follow a pick.

    python benchmarks/page.py

It needs chromium on the PATH. The real events are in ../shared/data. Games are
set one by one, up to 60.
"""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import workloads
from playwright.sync_api import Browser, sync_playwright

import halfpoint as hp
from halfpoint.data.formats.berger import table

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
MOST_PICKS = 60

# From the click to the frame after the one that shows the new odds.
TIMED_PICK = """async (input) => {
    const start = performance.now();
    input.click();
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}"""


def after_one_round(players: int, cycles: int, rules: str) -> hp.Event:
    rows = [
        (number + cycle * (players - 1), *(f"Player {seat}" for seat in pair[:: -1 if cycle else 1]))
        for cycle in range(cycles)
        for pair, number in table(players).items()
    ]
    games = pd.DataFrame(rows, columns=["round", "white", "black"]).assign(white_elo=2750, black_elo=2750)
    return hp.load(games.assign(result=np.where(games["round"] == 1, "1/2", "*")), rules=rules)


def events() -> Iterator[tuple[str, hp.Event]]:
    for players, cycles, rules in ((8, 2, "candidates"), (14, 1, "tata-steel")):
        yield f"{players} players, `{rules}`", after_one_round(players, cycles, rules)
    yield "The 2021 Grand Swiss", hp.load(DATA / "events/swiss/grand-swiss-2021.csv").after_round(6)
    yield "A simulated open of 500", workloads.open_swiss(500, 5, 9)
    yield "The 2025 World Cup", hp.load(DATA / "wild/chessforge_world_cup_2025_tags.pgn").after_round(1)
    yield "The 2024 Olympiad", hp.load(DATA / "teams/olympiad-2024-open.pgn").after_round(6)


def timed_picks(browser: Browser, file: Path) -> list[float]:
    page, rng = browser.new_page(), np.random.default_rng(0)
    page.goto(file.as_uri())
    games = page.locator("fieldset, .shown .match").all()[:MOST_PICKS]
    times = [game.locator("input, button").nth(int(rng.integers(2))).evaluate(TIMED_PICK) for game in games]
    page.close()
    return times


if __name__ == "__main__":
    print("| Event | Picks | Page | Median | 95% within | Slowest |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        for name, event in events():
            forecast = hp.forecast(event, hp.fit("davidson", event, method="laplace"), sims=20_000)
            hp.save(forecast, file := Path(scratch) / "odds.html")
            times = timed_picks(browser, file)
            figures = " | ".join(f"{each:.0f} ms" for each in np.percentile(times, [50, 95, 100]))
            print(f"| {name} | {len(times)} | {file.stat().st_size / 1e6:.2f} MB | {figures} |", flush=True)
