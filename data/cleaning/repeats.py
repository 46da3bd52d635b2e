"""Records of the same game, in one file or in several: a repeat is dropped, and a disagreement is an error."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from halfpoint.data.basis import SeveralEvents
from halfpoint.data.cleaning.rounds import seats_taken_twice
from halfpoint.data.cleaning.statuses import describe, examples
from halfpoint.data.games import (
    PAIR,
    SCORING,
    by_pair,
    colours_known,
    colours_swapped,
    numbers_in,
    pairings,
    players_in,
    seats,
    text_in,
)
from halfpoint.data.reading.columns import place
from halfpoint.data.reading.dates import last_possible_days
from halfpoint.data.results import BY_HALVES, HALVES, PENDING
from halfpoint.data.rules import cycle_length
from halfpoint.system.errors import InputError, plural
from halfpoint.system.notices import notify, remark

LONG_ENOUGH = 30  # half-moves, for two copies to be known as such despite a slip in one
MOSTLY = 0.9
A_YEAR_APART = pd.Timedelta(days=330)
_MOST_COMPARED = 50
_GAME = [*PAIR, "_meeting"]
_TURNED_ROUND = {result: BY_HALVES[black, white] for result, (white, black) in HALVES.items()} | {PENDING: PENDING}
type Moves = tuple[str, ...] | int  # or only their hash


def several_games_a_round(games: pd.DataFrame) -> bool:
    """Whether pairs usually meet more than once in a round, as in a knockout's mini-matches."""
    paired = by_pair(games[games["round"].notna() & (games["black"] != "")])
    if not paired.duplicated(["round", "_low", "_high"]).any():
        return False
    groups = paired.groupby(["round", "_low", "_high"])
    repeated = (groups["white"].nunique() > 1) & ((groups["_part"].nunique() > 1) | (groups.ngroups > 1))
    return bool(repeated.mean() > 0.5 or (repeated.mean() >= 1 / 3 and repeated.sum() > 1))


def without_repeats(games: pd.DataFrame, online: bool = False, knockout: bool = False) -> pd.DataFrame:
    """Drop every record that repeats a game. Online, only an id or an address shows that."""
    if not online and not seats_taken_twice(games):
        return by_pair(games)
    games = _without_repeated_ids(games, online)
    if online:
        return games

    games = by_pair(games)
    players = len(set(games["white"].unique()) | set(games["black"].unique()))
    # An engine match numbers its rounds afresh in each run, so there the time tells games apart.
    when = [name for name in ("created_at",) if name in games and players == 2]
    mini_matches = knockout or several_games_a_round(games[games["status"].isin(SCORING)])
    if mini_matches and not knockout:
        games = _with_second_byes(games)
    games = _without_repeats_in_rounds(games, when, mini_matches)
    games = _without_roundless_repeats(games, players)
    if not mini_matches and not when:
        _report_two_games_a_round(games)
    return games


def _without_repeated_ids(games: pd.DataFrame, online: bool) -> pd.DataFrame:
    for column in ("id", "link", "site") if online else ("id",):
        if column in games:
            ids = text_in(games, column)
            has_id = ids != "" if column == "id" else ids.str.contains(r"https?://[^/]+/\w")
            games = _without_copies(games, [column, "round", "white", "black"], among=has_id)
    return games


def _with_second_byes(games: pd.DataFrame) -> pd.DataFrame:
    """Where a pairing is two games, a bye may be listed for each, and is then no repeat."""
    is_bye = games["black"] == ""
    second = games[is_bye].groupby(["round", "white", "_file"], dropna=False).cumcount().clip(upper=1)
    return games.assign(_game=games["_game"].mask(is_bye, second))


def _without_repeats_in_rounds(games: pd.DataFrame, when: list[str], mini_matches: bool) -> pd.DataFrame:
    """A pair has one game in a round. In a play-off it has more, so there only an exact copy is a repeat."""
    slot = ["round", *PAIR, "_game", *when, *(["_part", "white"] if mini_matches else [])]
    games = _without_copies(games, slot, among=games["status"].isin(SCORING) & games["round"].notna())
    exact = ["status", "round", "_part", "_label", "white", "black", "result", "_game", *when]
    return _without_copies(games, exact, among=~games["status"].isin(SCORING) & games["round"].notna())


def _without_roundless_repeats(games: pd.DataFrame, players: int) -> pd.DataFrame:
    """With no rounds, only an all-play-all shows that a second game with the same colours is one too many."""
    loose = games["status"].isin(SCORING) & games["round"].isna() & (games["black"] != "")
    key = ["white", "black", "_game", *(name for name in ("date", "created_at", "id") if name in games)]
    if players <= 2 or not (again := games[loose].duplicated(key).sum()):
        return games
    pairs = len(games[loose].drop_duplicates(PAIR))
    if again <= max(1, loose.sum() / 6) and pairs >= players * (players - 1) / 4 and not _over_years(games):
        return _without_copies(games, key, among=loose)
    notify("games", f"{plural(again, 'game')} repeat a pairing and its colours. With no rounds, all were kept.")
    return games


