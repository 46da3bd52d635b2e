"""One label's prior, and an earlier fit's posterior as the prior. With no games played, a fit is its prior."""

import numpy as np
import pandas as pd
import pymc as pm
import pytest
from making import all_play_all

import halfpoint as hp

pytestmark = pytest.mark.filterwarnings("ignore::halfpoint.FitWarning")
DING, DUDA, NEPO = "Ding Liren", "Jan-Krzysztof Duda", "Ian Nepomniachtchi"


@pytest.fixture(scope="module")
def eve():
    return hp.load("candidates-2022").after_round(0)


def has_moments(fit, name, mean, sd):
    row = fit.table.loc[name]
    error = sd / np.sqrt(row["ess"]) if sd else 1e-12
    return abs(row["mean"] - mean) <= 4.5 * error and row["sd"] == pytest.approx(sd, rel=0.12, abs=1e-12)


@pytest.mark.parametrize(
    "priors",
    [
        {"form[Ding]": "Normal(30, 20)", "form[duda]": hp.Normal(-10, 5)},
        {"form": hp.Normal(pd.Series({"Ding": 30, DUDA: -10}), pd.Series({DUDA: 5, "Ding": 20}))},
        {"form": pd.Series({"Liren, Ding": "Normal(30, 20)", "Duda": hp.Normal(-10, 5)})},
        {"davidson": {"form": {"Ding": "Normal(30, 20)", "Duda": "Normal(-10, 5)"}}},
    ],
)
def test_the_others_keep_the_default(eve, priors):
    fit = hp.fit("davidson", eve, priors=priors)
    for name, mean, sd in ((DING, 30, 20), (DUDA, -10, 5), (NEPO, 0, 25.7)):
        assert has_moments(fit, f"form[{name}]", mean, sd)
    assert fit.record["priors"]["davidson"][f"form[{DING}]"] == fit.about["priors"][f"form[{DING}]"] == "Normal(30, 20)"
    assert hp.fit("davidson", eve, priors=fit.about["priors"]).table.equals(fit.table)


@pytest.mark.long
def test_a_label_may_have_another_family_beside_a_learnt_scale(eve, tmp_path):
    priors = {"form[Ding]": "Gamma(9, 0.3)", "form[Duda]": "Fixed(7)", "form": "Normal(0, Uniform(9, 11))"}
    fit = hp.fit("davidson", eve, priors=priors, log_prior=True, predictive=True)
    for name, mean, sd in ((DING, 30, 10), (DUDA, 7, 0), (NEPO, 0, 10)):
        assert has_moments(fit, f"form[{name}]", mean, sd)
    assert fit.idata.prior["form"].sel(player=DING).mean() == pytest.approx(30, abs=1)
    assert (fit.diagnostics["warnings"], [n for n in fit.table.index if "default" in n or "label" in n]) == ([], [])
    fit.save(tmp_path / "fit.nc")
    assert hp.load_fit(tmp_path / "fit.nc").to_dict() == fit.to_dict()


def test_a_label_may_be_a_row_or_one_cell_of_it(eve):
    priors = {"strength[Ding, draw]": "Normal(5, 0.1)", "strength[Liren, Ding]": "Normal([1, 2, 3], 0.1)"}
    means = hp.fit("candidates", eve, priors=priors, method="map").idata.posterior["strength"]
    assert means.sel(player=DING).values.ravel() == pytest.approx([1, 5, 3])
    assert means.sel(player=DUDA).values.ravel() == pytest.approx([0, 0, 0])


def test_a_variable_of_the_body_can_be_replaced_too(eve):
    fit = hp.fit("pooled", eve, priors={"edge": "Laplace(2, 1)", "sigma": "Fixed(1)", "skill[Ding]": "Normal(3, 0.1)"})
    assert has_moments(fit, "edge", 2, 2**0.5)
    assert has_moments(fit, f"skill[{DING}]", 3, 0.1)
    assert has_moments(fit, f"skill[{DUDA}]", -3 / 7, (6 / 7) ** 0.5)
    assert abs(fit.idata.posterior["skill"].sum("player")).max() < 1e-9


