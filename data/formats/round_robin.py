"""Complete an event's schedule with the games that its file doesn't list."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

import pandas as pd

from halfpoint.data.cleaning.statuses import examples
from halfpoint.data.formats.berger import Game, whole_schedule
from halfpoint.data.results import PENDING
from halfpoint.data.shape import Shape, pairings
from halfpoint.system.errors import InputError, plural

type Pairing = tuple[int | None, str, str, bool]  # round, White, Black, and whether those colours are known


def complete(games: pd.DataFrame, players: Sequence[str], shape: Shape, notices: list[str]) -> pd.DataFrame:
    if shape.format == "match":
        added = _rest_of_match(pairings(games), players, shape.rounds, notices)
    elif shape.all_play_all:
        added = _rest_of_round_robin(pairings(games), players, shape, notices)
    else:
        added = []
    if shape.all_play_all and len(players) % 2:
        games = _with_byes_due(games, players, shape, notices)
    return with_pending(games, added)


def with_pending(games: pd.DataFrame, added: Sequence[tuple[object, ...]], *more: str) -> pd.DataFrame:
    """The games and these to come, each a `Pairing` followed by its values for `more` columns."""
    if not added:
        return games
    rest = pd.DataFrame(added, columns=["round", "white", "black", "colours_known", *more]).astype({"round": "Int64"})
    return pd.concat([games, rest.assign(result=PENDING, status="pending")], ignore_index=True)


def _with_byes_due(games: pd.DataFrame, players: Sequence[str], shape: Shape, notices: list[str]) -> pd.DataFrame:
    """In an odd field everyone rests equally often. If rests have scored so far, those to come must too."""
    byes = games[(games["black"] == "") & (games["result"] != "0-0")]
    had = Counter(byes["white"])
    owed = [name for name in players for _ in range(shape.cycles(len(players)) - had[name])]
    if byes.empty or not owed:
        return games
    notices.append(f"A round of rest scores here, so forecasts credit the {plural(len(owed), 'bye')} still to come.")
    due = pd.DataFrame({"white": owed, "black": "", "result": byes["result"].mode()[0], "status": "due"})
    return pd.concat([games, due.assign(colours_known=True)], ignore_index=True)


def _rest_of_match(
    games: pd.DataFrame, players: Sequence[str], length: int | None, notices: list[str]
) -> list[Pairing]:
    if length is None:
        if (games["status"] == "pending").any():
            notices.append(f"The match is taken to have the {len(games):,} games listed. If not, give --rounds.")
        return []
    if len(games) > length:
        raise InputError(f"The match has {len(games):,} games, more than the {length:,} rounds given.")
    if len(games) == length:
        return []
    notices.append(f"Added the match's {plural(length - len(games), 'remaining game')}, with alternating colours.")
    last = (games["white"].iloc[-1], games["black"].iloc[-1]) if len(games) else (players[1], players[0])
    return [(len(games) + 1 + i, last[1 - i % 2], last[i % 2], len(games) > 0) for i in range(length - len(games))]


def _rest_of_round_robin(
    games: pd.DataFrame, players: Sequence[str], shape: Shape, notices: list[str]
) -> list[Pairing]:
    cycles = shape.cycles(len(players))
    if len(games) == cycles * len(players) * (len(players) - 1) // 2:
        return []
    known = list(zip(*(games[name].tolist() for name in ("round", "white", "black")), strict=True))
    numbered = games["round"].notna().all()
    if numbered and (schedule := whole_schedule(known, players, cycles)):
        listed = set(known)
        added: list[Pairing] = [(*game, True) for game in schedule if game not in listed]
        how = "Colours and rounds come from the Berger table, which fits so far; organisers may reorder rounds."
    else:
        added = _unmet_pairs(known, players, cycles)
        added = _into_gaps(added, known) if numbered else added
        drawn = not all(settled for *_, settled in added)
        how = "No Berger table fits the games so far, so colours are drawn in each simulation." if drawn else ""
    notices.append(f"Added the {plural(len(added), 'game')} that a {shape.format} still needs. {how}".strip())
    return added


def _unmet_pairs(known: Sequence[Game], players: Sequence[str], cycles: int) -> list[Pairing]:
    had, added = Counter((white, black) for _, white, black in known), list[Pairing]()
    for a, b in combinations(players, 2):
        for left in range(cycles - had[a, b] - had[b, a], 0, -1):
            white, black = (a, b) if had[a, b] <= had[b, a] else (b, a)
            added.append((None, white, black, left > 1 or had[a, b] != had[b, a]))
            had[white, black] += 1
    return added


def _into_gaps(added: list[Pairing], known: Sequence[Game]) -> list[Pairing]:
    """Give a game the round in which its players, and hardly anyone else, have none."""
    busy = defaultdict[int, set[str]](set)
    for number, *pair in known:
        busy[number].update(pair)
    field = {name for _, white, black, _ in added for name in (white, black)}
    idle = {number: free for number, names in busy.items() if 2 <= len(free := field - names) <= 3}
    placed: list[Pairing] = []
    for _, white, black, settled in added:
        gap = next((number for number, free in idle.items() if {white, black} <= free), None)
        idle.pop(gap or 0, None)
        placed.append((gap, white, black, settled))
    return placed


def report_gaps(games: pd.DataFrame, shape: Shape, notices: list[str]) -> None:
    """Name the games that have no result although a later round has some."""
    last = games["round"][games["status"] == "played"].max()
    if pd.isna(last) or shape.format == "match":
        return
    if (behind := (games["status"] == "pending") & (games["round"] < last).fillna(False)).any():
        notices.append(f"Missing from a past round, and treated as still to be played: {examples(games[behind])}.")
    elif (
        shape.all_play_all
        and last == shape.rounds
        and (loose := (games["status"] == "pending") & games["round"].isna()).any()
    ):
        notices.append(
            f"Missing although the last round has begun, and treated as still to be played: {examples(games[loose])}."
        )
