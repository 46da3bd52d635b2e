"""How large a round-robin's page is, and how soon its odds follow a pick.

    python benchmarks/page.py

It needs chromium on the PATH. The games are simulated. Games are set one by one, up to 60.
"""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

import halfpoint as hp
from halfpoint.data.formats.berger import table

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


if __name__ == "__main__":
    print(
        "| Event | Games set | Page | Median | Slowest | Slowest, on a quarter of the processor |\n" + "|---" * 6 + "|"
    )
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        for players, cycles, rules in (
            (8, 2, "candidates"),
            (14, 1, "tata-steel"),
            (6, 2, "norway-chess"),
        ):
            hp.save(hp.forecast(after_one_round(players, cycles, rules)), file := Path(scratch) / "odds.html")
            times = []
            for slowing in (1, 4):
                page, rng = browser.new_page(), np.random.default_rng(0)
                page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": slowing})
                page.goto(file.as_uri())
                picks = [
                    game.locator("input").nth(int(rng.integers(2)))
                    for game in page.locator("fieldset").all()[:MOST_PICKS]
                ]
                times.append([each.evaluate(TIMED_PICK) for each in picks])
                page.close()
            figures = f"{np.median(times[0]):.0f} ms | {max(times[0]):.0f} ms | {max(times[1]):.0f} ms"
            print(
                f"| {players} players, `{rules}` | {len(picks)} | {file.stat().st_size / 1e6:.2f} MB | {figures} |",
                flush=True,
            )
