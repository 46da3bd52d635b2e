"""Local processes, and a real Dask scheduler with workers on loopback."""

import os
import signal
import sys
import threading

import pytest
from distributed import Client, LocalCluster
from making import all_play_all

import halfpoint as hp
from halfpoint.studies.shared import tasks
from halfpoint.system import cache

OWN = """
import halfpoint as hp
import neighbour
import pymc as pm

@hp.model(skill=hp.Normal(0, 1, dims="player"))
def own(games, skill):
    return neighbour.half(skill[games.white] - skill[games.black]), pm.Normal("tie", 1, 1), 0
"""
VARY = {"skill": "Normal(0, {0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2})"}


@pytest.fixture(autouse=True)
def _nothing_kept(monkeypatch):
    monkeypatch.setenv("HALFPOINT_NO_CACHE", "1")


@pytest.fixture
def model(tmp_path):
    (tmp_path / "own.py").write_text(OWN)
    (tmp_path / "neighbour.py").write_text("def half(x):\n    return x / 2\n")
    return hp.models(f"{tmp_path}/own.py")


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as running:
        yield running


@pytest.mark.long
def test_processes_match_a_serial_run(model, round_9):
    serial, parallel = (hp.sensitivity(round_9, model, VARY, sims=500, jobs=jobs).to_dict() for jobs in (1, 2))
    assert serial == parallel


@pytest.mark.long
def test_every_study_matches_a_serial_run_on_a_cluster(model, cluster):
    event = hp.load(all_play_all("ABCD", ["1-0", "1/2", "0-1"] * 4, cycles=2))
    for study, options in ((hp.timeline, {"sims": 200}), (hp.backtest, {"sims": 200}), (hp.compare, {"splits": 2})):
        assert (
            study(event, model, scheduler=cluster.scheduler_address, **options).to_dict()
            == study(event, model, **options).to_dict()
        )


@pytest.mark.long
def test_losing_a_worker_loses_no_cell(model, round_9, cluster, monkeypatch):
    serial, killed = hp.sensitivity(round_9, model, VARY).to_dict(), threading.Event()
    with Client(cluster) as client:
        victim = next(iter(client.run(os.getpid).values()))

        def kill_at_the_first_result(key, content):
            if not killed.is_set():
                os.kill(victim, signal.SIGKILL)
                killed.set()

        monkeypatch.setattr(cache, "keep", kill_at_the_first_result)
        assert hp.sensitivity(round_9, model, VARY, scheduler=client).to_dict() == serial
    assert killed.is_set()


@pytest.mark.long
def test_a_worker_with_another_python_is_named(model, round_9, cluster, monkeypatch):
    here = tasks.versions()
    monkeypatch.setattr(tasks, "versions", lambda: here | {"python": "3.99"})
    with pytest.raises(hp.InputError, match=rf"worker has python 3\.{sys.version_info.minor}, but .* 3\.99"):
        hp.sensitivity(round_9, model, VARY, scheduler=cluster.scheduler_address)
