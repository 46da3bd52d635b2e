from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from making import all_play_all, match_of, table

import halfpoint as hp
from halfpoint.inference.settings import FitSettings
from halfpoint.studies.backtest import scores
from halfpoint.studies.backtest.replay import baselines, replay
from halfpoint.studies.shared import tasks
from halfpoint.tournament.settings import SimSettings

QUICK = {"method": "laplace", "draws": 50, "sims": 500, "seed": 1}


def rated(results):
    return hp.load(all_play_all("ABCD", results).assign(white_elo=2700, black_elo=2700))


def test_scores_by_hand():
    found = scores.of_games(np.array([[0.5, 0.3, 0.2]]), np.array([2])).iloc[0]
    assert found.tolist() == pytest.approx([-np.log(0.2), 0.25 + 0.09 + 0.64, (0.25 + 0.64) / 2])


def test_clustered_errors_are_statsmodels():
    rng = np.random.default_rng(0)
    clusters = rng.integers(8, size=200)
    values = rng.normal(size=8)[clusters] + rng.normal(size=200)
    oracle = sm.OLS(values, np.ones(200)).fit(cov_type="cluster", cov_kwds={"groups": clusters})
    assert scores.clustered(values, clusters) == pytest.approx((oracle.params[0], oracle.bse[0]))


@pytest.mark.parametrize("model", ["davidson", "candidates"])
def test_a_later_result_cannot_change_an_earlier_forecast(model):
    events = [rated(["1-0", "1/2", "0-1", "1/2", *last]) for last in (["1-0", "1-0"], ["0-1", "1/2"])]
    first, second = (
        replay(hp.models(model), event, FitSettings("laplace", 50, 1), SimSettings(500, 1))["games"] for event in events
    )
    assert [game["p_white"] for game in first] == [game["p_white"] for game in second]
    first, second = (
        hp.forecast(event.after_round(2), hp.fit(model, event.after_round(2), method="laplace")) for event in events
    )
    assert first.to_dict() == second.to_dict()


def test_the_constant_baseline_has_its_closed_form():
    rates = {"constant": {"rates": "Fixed([0.25, 0.5, 0.25])"}}
    result = hp.backtest(hp.load(all_play_all("AB", ["1-0", "1/2"], cycles=2)), "base-rate", priors=rates, sims=40_000)
    constant = result.table.set_index("model").loc["constant"]
    assert constant["log_loss"] == pytest.approx(-np.log([0.25, 0.5]).mean())
    assert constant["winner_log_loss"] == pytest.approx(-np.log([0.5, 0.875]).mean(), abs=0.01)


@pytest.mark.long
def test_an_interrupted_run_resumes(monkeypatch):
    events, calls, call = [rated(["1-0"] * 6), rated(["1/2", "0-1"] * 3)], [], tasks.Task.__call__

    def interrupted(task):
        calls.append(task)
        if len(calls) == 5:
            raise KeyboardInterrupt
        return call(task)

    monkeypatch.setattr(tasks.Task, "__call__", interrupted)
    with pytest.raises(KeyboardInterrupt):
        hp.backtest(events, **QUICK)
    resumed = hp.backtest(events, **QUICK)
    assert len(calls) == 7, "six tasks, and the one that was cut short"
    monkeypatch.setenv("HALFPOINT_NO_CACHE", "1")
    assert resumed.to_dict() == hp.backtest(events, **QUICK).to_dict()


def test_a_folder_from_the_command_line(cli, tmp_path):
    all_play_all("ABCD", ["1-0"] * 6).to_csv(tmp_path / "done.csv")
    all_play_all("ABCD", ["1-0"] * 3).to_csv(tmp_path / "live.csv")
    found = cli("backtest", tmp_path, "--sims", 100, "--json").json
    assert (found["events"], found["games"], found["notices"][0]) == (
        2,
        9,
        "Only the games so far are scored, and no winner, in live.csv.",
    )
    alone = cli("backtest", tmp_path / "done.csv", "--sims", 100, "--json").json
    assert found["rows"][0]["winner_log_loss"] == alone["rows"][0]["winner_log_loss"]
    live = cli("backtest", tmp_path / "live.csv", "--json").json["rows"][0]
    assert (live["winner_log_loss"], live["coverage_95"], live["log_loss"] > 0) == (None, None, True)
    assert [row["model"] for row in found["rows"]] == ["davidson", "constant", "ratings-only"]
    assert "Log loss" in cli("backtest", tmp_path, "--sims", 100).out


@pytest.mark.long
def test_davidson_on_the_held_out_years(shared):
    files = [file for file in (shared / "events/round-robin").iterdir() if int(file.stem[-4:]) >= 2019]
    result = hp.backtest(files, priors=Path(__file__).parents[2] / "scripts/priors-until-2018.toml", sims=2000)
    table = result.table.set_index("model")
    assert (result.events, result.games) == (18, 975)
    assert table.loc["constant", "log_loss"] == pytest.approx(0.921, abs=0.002)
    assert table.loc["davidson", "log_loss"] <= 0.868 < table.loc["ratings-only", "log_loss"]
    assert table.loc["davidson", "coverage_95"] >= 0.93


def test_the_ratings_baseline_takes_any_priors_centre():
    baseline = baselines({"davidson": {"slope": "Uniform(0.7, 0.9)", "mismatch": "LogNormal(-1, 0.1)"}}, rated([]))[1]
    centres = [baseline.priors[name].values["value"] for name in ("slope", "mismatch", "form")]
    assert centres == pytest.approx([0.8, np.exp(-1), 0], abs=0.002)


def test_a_folder_gives_each_event_once(tmp_path):
    for name, result in (("one", "1-0"), ("two", "0-1"), ("again", "0-1")):
        all_play_all("ABCD", [result] * 6).to_csv(tmp_path / f"{name}.csv", index=False)
    (tmp_path / "one.toml").write_text('games = "one.csv"')
    (tmp_path / "priors.toml").write_text('form = "Normal(0, 50)"')
    result = hp.backtest(tmp_path, method="map", sims=100)
    assert result.events == 2 and "given twice" in result.notices[0]


@pytest.mark.parametrize(
    ("wins", "draws", "losses", "length"), [(3, 7, 0, 12), (4, 7, 0, 14), (1, 10, 1, None), (2, 9, 1, None)]
)
@pytest.mark.long
def test_a_match_that_was_won_early_is_replayed_at_its_scheduled_length(wins, draws, losses, length):
    games = match_of(0, draws, losses)
    last = match_of(draws + losses + wins, 0, 0).tail(wins)
    result = hp.backtest(pd.concat([games, last]), "iid-match", method="map", sims=10)
    said = [notice for notice in result.notices if "won early" in notice]
    assert [f"of {length} games" in notice for notice in said] == [True] * bool(length)
    assert result.games == wins + draws + losses


def test_with_rules_the_winner_is_the_one_that_they_give(cli, tmp_path):
    """A and B share first on points, and B has won their game."""
    table("1 A B 0-1; 1 C D 1/2; 2 A C 1-0; 2 D B 1-0; 3 A D 1-0; 3 B C 1-0").to_csv(file := tmp_path / "cup.csv")
    (rules := tmp_path / "rules.toml").write_text('tiebreaks = ["direct-encounter"]')
    shared, split = (
        cli("backtest", file, "--sims", 2000, "--json", *more).json["rows"][1] for more in ([], ["--rules", rules])
    )
    assert shared["model"] == "constant" and shared["log_loss"] == split["log_loss"]
    assert abs(shared["winner_log_loss"] - split["winner_log_loss"]) > 0.05