def _over_years(games: pd.DataFrame) -> bool:
    days = last_possible_days(text_in(games, "date"))
    return bool(days.max() - days.min() > A_YEAR_APART)


def _report_two_games_a_round(games: pd.DataFrame) -> None:
    taken = seats(games[games["status"].isin(SCORING) & games["round"].notna()], shared=["round"])[["round", "name"]]
    if len(twice := taken[taken.duplicated() & (taken["name"] != "")].drop_duplicates()):
        clashes = examples(twice, lambda seat: f"{seat['name']} in round {seat['round']}")
        notify("rounds", f"Some players have two games in one round, so check the rounds: {clashes}.")


def _without_copies(games: pd.DataFrame, key: list[str], among: pd.Series | None = None) -> pd.DataFrame:
    """Keep one of the records that share a key: the first, unless a later one knows more."""
    shared = games if among is None else games[among]
    shared = shared[shared.duplicated(key, keep=False)]
    if shared.empty:
        return games
    shared = shared.loc[numbers_in(shared, "ply").sort_values(ascending=False, kind="stable").index]
    shared = shared.sort_values(
        "status", key=lambda status: status.map({"unplayed": 0, "pending": 2}).fillna(1), kind="stable"
    )
    groups = shared.assign(_row=shared.index).groupby(key, dropna=False, sort=False)
    first = shared.loc[groups["_row"].transform("first")].set_axis(shared.index)
    clash = (shared["status"] != "pending") & (
        (shared["white"] != first["white"]) | (shared["result"] != first["result"])
    )
    days, first_days = (last_possible_days(text_in(each, "date")) for each in (shared, first))
    if (abs(days - first_days) > A_YEAR_APART).sum() > 2:
        raise SeveralEvents(
            "The same pairs meet in the same rounds of different years, so these games are of several events. "
            "Name each in a column `event`, or read them as one collection with --event '*'."
        )
    if clash.any():

        def both(game: pd.Series) -> str:
            return " and ".join(
                f"{place(one)} has {describe(one)} as {one['result']}" for one in (first.loc[game.name], game)
            )

        raise InputError(
            f"Two records of one game disagree: {examples(shared[clash], both, 3)}. "
            "Correct or remove one; or if they are two games, correct the round."
        )
    repeats = shared[shared.duplicated(key)].sort_index()
    dropped = examples(repeats, lambda game: f"{describe(game)} ({place(game)})", 3)
    remark("games", f"Dropped {plural(len(repeats), 'duplicate')} of a game recorded elsewhere: {dropped}.")
    return games.drop(repeats.index)


def with_games_told_apart(games: pd.DataFrame) -> pd.DataFrame:
    """Add `_game`, which numbers the games of two players in a round by their moves.

    Copies of one game have one number.
    """
    if "_movetext" not in games:
        return games
    paired = by_pair(games)
    shared = paired[paired.duplicated(["round", *PAIR], keep=False) & games["_moves"].fillna(False)]
    texts, told = shared["_movetext"].tolist(), [0] * len(shared)
    for rows in shared.groupby(["round", *PAIR], dropna=False).indices.values():
        for row, number in zip(rows, _numbered([_moves(texts[row]) for row in rows]), strict=True):
            told[row] = number
    return games.assign(
        _game=pd.Series(told, shared.index, int).reindex(games.index).fillna(games["_game"]).astype(int)
    )


def _moves(movetext: str | int) -> Moves:
    from halfpoint.data.reading.pgn import moves_in

    return tuple(moves_in(movetext)) if isinstance(movetext, str) else movetext


def _numbered(records: Sequence[Moves]) -> list[int]:
    """In a long run of games under one round, only exact copies are looked for."""
    number_of: dict[Moves, int] = {}
    for moves in records:
        comparable = number_of if len(records) <= _MOST_COMPARED else ()
        copies = (number_of[other] for other in comparable if _are_copies(moves, other))
        number_of.setdefault(moves, next(copies, len(number_of)))
    return [number_of[moves] for moves in records]


def _are_copies(one: Moves, other: Moves) -> bool:
    """One was saved while the game was on; or both are long, and differ in a few moves or in their order."""
    if isinstance(one, int) or isinstance(other, int):
        return one == other
    short, long = sorted((one, other), key=len)
    if long[: len(short)] == short:
        return True
    return len(short) >= LONG_ENOUGH and (Counter(short) & Counter(long)).total() >= MOSTLY * len(short)


def without_overlaps(games: pd.DataFrame) -> pd.DataFrame:
    """Drop a crosstable's cells whose games another file has too.

    A cell that gives no colours is the same game as another file's record of that meeting, which may give them.
    """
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
    kept = _without_copies(records, _GAME)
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
