"""No command destroys a file of the user's."""

import os
import resource
import signal
import zipfile

import pandas as pd
import pytest
from making import all_play_all

import halfpoint as hp
from halfpoint.publish.watch.odds_log import OddsLog
from halfpoint.system import cache


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "src/inner").mkdir(parents=True)
    for name in ("src/games.csv", "src/inner/more.csv"):
        all_play_all("ABCD", ["1-0"] * 3).assign(date="2020-01-01").to_csv(name, index=False)
    for name in ("src/beside.json", "mine.csv", "fit.nc"):
        (tmp_path / name).write_text("mine")
    (tmp_path / "event.toml").write_text('games = ["src/games.csv"]')
    (tmp_path / "link.csv").symlink_to("mine.csv")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "sensitivity candidates-2022 --vary careers={mine.csv,none} --out mine.csv",
        "standings candidates-2022 --careers mine.csv --out link.csv",
        "standings src --out src/beside.json",
        "standings event.toml --out src/games.csv",
        "backtest src --out src/inner/more.csv",
        "careers src --players mine.csv --out mine.csv",
        "fit candidates-2022 --priors fit.nc --out fit.nc",
        "forecast candidates-2022 --watch --day day.csv --out ./day.csv",
        "forecast src/games.csv --watch --day src/games.csv",
        "forecast candidates-2022 --out page.html --embed src/../page.html",
    ],
)
def test_a_clash_is_refused_before_anything_is_read_or_written(cli, folder, command):
    def contents():
        return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}

    before, ran = contents(), cli(*command.split())
    assert (ran.code, contents()) == (2, before)
    assert "which is an input" in ran.err or "would both write" in ran.err


def test_python_spares_an_unread_file_of_a_source_folder_and_its_own_results_are_replaced(cli, folder):
    with pytest.raises(hp.InputError, match="which is an input"):
        hp.save(hp.standings("src"), "src/beside.json")
    assert [cli("standings", "src", "--out", "src/table.json").code for _ in range(2)] == [0, 0]


def test_a_read_only_file_stays(cli, folder, monkeypatch):
    (folder / "mine.csv").chmod(0o444)
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)  # since root may write anything
    assert "read-only" in cli("standings", "candidates-2022", "--out", "mine.csv").err
    with pytest.raises(hp.InputError, match="read-only"):
        hp.save(hp.standings("candidates-2022"), "mine.csv")
    assert (folder / "mine.csv").read_text() == "mine"


def test_the_cache_drops_only_what_it_wrote(tmp_path, monkeypatch):
    monkeypatch.setenv("HALFPOINT_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "CACHE_BYTES", 500_000)
    (tmp_path / "results").mkdir()
    users = [tmp_path / "results" / name for name in ("notes.txt", "a" * 64)]
    for file in users:
        file.write_bytes(bytes(400_000))
    for number in range(8):
        cache.keep(cache.digest(number), bytes(100_000))
    assert all(file.exists() for file in users) and cache.fetch(cache.digest(0)) is None


@pytest.fixture
def forecast(round_9):
    return hp.forecast(round_9, hp.fit("base-rate", round_9, method="map"), sims=20)


def test_a_full_disk_leaves_the_days_file_whole(tmp_path, forecast):
    (day := OddsLog(path := tmp_path / "day.csv")).with_moment(forecast)
    before, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 40, limits[1]))
    try:
        with pytest.raises(hp.InputError, match="Can't keep the day's odds"):
            day.with_moment(forecast)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == before


@pytest.mark.parametrize("kept", [3, 20, 40, 50])
def test_a_days_file_with_a_torn_line_in_it_opens(tmp_path, forecast, kept):
    OddsLog(path := tmp_path / "day.csv").with_moment(forecast)
    last = path.read_text().splitlines()[-1]
    path.write_text(path.read_text() + last[:kept] + last + "\n" + last[:kept])
    moments = OddsLog(path).with_moment(forecast)
    assert len(moments) == 17 and pd.api.types.is_float_dtype(moments["p_win"])


@pytest.mark.parametrize("command", ["standings candidates-2022 --careers", "careers src --players", "standings"])
def test_a_damaged_workbook_is_a_clear_error_wherever_it_is_given(cli, folder, command):
    with zipfile.ZipFile("bad.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<")
    ran = cli(*command.split(), "bad.xlsx")
    assert ran.code == 2 and "the workbook is damaged" in ran.err
