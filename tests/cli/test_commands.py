import html
import subprocess
import sys

import matplotlib
import pytest
from making import table

import halfpoint as hp

ROUND_9 = ("candidates-2022", "--after-round", 9, "--model", "candidates")


def test_forecast_as_json(cli):
    found = cli("forecast", *ROUND_9, "--json").json
    leader = found["players"][0]
    assert (leader["name"], leader["points"], leader["interval_95"]) == ("Ian Nepomniachtchi", 6.5, [8, 10.5])
    assert leader["p_outright"] < leader["p_win"] == leader["p_rank"][0] < leader["p_first_or_shared"]
    assert 0 < leader["p_win_se"] < 0.005
    assert found["first_place"][0] == {"players": [leader["name"]], "p": leader["p_outright"]}
    assert len(found["games"]) == 20
    assert found["games"][0].keys() >= {"round", "white", "black", "p_white", "p_draw", "p_black"}
    assert found["diagnostics"]["min_ess"] > 2000


@pytest.mark.parametrize("command", ["forecast --all --player Ding --top 2", "timeline", "sensitivity"])
@pytest.mark.long
def test_few_simulations_claim_no_more_than_they_measured(cli, tmp_path, command):
    options = "candidates-2022 --after-round 11 --model candidates --method map --sims 1000"
    picture = ("--out", tmp_path / "odds.svg", "--out", tmp_path / "odds.html") if "forecast" in command else ()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        shown = cli(*command.split(), *options.split(), *picture).out
    for text in (shown, *(html.unescape(file.read_text()) for file in tmp_path.iterdir())):
        assert "<0.3%" in text
        assert "<0.01%" not in text and ">99.99%" not in text


def test_fit_then_forecast_from_the_file(cli, tmp_path):
    fit = cli("fit", *ROUND_9, "--method", "metropolis", "--out", tmp_path / "fit.nc", "--json").json
    assert (fit["games"], len(fit["parameters"])) == (36, 27)
    direct = cli("forecast", *ROUND_9, "--method", "metropolis", "--json").json
    assert cli("forecast", *ROUND_9, "--fit", tmp_path / "fit.nc", "--json").json == direct
    assert "looks ahead" in cli("forecast", "candidates-2022", "--after-round", 5, "--fit", tmp_path / "fit.nc").err


def test_fit_shows_odds_ratios_and_warnings(cli):
    ran = cli("fit", "candidates-2022", "--model", "rating", "--method", "metropolis", "--draws", 10)
    assert "Odds ratio" in ran.out
    assert "Warning: The draws of" in ran.err


def test_match_and_models(cli):
    found = cli("match", "--win", 0.2, "--loss", 0.15, "--games", 12, "--target", 0.75, "--json").json
    assert (round(found["p_win"], 4), found["games_needed"]) == (0.5198, {"0.75": 82})
    assert [model["name"] for model in cli("models", "--json").json["models"]] == list(hp.models())
    shown = cli("models", "rating-turns").out
    assert all(part in shown for part in ("log P(j) / P(white)", "Normal(0, 5)", "black_rating, turns"))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("forecast missing.pgn", "no file missing.pgn"),
        ("forecast candidates-2022 --model candidate", "Unknown model 'candidate'"),
        ("forecast candidates-2022 --model none.py:x", "no model file"),
        ("forecast candidates-2022 --prior skill=Normal(0,1)", "'skill'"),
        ("forecast candidates-2022 --prior Normal(0,tau=1)", "NAME=SPEC"),
        ("forecast candidates-2022 --method gibbs", "Unknown method"),
        ("forecast candidates-2022 --after-round 15", "up to round 14"),
        ("forecast candidates-2022 --sims 0", "sims must be"),
        ("forecast candidates-2022 --model rating-turns", "known only once a game is over"),
        ("forecast candidates-2022 --fit corrupt.nc", "corrupt.nc is corrupt"),
        ("forecast candidates-2022 --fit fit.nc --draws 50", "can't change a saved fit"),
        ("forecast candidates-2022 --out no/such.json", "no folder"),
        ("forecast others.csv --rounds 2 --fit fit.nc", "Unknown player: Bob"),
        ("forecast others.csv --rounds 10000000", "past the limit of 1,000,000"),
        ("forecast others.csv --rounds 100003", "limit of 100,000"),
        ("standings candidates-2022 --format round-robin --rounds 700000", "past the limit of 1,000,000"),
        ("standings candidates-2022 --format swiss --rounds 10000000", "past the limit of 1,000,000"),
        ("fit lichess-simulated --model candidates --draws 1000000", "Give --draws 41583 or fewer"),
        ("fit candidates-2022 --keep colour=red", "Unknown column 'colour'"),
        ("fit candidates-2022 --model rating-turns", "needs the column 'turns'"),
        ("fit others.csv --model rating", "'white_rating'"),
        ("match --win 0.7 --loss 0.4 --games 3", "more than 1"),
        ("match --win 20 --loss 0.1 --games 3", "from 0 to 1"),
        ("match --win nan --loss 0.1 --games 3", "from 0 to 1"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(cli, tmp_path, monkeypatch, round_9_fit, command, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "corrupt.nc").write_bytes(b"\x89HDF nonsense")
    table("1 Ann Bob 1-0; 2 Bob Ann *").to_csv("others.csv", index=False)
    round_9_fit.save("fit.nc")
    ran = cli(*command.split())
    assert (ran.code, ran.out) == (2, "")
    assert cause in ran.err


def test_a_name_cannot_drive_the_terminal(cli, tmp_path):
    table("1 [red]Ann \x1b[2JBob 1-0").to_csv(tmp_path / "games.csv", index=False)
    ran = cli("forecast", tmp_path / "games.csv", "--rounds", 4, "--method", "map")
    assert "[red]Ann" in ran.out
    assert "\x1b" not in ran.out + ran.err


@pytest.mark.parametrize("command", ["--help", "match --win 0.2 --loss 0.1 --games 2"])
def test_light_commands_load_nothing_heavy(command):
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "halfpoint", *command.split()],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert not loaded & {"pymc", "pytensor", "numba", "arviz", "scipy", "xarray", "matplotlib"}


def test_every_public_name_exists():
    assert all(getattr(hp, name) is not None for name in hp.__all__)
