import numpy as np
import pymc as pm
import pytest
from making import all_play_all, event, match_of
from scipy import stats

import halfpoint as hp
from halfpoint.inference.diagnostics import smoothed_weights


def test_it_is_the_normal_at_the_mode_of_the_log_ratios():
    rates = hp.fit("iid-match", match_of(10, 23, 3), method="laplace").idata.posterior["rates"].values.reshape(-1, 3)
    log_ratio = np.log(rates[:, 0] / rates[:, 1])
    # With the Jacobian, Dirichlet(11, 24, 4) peaks at log(11/24), with variance 1/11 + 1/24.
    assert stats.kstest(log_ratio, stats.norm(np.log(11 / 24), np.sqrt(1 / 11 + 1 / 24)).cdf).pvalue > 0.001


def test_importance_weights_point_the_right_way():
    x = np.random.default_rng(0).normal(size=20_000)
    weights, k = smoothed_weights(stats.norm(0.5).logpdf(x) - stats.norm.logpdf(x))
    assert (weights @ x, k < 0.5) == (pytest.approx(0.5, abs=0.03), True)


def test_it_warns_when_the_posterior_is_far_from_normal():
    with pytest.warns(hp.FitWarning, match="approximation is poor"):
        hp.fit(
            "candidates",
            event("1 A B 1-0; 2 B A 1-0"),
            method="laplace",
            priors={"strength": "Normal(0, 30)", "intercept": "Normal(0, 30)"},
        )


def test_its_forecasts_agree_with_nuts(round_9):
    quick, full = (hp.forecast(round_9, hp.fit("davidson", round_9, method=method)) for method in ("laplace", "nuts"))
    assert abs(quick.table["p_win"] - full.table["p_win"]).max() < 0.012
    assert abs(quick.games["p_draw"] - full.games["p_draw"]).max() < 0.015


def a_scale_each(games):
    skill = pm.Normal("skill", 0, pm.HalfNormal("scale", dims="player"), dims="player")
    return skill[games.white], 0, skill[games.black]


def test_map_with_a_free_scale_is_refused_or_warned_of(round_9):
    with pytest.warns(hp.FitWarning, match="'strength_sigma' is a free scale"):
        hp.fit("candidates", round_9, method="map", priors={"strength": "Normal(0, HalfNormal(1))"})
    with pytest.raises(hp.InputError, match="only for 6 scales"):
        hp.fit(hp.model()(a_scale_each), round_9, method="map")

    @hp.model(scale=hp.HalfNormal(1), skill=hp.Normal(0, 1, dims="player"))
    def by_hand(games, scale, skill):
        return scale * skill[games.white], 0, scale * skill[games.black]

    with pytest.warns(hp.FitWarning, match="free scale"):
        hp.fit(by_hand, round_9, method="map")


@pytest.mark.filterwarnings("error::halfpoint.FitWarning")
def test_map_warns_of_a_positive_parameter_only_where_its_mode_misleads(round_9):
    @hp.model(scale=hp.LogNormal(0, 0.1), skill=hp.Normal(0, 1, dims="player"))
    def by_hand(games, scale, skill):
        return scale * skill[games.white], 0, scale * skill[games.black]

    mode, whole = (hp.fit(by_hand, round_9, method=method).table.loc["scale"] for method in ("map", "metropolis"))
    assert abs(mode["mean"] - whole["mean"]) < whole["sd"] / 2
    many = all_play_all([f"P{at}" for at in range(40)], ["1-0", "1/2", "0-1"] * 260)
    with pytest.warns(hp.FitWarning, match="'scale' looks like a free scale"):
        hp.fit(by_hand, many, method="map", priors={"scale": "LogNormal(0, 0.3)"})


def test_a_free_scale_with_no_games_has_its_prior():
    priors = {"strength": "Normal(0, HalfNormal(2))"}
    fit = hp.fit("candidates", hp.load("candidates-2022").after_round(0), priors=priors, log_prior=True)
    sigma, strength = (fit.idata.posterior[name].values for name in ("strength_sigma", "strength"))
    assert sigma.mean() == pytest.approx(stats.halfnorm(0, 2).mean(), abs=0.1)
    assert fit.idata.log_prior["strength"].values[0, 0] == pytest.approx(
        stats.norm(0, sigma[0, 0]).logpdf(strength[0, 0]).sum()
    )
