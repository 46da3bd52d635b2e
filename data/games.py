"""Verbs on a table of games, which has a row for each game and the columns of `Event.games`."""

import hashlib
from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from halfpoint.data.results import BLACK, DRAW, HALVES, PENDING, RESULTS, WHITE
from halfpoint.system.errors import InputError, plural

SIDES = ("white", "black")
SCORING = ("played", "unplayed", "pending")  # the statuses of the games that make up the event itself
EXTRA_POINTS = ("white_extra_points", "black_extra_points")  # an arbiter's penalty or bonus
KNOWN_ONLY_AFTERWARDS = ("turns", "victory_status", "termination", "last_move_at", "winner", *EXTRA_POINTS)
SET_BY_HAND = ("white_set_chance", "draw_set_chance", "black_set_chance")
POSITION = ("ply", "eval", "white_clock", "black_clock")
# What is known of a game only while it lasts.
IN_PLAY = (*POSITION, "live_moves", "eval_age", "on_the_board", *SET_BY_HAND)
CHOSEN_AT_THE_BOARD = ("opening_name", "opening_family", "opening_eco", "opening_ply", "variation", *IN_PLAY)
MATE = 20.0  # as an eval, in pawns
PAIR = ["_low", "_high"]
YEAR = "calendar_year"
OWN_EVENT, OWN_ROUND = "own_event", "own_round"  # of a game in a collection, whose rounds mean nothing across events
PHASE, PHASE_SPEED = "phase", "phase_speed"  # of a game in an event of several phases
A_YEAR = r"(?<!\d)(18[5-9]\d|19\d\d|20\d\d)(?:\d{4})?(?!\d)"  # by itself, or as in 20220617


def played(games: pd.DataFrame) -> pd.DataFrame:
    """The games that a model is fitted to: those decided over the board."""
    return games[games["status"] == "played"].reset_index(drop=True)


def pairings(games: pd.DataFrame) -> pd.DataFrame:
    """The event's own games between two people."""
    return games[games["status"].array.isin(SCORING) & np.asarray(games["black"].array != "")]


def players_in(games: pd.DataFrame) -> set[str]:
    return {*games["white"].unique().tolist(), *games["black"].unique().tolist()} - {""}


def count_pairs(games: pd.DataFrame) -> int:
    """Count the pairs of players who meet, however often."""
    pairs = set(map(frozenset, zip(games["white"].tolist(), games["black"].tolist(), strict=True)))
    return sum("" not in pair for pair in pairs)


def games_of(games: pd.DataFrame, player: str) -> pd.Series:
    """Which games are this player's."""
    return (games["white"] == player) | (games["black"] == player)


def games_between(games: pd.DataFrame, *pair: str) -> pd.DataFrame:
    """The games between two players, with either colours, by round."""
    return games[games["white"].isin(pair) & games["black"].isin(pair)].sort_values("round", kind="stable")


def text_in(games: pd.DataFrame, column: str) -> pd.Series:
    """A column that may be missing, as text."""
    if column not in games:
        return pd.Series("", games.index, "str")
    values = games[column]
    return (values if values.dtype == "str" else values.astype("str")).fillna("")


def numbers_in(games: pd.DataFrame, column: str) -> pd.Series:
    """A column that may be missing, as numbers."""
    if column not in games:
        return pd.Series(np.nan, games.index)
    return pd.to_numeric(games[column], errors="coerce").astype(float)


def fide_ids(games: pd.DataFrame, side: str, or_any_id: bool = False) -> pd.Series:
    """One side's FIDE ids, as digits or "".

    `or_any_id` takes a column such as `white_id` for one, where there is no other.
    """
    column = f"{side}_account" if or_any_id and f"{side}_fide_id" not in games else f"{side}_fide_id"
    digits = text_in(games, column).str.strip().str.removesuffix(".0").str.lstrip("0")
    least = 1 if column.endswith("fide_id") else 6
    return digits.where(digits.str.fullmatch(f"[0-9]{{{least},}}"), "")


def colours_known(games: pd.DataFrame) -> pd.Series:
    """Whether each game's colours are known, which they are unless the table says otherwise."""
    if "colours_known" not in games:
        return pd.Series(True, games.index)
    if games["colours_known"].dtype == bool:
        return games["colours_known"]
    return ~text_in(games, "colours_known").str.lower().isin(("false", "0", "0.0", "no"))


