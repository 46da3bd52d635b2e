"""Records of the same game: a repeat is dropped, and a disagreement is an error."""

import pandas as pd

from halfpoint.data.cleaning.statuses import describe, examples
from halfpoint.data.games import SCORING, by_pair, numbers_in, seats
from halfpoint.data.reading.columns import place
from halfpoint.system.errors import InputError, plural


def several_games_a_round(games: pd.DataFrame) -> bool:
    """Whether pairs usually meet more than once in a round, as in a knockout's mini-matches."""
    paired = by_pair(games[games["round"].notna() & (games["black"] != "")])
    if not paired.duplicated(["round", "_low", "_high"]).any():
        return False
    groups = paired.groupby(["round", "_low", "_high"])
    repeated = (groups["white"].nunique() > 1) & ((groups["_part"].nunique() > 1) | (groups.ngroups > 1))
    return bool(repeated.mean() > 0.5 or (repeated.mean() >= 1 / 3 and repeated.sum() > 1))


def without_repeats(games: pd.DataFrame, online: bool, knockout: bool, notices: list[str]) -> pd.DataFrame:
    for column in ("id", "link", "site") if online else ("id",):
        if column in games:
            ids = games[column].astype("str").fillna("")
            has_id = ids != "" if column == "id" else ids.str.contains(r"https?://[^/]+/\w")
            games = without_copies(games, [column, "round", "white", "black"], notices, among=has_id)
    if online:
        return games

    games = by_pair(games)
    players = len(set(games["white"].unique()) | set(games["black"].unique()))
    # An engine match numbers its rounds afresh in each run, so there the time tells games apart.
    when = [name for name in ("created_at",) if name in games and players == 2]
    main = games["status"].isin(SCORING)
    mini_matches = knockout or several_games_a_round(games[main])
    if mini_matches and not knockout:  # in which a bye may be listed for each of the two games
        is_bye = games["black"] == ""
        second = games[is_bye].groupby(["round", "white", "_file"], dropna=False).cumcount().clip(upper=1)
        games = games.assign(_game=games["_game"].mask(is_bye, second))
    slot = ["round", "_low", "_high", "_game", *when, *(["_part", "white"] if mini_matches else [])]
    games = without_copies(games, slot, notices, among=main & games["round"].notna())
    exact = ["status", "round", "_part", "_label", "white", "black", "result", "_game", *when]
    games = without_copies(games, exact, notices, among=~games["status"].isin(SCORING) & games["round"].notna())

    # With no rounds, only an all-play-all shows that a second game with the same colours is one too many.
    loose = games["status"].isin(SCORING) & games["round"].isna() & (games["black"] != "")
    key = ["white", "black", "_game", *(name for name in ("date", "created_at", "id") if name in games)]
    if players > 2 and (again := games[loose].duplicated(key).sum()):
        pairs = len(games[loose].drop_duplicates(["_low", "_high"]))
        if again <= max(1, loose.sum() / 6) and pairs >= players * (players - 1) / 4:
            games = without_copies(games, key, notices, among=loose)
        else:
            notices.append(f"{plural(again, 'game')} repeat a pairing and its colours. With no rounds, all were kept.")

    if not mini_matches and not when:
        taken = seats(games[games["status"].isin(SCORING) & games["round"].notna()], shared=["round"])[
            ["round", "name"]
        ]
        if len(twice := taken[taken.duplicated() & (taken["name"] != "")].drop_duplicates()):
            clashes = examples(twice, lambda seat: f"{seat['name']} in round {seat['round']}")
            notices.append(f"Some players have two games in one round, so check the rounds: {clashes}.")
    return games


def without_copies(
    games: pd.DataFrame, key: list[str], notices: list[str], among: pd.Series | None = None
) -> pd.DataFrame:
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
    notices.append(f"Dropped {plural(len(repeats), 'duplicate')} of a game recorded elsewhere: {dropped}.")
    return games.drop(repeats.index)
