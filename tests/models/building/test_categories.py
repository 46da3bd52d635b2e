"""Categories take their places on an axis in order, and a new one changes no other's chances."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import halfpoint as hp

pytestmark = pytest.mark.filterwarnings("ignore::halfpoint.FitWarning")


@pytest.fixture(scope="module")
def candidates():
    return hp.load("candidates-2022")


def draw_weight(function, prior):
    return hp.model(name="mine", d=prior)(lambda games, d: (0, function(games, d), 0))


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
    with pytest.raises(hp.InputError, match="no place for 2"):
        hp.fit(WALK, candidates.with_only(games.query("3 <= round <= 9")), method="laplace", draws=10).predict(
            missing - 1
        )
    unordered = draw_weight(lambda games, d: d[games.round], hp.Normal(0, 0.3, dims="round"))
    assert hp.fit(unordered, hp.load(gapped, event="*"), method="map").predict(missing)["p_draw"][0] == pytest.approx(
        1 / 3
    )


def test_a_later_round_has_one_price_whatever_is_predicted_with_it(candidates):
    games = candidates.games
    fit = hp.fit(WALK, games[games["round"] <= 4], method="laplace", draws=10)
    assert fit.predict(games.tail(1))["p_draw"].item() == pytest.approx(fit.predict(games)["p_draw"].iloc[-1])


@pytest.mark.parametrize(
    ("whole", "halls"),
    [(hp.math.special.softmax, ["x", "y", "z"]), (lambda d, axis: hp.math.cumsum(d[::-1])[::-1], [1, 2, 3])],
)
def test_a_new_category_may_not_change_the_others(round_9, whole, halls):
    model = draw_weight(lambda games, d: whole(d, axis=0)[games.hall], hp.Normal(0, 1, dims="hall"))
    fit = hp.fit(model, round_9.games.assign(hall=halls[:2] * 28), method="map")
    with pytest.raises(hp.InputError, match=f"no place for {halls[2]}"):
        fit.predict(pd.DataFrame({"hall": halls}))
