"""What halfpoint is timed against: each is the obvious way to do the job."""

import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import halfpoint as hp

RESULTS = {"1-0": 0, "1/2-1/2": 1, "0-1": 2}
JAGS_MODEL = """model {
  for (g in 1:G) {
    for (j in 1:3) { w[g, j] <- exp(alpha[j] + beta[white[g], j] - beta[black[g], j]) }
    y[g] ~ dcat(w[g, 1:3])
  }
  for (j in 1:3) {
    alpha[j] ~ dnorm(0, 1)
    for (p in 1:8) { beta[p, j] ~ dnorm(0, 5) }
  }
}"""


def jags(folder: Path) -> tuple[int, Callable[[], object]]:
    """How many draws JAGS needs for a smallest bulk ESS of 2,000, and a function that runs that many."""
    import arviz as az

    event = hp.load("candidates-2022").after_round(9)
    games, seat = event.games.query("status == 'played'"), {name: at for at, name in enumerate(event.players)}
    columns = {"white": games["white"].map(seat), "black": games["black"].map(seat), "y": games["result"].map(RESULTS)}
    vectors = [f"{name} <- c({', '.join(map(str, values + 1))})" for name, values in columns.items()]
    (folder / "data.R").write_text("\n".join([f"G <- {len(games)}", *vectors]) + "\n")
    (folder / "model.bug").write_text(JAGS_MODEL)

    def run(draws: int) -> None:
        steps = ["model in model.bug", "data in data.R", "compile, nchains(4)", "initialize", "update 1000"]
        steps += ["monitor alpha", "monitor beta", f"update {draws // 4}", "coda *", "exit"]
        (folder / "script").write_text("\n".join(steps) + "\n")
        subprocess.run(["jags", "script"], cwd=folder, check=True, capture_output=True)

    run(pilot := 60_000)
    chains = np.array([np.loadtxt(folder / f"CODAchain{n}.txt")[:, 1].reshape(27, -1) for n in (1, 2, 3, 4)])
    needed = int(round(pilot * 2000 / min(az.ess(chains[:, at]) for at in range(27)), -2))
    return needed, lambda: run(needed)


def plain_numpy(event: hp.Event, fit: hp.Fit, sims: int) -> pd.Series:
    """Each player's chance of first place, with a row for each tournament."""
    rng, players = np.random.default_rng(0), len(event.players)
    chances = fit.chances(event.games).transpose(2, 0, 1)
    white, black = (pd.Index(event.players).get_indexer(event.games[side]) for side in ("white", "black"))
    ranks = np.zeros((players, players))
    for _ in range(sims // (rows := 50_000)):
        cumulative = chances[rng.integers(len(chances), size=rows)].cumsum(axis=2)
        score = 1 - (rng.random((rows, len(white), 1)) > cumulative[:, :, :2]).sum(axis=2) / 2
        table = np.zeros((rows, players, players))
        table[:, white, black] += score
        table[:, black, white] += 1 - score
        points = table.sum(axis=2)
        order = np.lexsort((rng.random(points.shape), -(table * points[:, None]).sum(axis=2), -points))
        np.add.at(ranks, (order, np.arange(players)), 1)
    return pd.Series(ranks[:, 0] / sims, event.players)


def predictors(games: pd.DataFrame) -> np.ndarray:
    return np.column_stack([np.ones(len(games)), games["white_rating"] - games["black_rating"], games["turns"]])


def naive_pymc(games: pd.DataFrame) -> float:
    """Effective draws a second, by the sampler's own clock, which leaves out compiling."""
    import arviz as az
    import pymc as pm

    with pm.Model():
        slopes = pm.Normal("slopes", 0, np.array([[5], [0.02], [0.1]]), shape=(3, 2))
        logits = pm.math.concatenate([np.zeros((len(games), 1)), predictors(games) @ slopes], axis=1)
        pm.Categorical("result", p=pm.math.softmax(logits, axis=1), observed=games["result"].map(RESULTS).to_numpy())
        trace: Any = pm.sample(nuts_sampler="pymc", chains=2, cores=2, random_seed=0, quiet=True)
    return float(az.ess(trace)["slopes"].min()) / trace.posterior.attrs["sampling_time"]
