import gc
import json
import linecache
import os
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import halfpoint as hp
from halfpoint.cli.main import main
from halfpoint.tournament.goals.goal import Goal
from halfpoint.tournament.goals.table import GOALS

pytest.register_assert_rewrite("making", "pages")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
gc.set_threshold(200_000)  # as the command line does: the libraries hold many objects, and make little garbage


def pytest_addoption(parser):
    parser.addoption("--full-calibration", action="store_true", help="run simulation-based calibration at length")
    parser.addoption("--cache-folder", type=Path, help="an empty folder, in which to leave the compiled models")
    parser.addoption("--declarations", type=int, default=8, help="how many random declarations to compile")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(request, tmp_path_factory):
    own = tmp_path_factory.getbasetemp()
    of_this_run = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own  # so that workers compile once
    os.environ["HALFPOINT_CACHE"] = str(request.config.getoption("--cache-folder") or of_this_run / "cache")
    os.environ["SOURCE_DATE_EPOCH"] = "1800000000"
    os.environ["COLUMNS"] = "300"  # so that no table has to be narrowed
    os.environ.pop("LICHESS_TOKEN", None)


@pytest.fixture(scope="module", autouse=True)
def _quick_collections():
    """`--watch` collects garbage at every look, which would search all that earlier tests have left."""
    gc.collect()
    gc.freeze()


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


@pytest.fixture
def plus_score(monkeypatch):
    """The name of a goal that is no place: to end above the field's mean score."""

    def reached(finish):
        return finish.points > finish.points.mean(axis=0)

    monkeypatch.setitem(GOALS, "plus", lambda event, top: Goal("plus", reached, "a plus score", "Plus"))
    return "plus"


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


@pytest.fixture(scope="module", params=["chromium", pytest.param("firefox", marks=pytest.mark.long)])
def browser(request):
    """Gives a running browser for a colour scheme. Firefox can be told that only as it starts."""
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which(request.param) or shutil.which(f"{request.param}-esr")):
        pytest.skip(f"needs {request.param} on the PATH")
    # Playwright inspects the stack at each call, and would search every module for the source of xdist's frames.
    linecache.cache["<string>"] = (0, None, [], "<string>")
    with sync_playwright() as playwright:

        @cache
        def firefox(scheme):
            settings = {"layout.css.prefers-color-scheme.content-override": int(scheme != "dark")}
            return playwright.firefox.launch(
                channel="moz-firefox", executable_path=program, firefox_user_prefs=settings
            )

        quiet = ["--disable-background-networking", "--disable-component-update"]
        chromium = request.param == "chromium" and playwright.chromium.launch(executable_path=program, args=quiet)
        yield lambda scheme: chromium or firefox(scheme)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a result's page, or a file, offline. No page may have an error, or ask for anything."""
    trouble, contexts = [], []

    def opened(result, width=1280, context=None, **publishing):
        file = result if isinstance(result, Path) else tmp_path / f"page-{len(contexts)}.html"
        if file is not result:
            hp.save(result, file, **publishing)
        running = browser((context or {}).get("color_scheme"))
        contexts.append(running.new_context(viewport={"width": width, "height": 800}, offline=True, **context or {}))
        page = contexts[-1].new_page()
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url))
        page.goto(file.as_uri())
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not trouble
