"""Six models, written as someone who knows PyMC would write them, and what `pm.sample` makes of each.

    python tests/pymc_models.py

That samples them again, and writes `pymc_reference.json`. It takes minutes to compile, so the tests read the file.
"""

import json
from pathlib import Path

import numpy as np
import pymc as pm
import pytensor.tensor as pt

import halfpoint as hp


@hp.model(spread=hp.Fixed(0.5))
def hierarchical(games, spread):
    sigma = pm.LogNormal("sigma", pt.log(spread), 0.3)
    skill = pm.ZeroSumNormal("skill", sigma, dims="player")
    pm.Deterministic("best", skill.max())
    x = skill[games.white] - skill[games.black] + pm.Normal("edge", 0.5, 0.5)
    return x / 2, pm.Normal("tie", 1, 1), -x / 2


@hp.model()
def cut_points(games):
    skill = pm.Normal("skill", 0, 0.5, dims="player")
    cuts = pm.Normal("cuts", 0, 1.5, shape=2, transform=pm.distributions.transforms.ordered, initval=[-1, 1])
    x = skill[games.white] - skill[games.black]
    black, not_white = pm.math.sigmoid(cuts[0] - x), pm.math.sigmoid(cuts[1] - x)
    return pt.log(pm.Deterministic("p", pt.stack([1 - not_white, not_white - black, black], axis=1)))


@hp.model()
def random_walk(games):
    when = games.round
    pace = pm.Gamma("pace", 10, 40)
    mood = pm.GaussianRandomWalk("mood", sigma=pace, init_dist=pm.Normal.dist(1, 1), dims="round")
    x = pm.Normal("slope", 0.005, 0.005) * games.rating_dif + pm.StudentT("edge", nu=5, mu=0.5, sigma=0.5)
    return x / 2, mood[when], -x / 2


@hp.model(coords={"knot": 6})
def spline(games):
    knots = pm.Data("knots", np.linspace(-60, 60, 6), dims="knot")
    basis = pt.maximum(0, 1 - abs(games.rating_dif[:, None] - knots) / 24)
    height = pm.Normal("height", 0, 1, dims="knot")
    pm.Potential("smooth", -pt.sum(pt.diff(height, 2) ** 2))
    x = pt.dot(basis, height)
    return x / 2, pm.TruncatedNormal("tie", 1, 1, lower=0), -x / 2


@hp.model(coords={"feature": ["gap", "level", "round"]})
def horseshoe(games):
    level = (games.white_rating + games.black_rating) / 2 - 2770
    features = pt.stack([games.rating_dif / 30, level / 15, (games.round - 7) / 4], axis=1)
    overall = pm.HalfStudentT("overall", 4, 0.3)
    local = pm.HalfStudentT("local", 3, 1, dims="feature")
    slab = pm.InverseGamma("slab", 4, 4)
    shrunk = local * pt.sqrt(slab / (slab + overall**2 * local**2))
    beta = pm.Deterministic("beta", pm.Normal("z", dims="feature") * overall * shrunk, dims="feature")
    x = pm.Normal("edge", 0.5, 0.5) + features @ beta
    return x / 2, pm.Normal("tie", 1, 1), -x / 2


@hp.model(coords={"trait": ["skill", "style"]})
def lkj(games):
    chol, _, _ = pm.LKJCholeskyCov("chol", n=2, eta=2, sd_dist=pm.Gamma.dist(6, 15, shape=2))
    z = pm.Normal("z", dims=("player", "trait"))
    traits = pm.Deterministic("traits", z @ chol.T, dims=("player", "trait"))
    x = traits[games.white, 0] - traits[games.black, 0] + pm.Normal("edge", 0.5, 0.5)
    return x / 2, pm.Normal("tie", 1, 1) + traits[games.white, 1] + traits[games.black, 1], -x / 2


SIX = (hierarchical, cut_points, random_walk, spline, horseshoe, lkj)
REFERENCE, SHARES = Path(__file__).with_name("pymc_reference.json"), (0.15, 0.5, 0.85)


def by_pm_sample(model, event):
    with model.to_pymc(event):
        sampled = pm.sample(5000, chains=4, cores=1, target_accept=0.9, random_seed=1, quiet=True)
    fit = hp.load_fit(sampled, model, games=event)
    names, draws = fit.flat()
    quantiles = dict(zip(names, np.quantile(draws, SHARES, axis=(0, 1)).T.tolist(), strict=True))
    odds = hp.forecast(event, fit).table[["p_win", "p_win_se"]].round(5)
    return {
        "variables": sorted(sampled.posterior.data_vars),
        "quantiles": {name: [float(f"{q:.5g}") for q in quantiles[name]] for name in fit.table["ess"].dropna().index},
        "min_ess": round(fit.table["ess"].min()),
        "odds": dict(zip(odds.index, odds.to_numpy().tolist(), strict=True)),
    }


if __name__ == "__main__":
    round_9 = hp.load("candidates-2022").after_round(9)
    lines = [f'"{model.name}": {json.dumps(by_pm_sample(model, round_9))}' for model in SIX]
    REFERENCE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
