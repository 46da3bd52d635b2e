"""Where the players and the score stand in a table with a row for each game. A new layout is a row of `LAYOUTS`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from halfpoint.data.reading.cells import parse_result
from halfpoint.data.reading.columns import each_value, refuse
from halfpoint.data.reading.headers import keys_of, role_of, standard_names

type Cells = Sequence[str]

_BETWEEN_PLAYERS = re.compile(r"(?i)\s+(?:[-–—:]|vs?\.?|gegen|contre)(?:\s+|$)")
_POINTS = r"\d+(?:[.,]\d+)?|\d*½"


class Layout(NamedTuple):
    players: tuple[str, ...]  # White's column and Black's, or one for both
    score: tuple[str, ...]  # one column for both, or White's and Black's


_SIDES, _SCORES = ("white", "black"), ("white_score", "black_score")
OF_MATCHES = Layout(("white_team", "black_team"), _SCORES), Layout(("white_team", "black_team"), ("result",))
LAYOUTS = (
    Layout(_SIDES, ("result",)),
    Layout(_SIDES, _SCORES),
    Layout(("white_account", "black_account"), ("result",)),
    Layout(("white", "black_account"), ("result",)),
    Layout(("white_account", "black"), ("result",)),
    Layout(("pairing",), ("result",)),
    Layout(("pairing",), _SCORES),
    *OF_MATCHES,
)


def layout_of(names: Cells) -> Layout | None:
    """A table that has boards, or one side's players, is not of matches."""
    layouts = LAYOUTS[: -len(OF_MATCHES)] if {*_SIDES, "board"} & {*names} else LAYOUTS
    return next((layout for layout in layouts if {*layout.players, *layout.score} <= {*names}), None)


def column_names(header: Cells, below: Sequence[Cells], label: str | None = None) -> list[str]:
    """The standard names. Only where those make no layout do columns such as `score_white` take a part in one."""
    keys = keys_of(header)
    if _has_a_score_each(keys):
        first, second = (at for at, key in enumerate(keys) if role_of(key) == "result")
        header = [_SCORES[at == second] if at in (first, second) else cell for at, cell in enumerate(header)]
    names = standard_names(header, label)
    if layout_of(names) in LAYOUTS[: -len(OF_MATCHES)]:
        return names
    roles = [
        role_of(key) if role_of(key) in (*_SCORES, "pairing") else name for key, name in zip(keys, names, strict=True)
    ]
    if not {*_SIDES, "pairing", "white_team"} & {*roles}:
        pairings = _pairings_in(below)
        roles = ["pairing" if at == pairings else role for at, role in enumerate(roles)]
    return roles


def _has_a_score_each(keys: Cells) -> bool:
    """As under "Res, White, Res, Black"; but not "Result, Winner", of which the better is read."""
    scores = [key for key in keys if role_of(key) == "result"]
    order = [role_of(key) for key in keys if role_of(key) in (*_SIDES, "result")]
    is_apart = order[:3] != [*_SIDES, "result"] or ":" in keys or "" in keys
    return len(scores) == 2 and scores[0] == scores[1] and is_apart


def _pairings_in(rows: Sequence[Cells]) -> int | None:
    """The column in which most cells are two names with a dash between, in the rows that have a result."""
    games = [cells for cells in rows if any(re.search(r"[\d½]\W+[\d½]", cell) and parse_result(cell) for cell in cells)]
    for at in range(min(map(len, games or rows), default=0)):
        pairs = [_two_players(cells[at]) for cells in games or rows]
        if sum(all(re.search(r"[^\W\d½]{2}", name) for name in pair) for pair in pairs) > len(pairs) / 2:
            return at
    return None


def _two_players(cell: str) -> list[str]:
    """A dash with no spaces parts them only if it is the only one. A player alone has a bye."""
    names = _BETWEEN_PLAYERS.split(cell.strip())
    names = names if len(names) > 1 else re.split("[–—]" if re.search("[–—]", cell) else "-", cell)
    return [*names, ""] if len(names) == 1 else names


def in_the_usual_layout(games: pd.DataFrame) -> pd.DataFrame:
    """With a column for each player, and one for the result."""
    layout = layout_of(list(games))
    if layout and layout.players == ("pairing",):
        refuse(
            games,
            each_value(games["pairing"], lambda cell: len(_two_players(cell)) > 2, bool),
            lambda row: f"can't tell the two players of '{row['pairing'][:60]}' apart",
            "Put a dash with a space on each side between them, and nowhere else.",
        )
        games["white"] = each_value(games["pairing"], lambda cell: _two_players(cell)[0])
        games["black"] = each_value(games.pop("pairing"), lambda cell: _two_players(cell)[1])
    if layout and layout.score == _SCORES:
        white, black = (games[name].astype("str").fillna("").str.strip() for name in _SCORES)
        if layout not in OF_MATCHES:
            are_numbers = white.str.fullmatch(_POINTS) & black.str.fullmatch(_POINTS) & (games["white"] != "")
            refuse(
                games,
                are_numbers & each_value(white + "-" + black, lambda both: not parse_result(both), bool),
                lambda row: f"the scores '{row[_SCORES[0]]}' and '{row[_SCORES[1]]}' are no game's result",
                "Give each game a row, with 1, ½ or 0 for each side. Give a scoring such as 3-1-0 with --rules.",
            )
        games = games.drop(columns=list(_SCORES)).assign(result=(white + "-" + black).mask(black == "", white))
    return games
