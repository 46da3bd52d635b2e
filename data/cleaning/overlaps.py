"""A crosstable that is given with the games of its event, or with a later copy of itself, tells some games twice."""

import pandas as pd

from halfpoint.data.cleaning.repeats import without_copies
from halfpoint.data.games import PAIR, by_pair, colours_known, colours_swapped, pairings, players_in
from halfpoint.data.results import BY_HALVES, HALVES, PENDING
from halfpoint.data.shape import cycle_length

_GAME = [*PAIR, "_meeting"]
_TURNED_ROUND = {result: BY_HALVES[black, white] for result, (white, black) in HALVES.items()} | {PENDING: PENDING}


def without_overlaps(games: pd.DataFrame, notices: list[str]) -> pd.DataFrame:
    """A cell that gives no colours is the same game as another file's record of that meeting, which may give them."""
    if "_is_cell" not in games or games["_file"].nunique() < 2:
        return games
    records = by_pair(pairings(games))
    is_vague = records["_is_cell"].notna() & ~colours_known(records)
    if not is_vague.any():
        return games
    records["_meeting"] = _meetings(records, by_cycle=records["round"][is_vague].hasnans)
    cells, others = records[is_vague], records[~is_vague].drop_duplicates(_GAME)

    best = pd.concat([others, cells]).drop_duplicates(_GAME)
    records = pd.concat([others, _placed_like(cells, best)])
    kept = without_copies(records, _GAME, notices)
    games = pd.concat([games.drop(records.index), kept[games.columns]]).sort_index()
    return _without_empty_cells(games)


def _meetings(records: pd.DataFrame, by_cycle: bool) -> pd.Series:
    """What tells a pair's games apart: in a grid the cycle, and in a Swiss table the round."""
    in_order = records.groupby(["_file", *PAIR]).cumcount()
    if by_cycle:
        return ((records["round"] - 1) // cycle_length(len(players_in(records)))).fillna(in_order)
    return records["round"] + records.groupby(["_file", "round", *PAIR], dropna=False).cumcount() / 100


def _placed_like(cells: pd.DataFrame, best: pd.DataFrame) -> pd.DataFrame:
    """With the round and the colours of the best record of each game."""
    twins = cells[_GAME].merge(best.assign(colours_known=colours_known(best).astype("str")), "left", _GAME)
    twins.index = cells.index
    is_turned = cells["white"] != twins["white"]
    return colours_swapped(cells, is_turned).assign(
        result=cells["result"].mask(is_turned, cells["result"].map(_TURNED_ROUND)),
        **{name: twins[name] for name in ("round", "_part", "_game", "colours_known")},
    )


def _without_empty_cells(games: pd.DataFrame) -> pd.DataFrame:
    """If every other game has a round, the schedule says more of those to come than a grid does."""
    is_empty_cell = games["_is_cell"].notna() & games["round"].isna() & (games["status"] == "pending")
    others = pairings(games[~is_empty_cell])
    return games if others.empty or others["round"].hasnans else games[~is_empty_cell]
