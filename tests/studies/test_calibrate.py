import numpy as np
import pandas as pd
import pytest
from making import all_play_all, within_sampling_error

import halfpoint as hp
from halfpoint.studies.calibrate import runs, uniformity
from halfpoint.studies.calibrate.result import Calibration

SCHEDULE = all_play_all("ABCD", [], cycles=8)


@pytest.mark.long
def test_nuts_passes_and_gives_the_same_ranks_on_two_processes(monkeypatch):
    monkeypatch.setenv("HALFPOINT_NO_CACHE", "1")
    result = hp.calibrate("base-rate", SCHEDULE, 60, draws=100)
    assert result.passed and result.table["parameter"].tolist()[-2:] == ["rates[black]", "log-likelihood"]
    assert result.table["coverage_90"].to_numpy() == pytest.approx(0.9, abs=4 * (0.09 / 60) ** 0.5)
    pd.testing.assert_frame_equal(
        hp.calibrate("base-rate", SCHEDULE, 20, draws=100, jobs=2).ranks, result.ranks.head(20)
    )


def test_a_walk_that_is_far_too_short_fails_though_it_returns_the_prior(cli, tmp_path):
    words = ("--method", "random-walk", "--tune", 0, "--draws", 10, "--step", 0.01, "--chains", 8, "--runs", 40)
    found = cli(
        "calibrate", "candidates-2022", "--model", "candidates", *words, "--json", "--out", tmp_path / "a.png"
    ).json
    assert not found["passed"] and min(found["rows"], key=lambda row: row["p_value"])["parameter"] == "log-likelihood"


def verdict(ranks):
    return Calibration(pd.DataFrame(ranks).rename_axis(columns="parameter"), {}, (), None).passed


def test_the_verdict_seldom_fails_uniform_ranks_and_finds_a_wrong_spread():
    from scipy.special import ndtr

    rng = np.random.default_rng(0)
    assert sum(not verdict(rng.random((50, 3))) for _ in range(200)) <= 6  # of which 2 are allowed for
    assert not any(verdict(ndtr(width * rng.normal(size=(200, 1)))) for width in (0.6, 1.6))


def test_one_tiny_rank_is_not_taken_for_an_impossible_one(monkeypatch):
    monkeypatch.setenv("HALFPOINT_NO_CACHE", "1")
    evenly = iter([1e-7, *np.linspace(0.1, 0.9, 9)])
    monkeypatch.setattr(runs, "_ranks", lambda drawn, truth, rng: np.full(len(truth), next(evenly)))
    result = hp.calibrate("base-rate", SCHEDULE, 10, method="laplace")
    assert result.passed and result.ranks.min().max() == 1e-7


def test_a_mode_has_no_ranks():
    with pytest.raises(hp.InputError, match="one estimate"):
        hp.calibrate("base-rate", SCHEDULE, method="map")


def test_p_values_are_those_of_uniform_ranks_and_agree_with_the_band():
    ranks = np.random.default_rng(0).random((40, 4000))
    p_values, (lower, upper) = uniformity.p_values(ranks), uniformity.band(40, 0.1)
    typical = np.quantile(p_values, [0.02, 0.2, 0.6], method="nearest")
    assert within_sampling_error([(p_values <= p).mean() for p in typical], typical, 4000)
    ecdfs = uniformity.counts_below(ranks).T / 40
    assert (((ecdfs < lower - 1e-9) | (ecdfs > upper + 1e-9)).any(axis=1) == (p_values < 0.1)).all()
