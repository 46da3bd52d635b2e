"""Models as a researcher first writes them. Each gives plain PyMC's answer, or a refusal that says what to change."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from scipy.optimize import minimize

import halfpoint as hp

pytestmark = pytest.mark.long

GAMES = hp.load("candidates-2022").games
GAMES = GAMES.assign(rest_days=(GAMES["round"] % 3 == 1) * 1.5, gap=GAMES["white_rating"] - GAMES["black_rating"])
PLAYERS = sorted(set(GAMES["white"]))


def fatigue(games, at):
    mood = pm.Normal("mood", 0, 0.3, dims="round")
    x = pm.Normal("edge", 0, 1) + pm.Normal("tired", 0, 0.1) * (games.round - 7)
    return x / 2, pm.Normal("tie", 1, 1) + mood[at.round], -x / 2


def rested(games, at):
    own = pm.Normal("own", 0, 0.5, dims="rest_days")
    return 0, own[at.rest_days] + pm.Normal("rest", 0, 1) * pm.math.log(1 + games.rest_days), 0


def second_half(games, at):
    walk = pm.Normal("steps", 0, 0.2, dims="round").cumsum()
    ties = pm.Normal("ties", 1, 1, shape=2)
    return walk[at.round], ties[(games.round > 7).astype("int64")], 0


def cut_points(games, at):
    cuts = pm.Normal("cuts", [-1, 1], 1, transform=pm.distributions.transforms.ordered, initval=[-1, 1])
    eta = -pm.Normal("slope", 0, 1) * games.gap / 100
    below = pm.math.sigmoid(cuts[None, :] - eta[:, None])
    return pt.log(below[:, 0]), pt.log(below[:, 1] - below[:, 0]), pt.log(1 - below[:, 1])


def attack_and_defence(games, at):
    attack, defence = (pm.Normal(name, 0, 0.5, dims="player") for name in ("attack", "defence"))
    pm.Potential("centred", -50 * attack.sum() ** 2)
    return attack[at.white] - defence[at.black], pm.Normal("tie", 1, 1), attack[at.black] - defence[at.white]


def upsets(games, at):
    x, share = pm.StudentT("slope", 4, mu=1, sigma=1) * games.gap / 200, pm.Beta("share", 2, 8)
    usual = pm.math.softmax(pt.stack([x, 1 + 0 * x, -x], axis=1), axis=1)
    return pt.log((1 - share) * usual + share / 3)


def probit(games, at):
    x, margin = pm.Normal("edge", 0, 1) + games.gap / 400, pm.Gamma("margin", 3, 3)
    white, black = pm.math.invprobit(x - margin), pm.math.invprobit(-x - margin)
    return white, 1 - white - black, black


def coin_first(games, at):
    drawn, white = pm.math.sigmoid(pm.Normal("tie") + 0 * games.gap), pm.math.sigmoid(games.gap / 173)
    return pt.stack([(1 - drawn) * white, drawn, (1 - drawn) * (1 - white)], axis=1)


def standardised(games, at):
    return pm.Normal("slope") * (games.gap - games.gap.mean()) / games.gap.std(), 1, 0


def last_round(games, at):
    return 0, pm.Normal("tie") + pm.Normal("last") * (games.round == 14), 0


def by_plain_pymc(body):
    """The chances of each game at the mode."""
    labels = {"player": PLAYERS, **{name: sorted(set(GAMES[name])) for name in ("round", "rest_days")}}
    values = SimpleNamespace(**{name: GAMES[name].to_numpy(float) for name in ("round", "rest_days", "gap")})
    axes = {"white": "player", "black": "player", "round": "round", "rest_days": "rest_days"}
    at = SimpleNamespace(**{name: pd.Index(labels[axis]).get_indexer(GAMES[name]) for name, axis in axes.items()})
    with pytensor.config.change_flags(mode="FAST_COMPILE", cxx=""), pm.Model(coords=labels) as model:
        weights = body(values, at)
        if isinstance(weights, tuple):
            weights = pt.stack([pt.zeros(len(GAMES)) + each for each in weights], axis=1)
        outcomes = GAMES["result"].map({"1-0": 0, "1/2-1/2": 1, "0-1": 2}).to_numpy(int)
        pm.Categorical("result", logit_p=weights, observed=outcomes)
        (chances,) = model.replace_rvs_by_values([pm.math.softmax(weights, axis=1)])
        start = model.initial_point()
        (loss, chances), flat = pm.pytensorf.join_nonshared_inputs(
            start, [-model.logp(jacobian=False), chances], model.value_vars
        )
        first = np.concatenate([np.ravel(start[each.name]) for each in model.value_vars])
        mode = minimize(pytensor.function([flat], [loss, pt.grad(loss, flat)]), first, jac=True).x
        return chances.eval({flat: mode})


def fitted(body):
    return hp.fit(hp.model(name="mine")(lambda games: body(games, games)), GAMES, method="map")


@pytest.mark.parametrize("body", [fatigue, rested, second_half, cut_points, attack_and_defence, upsets])
def test_it_gives_pymcs_answer(body):
    ours = fitted(body).predict(GAMES)[["p_white", "p_draw", "p_black"]].to_numpy()
    assert ours == pytest.approx(by_plain_pymc(body), abs=1e-3)


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        (probit, r"hp\.math\.log"),
        (coin_first, r"hp\.math\.log"),
        (standardised, "fixed constants"),
        (last_round, r"hp\.math\.eq"),
    ],
)
def test_it_is_refused_with_what_to_change(body, advice):
    with pytest.raises(hp.InputError, match=advice):
        fitted(body)