def in_round_order(games: pd.DataFrame) -> pd.DataFrame:
    return games.sort_values("round", kind="stable", ignore_index=True)


def last_round(games: pd.DataFrame) -> int:
    """The highest round, or 0 if no game has one."""
    return int(games["round"].fillna(0).to_numpy().max(initial=0))


def rounds_over_and_begun(games: pd.DataFrame) -> tuple[int | None, int | None]:
    """The last round that is over, and the last that has a result or a move. Neither, if the games have no rounds.

    A forfeit may be known in advance, so it begins no round while a game before it, or beside it, is still to come.
    """
    games = pairings(games)
    is_pending = games["status"] == "pending"
    begun = games[(games["status"] == "played") | (numbers_in(games, "ply") > 0)]
    if begun["round"].hasnans or games["round"][~is_pending].hasnans:
        return None, None
    latest, due = last_round(begun), games["round"][is_pending].dropna()
    first_due = min(due[due >= latest], default=np.inf)
    latest = max(latest, last_round(games[~is_pending & (games["round"] < first_due).fillna(False)]))
    return latest - bool((games["round"][is_pending] == latest).any()), latest


def outcomes(games: pd.DataFrame) -> np.ndarray:
    """Code each result: 0 for a White win, 1 for a draw, 2 for a Black win."""
    return (games["result"] == DRAW).to_numpy(np.int64) + 2 * (games["result"] == BLACK).to_numpy(np.int64)


