"""What a column of the user's own depends on. One that is fixed for each player, pair or round holds no results."""

from typing import Literal

import numpy as np
import pandas as pd

from halfpoint.data.games import PAIR, SIDES, by_pair

PART = "part of "  # as in the column `white_part of gap`

type Kind = Literal["event", "player", "pair", "round", "game"]


def trait_of(column: str) -> str:
    """`age`, for `white_age`."""
    side, _, trait = column.partition("_")
    return trait if side in SIDES and trait else column


def kind_of(games: pd.DataFrame, column: str) -> Kind:
    """Find what a column is fixed for: the event, each player, round or pair, or only each game.

    Where no pair meets twice, anything is fixed for each pair, so only a repeat shows it. So too for rounds.
    """
    rows = _values(games, column)
    if rows["value"].nunique() <= 1:
        return "event"
    is_sided = trait_of(column) != column
    if _is_fixed(rows, ["own"]) if is_sided else by_players(games, column) is not None:
        return "player"
    if _is_fixed(rows.drop_duplicates(["game", "value"]), ["round"], repeated_in=rows.drop_duplicates("game")):
        return "round"
    either_way = rows if is_sided else by_pair(rows.assign(white=rows["own"], black=rows["other"]))
    keys = ["own", "other"] if is_sided else PAIR
    numbers = pd.to_numeric(rows["value"], errors="coerce")
    for_the_first = either_way.assign(value=numbers.where(rows["own"] < rows["other"], -numbers))  # as a lead is
    forms = [either_way, *([] if is_sided or numbers.hasnans else [for_the_first])]
    return "pair" if any(_is_fixed(each, keys, repeated_in=each) for each in forms) else "game"


def _values(games: pd.DataFrame, column: str) -> pd.DataFrame:
    """A row for each value that is there, with its `game`, `round`, `own` player and `other`."""
    trait, games = trait_of(column), games[games["black"] != ""]
    sides = [(f"{side}_{trait}", side) for side in SIDES] if trait != column else [(column, "white")]
    parts = (
        pd.DataFrame({"own": games[side], "other": games["black" if side == "white" else "white"]}).assign(
            game=games.index, round=games["round"], value=games[name]
        )
        for name, side in sides
        if name in games
    )
    rows = pd.concat(parts, ignore_index=True)
    return rows[rows["value"].notna() & (rows["value"] != "")]


def _is_fixed(rows: pd.DataFrame, keys: list[str], repeated_in: pd.DataFrame | None = None) -> bool:
    is_shown = repeated_in is None or repeated_in.duplicated(keys).mean() >= 0.25
    return bool(is_shown and (rows.groupby(keys, dropna=False)["value"].nunique() <= 1).all())


def by_players(games: pd.DataFrame, column: str) -> tuple[pd.Series, pd.Series] | None:
    """White's part and Black's, by player, if the column is their sum: as a gap in rating is, or a mean age."""
    from scipy.sparse import coo_array, csgraph

    rows = _values(games, column)
    values = pd.to_numeric(rows["value"], errors="coerce").to_numpy(float, na_value=np.nan)
    seats, players = pd.factorize(pd.concat([rows["own"], rows["other"]]))
    (white, black), count = seats.reshape(2, -1), len(players)
    if len(rows) < count + 2 or np.isnan(values).any():  # with so few games, anything is such a sum
        return None
    met = coo_array((np.ones(len(rows)), (white, black)), (count, count))
    is_linked = csgraph.connected_components(met, directed=False)[0] == 1
    for of_white, of_black in ((1, 0), (0, 1), *((1, -1), (1, 1)) * is_linked):
        own = _solved(white, black, of_white, of_black, values, count)
        if own is not None:
            return pd.Series(of_white * own, players), pd.Series(of_black * own, players)
    return None


def _solved(
    white: np.ndarray, black: np.ndarray, of_white: int, of_black: int, values: np.ndarray, count: int
) -> np.ndarray | None:
    """A number for each player that gives these values exactly, if there is one and the games settle it."""
    from scipy.sparse import coo_array
    from scipy.sparse.linalg import lsqr

    game, weights = np.tile(np.arange(len(values)), 2), np.repeat([float(of_white), of_black], len(values))
    design = coo_array((weights, (game, np.concatenate([white, black]))), (len(values), count)).tocsr()

    def solution(wanted: np.ndarray) -> np.ndarray:
        return lsqr(design, wanted, atol=1e-14, btol=1e-14, iter_lim=20 * count)[0]

    own, trial = solution(values), np.cos(np.arange(count))
    if abs(design @ own - values).max() > 1e-7 * abs(values).max():
        return None
    left_open = solution(design @ trial) - trial  # a difference leaves a constant open, which no pairing shows
    is_settled = np.ptp(left_open) < 1e-6 and abs((of_white + of_black) * left_open[0]) < 1e-6
    return own.round(9) if is_settled else None
