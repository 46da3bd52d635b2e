"""A user's model means what PyMC says it means, or is refused, or takes a slower route and says so."""

import numpy as np
import pandas as pd
import pytest
from making import all_play_all
from pytensor import config
from scipy import optimize, stats
from scipy.special import log_softmax, softmax

import halfpoint as hp
from halfpoint.data.games import outcomes
from halfpoint.inference import runner
from halfpoint.inference.backends import agreement, programs, routes
from halfpoint.inference.backends.native import nutpie_core, unroll
from halfpoint.inference.backends.numpy import translate as translator
from halfpoint.inference.backends.numpy.source import Untranslatable
from halfpoint.inference.settings import FitSettings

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


@pytest.mark.parametrize("column", ["round", "white_rating"])
@pytest.mark.parametrize("scaling", BY_THE_BATCH)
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


def test_machine_code_that_differs_where_the_chains_went_is_dropped(round_9, monkeypatch):
    model, check, calls = hp.models("base-rate"), agreement.on_machine_code, []
    monkeypatch.setattr(
        agreement, "on_machine_code", lambda *given: check(*given) if calls else calls.append("skipped")
    )
    monkeypatch.setattr(unroll.Symbol, "__neg__", lambda self: self * -1.1)
    found = runner.run(model, round_9, FitSettings(draws=50)).diagnostics
    assert (found["route"], found["slow_because"]) == ("numpy", "its machine code differs from NumPy")


def test_the_private_api_of_an_untested_nutpie_is_left_alone(round_9, monkeypatch):
    monkeypatch.setattr(nutpie_core, "TESTED", ("0.0.1",))
    monkeypatch.setattr(nutpie_core, "sample", None)
    fit = runner.run(hp.models("base-rate"), round_9, FitSettings(draws=400))
    assert (fit.diagnostics["route"], "nutpie 0.0.1" in fit.diagnostics["slow_because"]) == ("numpy", True)
    table = fit.table
    assert (abs(table["mean"] - np.array([11, 24, 4]) / 39) < 4 * table["sd"] / np.sqrt(table["ess"])).all()


def test_the_log_prior_is_checked_too(round_9, monkeypatch):
    fit = hp.fit(draw_weight(lambda games, d: d), round_9, method="laplace", draws=10)
    monkeypatch.setattr(programs, "_compiled", {})
    mistranslating(monkeypatch, "np.subtract", "np.add")
    found = fit.with_log_prior().idata
    assert found.log_prior["d"].values == pytest.approx(stats.norm.logpdf(found.posterior["d"].values, 1))


WALK = draw_weight(lambda games, d: hp.math.cumsum(d)[games.round], hp.Normal(0, 0.3, dims="round"))


def test_numbered_categories_keep_their_order(candidates):
    event = candidates.after_round(11)
    fit = hp.fit(WALK, event, method="laplace", draws=10)
    assert fit.idata.posterior["round"].values.tolist() == [str(number) for number in range(1, 15)]
    steps, rounds = fit.idata.posterior["d"].values[0, 0], event.games["round"].to_numpy(int)
    expected = softmax(np.outer(steps.cumsum()[rounds - 1], [0, 1, 0]), axis=1)
    assert fit.chances(event.games)[:, :, 0] == pytest.approx(expected)
    assert fit.chances(event.games.tail(1))[:, :, 0] == pytest.approx(expected[-1:])


def test_labels_sort_as_a_person_would(round_9):
    halls = ["10", "-2", "9.5", "Hall 10", "Hall 9", "1e3", "?"]
    by_hall = draw_weight(lambda games, d: d[games.hall], hp.Normal(0, 1, dims="hall"))
    fit = hp.fit(by_hall, round_9.games.assign(hall=halls * 8), method="map")
    assert fit.idata.posterior["hall"].values.tolist() == ["-2", "9.5", "10", "1e3", "?", "Hall 9", "Hall 10"]


def test_a_new_category_is_not_put_out_of_order(candidates):
    games = candidates.games
    gapped, missing = games[games["round"] != 3].assign(event="x"), pd.DataFrame({"round": [3, 5]})
    with pytest.raises(hp.InputError, match="no place for 3"):
        hp.fit(WALK, hp.load(gapped, event="*"), method="laplace", draws=10).predict(missing)
    unordered = draw_weight(lambda games, d: d[games.round], hp.Normal(0, 0.3, dims="round"))
    assert hp.fit(unordered, hp.load(gapped, event="*"), method="map").predict(missing)["p_draw"][0] == pytest.approx(
        1 / 3
    )


def test_a_later_round_has_one_price_whatever_is_predicted_with_it(candidates):
    games = candidates.games
    fit = hp.fit(WALK, games[games["round"] <= 4], method="laplace", draws=10)
    assert fit.predict(games.tail(1))["p_draw"].item() == pytest.approx(fit.predict(games)["p_draw"].iloc[-1])


@pytest.mark.parametrize("whole", [hp.math.special.softmax, lambda d, axis: hp.math.cumsum(d[::-1])[::-1]])
@pytest.mark.parametrize("halls", [["x", "y", "z"], [1, 2, 3]])
def test_a_new_category_may_not_change_the_others(round_9, whole, halls):
    model = draw_weight(lambda games, d: whole(d, axis=0)[games.hall], hp.Normal(0, 1, dims="hall"))
    fit = hp.fit(model, round_9.games.assign(hall=halls[:2] * 28), method="map")
    with pytest.raises(hp.InputError, match=f"no place for {halls[2]}"):
        fit.predict(pd.DataFrame({"hall": halls}))


@pytest.mark.parametrize("method", ["nuts", "map", "laplace"])
def test_a_gradient_that_is_no_number_is_explained(candidates, method):
    root = draw_weight(lambda games, d: hp.math.sqrt(hp.math.maximum(games.rating_dif, 0) * d), hp.HalfNormal(0.01))
    with pytest.raises(hp.InputError, match=r"gradient .* is not a number"):
        hp.fit(root, candidates, method=method)
