"""Each player's results, by opponent or by round."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import pandas as pd

from halfpoint.data.games import SCORING, SIDES
from halfpoint.data.results import HALVES
from halfpoint.data.squads import GAME_POINTS, in_points

LARGEST_GRID = 30  # players in a grid, or else rounds
_COLUMNS = ["round", *SIDES, "result", "status", "colours_known", *GAME_POINTS, "boards_left", "prevailed", "imagined"]
_MOST_MARKS = 24  # in one cell of a grid; more are summed up


class _Entry(NamedTuple):
    player: str
    opponent: str  # "" for a bye
    round: int
    colour: str
    mark: str


def by_opponent(games: pd.DataFrame, players: pd.Index) -> pd.DataFrame:
    """A column for each row of the table: 1, ½ or 0; + or - for a forfeit; a dot if pending."""
    row_of = {name: row for row, name in enumerate(players, 1)}
    cells = defaultdict(list)
    for entry in _entries(games):
        cells[entry.player, row_of.get(entry.opponent, "bye")].append(entry.mark)
    columns: list[int | str] = [*row_of.values(), *(["bye"] if any(column == "bye" for _, column in cells) else [])]
    rows = [[_in_brief(cells[name, column]) for column in columns] for name in players]
    return pd.DataFrame(rows, players, columns, object)


def by_round(games: pd.DataFrame, players: pd.Index, playoff_scores: Mapping[tuple[str, int], str]) -> pd.DataFrame:
    """`12w1` is a win with White against row 12, and `12:1` a win whose colours are not known."""
    row_of = {name: row for row, name in enumerate(players, 1)}
    cells = defaultdict(list)
    for entry in _entries(games[(games["round"] <= LARGEST_GRID).fillna(False)]):
        against = f"{row_of[entry.opponent]}{entry.colour}" if entry.opponent else "bye"
        cells[entry.player, entry.round].append(against + entry.mark.strip())
    for cell, score in playoff_scores.items():
        cells[cell].append(score)
    rounds = sorted({number for _, number in cells})
    rows = [[" ".join(cells.get((name, number), ())) for number in rounds] for name in players]
    return pd.DataFrame(rows, players, rounds, object)


def _entries(games: pd.DataFrame) -> Iterator[_Entry]:
    games = games[games["status"].isin(SCORING)].filter(_COLUMNS)
    for game in games.itertuples(index=False):
        for_white, for_black = _marks(game)
        yield _Entry(game.white, game.black, game.round, "w" if game.colours_known else ":", for_white)
        if game.black:
            yield _Entry(game.black, game.white, game.round, "b" if game.colours_known else ":", for_black)


def _marks(game: Any) -> list[str]:
    """For White and for Black. Only some tables have the columns of matches, armageddons and what-ifs."""
    if game.status == "pending":
        return ["·", "·"]
    if hasattr(game, "boards_left"):
        return [f"{in_points(game.white_halves)} ", f"{in_points(game.black_halves)} "]
    marks = [("0½1" if game.status == "played" else "-½+")[halves] for halves in HALVES[game.result]]
    if winner := getattr(game, "prevailed", ""):
        marks[SIDES.index(winner)] += "*"
    return [f"[{mark}]" for mark in marks] if getattr(game, "imagined", False) else marks


def _in_brief(marks: list[str]) -> str:
    if len(marks) <= _MOST_MARKS:
        return "".join(marks).strip()
    results = [mark.removesuffix("*") for mark in marks]
    return (
        f"+{results.count('1') + results.count('+')} ={results.count('½')} -{results.count('0') + results.count('-')}"
    )
