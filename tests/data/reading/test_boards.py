"""Where an unfinished game stands."""

import pytest
from making import GAMES, game, games, loaded

from halfpoint.data.reading.pgn import board_of


@pytest.mark.parametrize(
    ("movetext", "expected"),
    [
        ("1. e4 { [%eval 0.17] [%clk 1:30:56] } *", {"ply": "1", "eval": "0.17", "white_clock": "5456"}),
        (
            "1. e4 e5?! { [%eval 1.09] } { Dubious. Nc6 was best. } { [%clk 0:01:00] } *",
            {"ply": "2", "eval": "1.09", "black_clock": "60"},
        ),
        (
            "1.e4 {[%eval +0.25,22]} (1.d4 {[%eval 9]} d5 (1...f5)) 1...e5 *",
            {"ply": "2", "eval": "0.25", "eval_age": "1"},
        ),
        ("1. f3 e5 2. g4 { [%eval #-1] [%clk 0:00:00] } *", {"ply": "3", "eval": "-20.0", "white_clock": ""}),
        ("1. f3 e5 2. g4 Qh4# { [%eval #0] } *", {"ply": "4", "on_the_board": "0-1", "eval": "-20.0"}),
        ("1. e4 { [%eval 0.3] } e5 2. Nf3 Nc6 3. Bc4 *", {"ply": "5", "eval": "0.3", "eval_age": "4"}),
        ("1. e4 { [%eval 0.3] } e5 2. Nf3 Nc6 3. Bc4 Bc5 4. 0-0 *", {"ply": "7"}),
    ],
)
def test_a_board(movetext, expected):
    board = board_of(movetext)
    assert len(board.pop("live_moves").split()) == int(board["ply"])
    assert ("eval_age" in board) == ("eval" in board)
    assert board | {"eval_age": board.get("eval_age", "0")} == {"eval_age": "0"} | expected


def test_only_unfinished_games_have_one_and_the_latest_copy_counts(tmp_path):
    copies = [game(*GAMES[4][:3], "*", moves) for moves in ("1. e4 {[%eval 0.3]}", "1. e4 f5 {[%eval 1.8]}")]
    for order in (1, -1):
        event = loaded(tmp_path, games(GAMES[:4], moves="1. e4 {[%eval 0.2]} e5") + "".join(copies[::order]))
        assert (event.games["eval"].dropna().tolist(), event.counts["pending"]) == ([1.8], 2)


def test_an_earlier_round_hides_every_board(tmp_path):
    event = loaded(tmp_path, games(GAMES[:3]) + game(*GAMES[3][:3], "*", "1. e4 {[%eval 0.3] [%clk 1:00:00]}"))
    for number in (1, 2):
        boards = event.after_round(number).games[["ply", "eval", "white_clock", "live_moves"]]
        assert (boards.isna() | boards.eq("")).all(axis=None)
