"""A repeated forecast comes from the cache, and never a stale one."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import halfpoint as hp
from halfpoint.studies.forecast import summary

ROWS = "round,white,black,result\n1,A,B,{}\n1,C,D,1/2\n2,A,C,*\n2,B,D,*\n3,D,A,*\n3,B,C,*\n"
QUICK = ["--model", "base-rate", "--method", "map", "--sims", "2000"]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("games.csv").write_text(ROWS.format("1-0"))


@pytest.mark.parametrize("flags", [["--all"], ["--all", "--json"]])
def test_the_same_command_prints_the_same_but_for_the_time(cli, monkeypatch, flags):
    words = ["forecast", "games.csv", *QUICK, "--if", "A beats C", *flags]
    cli(*words)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1900000000")
    afresh = cli(*words, "--no-cache")
    monkeypatch.setattr(hp, "forecast", None)
    assert cli(*words) == afresh
    assert "2030-03-17" in afresh.out and "Notice" in afresh.err


@pytest.mark.parametrize("source", ["games.csv", "folder", "event.toml"])
def test_a_corrected_result_is_seen_however_the_file_is_reached(cli, source):
    Path("folder").mkdir()
    Path("event.toml").write_text('games = "games.csv"')
    points = []
    for result in ("1-0", "0-1"):
        Path("games.csv").write_text(ROWS.format(result))
        shutil.copy("games.csv", "folder")
        players = cli("forecast", source, *QUICK, "--json").json["players"]
        points += [player["points"] for player in players if player["name"] == "A"]
    assert points == [1, 0]


def test_edited_rules_and_priors_are_seen(cli):
    for flag, file, texts in (
        ("--rules", "rules", ["[scoring]\nwin = 3\ndraw = 1", "[scoring]\nwin = 2\ndraw = 1"]),
        ("--priors", "priors.toml", ['rates = "Dirichlet(2)"', 'rates = "Dirichlet(9)"']),
    ):
        found = []
        for text in texts:
            Path(file).write_text(text)
            found.append(cli("forecast", "games.csv", *QUICK, flag, file, "--json").json["players"])
        assert found[0] != found[1]


def test_the_counts_are_kept_for_this_fit_alone(monkeypatch):
    read, runs, run_plan = hp.load("games.csv"), [], summary.run_plan
    monkeypatch.setattr(summary, "run_plan", lambda *arguments: runs.append(1) or run_plan(*arguments))
    fit = hp.fit("base-rate", read, method="laplace", draws=10)
    first, again = (hp.forecast(read, fit, sims=1234, top=2).to_dict() for _ in range(2))
    assert (first, len(runs)) == (again, 1)
    hp.forecast(read, fit.take([0, 1, 39]), sims=1234, top=2)
    hp.forecast(read, fit.take([0, 2, 39]), sims=1234, top=2)
    hp.forecast(read, fit, sims=1234, top=2, chances={"A-C": (1, 0, 0)})
    hp.forecast(read, fit, sims=1234, top=3)
    assert len(runs) == 5


@pytest.mark.long
def test_a_change_to_a_view_leaves_fits_and_counts_alone(tmp_path):
    shutil.copytree(Path(hp.__file__).parent, tmp_path / "halfpoint")
    keys = "from halfpoint.studies.shared import tasks as t; print(t.cache.digest(), t.code_of_studies())"

    def after_editing(*files):
        for file in files:
            with (tmp_path / "halfpoint" / file).open("a") as source:
                source.write("\n")
        return subprocess.run([sys.executable, "-c", keys], capture_output=True, text=True, check=True).stdout.split()

    before = after_editing()
    assert after_editing("studies/forecast/view.py", "display/terminal.py", "publish/page/top.py") == before
    fits, studies = after_editing("models/davidson.py", "studies/forecast/summary.py")
    assert fits != before[0] and studies != before[1]
