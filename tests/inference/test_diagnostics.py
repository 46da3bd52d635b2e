import arviz as az
import numpy as np
import pytest
from scipy.signal import lfilter

from halfpoint.inference.diagnostics import check_chains, ess_and_rhat


@pytest.mark.parametrize("length", [11, 500])
def test_ess_and_rhat_are_arvizs(length):
    noise = np.random.default_rng(0).normal(size=(4, length))
    series = [lfilter([1], [1, -rho], noise) for rho in (-0.6, 0, 0.5, 0.97)]
    series += [noise.round(), noise + np.arange(4)[:, None], noise * np.arange(1, 5)[:, None]]
    ess, rhat = ess_and_rhat(np.stack(series, axis=2))
    assert rhat == pytest.approx([float(az.rhat(one)) for one in series])
    assert ess == pytest.approx([float(az.ess(one)) for one in series], rel=0.02)


def test_chains_that_disagree_or_diverge_are_named():
    draws = np.random.default_rng(0).normal(size=(4, 500, 2))
    draws[0, :, 1] += 2
    figures, warnings = check_chains(draws, ["a", "b"], {"diverging": np.eye(4, 500)}, "nuts")
    assert figures["max_rhat"] == pytest.approx(az.rhat(draws[..., 1]))
    assert figures["min_ess"] == pytest.approx(az.ess(draws[..., 1]))
    assert "disagree about b" in warnings[0]
    assert "diverged in 4 of" in warnings[2]


@pytest.mark.parametrize(("now", "advice"), [(0.8, "--target-accept 0.95"), (0.95, "--target-accept 0.99")])
def test_a_divergence_names_the_setting_to_try(now, advice):
    draws = np.random.default_rng(0).normal(size=(4, 500, 1))
    assert advice in check_chains(draws, ["a"], {"diverging": np.eye(4, 500)}, "nuts", now)[1][-1]
