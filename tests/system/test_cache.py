import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytensor
import pytest
from making import match_of

import halfpoint as hp
from halfpoint.inference.methods.table import METHODS
from halfpoint.system import cache

MODEL = """
import halfpoint as hp
{}

@hp.model(edge=hp.Normal(0, 1))
def mine(games, edge):
    return {} * edge, 0, 0
"""


@pytest.fixture
def fits(monkeypatch, tmp_path):
    """How many fits were really computed."""
    monkeypatch.setenv("HALFPOINT_CACHE", str(tmp_path / "cache"))
    done, usual = [], METHODS["map"]
    counting = replace(usual, run=lambda *arguments: done.append(1) or usual.run(*arguments))
    monkeypatch.setattr("halfpoint.inference.methods.map.METHOD", counting)
    return done


def mean(model="base-rate", games=(3, 2, 1), **options):
    return hp.fit(model, match_of(*games), method="map", **options).table["mean"].iloc[0]


def test_a_fit_is_reused_until_anything_changes(fits, monkeypatch):
    assert mean() == mean()
    assert len(fits) == 1
    mean(games=(2, 3, 1)), mean(priors={"rates": "Dirichlet(2)"}), mean(seed=1), mean(draws=11)
    monkeypatch.setattr(cache, "_code", lambda: "an upgrade")
    mean()
    assert len(fits) == 6


@pytest.mark.parametrize(
    ("setup", "factor"),
    [
        ("", "{n}"),
        ("K = {n}", "K"),
        ("def k(): return {n}", "k()"),
        ("import neighbour", "neighbour.K"),
        ("", "int(open('k').read())"),
    ],
)
def test_an_edited_model_never_gets_a_stale_fit(fits, tmp_path, monkeypatch, setup, factor):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    found = []
    for n in (1, -1, 1):
        (tmp_path / "mine.py").write_text(MODEL.format(setup, factor).format(n=n))
        (tmp_path / "neighbour.py").write_text(f"K = {n}")
        (tmp_path / "k").write_text(str(n))
        found.append(mean("mine.py", (6, 0, 0)))
    assert (found[0], len(fits)) == (pytest.approx(-found[1]), 2)
    assert found[0] == found[2] != 0


def test_models_that_differ_only_in_python_code_are_told_apart(fits):
    def scaled(factor):
        held = pytensor.shared(factor, "k")
        return hp.model(name="mine", edge=hp.Normal(0, 1))(lambda games, edge: (held * edge, 0, 0))

    with pytensor.config.change_flags(mode="FAST_COMPILE"):
        assert mean(scaled(1.0), (6, 0, 1)) == pytest.approx(-mean(scaled(-1.0), (6, 0, 1))) != 0


def test_a_damaged_entry_is_rebuilt(fits, tmp_path):
    first = mean()
    for entry in (tmp_path / "cache/results").iterdir():
        entry.write_bytes(entry.read_bytes()[:-3] + b"bad")
    assert (mean(), mean(), len(fits)) == (first, first, 2)


def test_the_cache_keeps_to_its_size(fits, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "CACHE_BYTES", 500_000)
    for number in range(12):
        cache.keep(cache.digest(number), bytes(100_000))
    assert sum(entry.stat().st_size for entry in (tmp_path / "cache/results").iterdir()) <= 500_000
    assert (cache.fetch(cache.digest(0)), len(cache.fetch(cache.digest(11)))) == (None, 100_000)


def test_a_cache_that_cannot_be_written_costs_only_time(fits, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    assert mean() == mean()
    assert len(fits) == 2


def test_no_cache(fits, cli, tmp_path):
    for _ in range(2):
        assert cli("fit", "candidates-2022", "--method", "map", "--no-cache").code == 0
    assert (len(fits), (tmp_path / "cache").exists()) == (2, False)


@pytest.mark.long
def test_no_cache_makes_no_folder_for_numba(tmp_path):
    code = "import numpy, halfpoint.tournament.simulation.kernels as k; k.points(numpy.ones((1, 1, 1), 'int16'))"
    settings = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    for switch, made in (("1", False), ("0", True)):
        environment = settings | {"HALFPOINT_CACHE": str(tmp_path / "cache"), "HALFPOINT_NO_CACHE": switch}
        subprocess.run([sys.executable, "-c", code], env=environment, check=True)
        assert (tmp_path / "cache").exists() == made


@pytest.mark.long
def test_processes_share_it_and_a_second_run_never_loads_pymc(fits):
    def run(extra):
        words = [
            "-X",
            "importtime",
            "-m",
            "halfpoint",
            "forecast",
            "candidates-2022",
            "--after-round",
            "9",
            "--json",
            *extra,
        ]
        return subprocess.run([sys.executable, *words], capture_output=True, text=True, check=True)

    with ThreadPoolExecutor() as pool:
        first, second = pool.map(run, [[], []])
    assert first.stdout == second.stdout
    for extra in (["--if", "Ding beats Rapport"], ["--seed", "3"]):
        loaded = {line.rpartition("|")[2].strip() for line in run(extra).stderr.splitlines()}
        assert not loaded & {"pymc", "pytensor", "arviz", "xarray", "numba"}
