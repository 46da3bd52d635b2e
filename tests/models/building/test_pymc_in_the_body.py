"""A declaration's body is PyMC, and means what PyMC says."""

import json

import arviz as az
import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt
import pytest
import xarray as xr
from making import error_of_means
from pymc_models import REFERENCE, SHARES, SIX, cut_points, hierarchical, random_walk
from pytensor import config
from scipy import integrate, stats
from scipy.special import softmax

import halfpoint as hp

pytestmark = pytest.mark.filterwarnings("ignore::halfpoint.FitWarning")
NEWCOMER = pd.DataFrame({"white": ["Newcomer"], "black": ["Ding Liren"]})


def declared(body, **named):
    return hp.model(name="mine", **named)(body)


def by_skill(skill, games):
    gap = skill[games.white] - skill[games.black]
    return gap / 2, 1, -gap / 2


@pytest.mark.parametrize("model", SIX, ids=lambda model: model.name)
@pytest.mark.long
def test_it_agrees_with_pm_sample_and_forecasts_saves_and_loads(model, round_9, tmp_path):
    ours, theirs = hp.fit(model, round_9, draws=2000), json.loads(REFERENCE.read_text())[model.name]
    assert sorted(ours.idata.posterior.data_vars) == theirs["variables"]

    # Quantiles are steadier than means and spreads under a horseshoe's tails.
    (names, draws), shares = ours.flat(), np.array(SHARES)
    assert list(ours.table["ess"].dropna().index) == list(theirs["quantiles"])
    for name, quantiles in theirs["quantiles"].items():
        below = (draws[..., names.index(name), None] < quantiles).mean(axis=(0, 1))
        variance = shares * (1 - shares) * (1 / min(ours.table.loc[name, "ess"], ours.size) + 1 / theirs["min_ess"])
        assert (abs(below - shares) < 5 * np.sqrt(variance)).all(), name

    odds = hp.forecast(round_9, ours, sims=40_000).table
    for player, (chance, error) in theirs["odds"].items():
        allowed = 4.5 * np.hypot(error, odds.loc[player, "p_win_se"]) + 1e-3
        assert odds.loc[player, "p_win"] == pytest.approx(chance, abs=allowed)

    free_only = ours.idata.posterior.to_dataset()[[each.name for each in model.to_pymc(round_9).free_RVs]]
    as_if_sampled = xr.DataTree.from_dict({"posterior": free_only.isel(draw=slice(10))})
    again = hp.load_fit(as_if_sampled, model, games=round_9).flat()[1]
    assert again == pytest.approx(draws[:, :10])

    ours.save(tmp_path / "fit.nc")
    assert hp.load_fit(tmp_path / "fit.nc").table.equals(ours.table)
    assert hp.load_fit(tmp_path / "fit.nc", model).predict(round_9).equals(ours.predict(round_9))


@pytest.fixture(scope="module")
def exact_pooled(round_9):
    """Posterior means by weighting draws from the prior, with no PyMC."""
    rng, count = np.random.default_rng(0), 400_000
    sigma, z = abs(rng.normal(0, 0.5, count)), rng.normal(size=(8, count))
    skill, edge, tie = sigma * (z - z.mean(axis=0)), rng.normal(0.5, 0.5, count), rng.normal(1, 1, count)
    weights = np.ones(count)
    for white, black, result in round_9.games.query("status == 'played'")[["white", "black", "result"]].to_numpy():
        x = skill[round_9.players.index(white)] - skill[round_9.players.index(black)] + edge
        weights *= softmax([x / 2, tie, -x / 2], axis=0)[["1-0", "1/2-1/2", "0-1"].index(result)]
    return np.average([sigma, *skill, skill.max(axis=0), edge, tie], axis=1, weights=weights)


@pytest.mark.parametrize("method", ["nuts", "metropolis", "laplace"])
def test_pooled_has_its_exact_posterior(round_9, exact_pooled, method):
    fit = hp.fit("pooled", round_9, method=method, draws=2000)
    assert (fit.diagnostics["warnings"], fit.diagnostics["route"]) == ([], "native" if method == "nuts" else "numpy")
    table = fit.table.drop("spread")
    allowed = 0.25 * table["sd"] if method == "laplace" else 4.5 * np.hypot(error_of_means(fit)[table.index], 0.003)
    assert (abs(table["mean"] - exact_pooled) < allowed).all()
    assert table.loc["sigma", "mean"] == pytest.approx(exact_pooled[0], abs=0.025)


