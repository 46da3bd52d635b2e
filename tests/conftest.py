import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import halfpoint as hp
from halfpoint.cli.main import main

pytest.register_assert_rewrite("making")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--full-calibration", action="store_true", help="run simulation-based calibration at length")
    parser.addoption("--declarations", type=int, default=12, help="how many random declarations to compile")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    own = tmp_path_factory.getbasetemp()
    of_this_run = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own  # so that workers compile once
    os.environ["HALFPOINT_CACHE"] = str(of_this_run / "cache")
    os.environ["SOURCE_DATE_EPOCH"] = "1800000000"
    os.environ.pop("LICHESS_TOKEN", None)


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs other people's game files, in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def round_9():
    return hp.load("candidates-2022").after_round(9)


@pytest.fixture(scope="session")
def round_9_fit(round_9):
    return hp.fit("candidates", round_9)


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    def run(*arguments):
        monkeypatch.setenv("HALFPOINT_NO_CACHE", "0")
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Ran(stopped.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def server():
    """A web server on loopback. `pages[path]` is a body, or a list of (status, headers, body) to serve in turn."""
    from making import serving

    with serving() as running:
        yield running
