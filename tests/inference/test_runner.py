import subprocess
import sys

import arviz as az
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from making import event, match_of
from scipy import stats

import halfpoint as hp
from halfpoint.system.notices import Weight

COUNTS, FEW = np.array([10, 23, 3]), np.array([2, 1, 0])
MNLOGIT = {  # statsmodels, on the 15,467 rated games: estimate and standard error
    "intercept[black]": (-0.222545, 0.038086),
    "rating_dif[black]": (-0.004443, 0.000107),
    "turns[black]": (0.002314, 0.000547),
    "intercept[draw]": (-4.020935, 0.097989),
    "rating_dif[draw]": (-0.002360, 0.000235),
    "turns[draw]": (0.022742, 0.001033),
}


@pytest.mark.parametrize(("method", "counts"), [("nuts", COUNTS), ("nuts", FEW), ("metropolis", FEW)])
def test_samplers_give_the_dirichlet_posterior(method, counts):
    table = hp.fit("iid-match", match_of(*counts), method=method).table
    exact = stats.beta(counts + 1, (counts + 1).sum() - (counts + 1))
    assert (abs(table["mean"] - exact.mean()) < 4 * exact.std() / np.sqrt(table["ess"])).all()
    assert exact.cdf(table["lower_95"]) == pytest.approx(0.025, abs=0.015)
    assert exact.cdf(table["upper_95"]) == pytest.approx(0.975, abs=0.015)


@pytest.mark.parametrize(("prior", "extra"), [("Dirichlet(1)", 0), ("Dirichlet(2, 5, 3)", [1, 4, 2])])
def test_map_gives_the_dirichlet_mode(prior, extra):
    fit = hp.fit("iid-match", match_of(*COUNTS), method="map", priors={"rates": prior})
    assert fit.table["mean"].to_numpy() == pytest.approx((COUNTS + extra) / (COUNTS + extra).sum())
    assert fit.idata.posterior["rates"].shape == (1, 1, 3)


def test_log_likelihood_gives_the_exact_leave_one_out_and_log_prior_the_density(round_9):
    fit = hp.fit("base-rate", round_9, priors={"rates": "Dirichlet(1)"}, log_likelihood=True)
    assert az.loo(fit.idata).elpd == pytest.approx(-32.515, abs=0.15)
    fit = hp.fit("base-rate", round_9, priors={"rates": "Dirichlet(2, 3, 4)"}, log_prior=True)
    rates = fit.idata.posterior["rates"].values[1, 5]
    assert fit.idata.log_prior["rates"].values[1, 5] == pytest.approx(stats.dirichlet([2, 3, 4]).logpdf(rates))


@pytest.mark.parametrize("method", ["map", "nuts"])
@pytest.mark.long
def test_rating_turns_matches_mnlogit_on_lichess(shared, method):
    games = hp.load(shared / "lichess/games.csv.gz", keep={"rated": True})
    fit = hp.fit("rating-turns", games, method=method, draws=400)
    assert len(fit.games) == 15_467
    for name, (estimate, error) in MNLOGIT.items():
        assert fit.table.loc[name, "mean"] == pytest.approx(estimate, abs=error / 4)
        if method == "nuts":
            assert fit.table.loc[name, "sd"] == pytest.approx(error, rel=0.15)


def test_map_matches_statsmodels_and_the_coefficients_that_were_simulated():
    games = hp.load("lichess-simulated").games
    x = pd.DataFrame({"intercept": 1.0, "rating_dif": games.white_rating - games.black_rating, "turns": games.turns})
    oracle = sm.MNLogit(games.result.map({"1-0": 0, "1/2-1/2": 1, "0-1": 2}), x).fit(disp=False)
    fit = hp.fit("rating-turns", games, method="map")
    found, error = fit.table["mean"].to_numpy(), oracle.bse.to_numpy().ravel()
    assert (abs(found - oracle.params.to_numpy().ravel()) < error / 10).all()
    assert (abs(found - [-4.2553, -0.0445, -0.0028, -0.0044, 0.0244, -0.0006]) < 3 * error).all()
    assert fit.table["odds_ratio"].to_numpy() == pytest.approx(np.exp(found))
    new = pd.DataFrame({"rating_dif": [100, -300], "turns": [40, 90]})
    assert fit.predict(new).to_numpy() == pytest.approx(oracle.predict([[1, 100, 40], [1, -300, 90]]), abs=0.002)


