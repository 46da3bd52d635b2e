"""Where each unfinished game of a PGN stands: its moves, its clocks and its latest eval."""

import re
from collections.abc import Iterator
from itertools import islice
from math import nan

import pandas as pd

from halfpoint.data.games import MATE, SIDES, text_in
from halfpoint.data.results import BLACK, RESULTS, WHITE

RECENT = 4  # half-moves, after which an eval no longer describes the board
LONGEST_THINK = 30 * 60  # seconds, that would use up a clock in one move
FIRST_GAMES = 200  # whose clocks are enough to tell an event's speed
MOST_BOARDS = 5_000  # past which a file is a book of openings, and no broadcast

_TOKEN = re.compile(
    r"(?P<comment>\{[^}]*\}?|;[^\n]*)|(?P<bracket>[()])"
    r"|(?P<move>[KQRBN]?[a-h]?[1-8]?x?[a-h][1-8](?:=?[QRBN])?|[O0]-[O0](?:-[O0])?)(?P<mates>#)?"
)
_EVAL = re.compile(r"\[%eval\s+(#?)([-+]?\d+(?:\.\d+)?)")
_CLOCK = re.compile(r"\[%clk\s+(\d+):(\d+):(\d+)")


def with_boards(games: pd.DataFrame) -> pd.DataFrame:
    """With the columns of `board_of`, if any game is under way."""
    no_result = games["result"].str.strip().isin(("*", "", "?")) & ~games["_ending"].isin(RESULTS)
    live = games[no_result & (games["_half_moves"] > 0)]
    if not 0 < len(live) <= MOST_BOARDS:
        return games
    boards = pd.DataFrame(list(map(board_of, live["_movetext"], text_in(live, "fen"))), live.index, dtype="str")
    return games.assign(**boards.reindex(games.index).fillna(""))


def board_of(movetext: str, fen: str = "") -> dict[str, str]:
    """As text, like any column: `ply`, `live_moves`, any `eval` in pawns with its age, and clocks in seconds."""
    board, moves, start, evaluated_at = {}, list[str](), _half_moves_before(fen), 0
    for token in _main_line(str(movetext)):
        moves += [token["move"].replace("0", "O")] if token["move"] else []
        mover = SIDES[(start + len(moves) - 1) % 2]
        if token["mates"]:
            pawns, result = (MATE, WHITE) if mover == "white" else (-MATE, BLACK)
            board["eval"], board["on_the_board"], evaluated_at = str(pawns), result, len(moves)
        if token["move"]:
            continue
        if clock := _CLOCK.search(token["comment"]):
            board[f"{mover}_clock"] = _reading(_seconds(clock), board.get(f"{mover}_clock", ""))
        if score := _EVAL.search(token["comment"]):
            board["eval"], evaluated_at = str(_in_pawns(score, mover)), len(moves)
    if len(moves) - evaluated_at > RECENT:
        board.pop("eval", None)
    elif "eval" in board:
        board["eval_age"] = str(len(moves) - evaluated_at)
    return {"ply": str(start + len(moves)), "live_moves": " ".join(moves), **board}


def with_starting_clocks(games: pd.DataFrame) -> pd.DataFrame:
    """With `_starting_clock` for a file's first games: the most seconds that either player has in the first moves."""

    def starting_clock(movetext: object) -> float:
        return max(map(_seconds, islice(_CLOCK.finditer(str(movetext)), 4)), default=0) or nan

    return games.assign(_starting_clock=games["_movetext"].head(FIRST_GAMES).map(starting_clock).astype(float))


def _seconds(clock: re.Match[str]) -> int:
    return 3600 * int(clock[1]) + 60 * int(clock[2]) + int(clock[3])


def _reading(seconds: int, before: str) -> str:
    """Relays write 0:00:00 for a clock that they can't read. It is real only where the clock was running low."""
    has_run_down = before != "" and int(before) <= LONGEST_THINK
    return str(seconds) if seconds or has_run_down else ""


def _main_line(movetext: str) -> Iterator[re.Match[str]]:
    depth = 0
    for token in _TOKEN.finditer(movetext):
        if token["bracket"]:
            depth = max(depth + (1 if token["bracket"] == "(" else -1), 0)
        elif not depth:
            yield token


def _in_pawns(score: re.Match[str], mover: str) -> float:
    """For White. A mate in no moves has just been given."""
    is_mate, number = score[1], float(score[2])
    if not is_mate:
        return max(-MATE, min(number, MATE))
    return MATE if number > 0 or (number == 0 and mover == "white") else -MATE


def _half_moves_before(fen: str) -> int:
    turn = re.search(r" ([wb]) .* (\d{1,4})\s*$", fen)
    return 2 * max(int(turn[2]) - 1, 0) + (turn[1] == "b") if turn else 0
