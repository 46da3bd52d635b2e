"""What each record is: a played game, a pending one, or one that scores though it was not played."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from halfpoint.data.games import games_between, numbers_in, text_in
from halfpoint.data.reading.columns import each_value, first_few, place
from halfpoint.data.results import BLACK, DRAW, HALVES, PENDING, RESULTS, WHITE
from halfpoint.system.errors import listing, plural
from halfpoint.system.notices import notify, remark

_NOT_PLAYED = ("unplayed", "forfeit", "default", "no show", "walkover")


def describe(game: pd.Series) -> str:
    """Name a game in a message."""
    number = "" if pd.isna(game["round"]) else f" in round {game['round']}"
    return f"{game['white']} - {game['black'] or 'bye'}{number}"


def why_none_is_to_come(games: pd.DataFrame, first: str, second: str) -> str:
    """Say what to do, or what has happened, where two players have no pending game."""
    theirs = games_between(games, first, second)
    if theirs["status"].isin(("playoff", "armageddon")).any() or (theirs["status"] == "pending").any():
        return ""
    if len(theirs):
        return f" They have met: {describe(last := theirs.iloc[-1])}, {last['result']}."
    return " If they have been paired since, add the game to the file, with * as its result."


def examples(games: pd.DataFrame, show: Callable[[pd.Series], str] = describe, most: int = 6) -> str:
    """Name the first few of these rows, and count the rest."""
    return first_few([show(game) for _, game in games.head(most).iterrows()], len(games))


def with_status(games: pd.DataFrame) -> pd.DataFrame:
    """Mark each game as played, unplayed or pending."""
    finished = games["result"] != PENDING
    unplayed = games["_unplayed"] | (finished & ~games["result"].isin(RESULTS))
    if "termination" in games:  # "time forfeit" is a game that was played, and lost on time
        unplayed |= finished & games["termination"].astype("str").str.lower().isin(_NOT_PLAYED)
    if "_half_moves" in games:
        unplayed |= _won_without_moves(games, finished, unplayed)
    status = pd.array(["played", "unplayed", "pending"], "str").take(np.select([~finished, unplayed], [2, 1], 0))
    return games.assign(status=status)


def with_moves_counted(games: pd.DataFrame) -> pd.DataFrame:
    """A table's column of half-moves, or of the moves themselves, shows a forfeit as PGN's moves do."""
    if not {"turns", "_first_moves"} & set(games) or games["_moves"].notna().all():
        return games
    from halfpoint.data.reading.pgn import moves_in

    moves = text_in(games, "_first_moves")
    counted = each_value(moves, lambda text: 2 * int(text[:3]) if text.isdecimal() else len(moves_in(text)), float)
    counted = numbers_in(games, "turns").fillna(counted.where((moves != "") | (counted > 1).any())).clip(upper=2)
    ending = games["_ending"].fillna(PENDING) if "_ending" in games else PENDING
    return games.assign(_half_moves=numbers_in(games, "_half_moves").fillna(counted), _ending=ending)


def _won_without_moves(games: pd.DataFrame, finished: pd.Series, unplayed: pd.Series) -> pd.Series:
    """A win in which Black never moved is a forfeit, if the other games of its file have moves."""
    # Some files keep only each game's first move, and there a forfeit has none.
    half_moves = games["_half_moves"].astype(float)
    enough = half_moves.groupby(games["_file"]).transform("max").clip(lower=1)
    has_moves, moveless = (half_moves >= enough) & finished, (half_moves < enough) & finished & ~unplayed
    moveless &= ~_cut_off(games, finished & ~unplayed & games["_file"].isin(games["_file"][has_moves].unique()))

    forfeits = pd.Series(False, games.index)
    for file in games["_file"][moveless].unique():
        here = games["_file"] == file
        if not (has_moves & here).any():
            continue
        if (moveless & here).sum() > (has_moves & here).sum() and (moveless & here & (games["result"] == DRAW)).any():
            notify("games", f"Most games in {file} have no moves, so none was taken for a forfeit on that account.")
        else:
            forfeits |= moveless & here & games["result"].isin((WHITE, BLACK))
    return forfeits


def _cut_off(games: pd.DataFrame, among: pd.Series) -> pd.Series:
    """Find a file's last game if it has no end. Even a forfeit ends with its result."""
    is_cut = among & ~games["_file"].duplicated(keep="last") & ~games["_ending"].isin([*HALVES, PENDING])
    if is_cut.any():
        notify("games", f"The last game has no end, so the file may be cut short: {examples(games[is_cut], place)}.")
    return is_cut


def report_unfitted(games: pd.DataFrame) -> None:
    """Name the byes, forfeits and extra games among these."""
    if games["status"].isin(("played", "pending")).all():
        return
    unplayed = games[games["status"] == "unplayed"]
    if len(byes := unplayed[unplayed["black"] == ""]):
        remark("byes", f"{plural(len(byes), 'bye')}, scored but not fitted: {listing(byes['white'].unique(), 6)}.")
    if len(forfeits := unplayed[unplayed["black"] != ""]):
        remark("games", f"{plural(len(forfeits), 'forfeit')}, scored but not fitted: {examples(forfeits)}.")
    for status, kind in (("armageddon", "armageddon game"), ("playoff", "play-off game")):
        if len(extra := games[games["status"] == status]):
            remark("games", f"Set apart {plural(len(extra), kind)}: {examples(extra, most=3)}.")
