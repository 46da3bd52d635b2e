"""The 2022 Candidates against JAGS 4.3.1 (100,000 draws, a million tournaments)."""

import re
from pathlib import Path

import pytest
from scipy.special import softmax

import halfpoint as hp

# Expected points, P(outright), P(first or shared).
TRUE_RESULTS = {
    "Ian Nepomniachtchi": (9.40, 0.856, 0.947),
    "Fabiano Caruana": (8.08, 0.043, 0.120),
    "Hikaru Nakamura": (7.11, 0.005, 0.019),
    "Richard Rapport": (6.51, 0.001, 0.004),
    "Jan-Krzysztof Duda": (5.32, 0, 0),
    "Ding Liren": (6.98, 0.002, 0.008),
    "Teimour Radjabov": (6.27, 0.001, 0.003),
    "Alireza Firouzja": (6.33, 0, 0.002),
}
THREE_ROUNDS_DRAWN = {
    "Ian Nepomniachtchi": (8.70, 0.678, 0.878),
    "Fabiano Caruana": (8.09, 0.104, 0.294),
    "Hikaru Nakamura": (7.03, 0.005, 0.024),
    "Richard Rapport": (6.99, 0.005, 0.023),
    "Jan-Krzysztof Duda": (6.47, 0, 0.003),
    "Ding Liren": (6.46, 0, 0.002),
    "Teimour Radjabov": (6.38, 0.001, 0.004),
    "Alireza Firouzja": (5.88, 0, 0),
}


def assert_close(table, expected):
    for name, (points, outright, shared) in expected.items():
        assert table.loc[name, "expected_points"] == pytest.approx(points, abs=0.03)
        assert table.loc[name, "p_outright"] == pytest.approx(outright, abs=0.012)
        assert table.loc[name, "p_first_or_shared"] == pytest.approx(shared, abs=0.012)


def test_true_results(round_9, round_9_fit):
    forecast = hp.forecast(round_9, round_9_fit)
    assert_close(forecast.table, TRUE_RESULTS)
    assert forecast.table.iloc[0][["lower_95", "upper_95"]].tolist() == [8, 10.5]
    assert forecast.equal_players.tolist() == pytest.approx([0.262, 0.641, 0.098], abs=0.005)
    plug_in = softmax(round_9_fit.idata.posterior["intercept"].mean(["chain", "draw"]).values)
    assert plug_in == pytest.approx([0.258, 0.652, 0.090], abs=0.005)


def test_the_published_forecast_has_rounds_7_to_9_drawn(round_9):
    games = round_9.games
    games.loc[games["round"].between(7, 9), "result"] = "1/2-1/2"
    forecast = hp.forecast(games, "candidates")
    assert_close(forecast.table, THREE_ROUNDS_DRAWN)
    assert forecast.first_place.iloc[1].tolist() == [
        ["Ian Nepomniachtchi", "Fabiano Caruana"],
        pytest.approx(0.169, abs=0.012),
    ]
    assert round_9.games.equals(hp.load("candidates-2022").after_round(9).games), "an event is immutable"


@pytest.mark.long
def test_each_listed_command_runs(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hp.load("lichess-simulated").games.head(200).drop(columns="status").to_csv("online.csv", index=False)
    words = {
        "DAU": "online.csv",
        "ENDED": "online.csv --draws 50",
        "MADRID": "candidates-2022 --after-round 9 --sims 500",
    }
    page = (Path(__file__).parents[2] / "docs/published.md").read_text()
    commands = re.findall(r"(?m)\| `((?:match|explore|fit|compare|forecast) [^`]+)`[^|]* \|$", page)
    assert len(commands) == 10
    for command in commands:
        ran = cli(*" ".join(words.get(word, word) for word in command.split()).split())
        assert ran.code == 0, f"{command}\n{ran.err}"
