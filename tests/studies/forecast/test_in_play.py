"""Games in play: by their evals, by an engine, or by hand."""

import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from making import GAMES, game, games, loaded, within_sampling_error
from scipy.special import softmax

import halfpoint as hp
from halfpoint.studies.forecast.in_play import engine
from halfpoint.studies.forecast.in_play.boards import _in_play

CHANCES = ["p_white", "p_draw", "p_black"]
STOCKFISH = shutil.which("stockfish") or shutil.which("/usr/games/stockfish")
SHUFFLE = "Nf3 Nf6 Ng1 Ng8 " * 20


def last_round(folder, moves, other="", **options):
    """Arden has 1.5, Brill and Cole 1. Brill plays Dunn, and Cole has White against Arden."""
    live = game(*GAMES[4][:3], "*", other) + game(*GAMES[5][:3], "*", moves)
    return loaded(folder, games(GAMES[:4]) + live, careers="none", format="round-robin", **options)


def forecast(event, **options):
    return hp.forecast(
        event,
        hp.fit("base-rate", event, method="map", priors={"rates": "Fixed([0.3, 0.5, 0.2])"}),
        sims=20_000,
        **options,
    )


def test_a_game_is_priced_by_the_models_formula_and_the_title_follows(tmp_path):
    event = last_round(tmp_path, f"{SHUFFLE} {{[%clk 0:09:00]}} e4 {{[%eval 4.9] [%clk 0:19:00]}}")
    k = {name: float(prior.values["mu"]) for name, prior in hp.models("in-play").priors.items()}
    e, t, c = np.arcsinh(4.8), 81 / 80, np.log(2)
    x = (1 - k["lead_fades"] * t) * np.log(0.3 / 0.2) + k["clock"] * c
    d = (1 - k["draws_fade"] * t) * np.log(0.5 / np.sqrt(0.06)) + k["dries_up"] * t + k["dries_late"] * t**2
    white = x / 2 + (k["early_edge"] + k["late_edge"] * t) * e
    expected, found = softmax([white, d + k["opened"], -x / 2]), forecast(event)

    assert found.games[CHANCES].to_numpy() == pytest.approx(np.array([[0.3, 0.5, 0.2], expected])) and expected[0] > 0.9
    assert within_sampling_error(found.table["p_win"]["Cole, Cy"], expected[0] * (0.7 + 0.3 / 2), 20_000)
    assert [(each["in_play"], each["eval"]) for each in found.to_dict()["games"]] == [(False, None), (True, 4.9)]
    assert (found.after_round, found.round_begun, found.equal_players.tolist()) == (
        2,
        3,
        pytest.approx([0.3, 0.5, 0.2]),
    )
    assert not forecast(event.after_round(2)).games["in_play"].any()


@pytest.mark.parametrize(
    ("moves", "options", "notice"),
    [
        ("1. e4 e5", {}, "for want of a recent eval"),
    ],
)
def test_a_game_that_is_priced_as_unstarted_is_named(tmp_path, moves, options, notice):
    found = forecast(last_round(tmp_path, moves, **options))
    assert found.games[CHANCES].to_numpy() == pytest.approx(np.tile([0.3, 0.5, 0.2], (2, 1)))
    assert [notice in each and "Cole, Cy - Arden, Ann" in each for each in found.notices].count(True) == 1
    assert not found.games["in_play"].any()


@pytest.mark.parametrize(
    "given", [{"Cole-Arden": "0.7,0.3,0"}, {"arden - cole": (0, 30, 70)}, {("Cole", "Arden"): [0.7, 0.3, 0]}]
)
def test_chances_by_hand_win_over_an_eval(tmp_path, given):
    found = forecast(last_round(tmp_path, "1. e4 e5 {[%eval -9]}"), chances=given)
    assert found.games[CHANCES].iloc[1].tolist() == pytest.approx([0.7, 0.3, 0])
    assert within_sampling_error(found.table["p_win"]["Cole, Cy"], 0.7 * 0.85, 20_000)


def test_a_name_may_hold_a_hyphen(round_9, round_9_fit):
    games = hp.forecast(round_9, round_9_fit, chances={"Jan-Krzysztof-Caruana": "1,0,0"}, sims=10).games
    assert games[games["by_hand"]][["white", "p_white"]].to_numpy().tolist() == [["Jan-Krzysztof Duda", 1]]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"Cole-Arden": "0.7,0.7,0"}, "sum to 1"),
        ({"Cole-Arden": "1.2,0,-0.2"}, "sum to 1"),
        ({"Cole-Brill": "1,0,0"}, "no game between"),
        ({"Cole": "1,0,0"}, "two players"),
        ({"Cole-Arden": "1,0,0", "Ann-Cy": "1,0,0"}, "twice"),
    ],
)
def test_bad_chances_are_explained(tmp_path, given, cause):
    with pytest.raises(hp.InputError, match=cause):
        forecast(last_round(tmp_path, ""), chances=given)