@pytest.mark.parametrize(
    ("model", "priors", "cause"),
    [
        ("davidson", {"form[Carlsen]": "Normal(0, 1)"}, r"form\[Carlsen\]: Unknown player"),
        ("davidson", {"form[Ra]": "Normal(0, 1)"}, "could be any of"),
        ("davidson", {"form[Ding]": "Normal(0, 1)", "form[Liren]": "Normal(1, 1)"}, "are the same"),
        ("davidson", {"slope[Ding]": "Normal(0, 1)"}, "has no labels"),
        ("davidson", {"form[Ding]": "Normal(0, HalfNormal(1))"}, "plain numbers"),
        ("davidson", {"form": pd.Series({"Ding": 30.0})}, "Numbers alone"),
        ("candidates", {"strength[Ding, draw]": "Normal([1, 2, 3], 1)"}, "single number"),
        ("base-rate", {"rates[draw]": "Beta(1, 1)"}, "sum to 1"),
        ("candidates", {"strength": "ZeroSumNormal(1)", "strength[Ding]": "Normal(1, 1)"}, "sums to zero"),
        ("davidson", {"form": "HalfNormal(9)", "form[Ding]": "Normal(1, 1)"}, "lies between 0 and inf"),
        ("pooled", {"best": "Normal(0, 1)"}, "spread, sigma, skill, edge, tie"),
    ],
)
def test_a_label_that_cannot_apply_is_refused(eve, model, priors, cause):
    with pytest.raises(hp.InputError, match=cause):
        hp.fit(model, eve, priors=priors, method="map")


@pytest.mark.long
def test_a_label_holds_in_splits_that_lack_its_player(round_9):
    sure = {"form[Ding]": "Normal(3000, 1)", "slope": "Fixed(0.654)"}  # or the fit explains him away by the slope
    scores = hp.compare(round_9, "davidson", "map", vary={"form[Ding]": "Normal({0, 3000}, 1)"}, train_size=1, splits=3)
    plain, absurd = scores.table.query("method == 'map'")["log_lik"]
    assert absurd < plain - 1
    without_ding = all_play_all("ABCD", ["1-0", "1/2-1/2"] * 3)
    assert hp.backtest([without_ding, "candidates-2022"], priors=sure, method="map", sims=10).table["log_loss"][0] > 1.5


@pytest.mark.parametrize("slope", ["Normal(1, 0.3)", "HalfNormal(1)", "Beta(2, 2)", "Uniform(0.2, 3)"])
@pytest.mark.long
def test_an_earlier_fits_moments_are_kept_and_newcomers_get_the_default(round_9, slope):
    earlier = hp.fit("davidson", round_9, priors={"form": "Normal(0, 80)", "slope": slope})
    field = all_play_all(["Nepomniachtchi,I", "Ding, Liren", "Gukesh", "Rapport, Anna"], [])
    later = hp.fit("davidson", field, priors=[earlier, {"style": "Normal(0, 1)"}])
    for then, now in (("slope", "slope"), (f"form[{NEPO}]", "form[Nepomniachtchi,I]")):
        assert has_moments(later, now, *earlier.table.loc[then, ["mean", "sd"]])
    assert has_moments(later, "form[Rapport, Anna]", 0, 80)
    assert has_moments(later, "style[Ding, Liren]", 0, 1)
    assert "no player Rapport, Anna; Gukesh" in later.notices[2]


@pytest.mark.long
def test_the_command_line_takes_a_saved_fit_and_says_what_it_did(cli, tmp_path):
    saved = tmp_path / "fit.nc"
    cli("fit", "candidates-2022", "--after-round", 5, "--model", "pooled", "--method", "laplace", "--out", saved)
    again = ("forecast", "candidates-2022", "--after-round", 9, "--priors", saved, "--sims", 100, "--json")
    found = cli(*again, "--model", "pooled", "--prior", "skill[Ding]=Normal(9, 0.1)").json
    assert found["record"]["priors"]["pooled"]["earlier fit"].startswith("20 games")
    assert ["earlier fit to 20 games" in text or "count twice" in text for text in found["notices"]].count(True) == 2
    assert "Give --model pooled" in cli(*again).err


@pytest.mark.parametrize(
    "labels", [["Black", "Draw", "White"], ["0-1", "1/2-1/2", "1-0"], ["rates[black]", "rates[draw]", "rates[white]"]]
)
def test_a_series_of_outcomes_goes_by_its_labels(labels):
    model = hp.models("base-rate").with_priors({"rates": hp.Dirichlet(pd.Series([1, 3, 6], labels))})
    assert model.priors["rates"].values["a"].tolist() == [6, 3, 1]
    with pytest.warns(UserWarning, match="read by position"):
        model.with_priors({"rates": hp.Dirichlet(pd.Series([1, 3, 6], list("bdw")))})


def test_a_bodys_bounds_carry_over_and_its_potential_counts_once(round_9, eve):
    @hp.model()
    def mine(games):
        pm.Potential("pull", pm.logp(pm.Normal.dist(0, 0.3), tie := pm.Flat("tie")))
        return pm.Uniform("edge", -1, 1), tie, pm.TruncatedNormal("upset", 0, 1, upper=0)

    earlier = hp.fit(mine, round_9)
    later = hp.fit(mine, eve, priors=earlier)
    for name in ("edge", "upset", "tie"):
        assert has_moments(later, name, *earlier.table.loc[name, ["mean", "sd"]])
    with pytest.raises(hp.InputError, match="no named prior to scale"):
        hp.sensitivity(round_9, mine)
