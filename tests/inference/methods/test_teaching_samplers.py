import numpy as np
import pymc as pm
import pytest
from making import error_of_means, match_of
from scipy import stats

import halfpoint as hp
from halfpoint.inference.backends.native import nutpie_core

pytestmark = pytest.mark.filterwarnings("ignore::halfpoint.FitWarning")
MATCH, EXACT = match_of(10, 23, 3), stats.dirichlet([11, 24, 4])


def test_the_random_walk_gives_the_dirichlet_posterior():
    fit = hp.fit("iid-match", MATCH, method="random-walk", draws=10_000)
    assert (abs(fit.table["mean"] - EXACT.mean()) < 4 * error_of_means(fit)).all()
    assert fit.table["sd"].to_numpy() == pytest.approx(np.sqrt(EXACT.var()), rel=0.05)
    assert (fit.diagnostics["warnings"], fit.diagnostics["acceptance"]) == ([], pytest.approx(0.25, abs=0.06))

    # Nothing is thinned, so a draw repeats exactly when its proposal was refused.
    moved = np.diff(fit.idata.posterior["rates"].values[..., 0], axis=1) != 0
    assert np.array_equal(moved, fit.idata.sample_stats["accepted"].values[:, 1:])


@pytest.mark.long
def test_it_accepts_as_often_as_pymcs_metropolis():
    """With one parameter, since PyMC moves a vector's entries one at a time."""
    model = hp.model(name="ties", weight=hp.Gamma(2, 1))(lambda games, weight: (0, hp.math.log(weight), 0))
    ours = hp.fit(model, MATCH, method="random-walk", step=1.5, draws=10_000)
    with model.to_pymc(MATCH):
        step = pm.Metropolis(scaling=1.5, tune_interval=10**9)
        theirs = pm.sample(10_000, tune=200, step=step, chains=2, cores=1, random_seed=1, quiet=True)
    weight = theirs.posterior["weight"].values
    assert ours.diagnostics["acceptance"] == pytest.approx(theirs.sample_stats["accepted"].values.mean(), abs=0.015)
    assert ours.table.loc["weight", ["mean", "sd"]].tolist() == pytest.approx([weight.mean(), weight.std()], abs=0.08)


@pytest.mark.parametrize(("step", "fault"), [(0.003, "too small"), (30, "too large")])
def test_a_step_that_is_far_off_warns(step, fault):
    with pytest.warns(hp.FitWarning, match=fault):
        hp.fit("iid-match", MATCH, method="random-walk", step=step, tune=200, draws=200)


@pytest.mark.parametrize(
    ("model", "name", "prior"),
    [
        ("base-rate", "rates", stats.beta(1, 2)),
        ("candidates", "intercept", stats.norm(0, 1)),
        ("pooled", "sigma", stats.halfnorm(0, 0.5)),
    ],
)
def test_with_no_tuning_the_chains_start_from_the_prior(round_9, model, name, prior):
    fit = hp.fit(model, round_9, method="random-walk", step=1e-9, tune=0, chains=250, draws=10)
    starts = fit.idata.posterior[name].values[:, 0].reshape(250, -1)[:, 0]
    assert stats.kstest(starts, prior.cdf).pvalue > 0.001


@pytest.mark.long
def test_advi_gives_the_dirichlet_posterior():
    fit = hp.fit("iid-match", MATCH, method="advi")
    assert fit.table["mean"].to_numpy() == pytest.approx(EXACT.mean(), abs=0.01)
    assert fit.table["sd"].to_numpy() == pytest.approx(np.sqrt(EXACT.var()), rel=0.15)
    assert fit.diagnostics["warnings"] == []


@pytest.mark.long
def test_advi_warns_on_a_ridge(round_9):
    ridge = hp.model(name="ridge", a=hp.Normal(0, 300), b=hp.Normal(0, 3))(lambda games, a, b: (0, a / 100 + b, 0))
    with pytest.warns(hp.FitWarning, match="ADVI's approximation is poor"):
        table = hp.fit(ridge, round_9, method="advi").table
    assert table["mean"] @ [0.01, 1] == pytest.approx(np.log(2 * 23 / 13), abs=0.1)


@pytest.mark.parametrize("private_api", [True, False])
@pytest.mark.long
def test_nuts_heeds_its_settings(round_9, private_api, monkeypatch, tmp_path):
    monkeypatch.setenv("HALFPOINT_NO_CACHE", "1")
    monkeypatch.setattr(nutpie_core, "is_tested", lambda: private_api)
    bold, careful = (hp.fit("base-rate", round_9, chains=3, tune=300, target_accept=p, draws=50) for p in (0.6, 0.99))
    assert careful.idata.posterior["rates"].shape == (3, 50, 3)
    assert careful.idata.sample_stats["step_size"].mean() < bold.idata.sample_stats["step_size"].mean() / 2
    careful.save(tmp_path / "fit.nc")
    assert hp.load_fit(tmp_path / "fit.nc").record.items() >= {"chains": 3, "target_accept": 0.99}.items()


def test_the_cache_tells_settings_apart(round_9):
    fits = [hp.fit("base-rate", round_9, method="metropolis", tune=tune, chains=2, draws=20) for tune in (0, 50)]
    assert [fit.size for fit in fits] == [40, 40]
    assert not fits[0].table.equals(fits[1].table)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("fit --method map --chains 2", "--chains is no setting of map"),
        ("forecast --step 0.1", "--step is no setting of nuts. It is for: random-walk"),
        ("compare --method random-walk --target-accept 0.9", "--target-accept is no setting"),
        ("fit --method advi --tune 5", "--tune is no setting"),
        ("forecast --target-accept 1", "below 1"),
        ("compare --method random-walk --step 0", "above 0"),
        ("forecast --chains 0", "from 1 to"),
        ("fit --tune 0", "can't be 0"),
    ],
)
def test_a_setting_that_cannot_apply_is_an_error(cli, options, cause):
    command, *flags = options.split()
    ran = cli(command, "candidates-2022", "--model", "base-rate", *flags)
    assert (ran.code, cause in ran.err) == (2, True), ran.err


def test_compare_gives_each_method_its_own_settings_and_its_speed(round_9):
    table = hp.compare(round_9, "base-rate", ["nuts", "random-walk", "map"], step=0.01, tune=50, splits=1).table
    speeds = table.set_index("method")["ess_per_second"]
    assert (speeds[["nuts", "random-walk"]].gt(0).all(), speeds[["map", "baseline"]].isna().all()) == (True, True)
    assert "ess_per_second" not in hp.compare(round_9, "base-rate", "laplace", splits=1).table
