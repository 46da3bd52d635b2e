"""Every quick route gives what the plain one gives."""

import subprocess
import sys

import numpy as np
import pytest
from making import match_of

import halfpoint as hp
from halfpoint.inference import runner
from halfpoint.inference.backends import agreement
from halfpoint.inference.backends.native import nutpie_core, sampler, unroll
from halfpoint.inference.methods import nuts
from halfpoint.inference.methods.approximations import mode
from halfpoint.inference.settings import FitSettings


@pytest.mark.parametrize("name", ["base-rate", "candidates", "davidson", "iid-match", "ordered", "rating"])
def test_small_fits_run_as_machine_code(name, round_9):
    fit = runner.run(hp.models(name), hp.load(match_of(3, 4, 1)) if name == "iid-match" else round_9)
    assert (fit.diagnostics["route"], fit.diagnostics["slow_because"]) == ("native", None)


def test_many_parameters_run_as_machine_code_without_a_matrix(round_9, round_9_fit, monkeypatch):
    monkeypatch.setattr(nuts, "NEWTON_SIZE", 0)
    fit = runner.run(hp.models("candidates"), round_9)
    found, usual = fit.table, round_9_fit.table
    error = usual["sd"] * np.sqrt(1 / found["ess"] + 1 / usual["ess"])
    assert fit.diagnostics["route"] == "native" and (abs(found["mean"] - usual["mean"]) < 4.5 * error).all()


@pytest.mark.parametrize("name", ["davidson", "drift", "ordered", "rating"])
def test_the_zoo_runs_from_a_tape_to_the_same_posterior(name, round_9, monkeypatch):
    usual = runner.run(hp.models(name), round_9).table
    monkeypatch.setattr(sampler, "BEST_UNROLLED", 0)
    monkeypatch.setattr(sampler, "MOST_UNROLLED", 0)
    monkeypatch.setattr(nuts, "FULL_MATRIX_SIZE", 10)
    fit = runner.run(hp.models(name), round_9, FitSettings(seed=1))
    error = usual["sd"] * np.sqrt(1 / fit.table["ess"] + 1 / usual["ess"])
    assert (fit.diagnostics["route"], fit.diagnostics["slow_because"]) == ("native", None)
    assert not (abs(fit.table["mean"] - usual["mean"]) > 4.5 * error).any()


def test_a_tape_takes_an_event_with_no_game_yet(round_9, monkeypatch):
    monkeypatch.setattr(sampler, "BEST_UNROLLED", 0)
    monkeypatch.setattr(sampler, "MOST_UNROLLED", 0)
    fit = runner.run(hp.models("davidson"), round_9.after_round(0))
    assert fit.diagnostics["route"] == "native"
    assert fit.table.loc["event", "sd"] == pytest.approx(0.13, rel=0.1)


@pytest.mark.long
def test_numpy_samples_the_same_posterior_and_is_no_slow_route_for_many_games(monkeypatch):
    monkeypatch.setattr(sampler, "LONG_LOOP", 35)
    fit = runner.run(hp.models("iid-match"), hp.load(match_of(10, 23, 3)), FitSettings(draws=400))
    table = fit.table
    assert (abs(table["mean"] - np.array([11, 24, 4]) / 39) < 4 * table["sd"] / np.sqrt(table["ess"])).all()
    assert (fit.diagnostics["route"], fit.diagnostics["slow_because"]) == ("numpy", None)


@pytest.mark.long
def test_nutpie_still_imports_after_its_extension_was_loaded_alone():
    code = (
        "import halfpoint as h; h.fit('rating', 'candidates-2022', seed=7); import nutpie; print(nutpie._lib.__name__)"
    )
    assert "_lib" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout


def test_the_draws_do_not_depend_on_the_threads(round_9, monkeypatch):
    draws = []
    for threads in "13":
        monkeypatch.setenv("HALFPOINT_THREADS", threads)
        draws.append(runner.run(hp.models("candidates"), round_9).flat()[1])
    assert np.array_equal(*draws)


@pytest.mark.parametrize(("limit", "value"), [("PILOT", 500), ("NEWTON_SIZE", 0)])
def test_the_optimisers_for_large_problems_find_the_same_peak(monkeypatch, limit, value):
    model, games = hp.models("rating-turns"), hp.load("lichess-simulated")
    plain, error = (
        runner.run(model, games, FitSettings("map")).table["mean"],
        runner.run(model, games, FitSettings("laplace")).table["sd"],
    )
    monkeypatch.setattr(mode, limit, value)
    assert (abs(runner.run(model, games, FitSettings("map")).table["mean"] - plain) < error / 100).all()


def test_machine_code_that_differs_where_the_chains_went_is_dropped(round_9, monkeypatch):
    model, check, calls = hp.models("base-rate"), agreement.on_machine_code, []
    monkeypatch.setattr(
        agreement, "on_machine_code", lambda *given: check(*given) if calls else calls.append("skipped")
    )
    monkeypatch.setattr(unroll.Symbol, "__neg__", lambda self: self * -1.1)
    found = runner.run(model, round_9, FitSettings(draws=50)).diagnostics
    assert (found["route"], found["slow_because"]) == ("numpy", "its machine code differs from NumPy")


@pytest.mark.long
def test_the_private_api_of_an_untested_nutpie_is_left_alone(round_9, monkeypatch):
    monkeypatch.setattr(nutpie_core, "TESTED", ("0.0.1",))
    monkeypatch.setattr(nutpie_core, "sample", None)
    fit = runner.run(hp.models("base-rate"), round_9, FitSettings(draws=400))
    assert (fit.diagnostics["route"], "nutpie 0.0.1" in fit.diagnostics["slow_because"]) == ("numpy", True)
    table = fit.table
    assert (abs(table["mean"] - np.array([11, 24, 4]) / 39) < 4 * table["sd"] / np.sqrt(table["ess"])).all()
