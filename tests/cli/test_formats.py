"""Every study takes a Swiss and a knockout, from the command line."""

import pandas as pd
import pytest
from making import table

SWISS = """1 A D 1-0; 1 E B 0-1; 1 C F 1/2; 1 G bye 1-0; 2 B A 1/2; 2 G C 0-1; 2 F D 1-0; 2 E bye 1-0
3 A C 1-0; 3 F B 1/2; 3 E G 1/2; 3 D bye 1-0"""
KNOCKOUT = """1.1 D E 1-0; 1.2 E D 1/2; 1.1 C F 1/2; 1.2 F C 1/2; 1.3 C F 1-0; 1.4 F C 1/2
2.1 A D 1-0; 2.2 D A 0-1; 2.1 B C 0-1; 2.2 C B 1/2; 3.1 A C 1/2; 3.2 C A 0-1; 3.1 B D 1-0; 3.2 D B 1/2"""
QUICK = ("--method", "laplace", "--draws", 50, "--sims", 400)


@pytest.fixture(
    params=[(SWISS, 'rules = "grand-swiss"\nrounds = 3'), (KNOCKOUT, 'rules = "world-cup"')], ids=["swiss", "knockout"]
)
def file(request, tmp_path):
    games, text = request.param
    table(games).to_csv(tmp_path / "games.csv", index=False)
    (tmp_path / "event.toml").write_text(f'games = "games.csv"\n{text}')
    return tmp_path / "event.toml"


@pytest.mark.long
def test_the_timeline_ends_in_the_winner(cli, file):
    rows = pd.DataFrame(cli("timeline", file, *QUICK, "--json").json["rows"])
    assert rows.groupby("after_round")["p_win"].sum().tolist() == pytest.approx([1] * 4)
    assert rows.query("status == 'clinched'")[["after_round", "player"]].values.tolist() == [[3, "A"]]


@pytest.mark.long
def test_the_backtest_scores_every_classical_game(cli, file):
    found = cli("backtest", file, *QUICK, "--json").json
    assert found["games"] == cli("standings", file, "--json").json["counts"]["played"]
    assert all(0 < row["winner_log_loss"] < 3 for row in found["rows"])


@pytest.mark.long
def test_the_report_and_a_sweep(cli, file, tmp_path):
    found = cli("forecast", file, "--after-round", 1, *QUICK, "--out", tmp_path / "odds.html", "--json").json
    assert sum(player["p_top"] for player in found["players"]) == pytest.approx(found["top"])
    assert all(part in (tmp_path / "odds.html").read_text() for part in ('id="picks"', "How the odds have moved"))
    rows = cli("sensitivity", file, "--after-round", 1, "--vary", "unrated_draws=Normal(0, 1)", *QUICK, "--json").json[
        "rows"
    ]
    assert {row["player"]: row["p_win"] for row in rows} == {p["name"]: p["p_win"] for p in found["players"]}
