"""Power-scaling: the width that it reports, and the priors that it scales."""

import numpy as np
import pymc as pm
import pytest

import halfpoint as hp
from halfpoint.models.building.bound_model import sketch
from halfpoint.models.priors.by_pymc import distribution
from halfpoint.models.priors.powers import powered, stretch_to_the_power
from halfpoint.models.priors.text import parse
from halfpoint.studies.sensitivity.power_scale import top_level_priors

PRIORS = (
    "Normal(1, 2); Normal(0, tau=4); StudentT(4, 0, 1); Cauchy(0, 2); Laplace(0, 0.3); HalfNormal(1); HalfCauchy(1); "
    "HalfStudentT(3, 1); LogNormal(0, 0.5); Exponential(2); Gamma(3, 2); InverseGamma(3, 2); Uniform(0, 2); "
    "Beta(2, 5); TruncatedNormal(0, 1, lower=0); Truncated(Cauchy(0, 1), lower=0)"
)


@pytest.mark.parametrize("text", PRIORS.split("; "))
def test_a_prior_to_a_power_has_that_multiple_of_its_log_density(text):
    def log_density(prior):
        return pm.logp(distribution(prior, prior.values, (3,)), np.array([0.1, 0.4, 0.9])).eval(mode="FAST_COMPILE")

    prior = parse(text)
    assert np.diff(log_density(powered(prior, 0.8))) == pytest.approx(0.8 * np.diff(log_density(prior)), abs=2e-3)


def test_an_improper_power_has_no_width_and_a_bodys_is_relative():
    assert powered(hp.Cauchy(0, 1), 0.5) is None
    printed = ("Normal(0, 3)", "Laplace(0, 0.3)", "Exponential(f())", "Uniform(0, 1)", "Kumaraswamy(1, 2)")
    assert [stretch_to_the_power(each, 0.25) for each in printed] == [2, 4, 4, 1, None]


def scale():
    return pm.HalfNormal("sigma", 3)


def offsets():
    return pm.Normal("z", dims="player")


@pytest.mark.parametrize(
    ("lead", "scaled"),
    [
        (lambda w, b: (skill := pm.Normal("z", 0, scale(), dims="player"))[w] - skill[b], ["sigma"]),
        (lambda w, b: (skill := pm.Deterministic("skill", scale() * offsets()))[w] - skill[b], ["sigma"]),
        (lambda w, b: scale() * ((z := offsets())[w] - z[b]) / 2, ["sigma"]),
        (lambda w, b: pm.math.exp(pm.Normal("sigma")) * offsets().cumsum()[w], ["sigma"]),
        (lambda w, b: scale() * (offsets()[w] + b), ["sigma", "z"]),
        (lambda w, b: (offsets() / pm.math.sqrt(scale()))[w], ["sigma"]),
        (lambda w, b: scale() + offsets()[w], ["sigma", "z"]),
    ],
)
def test_one_hierarchy_has_the_same_top_however_it_is_written(lead, scaled):
    model = hp.model(name="mine")(lambda games: (lead(games.white, games.black), 0, 0))
    assert top_level_priors(sketch(model)) == scaled


def test_a_potential_counts_as_prior_and_the_user_chooses_what_is_scaled(round_9):
    @hp.model(edge=hp.Laplace(0, 0.3))
    def mine(games, edge):
        pm.Potential("belief", pm.logp(pm.Normal.dist(-1, 0.2), tie := pm.Flat("tie")))
        return edge, tie, 0

    found = hp.sensitivity(round_9, mine, power_scale=True, sims=200)
    assert found.psense.set_index("quantity")["diagnosis"]["tie"] == "possible prior-data conflict"
    assert set(found.table.query("varied == 'edge' and power == 0.5")["width"]) == {0.6}
    assert len(found.plot_widths(prior="belief").get_xticks()) > 1
    only = hp.sensitivity(round_9, mine, power_scale=True, sims=200, scaled="edge")
    assert only.psense.set_index("quantity")["prior"]["tie"] < 0.05
    assert "Scaled in mine: edge. Left alone: tie, belief." in only.findings
    with pytest.raises(hp.InputError, match="belief"):
        hp.sensitivity(round_9, mine, power_scale=True, scaled="belif")