@pytest.mark.skipif(not STOCKFISH, reason="needs Stockfish")
def test_stockfish_scores_for_white_whoever_is_to_move_and_is_asked_once(tmp_path, monkeypatch):
    black_to_move, white_to_move = "1. e4 e5 2. Nf3 Qh4 3. Nxh4", "1. e4 e5 2. Qh5 Nf6 3. a3 Nxh5"
    event = last_round(tmp_path, white_to_move, black_to_move)
    first, second = evals = forecast(event, engine=STOCKFISH).games["eval"]
    assert first > 4 and second < -4
    monkeypatch.setattr(engine, "_for_white", None)
    assert forecast(event, engine=STOCKFISH).games["eval"].equals(evals)


@pytest.mark.skipif(not STOCKFISH, reason="needs Stockfish")
def test_an_illegal_move_costs_only_its_own_game_and_mate_needs_no_search(tmp_path):
    found = forecast(last_round(tmp_path, "1. e4 e5 2. Ke3", "1. f3 e5 2. g4 Qh4"), engine=STOCKFISH)
    assert found.games["eval"].fillna(0).tolist() == [-20, 0] and "Ke3 is illegal" in " ".join(found.notices)
    assert found.games[CHANCES].iloc[0].tolist() == [0, 0, 1]


@pytest.mark.skipif(not STOCKFISH, reason="needs Stockfish")
def test_the_engine_overrules_an_eval_of_an_earlier_move_only(tmp_path):
    stale, current = "1. e4 e5 2. Qh5 Nf6 {[%eval 0.3]} 3. a3 Nxh5", "1. e4 e5 {[%eval 2.5]}"
    kept, replaced = forecast(last_round(tmp_path, stale, current), engine=STOCKFISH).games["eval"]
    assert kept == 2.5 and replaced < -4


def with_position(**position):
    rows = pd.DataFrame(GAMES, columns=["round", "white", "black", "result"])
    rows.loc[4:, "result"] = "*"
    return hp.load(rows.join(pd.DataFrame(position | {"ply": 60}, [5])), format="round-robin")


def test_a_tables_clocks_may_be_times_but_its_evals_not_centipawns():
    seconds, times = (
        forecast(with_position(eval=0.3, white_clock=white, black_clock=black)).games["p_white"][1]
        for white, black in ((60, 3600), ("0:01:00", "1:00:00"))
    )
    unread = forecast(with_position(eval=0.3, white_clock="1 min", black_clock=3600))
    assert seconds == times < unread.games["p_white"][1] and "white_clock '1 min'" in " ".join(unread.notices)
    with pytest.raises(hp.InputError, match="centipawns"):
        forecast(with_position(eval=35))


def test_a_tables_eval_may_be_a_mate_or_have_a_comma():
    evals = [forecast(with_position(eval=text)).games["eval"][1] for text in ("#3", "-M2", "+1,5")]
    assert evals == [20, -20, 1.5] and "the eval 'good'" in " ".join(forecast(with_position(eval="good")).notices)


def test_a_mate_in_the_opening_is_as_good_as_a_later_one(tmp_path):
    coming, given = forecast(last_round(tmp_path, "1. f3 e5 2. g4 Qh4#", "1. f3 e5 2. g4 {[%eval #-1]}")).games[
        "p_black"
    ]
    assert coming > 0.98 and given == 1


@pytest.mark.skipif(not STOCKFISH, reason="needs Stockfish")
def test_the_engine_judges_chess960(tmp_path):
    tags = {"Variant": "Chess960", "FEN": "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w KQkq - 0 1"}
    event = loaded(tmp_path, game(1, "Ann", "Bob", "*", "1. c4 e5 2. Qc3 d5 3. Qg3 f6 4. Qxg7+ Nxg7", **tags), rounds=2)
    assert forecast(event, engine=STOCKFISH).games["eval"][0] < -3


@pytest.mark.parametrize("clock", ["900+10", "180+2"])
def test_a_fast_game_follows_its_board(tmp_path, clock):
    text = game(1, "Ann", "Bob", "*", "1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 {[%eval #1]}", TimeControl=clock)
    found = hp.forecast(loaded(tmp_path, text, rounds=1), sims=2000)
    assert found.games["p_white"][0] > 0.97 and "learnt from classical ones" in " ".join(found.notices)


@pytest.mark.parametrize(
    ("label", "rules"),
    [
        ("1 armageddon", "norway-chess"),
        ("play-off", {"playoff": [{"decisive": "sudden-death"}]}),
        ("1.2", {"format": "knockout", "match_games": 1, "playoff": [{"decisive": "sudden-death"}]}),
    ],
)
@pytest.mark.parametrize(("mate", "winner"), [("#1", "Ann"), ("#-1", "Bob")])
def test_so_does_a_game_that_decides_a_tie(tmp_path, label, rules, mate, winner):
    text = game(1, "Ann", "Bob", "1/2-1/2") + game(label, "Ann", "Bob", "*", f"1. d4 d5 {{[%eval {mate}]}}")
    assert forecast(loaded(tmp_path, text, rounds=1, rules=rules)).table["p_win"][winner] > 0.97