@pytest.mark.parametrize("method", ["nuts", "metropolis"])
def test_with_no_games_the_fit_is_the_prior(method):
    table = hp.fit("candidates", hp.load("candidates-2022").after_round(0), method=method).table
    sigma = np.array([1] * 3 + [5**-0.5] * 24)
    assert (abs(table["mean"]) < 4.5 * sigma / np.sqrt(table["ess"])).all()
    assert table["sd"].to_numpy() == pytest.approx(sigma, rel=0.1)


@pytest.mark.filterwarnings("ignore::halfpoint.FitWarning")
@pytest.mark.parametrize("method", ["nuts", "metropolis"])
def test_a_seed_fixes_the_draws(round_9, method, monkeypatch):
    monkeypatch.setenv("HALFPOINT_NO_CACHE", "1")
    a, b, c = (hp.fit("base-rate", round_9, method=method, seed=seed, draws=50).flat()[1] for seed in (1, 1, 2))
    assert np.array_equal(a, b)
    assert not np.array_equal(a, c)


def test_a_posterior_with_no_peak_warns():
    with pytest.warns(hp.FitWarning, match="no peak"):
        hp.fit("base-rate", event("1 A B 1-0; 2 B A 1/2"), method="map", priors={"rates": "Dirichlet(0.5)"})


def test_too_few_draws_warn(round_9):
    with pytest.warns(hp.FitWarning, match="--draws 1000"):
        hp.fit("candidates", round_9, method="metropolis", draws=20)


def test_prediction_goes_by_name_not_position(round_9, round_9_fit):
    backwards = round_9.games.iloc[::-1]
    expected = round_9_fit.predict(round_9)["p_white"].to_numpy()[::-1]
    assert round_9_fit.predict(hp.load(backwards))["p_white"].to_numpy() == pytest.approx(expected)
    with pytest.raises(hp.InputError, match="Unknown player: Nobody"):
        round_9_fit.predict(pd.DataFrame({"white": ["Nobody"], "black": ["Ding Liren"]}))


@pytest.mark.filterwarnings("ignore::halfpoint.FitWarning")
def test_warnings_and_notices_have_weights_when_fresh_cached_and_saved(round_9, tmp_path):
    fresh, cached = (hp.fit("davidson", round_9, draws=20, seed=27) for _ in range(2))
    fresh.save(tmp_path / "fit.nc")
    assert (fresh.seconds > 0, cached.seconds) == (True, 0)
    for fit in (fresh, cached, hp.load_fit(tmp_path / "fit.nc")):
        assert {warning.weight for warning in fit.diagnostics["warnings"]} == {Weight.CAUTION}
        assert fit.notices and all(notice.kind for notice in fit.notices)


def test_listing_the_methods_loads_none_and_nor_does_a_cached_fit(round_9_fit):
    code = """
import sys
from halfpoint.inference.methods.table import METHODS
assert "nuts" in list(METHODS) and "numpy" not in sys.modules
import halfpoint as hp
hp.fit("candidates", hp.load("candidates-2022").after_round(9))
print(*sys.modules, file=sys.stderr)
assert not sys.modules["halfpoint.inference.backends.programs"]._compiled
"""
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    unwanted = ("pytensor", "llvmlite", "nutpie", "methods.nuts", "backends.native", "agreement", "models.pregame")
    assert [module for module in ran.stderr.split() if any(name in module for name in unwanted)] == []
