"""A user's model means what PyMC says it means, or is refused, or takes a slower route and says so."""

import numpy as np
import pytest
from making import all_play_all
from pytensor import config
from scipy import optimize, stats
from scipy.special import log_softmax, softmax

import halfpoint as hp
from halfpoint.data.games import outcomes
from halfpoint.inference.backends import programs, routes
from halfpoint.inference.backends.numpy import translate as translator
from halfpoint.inference.backends.numpy.source import Untranslatable

pytestmark = pytest.mark.filterwarnings("ignore::halfpoint.FitWarning")


@pytest.fixture(autouse=True)
def _nothing_compiled_yet(monkeypatch):
    monkeypatch.setenv("HALFPOINT_NO_CACHE", "1")
    monkeypatch.setattr(programs, "_compiled", {})
    routes.announce_once.cache_clear()
    with config.change_flags(mode="FAST_COMPILE"):  # PyTensor's usual compiler takes twenty seconds
        yield


@pytest.fixture(scope="module")
def candidates():
    return hp.load("candidates-2022")


def draw_weight(function, prior=None):
    return hp.model(name="mine", d=prior or hp.Normal(1, 1))(lambda games, d: (0, function(games, d), 0))


def mistranslating(monkeypatch, old, new):
    translate = translator.translate
    monkeypatch.setattr(translator, "translate", lambda *arguments: translate(*arguments).replace(old, new))


def exact_mode(event, weight):
    games = event.games.query("status == 'played'")

    def loss(d):
        weights = np.zeros((len(games), 3))
        weights[:, 1] = weight(d, games["round"].to_numpy(float))
        return -log_softmax(weights, axis=1)[np.arange(len(games)), outcomes(games)].sum() - stats.norm.logpdf(d, 1)

    return optimize.minimize_scalar(loss).x


def test_booleans_in_a_sum_are_numbers(candidates):
    fit = hp.fit(draw_weight(lambda games, d: d + (games.round > 4) + (games.round > 9)), candidates, method="map")
    expected = exact_mode(candidates, lambda d, rounds: d + (rounds > 4) + (rounds > 9))
    assert fit.table["mean"].item() == pytest.approx(expected, abs=1e-5) == pytest.approx(0.111, abs=5e-4)
    assert (fit.diagnostics["route"], fit.diagnostics["slow_because"]) == ("numpy", None)


def test_pytensor_takes_over_what_has_no_translation(candidates, monkeypatch, capsys):
    def refuse(*arguments):
        raise Untranslatable("this")

    monkeypatch.setattr(translator, "translate", refuse)
    fit = hp.fit(draw_weight(lambda games, d: d * games.round / 9), candidates, method="map")
    assert fit.table["mean"].item() == pytest.approx(exact_mode(candidates, lambda d, rounds: d * rounds / 9), abs=1e-5)
    assert (fit.diagnostics["route"], fit.diagnostics["slow_because"]) == ("pytensor", "there is no quick form of this")
    assert "mine takes a slow route" in capsys.readouterr().err


def test_a_fault_that_only_the_real_games_show(candidates, monkeypatch):
    mistranslating(monkeypatch, "np.greater(", "np.greater_equal(")
    fit = hp.fit(draw_weight(lambda games, d: d + (games.round > 9)), candidates, method="map")
    assert fit.table["mean"].item() == pytest.approx(exact_mode(candidates, lambda d, r: d + (r > 9)), abs=1e-5)
    assert fit.diagnostics["route"] == "pytensor"


def test_a_fault_that_only_the_posterior_shows(candidates, monkeypatch):
    mistranslating(monkeypatch, "[-7.0]", "[-700.0]")
    model = draw_weight(lambda games, d: d + 20 + hp.math.switch(d < -7.0, 1, 0), hp.Normal(0, 1))
    fit = hp.fit(model, candidates, method="map")
    assert (fit.table["mean"].item() < -7, fit.diagnostics["route"]) == (True, "pytensor")


def test_a_fault_that_only_the_gradient_shows(candidates, monkeypatch):
    mistranslating(monkeypatch, "np.cos(", "np.sin(")
    fit = hp.fit(draw_weight(lambda games, d: hp.math.sin(d) + 0 * games.round), candidates, method="map")
    assert fit.table["mean"].item() == pytest.approx(exact_mode(candidates, lambda d, r: np.sin(d)), abs=1e-5)
    assert "gradient" in fit.diagnostics["slow_because"]


def test_a_fault_that_only_the_pending_games_show(round_9, monkeypatch, capsys):
    mistranslating(monkeypatch, "np.greater(", "np.greater_equal(")
    fit = hp.fit(draw_weight(lambda games, d: d + (games.round > 12)), round_9, method="map")
    assert fit.diagnostics["route"] == "numpy"
    weights = np.outer(fit.table["mean"].item() + (round_9.games["round"].to_numpy(int) > 12), [0, 1, 0])
    assert fit.predict(round_9)["p_draw"].to_numpy() == pytest.approx(softmax(weights, axis=1)[:, 1])
    assert "slow route" in capsys.readouterr().err


