"""Draws from PyMC's own sampler become a `Fit`, and a `Fit`'s draws serve PyMC and ArviZ."""

import arviz as az
import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pymc as pm
import pytest
import xarray as xr
from making import within_sampling_error
from pymc.model_graph import ModelGraph
from scipy.special import softmax

import halfpoint as hp

matplotlib.use("agg")
pytestmark = [pytest.mark.filterwarnings("ignore::halfpoint.FitWarning"), pytest.mark.long]  # PyMC compiles slowly
LEARNT = {"strength": "Normal(0, HalfNormal(1))"}


@pytest.fixture(scope="module")
def sampled(round_9):
    with hp.models("candidates").with_priors(LEARNT).to_pymc(round_9):
        return pm.sample(500, tune=500, chains=2, cores=1, random_seed=0, quiet=True)


def load(draws, games, priors=LEARNT):
    return hp.load_fit(draws, "candidates", games=games, priors=priors)


def with_posterior(tree, change):
    return xr.DataTree.from_dict({**tree.to_dict(), "/posterior": change(tree["posterior"].to_dataset())})


def test_pymcs_draws_forecast_as_ours_do(sampled, round_9):
    fit = load(sampled, round_9)
    theirs, ours = (hp.forecast(round_9, each).table for each in (fit, hp.fit("candidates", round_9, priors=LEARNT)))
    assert (abs(theirs["p_win"] - ours["p_win"]) <= 4.5 * np.hypot(theirs["p_win_se"], ours["p_win_se"]) + 1e-4).all()
    assert fit.table.loc["strength_sigma", "ess"] == pytest.approx(az.ess(sampled)["strength_sigma"].item(), rel=0.02)
    assert fit.diagnostics["divergences"] == sampled.sample_stats["diverging"].sum()


def test_labels_are_matched_and_not_positions(sampled, round_9):
    backwards = slice(None, None, -1)
    shuffled = with_posterior(sampled, lambda draws: draws.isel(player=backwards, outcome=[2, 0, 1]).transpose())
    only_free = with_posterior(sampled, lambda draws: draws.drop_vars("strength"))
    draw = sampled.posterior.isel(chain=1, draw=7)
    weights = (
        draw["intercept"] + draw["strength"].sel(player="Ding Liren") - draw["strength"].sel(player="Fabiano Caruana")
    )
    game = round_9.games.query("white == 'Ding Liren' and black == 'Fabiano Caruana'")
    for tree, games in ((shuffled, round_9), (only_free, round_9), (sampled, round_9.games.iloc[::-1])):
        assert load(tree, games).chances(game)[0, :, 507] == pytest.approx(softmax(weights.values))


def test_from_a_file_to_a_page_and_a_saved_fit(sampled, cli, tmp_path):
    sampled.to_netcdf(tmp_path / "draws.nc", engine="h5netcdf")
    command = ("forecast", "candidates-2022", "--after-round", 9, "--sims", 500, "--json", "--fit")
    model = ("--model", "candidates", "--prior", f"strength={LEARNT['strength']}")
    first = cli(*command, tmp_path / "draws.nc", *model, "--out", tmp_path / "fit.nc").json
    assert (first["method"], first["record"]["priors"]["candidates"]["strength"]) == ("external", LEARNT["strength"])
    assert cli(*command, tmp_path / "fit.nc").json["players"] == first["players"]
    assert "--model NAME" in cli(*command, tmp_path / "draws.nc").err
    assert "can't change a saved fit" in cli(*command, tmp_path / "fit.nc", *model).err


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda draws: draws.drop_vars("intercept"), "no variable 'intercept'"),
        (lambda draws: draws.rename(player="strength_dim_0"), "need chain, draw, player, outcome"),
        (lambda draws: draws.drop_vars("player"), "are for the player 0, 1"),
        (lambda draws: draws.isel(player=slice(7)), "these games have"),
        (lambda draws: draws.assign(strength_sigma=np.log(draws["strength_sigma"])), "HalfNormal"),
    ],
)
def test_draws_that_do_not_fit_the_model_are_refused(sampled, round_9, change, cause):
    with pytest.raises(hp.InputError, match=cause):
        load(with_posterior(sampled, change), round_9)


def test_other_games_or_other_priors_are_refused(sampled, round_9):
    with pytest.raises(hp.InputError, match="36 games with other results than the 32"):
        load(sampled, round_9.after_round(8))
    with pytest.raises(hp.InputError, match="learnt the scale of strength"):
        load(sampled, round_9, priors=None)
    with pytest.raises(hp.InputError, match="are not Fixed"):
        load(sampled, round_9, priors=LEARNT | {"intercept": "Fixed(0)"})


def test_pymc_replays_the_games_under_our_posterior_and_not_the_prior(round_9):
    fit = hp.fit("candidates", round_9, priors={"strength": "Normal(0.1, HalfNormal(3))"}, draws=500, predictive=True)
    built = fit.model.to_pymc(round_9)
    assert {variable.name for variable in built.free_RVs} <= set(fit.idata.posterior)
    by_pymc = pm.sample_posterior_predictive(fit.idata, built, random_seed=0, progressbar=False)
    expected = fit.chances(fit.games).mean(axis=2)
    for tree in (by_pymc, fit.idata):
        shares = np.eye(3)[tree.posterior_predictive["observed"].values].mean(axis=(0, 1))
        assert within_sampling_error(shares, expected, fit.size)


