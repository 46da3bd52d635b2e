import numpy as np
import pymc as pm
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import halfpoint as hp
from halfpoint.models.priors.by_pymc import distribution
from halfpoint.models.priors.draws import draw
from halfpoint.models.priors.families import MAKERS
from halfpoint.models.priors.text import parse
from halfpoint.models.priors.widths import centre, scaled, width

EXAMPLES = {
    "Normal(1, tau=4)": stats.norm(1, 0.5),
    "StudentT(4, 1, 2)": stats.t(4, 1, 2),
    "HalfNormal(2)": stats.halfnorm(0, 2),
    "LogNormal(1, 0.5)": stats.lognorm(0.5, scale=np.e),
    "Exponential(2)": stats.expon(scale=0.5),
    "Gamma(3, 2)": stats.gamma(3, scale=0.5),
    "Uniform(-1, 3)": stats.uniform(-1, 4),
    "Beta(2, 5)": stats.beta(2, 5),
    "Cauchy(-1, 2)": stats.cauchy(-1, 2),
    "Laplace(1, 2)": stats.laplace(1, 2),
    "Logistic(1, 2)": stats.logistic(1, 2),
    "HalfCauchy(2)": stats.halfcauchy(0, 2),
    "HalfStudentT(1, 2)": stats.halfcauchy(0, 2),
    "InverseGamma(3, 2)": stats.invgamma(3, scale=2),
    "TruncatedNormal(1, 2, lower=0)": stats.truncnorm(-0.5, np.inf, 1, 2),
    "TruncatedNormal(1, 2, lower=-1, upper=2)": stats.truncnorm(-1, 0.5, 1, 2),
    "Truncated(Cauchy(0, 2), lower=0)": stats.halfcauchy(0, 2),
    "Truncated(Exponential(2), upper=1)": stats.truncexpon(2, scale=0.5),
}


@pytest.mark.parametrize(("text", "oracle"), EXAMPLES.items())
def test_a_family_means_what_scipy_and_pymc_mean(text, oracle):
    prior = parse(text)
    assert str(prior) == text
    draws = draw(prior, prior.values, (5000,), np.random.default_rng(0))
    assert stats.kstest(draws, oracle.cdf).pvalue > 0.001
    density = pm.logp(distribution(prior, prior.values, ()), 0.4).eval(mode="FAST_COMPILE")
    assert density == pytest.approx(oracle.logpdf(0.4))
    assert oracle.cdf(centre(prior).values["value"]) == pytest.approx(0.5, abs=0.01)
    assert width(scaled(prior, 0.5)) == pytest.approx(width(prior) / 2, rel=1e-3)


def test_every_family_is_public():
    assert [name for name, maker in MAKERS.items() if getattr(hp, name) is not maker] == []


@given(st.floats(allow_nan=False, allow_infinity=False), st.floats(1e-300, 1e300))
def test_a_prior_prints_and_parses_exactly(mu, sigma):
    for prior in (hp.Normal(mu, sigma, dims="player"), hp.Normal([mu, 1], tau=sigma)):
        assert parse(repr(prior)) == prior


def test_other_spellings():
    assert parse(" Normal(mu=0, sigma=5**-0.5)") == hp.Normal(0, 5**-0.5)
    assert parse("Dirichlet(1, 2, 3)") == parse("Dirichlet([1, 2, 3])")
    assert parse("TruncatedNormal(0, 1, 0, inf)") == parse("Truncated(Normal(0, 1), lower=0, upper=None)")
    assert parse("Normal(0, Fixed(2))") == hp.Normal(0, 2)
    nested = "StudentT(Gamma(2, 0.1), Normal(0, HalfCauchy(1)), Uniform(0, Exponential(1)))"
    assert str(parse(nested)) == nested


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Normal(0, -1)", "above zero"),
        ("Normal(0)", r"Normal\(mu, sigma\)"),
        ("Normal(0, 1, tau=2)", r"Normal\(mu, sigma\)"),
        ("Norml(0, 1)", "Did you mean 'Normal'"),
        ("Uniform(2, 1)", "less than upper"),
        ("Normal(0, 1e999)", "finite"),
        ("Normal(0, 9**9**9)", "Can't read"),
        ("__import__('os').getcwd()", "Can't read"),
        ("0.2", "Can't read"),
        ("Normal(0, Normal(0, 1))", "takes a positive prior"),
        ("Normal(ZeroSumNormal(1), 1)", "one number's prior"),
        ("Uniform(Normal(0, 1), 5)", "less than upper"),
        ("TruncatedNormal(0, 1, 2, 1)", "less than upper"),
        ("Truncated(Gamma(2, 1), lower=-1)", "must lie from 0"),
        ("Truncated(Dirichlet(1), lower=0.1)", "Truncated takes"),
        ("TruncatedNormal(0)", "Can't read"),
    ],
)
def test_a_bad_prior_is_explained(text, cause):
    with pytest.raises(hp.InputError, match=cause):
        parse(text)


def test_an_override_keeps_its_axes_and_leaves_the_original():
    original = hp.models("candidates")
    changed = original.with_priors({"strength": "Normal(0, 2)"})
    assert changed.priors["strength"] == hp.Normal(0, 2, dims=("player", "outcome"))
    assert original.priors["strength"].values["sigma"] == pytest.approx(0.4472, abs=1e-4)


@pytest.mark.parametrize(
    ("model", "priors", "cause"),
    [
        ("base-rate", {"rates": "Normal(0, 1)"}, "needs a Dirichlet"),
        ("base-rate", {"rates": "Dirichlet(1, 2)"}, "white, draw, black"),
        ("candidates", {"strenght": "Normal(0, 1)"}, "intercept, strength"),
    ],
)
def test_an_override_that_cannot_apply_is_refused(model, priors, cause):
    with pytest.raises(hp.InputError, match=cause):
        hp.models(model).with_priors(priors)