def test_the_zoo_is_checked_when_it_is_compiled(round_9, round_9_fit, monkeypatch):
    mistranslating(monkeypatch, "np.subtract", "np.add")
    monkeypatch.setattr(programs, "_compiled", {})
    fit = hp.fit("candidates", round_9, method="map")
    assert fit.diagnostics["route"] == "pytensor"
    assert abs(fit.table["mean"] - round_9_fit.table["mean"]).max() < 0.2


def test_an_outcome_that_cannot_happen_is_priced_as_pymc_prices_it():
    games = all_play_all("ABCD", ["1-0", "1-0", "0-1"] * 2)
    fit = hp.fit(hp.model(name="sharp", e=hp.Normal(0, 100))(lambda games, e: (e, -np.inf, 0)), games, method="map")
    assert fit.predict(games).iloc[0, -3:].tolist() == pytest.approx([2 / 3, 0, 1 / 3], abs=1e-3)


@pytest.mark.parametrize(
    "weight",
    [
        lambda games, d: hp.math.log(hp.math.sigmoid(2 * d * games.round + 1) - hp.math.sigmoid(2 * d * games.round)),
        lambda games, d: -hp.math.log(1 + hp.math.exp(d * games.rating_dif)),
        lambda games, d: d * (games.round / 14) ** 3 + (d * games.round) ** 3 / 1000,
    ],
    ids=["cancelling", "overflowing", "cubic"],
)
def test_rounding_far_out_in_a_wide_prior_costs_no_speed(candidates, weight):
    assert hp.fit(draw_weight(weight, hp.Normal(0, 10)), candidates, method="map").diagnostics["route"] == "numpy"


BY_THE_BATCH = {
    "max": lambda x: x / x.max(),
    "min": lambda x: x - x.min(),
    "median": lambda x: x - hp.math.median(x),
    "spread": lambda x: x / x.std(),
    "top only": lambda x: 1.0 * (x < x.max()),
    "running total": hp.math.cumsum,
    "count": lambda x: x / x.shape[0],
    "neighbour": lambda x: x - x[1],
}


@pytest.mark.parametrize(("scaling", "column"), list(zip(BY_THE_BATCH, ["round", "white_rating"] * 4, strict=True)))
def test_a_game_may_not_depend_on_its_neighbours(round_9, scaling, column):
    with pytest.raises(hp.InputError, match="other games beside it"):
        hp.fit(draw_weight(lambda games, d: d * BY_THE_BATCH[scaling](games[column])), round_9, method="map")


def test_nor_may_a_pending_game(candidates):
    first_round = candidates.after_round(1)
    fit = hp.fit(draw_weight(lambda games, d: d * games.round / games.round.max()), first_round, method="map")
    with pytest.raises(hp.InputError, match="other games beside it"):
        hp.forecast(first_round, fit, sims=10)


def test_a_model_is_checked_on_the_real_labels(candidates):
    sixth = draw_weight(lambda games, d: d[5], hp.Normal(0, 1, dims="player"))
    assert np.flatnonzero(abs(hp.fit(sixth, candidates, method="map").table["mean"]) > 1e-6).tolist() == [5]
    with pytest.raises(hp.InputError, match=r"can't evaluate mine.*5"):
        hp.fit(sixth, all_play_all("ABCD", ["1-0"] * 6), method="map")


@pytest.mark.long
def test_a_long_model_is_sampled_without_machine_code(capsys):
    nodes, weights = np.polynomial.hermite_e.hermegauss(31)

    @hp.model(slope=hp.Normal(0, 1), tie=hp.Normal(0, 1), noise=hp.HalfNormal(1))
    def blurred(games, slope, tie, noise):
        x = slope * games.rating_dif[:, None] / 400 + noise * nodes
        each = hp.math.special.softmax(hp.math.stack([x, tie + 0 * x, -x], axis=2), axis=2)
        return hp.math.log((each * weights[:, None]).sum(axis=1))

    games = hp.load("lichess-simulated").games.head(340)
    fit = hp.fit(blurred, games.assign(white_rating=games["white_rating"] + np.arange(340) / 700), draws=10)
    assert (fit.diagnostics["route"], "150,000 instructions" in fit.diagnostics["slow_because"]) == ("numpy", True)
    assert "NumPy instead of machine code" in capsys.readouterr().err


def test_the_log_prior_is_checked_too(round_9, monkeypatch):
    fit = hp.fit(draw_weight(lambda games, d: d), round_9, method="laplace", draws=10)
    monkeypatch.setattr(programs, "_compiled", {})
    mistranslating(monkeypatch, "np.subtract", "np.add")
    found = fit.with_log_prior().idata
    assert found.log_prior["d"].values == pytest.approx(stats.norm.logpdf(found.posterior["d"].values, 1))


def test_a_gradient_that_is_no_number_is_explained(candidates):
    root = draw_weight(lambda games, d: hp.math.sqrt(hp.math.maximum(games.rating_dif, 0) * d), hp.HalfNormal(0.01))
    for method in ("nuts", "laplace", "map"):
        with pytest.raises(hp.InputError, match=r"gradient .* is not a number"):
            hp.fit(root, candidates, method=method)
