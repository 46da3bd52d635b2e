"""Who sits out each round of a Swiss: absences that the file doesn't list, and players who have left."""

from collections.abc import Sequence

import pandas as pd

from halfpoint.data.formats.withdrawals import Withdrawals, forfeited
from halfpoint.data.results import HALVES
from halfpoint.data.shape import SCORING, Shape, pairings
from halfpoint.system.errors import InputError, listing, plural

_LICHESS_TAGS = ("studyname", "chaptername", "broadcastname", "broadcasturl", "gameurl")
MOST_ABSENT = 0.15  # of the field; with more missing from the last round, its list of games is unfinished


def seats(games: pd.DataFrame) -> pd.DataFrame:
    """A row for each player in each game or bye: the `round`, their `name`, and whether they stayed `away`."""
    games = games[games["status"].isin((*SCORING, "due", "absent"))]
    unplayed = ~games["status"].isin(("played", "pending"))
    sides = [
        pd.DataFrame({"round": games["round"], "name": games[side], "away": unplayed & games["result"].isin(nothing)})
        for at, side in enumerate(("white", "black"))
        for nothing in [[result for result, halves in HALVES.items() if not halves[at]]]
    ]
    return pd.concat(sides).query("name != ''")


def last_paired(games: pd.DataFrame) -> int:
    return int(pairings(games)["round"].fillna(0).to_numpy().max(initial=0))


def check_rounds(games: pd.DataFrame, name: str) -> None:
    """Refuse games that can't be laid out as one a round for each player."""
    found = seats(games)
    if found["round"].isna().any():
        raise InputError(f"Some games of {name} have no round, which a Swiss needs.")
    for seat in found[found.duplicated(["round", "name"])].head(1).to_dict("records"):
        raise InputError(
            f"{seat['name']} has two games in round {seat['round']}, but a Swiss has one. Check the rounds."
        )


def with_absences(
    games: pd.DataFrame, players: Sequence[str], shape: Shape, withdrawals: Withdrawals, notices: list[str]
) -> pd.DataFrame:
    """Add an `absent` row for each round that a player missed, and for each to come of a player who has left."""
    found, paired = seats(games), last_paired(games)
    if found["round"].isna().any() or paired * len(players) > 100 * max(len(found), 1000):
        return games
    seated = set(zip(found["round"], found["name"], strict=True))
    missing = [
        sum((n, name) not in seated for name in players if n == 1 or (n - 1, name) in seated)
        for n in range(1, paired + 1)
    ]
    *earlier, unlisted = missing or [0]
    # Where nobody but an odd one out has been missing before, two more missing are a game that has not ended.
    usual = max([len(players) % 2, *earlier])
    whole = paired - (unlisted > (usual + 1 if usual <= 1 else max(usual, MOST_ABSENT * len(players))))
    if whole < paired:
        notices.append(
            f"Round {paired} lists no game for {unlisted:,} players, so each simulation pairs them. "
            "If they sat it out, add each as a game against 'bye', with the points as its result."
        )
    gaps = [(number, name) for number in range(1, whole + 1) for name in players if (number, name) not in seated]
    if gaps:
        notices.append(_gaps_notice(games, gaps))

    seen = found[~found["away"]].groupby("name")["round"].max().reindex(list(players)).fillna(0)
    gone = [] if withdrawals.rule == "ignore" else [name for name in players if whole - seen[name] >= 2]
    gone = [name for name in gone if name not in withdrawals.named and whole < (shape.rounds or whole + 1)]
    if gone:
        notices.append(
            f"Taken to have withdrawn, having missed the last two rounds: {listing(gone, 6)}. "
            "--withdrawal ignore pairs them again."
        )
    for name in withdrawals.named:
        notices.append(f"{name} withdrew. Their results stand, and they are not paired again.")
        games = forfeited(games, name)
    to_come = range(whole + 1, (shape.rounds or paired) + 1)
    gaps += [
        (number, name) for name in (*gone, *withdrawals.named) for number in to_come if (number, name) not in seated
    ]
    if not gaps:
        return games
    added = pd.DataFrame(gaps, columns=["round", "white"]).astype({"round": "Int64"})
    return pd.concat(
        [games, added.assign(black="", result="0-0", status="absent", colours_known=True)], ignore_index=True
    )


def lacks_byes(games: pd.DataFrame) -> bool:
    """Whether some player is missing from one round and back in a later one, with no bye to explain it."""
    absent, found = games[games["status"] == "absent"], seats(games).query("~away")
    return bool((absent["round"] < absent["white"].map(found.groupby("name")["round"].max())).any())


def _gaps_notice(games: pd.DataFrame, gaps: list[tuple[int, str]]) -> str:
    site = games["site"].astype("str").str.contains("lichess.org", regex=False).any() if "site" in games else False
    why = (
        "This Lichess file seems to lack byes, which Lichess drops, so some points are probably missing"
        if site or any(tag in games for tag in _LICHESS_TAGS)
        else "If those were byes, forfeits or games still in play, their points are missing"
    )
    return (
        f"No game or bye is listed for {plural(len({name for _, name in gaps}), 'player')} in some rounds, which "
        f"score nothing: {listing((f'{name} in round {number}' for number, name in gaps), 4)}. {why}. "
        "Add them, a bye as a game against 'bye', or use the arbiter's TRF file."
    )