def test_the_predictive_groups_serve_arviz_and_are_saved(round_9, tmp_path):
    fit = hp.fit("base-rate", round_9, predictive=True)
    assert within_sampling_error((fit.idata.prior_predictive["observed"][..., 0] == 1).mean(), 1 / 3, 4000)
    az.plot_ppc_dist(fit.idata, kind="ecdf", backend="matplotlib")
    az.plot_ppc_rootogram(fit.idata, backend="matplotlib")
    az.plot_prior_posterior(fit.idata, backend="matplotlib")
    plt.close("all")

    edge = hp.model(name="edge", e=hp.Normal(0, 1))(lambda games, e: (e, 1, 0))
    grid = np.linspace(-5, 5, 2001)
    likelihood = np.exp(10 * grid - 36 * np.log(np.exp(grid) + np.e + 1))  # White won 10 of the 36
    exact = (likelihood * np.exp(-(grid**2) / 2)).sum() * 0.005 / np.sqrt(2 * np.pi) / likelihood[1000]
    found = az.bayes_factor(hp.fit(edge, round_9, predictive=True, draws=5000).idata, "e")
    assert found["e"].sel(bf_type="BF10").item() == pytest.approx(exact, rel=0.3)

    learnt = hp.fit("candidates", round_9, priors=LEARNT, draws=20, predictive=True)
    learnt.save(tmp_path / "fit.nc")
    xr.testing.assert_equal(hp.load_fit(tmp_path / "fit.nc").idata, learnt.idata)


def test_the_models_graph_has_no_node_for_a_constant(round_9):
    nodes = ModelGraph(hp.models("candidates").to_pymc(round_9)).make_compute_graph()
    assert set(nodes) == {"intercept", "strength", "games.white", "games.black", "observed"}


def test_other_games_with_the_same_count_of_each_result_are_refused(sampled, round_9):
    games = round_9.games.query("status == 'played'")
    with pytest.raises(hp.InputError, match="other games"):
        load(sampled, games.assign(result=games["result"].to_numpy()[::-1]))


def some_draws(model, games):
    with hp.models(model).to_pymc(games):
        return pm.sample(20, tune=20, chains=1, step=pm.Metropolis(), random_seed=0, quiet=True)


def test_other_ratings_are_refused(round_9):
    games = round_9.games.query("status == 'played'")
    with pytest.raises(hp.InputError, match=r"other games.*rating_dif"):
        hp.load_fit(some_draws("rating", games), "rating", games=games.assign(white_rating=2700))


def test_a_model_that_knows_players_by_position_never_swaps_them():
    games = pd.DataFrame({"white": ["Ann", "Bob"] * 2, "black": ["Bob", "Ann"] * 2, "result": ["1-0", "0-1"] * 2})
    draws = some_draws("iid-match", games)
    assert hp.load_fit(draws, "iid-match", games=games).size == 20
    with pytest.raises(hp.InputError, match="order of the players"):
        hp.load_fit(draws, "iid-match", games=games.iloc[::-1])


@pytest.mark.parametrize("group", ["observed_data", "constant_data"])
def test_games_that_cannot_be_checked_are_warned_of(sampled, round_9, group):
    told = [str(load(tree, round_9).diagnostics["warnings"]) for tree in (sampled, sampled.drop_nodes(group))]
    assert ["nothing shows" in warnings for warnings in told] == [False, True]


def test_too_few_draws(sampled, round_9):
    def first(count):
        return sampled.isel(chain=[0], draw=slice(count), missing_dims="ignore")

    assert "can't be checked" in load(first(5), round_9).diagnostics["warnings"][0]
    advice = str(load(first(30), round_9).diagnostics["warnings"])
    assert ("Sample again with 1000 draws" in advice, "--draws" in advice) == (True, False)
    for count, cause in ((1, "one point"), (0, "no draws")):
        with pytest.raises(hp.InputError, match=cause):
            load(first(count), round_9)


@pytest.mark.parametrize("prior", ["Uniform(5, 6)", "Uniform(-9, -8)", "Beta(2, 2)"])
def test_draws_outside_a_priors_bounds_are_refused(sampled, round_9, prior):
    with pytest.raises(hp.InputError, match="draws of intercept are not values"):
        load(sampled, round_9, LEARNT | {"intercept": prior})


def test_what_is_no_posterior_or_no_model_is_named(sampled, round_9):
    with pytest.raises(hp.InputError, match="prior alone"):
        load(xr.DataTree.from_dict({"prior": sampled["posterior"].to_dataset()}), round_9)
    with pytest.raises(hp.InputError, match="return_inferencedata"):
        load({"intercept": 0}, round_9)
    with pytest.raises(hp.InputError, match="not a DataArray"):
        hp.timeline(round_9, sampled.posterior["strength"])