def seats(games: pd.DataFrame, own: Sequence[str] = (), shared: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each side of each game, first all with White and then all with Black.

    Each has the `game`'s label, whether it `has_black`, and the player's `name`. For `own=["rating"]` it has that
    player's `white_rating` or `black_rating`, as `rating`. The `shared` columns are the game's.
    """
    sources = {"name": SIDES, **{trait: (f"white_{trait}", f"black_{trait}") for trait in own}}
    sources |= {column: (column, column) for column in shared}
    columns = {name: end_to_end(games, *pair) for name, pair in sources.items()}
    places = {"game": np.tile(games.index.to_numpy(), 2), "has_black": np.repeat([False, True], len(games))}
    return pd.DataFrame(places | columns, copy=False)


def end_to_end(games: pd.DataFrame, first: str, second: str) -> ExtensionArray:
    """One column's values, and then another's."""
    one, other = games[first], games[second]
    if one.dtype != other.dtype:
        return pd.concat([one, other]).array
    return one.array._concat_same_type([one.array, other.array])  # noqa: SLF001 (pandas documents it)


def seat_numbers(games: pd.DataFrame) -> tuple[np.ndarray, pd.Index]:
    """For each of the `seats`, its player's place among the sorted names; and those names."""
    numbers, names = pd.factorize(end_to_end(games, *SIDES), sort=True)
    return numbers, pd.Index(names, name="name")


def team_seats(games: pd.DataFrame) -> pd.DataFrame:
    """`seats` with the `round`, each player's `team`, and the one that they play `against`."""
    games = games.assign(white_against=games["black_team"], black_against=games["white_team"])
    return seats(games, own=["team", "against"], shared=["round"])


def colours_swapped(games: pd.DataFrame, where: pd.Series | None = None) -> pd.DataFrame:
    """Put the players, and all their own columns, on the other side: in every game, or in some. The result stays."""
    whites = [name for name in games if name.startswith("white") and f"black{name[5:]}" in games]
    opposite = {name: f"black{name[5:]}" for name in whites} | {f"black{name[5:]}": name for name in whites}
    if where is None:
        return games.rename(columns=opposite)
    return games.assign(**{name: games[name].mask(where, games[other]) for name, other in opposite.items()})


def by_pair(games: pd.DataFrame) -> pd.DataFrame:
    """Add the players' names in a fixed order, as the columns of `PAIR`."""
    white, black = games["white"], games["black"]
    in_order = white < black
    return games.assign(_low=white.where(in_order, black), _high=black.where(in_order, white))


def with_half_points(games: pd.DataFrame) -> pd.DataFrame:
    """Add `white_half_points` and `black_half_points`, which are NaN for a pending game."""
    white, black = _half_points_by_side(games)
    return games.assign(white_half_points=white, black_half_points=black)


def half_points(games: pd.DataFrame) -> pd.Series:
    """Total each player's half-points from these games, by name."""
    who, names = seat_numbers(games)
    totals = np.bincount(who, np.nan_to_num(_half_points_by_side(games)).ravel(), len(names))
    return pd.Series(totals.astype(int), names, name="half_points")


def _half_points_by_side(games: pd.DataFrame) -> np.ndarray:
    """White's in the first row, and Black's in the second."""
    codes, results = games["result"].array.factorize(use_na_sentinel=False)
    halves = [HALVES.get(result, (np.nan, np.nan)) for result in results.tolist()]
    return np.array(halves, float).reshape(-1, 2)[codes].T


def armageddon_winners(games: pd.DataFrame) -> pd.Series:
    """For each drawn game, the side that won the armageddon after it, in which a draw is Black's; or else ""."""
    key = ["round", "white", "black"]
    deciders = games[(games["status"] == "armageddon") & games["result"].isin(RESULTS)].drop_duplicates(key)
    result = games[key].merge(deciders, on=key, how="left")["result"].set_axis(games.index)
    is_drawn = (games["result"] == DRAW) & games["status"].isin(SCORING)
    return result.map({WHITE: "white", DRAW: "black", BLACK: "black"}).where(is_drawn).fillna("")


def playing_order(games: pd.DataFrame) -> list[int]:
    """The positions of numbered games by round, and then by part: 3.2 before 3.10."""
    parts = [[int(number or 0) for number in part.split(".")] for part in games["_part"]]
    numbers = list(zip(games["round"], parts, strict=True))
    return sorted(range(len(games)), key=numbers.__getitem__)


def with_pending(games: pd.DataFrame, added: Sequence[tuple[object, ...]], *more: str) -> pd.DataFrame:
    """Add games to come: each is its round, White, Black, whether those colours are known, and any `more` columns."""
    if not added:
        return games
    rest = pd.DataFrame(added, columns=["round", "white", "black", "colours_known", *more]).astype({"round": "Int64"})
    return pd.concat([games, rest.assign(result=PENDING, status="pending")], ignore_index=True)


def games_digest(games: pd.DataFrame) -> str:
    """Hash the games, alike on any machine and in any release, whatever the types and the order of rows or columns."""
    values = pd.DataFrame({name: _number_or_text(games[name]) for name in sorted(games)})
    rows = np.sort(pd.util.hash_pandas_object(values, index=False).to_numpy()).astype("<u8")
    return hashlib.sha256(rows.tobytes()).hexdigest()[:16]


def _number_or_text(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float).fillna(np.inf)  # NaN has more than one pattern of bits
    return column.astype("str").fillna("")


def years_of(games: pd.DataFrame, strict: bool = False) -> pd.Series:
    """Find each game's year: from a column of years or of dates, or else from the event's name.

    A pending game with no date is no earlier than any played one. With `strict`, all games need a year, or none.
    """
    years = pd.Series(pd.NA, games.index, "Int64")
    for column in (YEAR, "year", "date", "utcdate"):
        years = years.fillna(_year_in(games, column))
    undated = years.isna()
    years = years.fillna(_year_in(games, "event"))
    if "status" in games and years.notna().any():
        coming, latest = undated & (games["status"] == "pending"), years[games["status"] == "played"].max()
        if pd.notna(latest):
            years[coming] = years[coming].fillna(latest).clip(lower=latest)
    if strict and years.isna().any() and years.notna().any():
        white, black = games.loc[years.isna().to_numpy(), ["white", "black"]].iloc[0]
        raise InputError(
            f"There is no year for {plural(int(years.isna().sum()), 'game')}, such as {white} - {black}. "
            "Give each a date, or put the year in its event's name."
        )
    return years


def _year_in(games: pd.DataFrame, column: str) -> pd.Series:
    if column not in games:
        return pd.Series(pd.NA, games.index, "Int64")
    codes, values = pd.factorize(games[column].astype("str").fillna(""))
    years = pd.Series(values).str.extract(A_YEAR, expand=False).astype("Int64")
    return pd.Series(years.array[codes], games.index)
