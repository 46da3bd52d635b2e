"""What each record is: a played game, a pending one, a forfeit, a bye, or no game at all."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from halfpoint.data.games import colours_swapped
from halfpoint.data.reading.columns import NAMELESS, each_value, place
from halfpoint.data.results import BLACK, BY_HALVES, DRAW, HALVES, PENDING, RESULTS, WHITE
from halfpoint.system.errors import listing, plural

_BYE = ("bye", "spielfrei")
_NOT_PLAYED = ("unplayed", "forfeit", "default", "no show", "walkover")


def describe(game: pd.Series) -> str:
    number = "" if pd.isna(game["round"]) else f" in round {game['round']}"
    return f"{game['white']} - {game['black'] or 'bye'}{number}"


def examples(games: pd.DataFrame, show: Callable[[pd.Series], str] = describe, most: int = 6) -> str:
    more = f"; and {len(games) - most:,} more" if len(games) > most else ""
    return "; ".join(show(game) for _, game in games.head(most).iterrows()) + more


def only_games(games: pd.DataFrame, online: bool, notices: list[str]) -> pd.DataFrame:
    """Drop what is no game. A bye is kept with its player as White, and nobody ("") as Black."""
    games = games.assign(
        _moves=games["_moves"].astype("boolean") if "_moves" in games else pd.array([None] * len(games), "boolean")
    )
    blank, bye = {}, {}
    for side in ("white", "black"):
        blank[side] = games[side].str.lower().isin(NAMELESS)
        bye[side] = each_value(games[side], lambda name: not online and name.lower().strip(" ()*-,.") in _BYE, bool)
        # An empty cell in a table can stand for a bye. A question mark in PGN is somebody unknown.
        if not blank[side].all():
            bye[side] |= blank[side] & (games[side] != "?") & games["_moves"].isna() & (games["result"] != PENDING)
    absent = {side: blank[side] | bye[side] for side in blank}
    is_bye = (bye["white"] & ~absent["black"]) | (bye["black"] & ~absent["white"])
    skipped = (absent["white"] | absent["black"]) & ~(is_bye & (games["result"] != PENDING))

    # A row of a table that holds only spaces is not worth a notice.
    spaces = (games["white"] + games["black"] + games["_label"].str.strip() == "") & games["_moves"].isna()
    if (said := skipped & ~(spaces & (games["result"] == PENDING))).any():
        notices.append(
            f"Skipped {plural(said.sum(), 'record')} without two players: {examples(games[said], place, 3)}."
            + (" A bye needs its points as the result, such as 1-0." if (said & is_bye).any() else "")
        )
    games, second, is_bye = games[~skipped].copy(), bye["white"][~skipped], is_bye[~skipped]
    if is_bye.any():
        points = [HALVES[result][at] for result, at in zip(games["result"][is_bye], second[is_bye], strict=True)]
        games = colours_swapped(games, second)
        games.loc[is_bye, "result"] = [BY_HALVES[halves, 0] for halves in points]
        games.loc[is_bye, ["black", "black_rating", "_unplayed"]] = ["", np.nan, True]
    return games.reset_index(drop=True)


def with_status(games: pd.DataFrame, notices: list[str]) -> pd.DataFrame:
    finished = games["result"] != PENDING
    unplayed = games["_unplayed"] | (finished & ~games["result"].isin(RESULTS))
    if "termination" in games:  # "time forfeit" is a game that was played, and lost on time
        unplayed |= finished & games["termination"].astype("str").str.lower().isin(_NOT_PLAYED)

    moves = games["_moves"]
    has_moves = moves.fillna(False).astype(bool) & finished
    moveless = (~moves).fillna(False).astype(bool) & finished & ~unplayed
    if "_ending" in games:  # a forfeit ends with its result; a header with nothing under it was cut off
        last = ~games["_file"].duplicated(keep="last")
        if (
            cut := last
            & finished
            & ~games["_ending"].isin([*HALVES, PENDING])
            & games["_file"].isin(games["_file"][has_moves].unique())
            & ~unplayed
        ).any():
            notices.append(f"The last game has no end, so the file may be cut short: {examples(games[cut], place)}.")
            moveless &= ~cut
    for file in games["_file"][moveless].unique():
        here = games["_file"] == file
        if not (has_moves & here).any():
            continue
        if (moveless & here).sum() > (has_moves & here).sum() and (moveless & here & (games["result"] == DRAW)).any():
            notices.append(f"Most games in {file} have no moves, so none was taken for a forfeit on that account.")
        else:
            unplayed |= moveless & here & games["result"].isin((WHITE, BLACK))

    status = pd.array(["played", "unplayed", "pending"], "str").take(np.select([~finished, unplayed], [2, 1], 0))
    return games.assign(status=status)


def report_unfitted(games: pd.DataFrame) -> list[str]:
    """Notices of the byes, forfeits and extra games among these."""
    notices, games = [], games[~games["status"].isin(("played", "pending"))]
    unplayed = games[games["status"] == "unplayed"]
    if len(byes := unplayed[unplayed["black"] == ""]):
        notices.append(f"{plural(len(byes), 'bye')}, scored but not fitted: {listing(byes['white'].unique(), 6)}.")
    if len(forfeits := unplayed[unplayed["black"] != ""]):
        notices.append(f"{plural(len(forfeits), 'forfeit')}, scored but not fitted: {examples(forfeits)}.")
    for status, kind in (("armageddon", "armageddon game"), ("playoff", "play-off game")):
        if len(extra := games[games["status"] == status]):
            notices.append(f"Set apart {plural(len(extra), kind)}: {examples(extra, most=3)}.")
    return notices
