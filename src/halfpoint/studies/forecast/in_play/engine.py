"""Evals from a UCI engine, for the games in play. Whatever goes wrong leaves a game without one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pandas as pd

from halfpoint.data.cleaning.statuses import describe
from halfpoint.data.games import MATE, text_in
from halfpoint.data.results import BLACK, DRAW, WHITE
from halfpoint.system import cache
from halfpoint.system.errors import InputError
from halfpoint.system.notices import notify

SECONDS_EACH, SECONDS_IN_ALL = 0.3, 15

type Answer = tuple[float, str]


def evals_by(engine: str | os.PathLike[str], games: pd.DataFrame) -> pd.DataFrame:
    """Under the games' labels: the `eval` in pawns for White, and the result of a game that is over `on_the_board`."""
    answers = dict[Any, Answer]()
    try:
        answers.update(_answers(engine, games))
    except InputError as error:
        notify("boards", str(error))
    return pd.DataFrame(list(answers.values()), list(answers), ["eval", "on_the_board"]).astype({"eval": float})


def _answers(engine: str | os.PathLike[str], games: pd.DataFrame) -> Iterator[tuple[Any, Answer]]:
    """Each position's answer is kept in the cache."""
    try:
        from halfpoint.studies.forecast.in_play import uci
    except ImportError:
        raise InputError("--engine needs a chess library: pip install 'halfpoint[engine]'.") from None
    if not (found := shutil.which(os.path.expanduser(engine))):  # noqa: PTH111 (a Path would drop a leading ./)
        raise InputError(f"There is no engine to run at {engine}. Give its whole path.")
    program = str(Path(found).absolute())
    stamp, seconds = Path(program).stat(), min(SECONDS_EACH, SECONDS_IN_ALL / len(games))
    with ExitStack() as running:
        process = None
        for label, position in _positions(games):
            if ending := _ending(position):
                yield label, ending
                continue
            key = cache.digest(
                "eval", program, stamp.st_size, stamp.st_mtime_ns, position.position.fen, position.repetitions()
            )
            if kept := cache.fetch(key):
                yield label, (float(kept), "")
                continue
            try:
                process = process or running.enter_context(uci.running(program))
                score = _for_white(process.reports_on(position, seconds), position)
            except (uci.EngineError, OSError, ValueError) as error:
                raise InputError(f"The engine {engine} failed: {str(error).rstrip('.')}.") from error
            cache.keep(key, str(score).encode())
            yield label, (score, "")


def _positions(games: pd.DataFrame) -> Iterator[tuple[Any, Any]]:
    from esca import CHESS960, CLASSIC, Game

    is_960 = text_in(games, "variant").str.contains("960|fischer|freestyle", case=False)
    for (label, game), fen in zip(games.iterrows(), text_in(games, "fen"), strict=True):
        move, variant = "its starting position", CHESS960 if is_960[label] else CLASSIC
        try:
            position = Game.from_fen(fen, variant=variant) if fen else Game()
            for move in game["live_moves"].split():
                position.play_san(move)
        except ValueError:
            notify("boards", f"The engine can't judge {describe(game)}: {move} is illegal.")
        else:
            yield label, position


def _is_whites_move(position: Any) -> bool:
    return " w " in position.position.fen


def _ending(position: Any) -> Answer | None:
    """A relay may show the last move some time before the result."""
    if (outcome := position.outcome()) != "checkmate":
        return (0.0, DRAW) if outcome else None
    return (-MATE, BLACK) if _is_whites_move(position) else (MATE, WHITE)


def _for_white(reports: list[Any], position: Any) -> float:
    """An engine scores for the side to move."""
    sign = 1 if _is_whites_move(position) else -1
    if not (lines := [line for line in reports if (line.cp, line.mate) != (None, None) and line.multipv in (None, 1)]):
        raise InputError("The engine gave no score.")
    best = ([line for line in lines if not line.bound] or lines)[-1]  # a bound is a search that was cut short
    pawns = best.cp / 100 if best.mate is None else MATE if best.mate > 0 else -MATE
    return sign * max(-MATE, min(pawns, MATE))