def test_a_clock_that_has_run_down_is_no_better_than_one_with_a_second_left(tmp_path):
    def white_wins(before, now):
        moves = f"{SHUFFLE} e4 {{[%clk {before}]}} e5 {{[%clk 1:10:00]}} d4 {{[%eval 0.2] [%clk {now}]}}"
        return forecast(last_round(tmp_path, moves)).games["p_white"][1]

    assert white_wins("0:10:00", "0:00:00") < white_wins("0:10:00", "0:00:01") < white_wins("1:20:00", "0:00:00")


@pytest.mark.skipif(sys.platform == "win32", reason="the engine is a shell script")
def test_an_engines_bound_is_no_score(tmp_path):
    answers = "info depth 20 score cp 20\\ninfo depth 21 score cp 600 upperbound\\nbestmove g1f3"
    (program := tmp_path / "engine").write_text(
        "#!/bin/sh\nwhile read -r line; do case $line in uci) echo uciok;; isready) echo readyok;; "
        f"go*) printf '{answers}\\n';; esac; done\n"
    )
    program.chmod(0o755)
    assert forecast(last_round(tmp_path, "1. e4 e5"), engine=program).games["eval"][1] == 0.2


def test_a_timeline_and_a_sweep_follow_the_boards_as_the_forecast_does(tmp_path):
    event = loaded(
        tmp_path, games(GAMES[:5]) + game(*GAMES[5][:3], "*", f"{SHUFFLE} e4 {{[%eval 9]}}"), format="round-robin"
    )
    settings = {"priors": {"rates": "Fixed([0.3, 0.5, 0.2])"}, "sims": 20_000}
    timeline = hp.timeline(event, "base-rate", method="map", **settings)
    assert timeline.odds[3].to_dict() == pytest.approx(forecast(event).table["p_win"].to_dict())
    assert timeline.odds[3]["Cole, Cy"] > 0.45 and "Round 3 is under way" in " ".join(timeline.notices)
    sweep = hp.sensitivity(event, "base-rate", {"rates": ["Fixed([0.3, 0.5, 0.2])"]}, methods="map", sims=20_000)
    assert within_sampling_error(
        sweep.table.set_index("player")["p_win"]["Cole, Cy"], timeline.odds[3]["Cole, Cy"], 10**4
    )
    assert "unstarted" not in " ".join(sweep.notices)


@pytest.mark.skipif(sys.platform == "win32", reason="the engines are shell scripts")
@pytest.mark.parametrize(
    "script",
    [
        None,
        "exit 3",
        "exec sleep 60",
        "while read -r line; do case $line in uci) echo uciok;; isready) echo readyok;; esac; done",
        "while read -r line; do case $line in uci) echo uciok;; isready) echo readyok;;"
        " go*) while :; do echo info depth 1; sleep 0.05; done;; esac; done",
    ],
    ids=["missing", "dies", "silent", "never answers", "never stops"],
)
def test_a_broken_engine_leaves_the_pregame_odds(tmp_path, monkeypatch, script):
    monkeypatch.setattr("halfpoint.studies.forecast.in_play.uci.PATIENCE", 0.3)
    if script:
        (tmp_path / "engine").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "engine").chmod(0o755)
    found = forecast(last_round(tmp_path, "1. e4 e5"), engine=tmp_path / "engine")
    assert found.games["p_white"].tolist() == pytest.approx([0.3, 0.3])
    assert all(part in " ".join(found.notices) for part in (str(tmp_path / "engine"), "Priced as unstarted"))


def test_fitted_without_the_grand_swiss_it_scores_well_there(shared):
    positions = pd.read_csv(shared / "positions.csv.gz").assign(white="W", black="B", id=lambda rows: rows.index)
    held_out = positions[positions["event"] == "grand-swiss-2025"]
    flat = dict.fromkeys(hp.models("in-play").priors, "Normal(0, 10)")
    fit = hp.fit("in-play", hp.load(positions.drop(held_out.index), event="*"), method="map", priors=flat)
    said = fit.predict(held_out)[CHANCES].to_numpy()
    seen = held_out["result"].to_numpy(str)[:, None] == ["1-0", "1/2-1/2", "0-1"]
    assert -np.log(said[seen]).mean() <= 0.76


@pytest.mark.parametrize("ply", [4, 20, 40, 150])
@pytest.mark.parametrize("gap", [-400, 0, 400])
def test_a_worse_eval_never_helps(ply, gap):
    evals = [-20, -7, -3, -1, -0.3, 0, 0.2, 1, 3, 20]
    rows = pd.DataFrame({"eval": evals, "ply": ply, "white_elo": 2500 + gap, "black_elo": 2500})
    chances = _in_play().predict(rows.assign(white_clock=60, black_clock=60))
    assert chances["p_white"].is_monotonic_increasing and chances["p_black"].is_monotonic_decreasing
    assert ply < 20 or gap > 0 or chances["p_black"][1] > 0.7  # a queen up