def test_map_puts_a_scale_at_the_peak_of_its_own_posterior():
    def shrunk(games):
        return pm.Normal("edge", 0, pm.HalfNormal("scale", 1)), 0, 0

    def log_marginal(scale):
        likelihood = lambda edge: np.exp(40 * edge - 60 * np.logaddexp(edge, np.log(2)))  # noqa: E731
        evidence = integrate.quad(lambda edge: likelihood(edge) * stats.norm.pdf(edge, 0, scale), -1, 4, epsabs=0)[0]
        return np.log(evidence * stats.halfnorm.pdf(scale) * scale)

    games = pd.DataFrame({"white": "A", "black": "B", "result": ["1-0"] * 40 + ["0-1", "1/2-1/2"] * 10})
    with pytest.warns(hp.FitWarning, match="not what `pm.find_MAP` finds"):
        fit = hp.fit(declared(shrunk), games.assign(round=range(1, 61)), method="map")
    scales = np.linspace(0.7, 1.6, 46)
    assert fit.table.loc["scale", "mean"] == pytest.approx(max(scales, key=log_marginal), abs=0.04)


def test_the_prior_heeds_an_ordering_and_a_potential(round_9):
    cuts = hp.fit(cut_points, round_9, draws=250, predictive=True).idata.prior["cuts"].values[0]
    assert (cuts[:, 0] < cuts[:, 1]).all()
    assert cuts[:, 1].mean() == pytest.approx(1.5 / np.sqrt(np.pi), abs=0.2)  # the larger of two normals

    def pulled(games):
        pm.Potential("pull", -(((edge := pm.Normal("edge")) - 2) ** 2) / 2)
        return edge, 0, 0

    edge = hp.fit(declared(pulled), round_9, draws=250, predictive=True).idata.prior["edge"]
    assert (edge.mean(), edge.var()) == (pytest.approx(1, abs=0.12), pytest.approx(0.5, abs=0.12))


def test_pymc_and_arviz_take_the_fit_as_their_own(round_9):
    fit = hp.fit(random_walk, round_9, draws=50, log_prior=True, log_likelihood=True)
    with random_walk.to_pymc(round_9), config.change_flags(mode="FAST_COMPILE"):
        theirs = pm.stats.compute_log_prior(fit.idata.copy().drop_nodes("log_prior"), progressbar=False)
    for name in ("pace", "mood", "slope", "edge"):
        assert fit.idata.log_prior[name].values == pytest.approx(theirs.log_prior[name].values)
    assert np.isfinite(az.loo(fit.idata).elpd)


def test_a_newcomer_gets_the_prior_under_each_draw_of_its_parents(round_9):
    def centred_on(games):
        return by_skill(pm.Normal("skill", pm.Normal("field", 3, 1), 0.01, dims="player"), games)

    fit = hp.fit(declared(centred_on), round_9, method="laplace", draws=100)
    even = softmax([0, 1, 0])
    assert fit.predict(NEWCOMER, new_players=True).iloc[0, -3:].tolist() == pytest.approx(even, abs=0.002)


@pytest.mark.parametrize(
    "skill",
    [
        lambda: pm.ZeroSumNormal("skill", dims="player"),
        lambda: pm.Normal("skill", np.zeros(8), dims="player"),
        lambda: pm.Normal("skill", shape=8),
        lambda: pm.Potential("sum", -((own := pm.Normal("skill", dims="player")).sum() ** 2)) * 0 + own,
    ],
)
def test_a_newcomer_with_no_prior_is_named(round_9, skill):
    fit = hp.fit(declared(lambda games: by_skill(skill(), games)), round_9, method="map")
    with pytest.raises(hp.InputError, match="Newcomer"):
        fit.predict(NEWCOMER, new_players=True)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (lambda games: (pm.Bernoulli("upset", 0.5), 0, 0), "'upset' is discrete"),
        (lambda games: (pm.Normal("b", dims="knot").sum(), 0, 0), "column 'knot'.*needs a length"),
        (lambda games: (pm.Normal("luck", dims="game"), 0, 0), "'luck' has a value for each fitted game"),
        (lambda games: (0, pm.Normal("draw"), 0), "'draw' has a name"),
        (lambda games: (pm.Normal("observed"), 0, 0), "can't call a variable 'observed'"),
        (lambda games: (pm.Normal("b") + pm.Normal.dist(), 0, 0), "has no name"),
        (lambda games: (pm.Normal("b") * games.rating_dif.eval().std(), 0, 0), "no values yet"),
        (lambda games: by_skill(pm.Normal("b", shape=9, dims="player"), games), "9 values .* 8 labels"),
        (lambda games: by_skill(pm.Normal("b", shape=5), games), "size 5"),
        (lambda games: (0, 1, 0), "no parameter"),
    ],
)
def test_what_cannot_be_fitted_is_named(round_9, body, cause):
    with pytest.raises(hp.InputError, match=cause):
        hp.fit(declared(body), round_9, method="map")


