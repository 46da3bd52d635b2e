"""An output never costs an input, and a failed write gets a message."""

import subprocess
import sys
from pathlib import Path

import pytest
from making import all_play_all

import halfpoint as hp

FILES = {
    "folder/games.csv": all_play_all("ABCD", ["1-0", "1/2", "0-1"] * 2).to_csv(index=False),
    "event.toml": 'games = "folder/games.csv"\nrules = "own-rules.toml"',
    "own-rules.toml": 'tiebreaks = ["wins"]',
    "rules.toml": 'tiebreaks = ["koya"]',
    "priors.toml": 'edge = "Normal(0, 2)"',
    "mine.py": "import halfpoint as hp\nmine = hp.model(edge=hp.Normal(0, 1))(lambda games, edge: (edge, 0, 0))",
}
FORECAST = (
    "forecast event.toml --rules rules.toml --model mine.py --priors priors.toml --method map --sims 9 --rounds 3"
)


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("folder").mkdir()
    for name, text in FILES.items():
        Path(name).write_text(text)
    yield
    assert {name: Path(name).read_text() for name in FILES} == FILES


@pytest.mark.parametrize("source", ["folder/games.csv", "folder", "event.toml"])
@pytest.mark.parametrize("command", ["standings", "fit --method map", "backtest --sims 9 --method map"])
def test_the_games_are_never_replaced(cli, command, source):
    ran = cli(*command.split(), source, "--out", "first.json", "--out", "folder/../folder/games.csv")
    assert (ran.code, "which is an input" in ran.err, Path("first.json").exists()) == (2, True, False)


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
@pytest.mark.parametrize("name", FILES)
def test_nor_is_any_input_under_a_link(cli, name, link):
    link(Path("odds.csv"), name)
    ran = cli(*FORECAST.split(), "--out", "odds.csv")
    assert (ran.code, "which is an input" in ran.err) == (2, True), ran.err


def test_nor_from_python():
    Path("fit.nc").symlink_to("folder/games.csv")
    with pytest.raises(hp.InputError, match="which is an input"):
        hp.save(hp.standings("folder"), "folder/games.csv")
    with pytest.raises(hp.InputError, match="which is an input"):
        hp.fit("base-rate", "event.toml", method="map").save("fit.nc")


def test_an_output_in_a_source_folder_is_not_read_as_games(cli):
    runs = [cli("standings", "folder", "--out", "folder/table.csv", "--json").json for _ in range(2)]
    assert runs[0] == runs[1]
    listed = cli("standings", "folder/games.csv", "folder/table.csv", "--out", "folder/table.csv", "--json")
    assert listed.code == 2  # it is named as a source
    assert cli("standings", "folder/games.csv", "folder/table.csv", "--json").json["players"] == runs[0]["players"]
    assert cli("backtest", "folder", "--sims", 9, "--method", "map", "--json").json["events"] == 1
    assert "not games" in cli("standings", "folder/table.csv").err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(
    "command", ["--version", "--help", "standings event.toml", "match --win 1 --loss 0 --games 1 --json"]
)
def test_a_full_standard_output_gets_one_line(command):
    with Path("/dev/full").open("w") as full:
        ran = subprocess.run([sys.executable, "-m", "halfpoint", *command.split()], stdout=full, stderr=subprocess.PIPE)
    assert (ran.returncode, ran.stderr) == (2, b"Error: Can't write the output: No space left on device.\n")
