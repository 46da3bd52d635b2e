"""Transforms learn from the fitted games, and treat all others in the same way."""

import numpy as np
import pandas as pd
import pymc as pm
import pytest
from making import RESULTS
from scipy.interpolate import BSpline

import halfpoint as hp

WEIGHTS = [0.5, -1, 0.3, 1, -0.4, 0.8]


def some_games(gaps, seed=0):
    results = np.random.default_rng(seed).choice(RESULTS, len(gaps))
    rows = {"white": "A", "black": "B", "white_rating": 2000 + np.asarray(gaps), "black_rating": 2000}
    return hp.load(pd.DataFrame(rows | {"result": results}), event="*")


def log_odds(fit, gaps):
    chances = fit.predict(pd.DataFrame({"white": "A", "black": "B", "white_rating": 2000 + gaps, "black_rating": 2000}))
    return np.log(chances["p_white"] / chances["p_black"]).to_numpy()


@hp.model(weights=hp.Fixed(WEIGHTS, dims="knot"), tie=hp.Normal(0, 1), coords={"knot": 6})
def bent(games, weights, tie):
    return hp.spline(games.rating_dif, df=6) @ weights + hp.standardize(abs(games.rating_dif)), tie, 0


def expected(fitted, gaps):
    knots = [*[fitted.min()] * 3, *np.quantile(fitted, [0, 0.25, 0.5, 0.75, 1]), *[fitted.max()] * 3]
    curve = BSpline(knots, [0, *WEIGHTS], 3)(gaps.clip(fitted.min(), fitted.max()))
    return curve + (abs(gaps) - abs(fitted).mean()) / abs(fitted).std()


GAPS, NEW = np.random.default_rng(1).integers(-200, 200, 40), np.array([-300, -120, 0, 33, 190, 400])


def test_new_games_and_a_saved_fit_use_what_the_fitted_games_taught(tmp_path):
    for gaps in (GAPS, GAPS[:15] // 2):
        fit = hp.fit(bent, some_games(gaps), method="map")
        assert log_odds(fit, NEW) == pytest.approx(expected(gaps, NEW), abs=1e-6)
    fit.save(tmp_path / "fit.nc")
    assert log_odds(hp.load_fit(tmp_path / "fit.nc", bent), NEW) == pytest.approx(expected(gaps, NEW), abs=1e-6)
    later = hp.fit(bent, some_games(GAPS), method="map", priors=fit)
    assert log_odds(later, NEW) == pytest.approx(expected(gaps, NEW), abs=1e-6)


def test_the_zoos_cached_model_learns_afresh():
    for gaps in (GAPS, GAPS // 2):
        (knots,) = hp.fit("curve", some_games(gaps), method="map").design.learnt
        assert (knots[0], knots[-1]) == (abs(gaps).min(), abs(gaps).max())


def test_a_column_that_is_also_an_axis_is_learnt_by_its_values():
    @hp.model(mood=hp.Normal(0, 1e-6, dims="board"))
    def by_board(games, mood):
        return hp.standardize(games.board), mood[games.board], 0

    games = some_games([0] * 3).games.assign(board=[1, 2, 9])
    assert hp.fit(by_board, hp.load(games, event="*"), method="map").design.learnt == [
        [4, pytest.approx(np.std([1, 2, 9]))]
    ]


def test_a_constant_column_is_named():
    with pytest.raises(hp.InputError, match=r"spline can learn nothing from a constant column.*'rating_dif' is 50"):
        hp.fit(bent, some_games([50] * 5))


@pytest.mark.long
def test_an_hsgp_on_a_column_is_pymcs_own_and_forecasts(round_9):
    def curve(gaps):
        gp = pm.gp.HSGP(m=[6], c=2.0, cov_func=0.5 * pm.gp.cov.ExpQuad(1, ls=30))
        return gp.prior("lead", X=gaps[:, None])

    @hp.model(tie=hp.Normal(1, 1))
    def smooth(games, tie):
        return curve(games.rating_dif), tie, 0

    fit = hp.fit(smooth, round_9, method="laplace", draws=50)
    with pm.Model() as by_hand:
        gaps = pm.Data("gaps", (fit.games["white_rating"] - fit.games["black_rating"]).to_numpy())
        lead = curve(gaps)
        pm.set_data({"gaps": NEW[2:4] * 1.0})
    one = fit.take(np.array([7]))
    values = {by_hand["lead_hsgp_coeffs"]: one.draws["lead_hsgp_coeffs"][0, 0]}
    pairs = pd.DataFrame({"white": "A", "black": "B", "white_rating": 2000 + NEW[2:4], "black_rating": 2000})
    chances = one.chances(pairs)[..., 0]
    assert np.log(chances[:, 0] / chances[:, 2]) == pytest.approx(lead.eval(values, mode="FAST_COMPILE"))
    assert hp.forecast(round_9, fit, sims=500).table["p_win"].sum() == pytest.approx(1)