def test_a_body_may_read_the_real_labels_and_add_its_own(round_9, tmp_path):
    def informed(games):
        built = pm.modelcontext(None)
        built.add_coord("colour", ["light", "dark"])
        means = [2.0 * (at == built.coords["player"].index("Ding Liren")) for at in range(len(built.coords["player"]))]
        pm.Normal("unused", dims=("colour", "knot"))
        return by_skill(pm.Normal("skill", means, 0.01, dims="player"), games)

    model = declared(informed, coords={"knot": [0.5, 2]})
    hp.fit(model, round_9, method="map").save(tmp_path / "fit.nc")
    fit = hp.load_fit(tmp_path / "fit.nc", model)
    assert fit.table.loc["skill[Ding Liren]", "mean"] == pytest.approx(2, abs=0.01)
    assert (
        fit.idata.posterior["unused"].sel(colour="dark", knot=0.5).item() == fit.table.loc["unused[dark, 0.5]", "mean"]
    )


def test_a_prior_that_reads_the_games_counts_once_however_many_there_are(round_9, monkeypatch):
    def penalised(games):
        pm.Potential("pull", -(((edge := pm.Normal("edge")) * pt.ones_like(games.round) - 2).sum() ** 2) / 2592)
        return edge, 0, 0

    monkeypatch.setenv("HALFPOINT_NO_CACHE", "1")
    whole = hp.fit(declared(penalised), round_9, method="map").table["mean"].item()
    monkeypatch.setattr("halfpoint.inference.density.BLOCK", 10)
    assert hp.fit(declared(penalised), round_9, method="map").table["mean"].item() == pytest.approx(whole)


@pytest.mark.parametrize(
    "prior",
    [
        lambda at: pm.Normal("edge", pm.Data("at", at), 0.01),
        lambda at: pm.CustomDist("edge", logp=lambda value: -5000 * (value - at) ** 2),
        lambda at: pm.Normal("edge", transform=pm.distributions.transforms.Interval(at - 0.01, at + 0.01)),
    ],
)
def test_an_edited_body_is_neither_served_from_the_cache_nor_taken_for_the_saved_one(round_9, prior, tmp_path):
    models = [declared(lambda games: (prior(1.0), 0, 0)), declared(lambda games: (prior(-1.0), 0, 0))]
    fits = [hp.fit(model, round_9, method="map") for model in models]
    assert [fit.table["mean"].item() for fit in fits] == pytest.approx([1, -1], abs=0.02)
    if "Interval" in prior.__code__.co_names:  # a transform is no part of the density, by which an edit is caught
        return
    fits[0].save(tmp_path / "fit.nc")
    with pytest.raises(hp.InputError, match="has changed"):
        hp.load_fit(tmp_path / "fit.nc", models[1])


def test_what_has_no_translation_takes_pymcs_route(round_9, capsys):
    def correlated(games):
        edge, tie = pm.MvNormal("both", [0.5, 1], cov=pt.eye(2) * pm.Gamma("size", 50, 5000), shape=2)
        return edge, tie, 0

    with config.change_flags(mode="FAST_COMPILE"):
        fit = hp.fit(declared(correlated), round_9, method="laplace", draws=50)
    assert (fit.diagnostics["route"], "slow route" in capsys.readouterr().err) == ("pytensor", True)
    assert fit.table["mean"].tolist() == pytest.approx([0.01, 0.5, 1], abs=0.12)


@pytest.mark.long
def test_every_study_takes_such_a_model(round_9):
    quick = {"draws": 25, "seed": 1}
    sweep = hp.sensitivity(round_9, hierarchical, methods="laplace", sims=4000, **quick)
    favourite = sweep.table.query("player == 'Ian Nepomniachtchi'").set_index("width")["p_win"]
    assert list(favourite.index) == [0.05, 0.15, 0.5, 1.5, 5]
    assert favourite[0.05] < favourite[5]
    assert "Its body declares sigma, skill, edge, tie" in " ".join(sweep.notices)

    scaled = hp.sensitivity(round_9, "pooled", power_scale=True, sims=200, draws=200).table
    assert set(scaled["varied"]) == {"sigma", "edge", "tie"}

    few = hp.compare(round_9, "pooled", "laplace", train_size=2, splits=2, **quick).table  # most players are unseen
    assert few.set_index("model").loc["pooled", "log_lik"] > np.log(1 / 3)
    replayed = hp.backtest("candidates-2022", hierarchical, sims=100, jobs=2, **quick).table.set_index("model")
    assert replayed.loc["hierarchical", "log_loss"] == pytest.approx(replayed.loc["constant", "log_loss"], abs=0.1)
    assert hp.check(round_9, "pooled").table.query("check == 'prior'")["median"].iloc[0] == pytest.approx(0.55, abs=0.1)
