"""Complete an event's schedule with the games that its file doesn't list."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import pandas as pd

from halfpoint.data.errors import InputError, plural
from halfpoint.data.results import PENDING
from halfpoint.data.shape import Shape, pairings

type Pairing = tuple[int | None, str, str, bool]  # round, White, Black, and whether those colours are known


def complete(games: pd.DataFrame, players: Sequence[str], shape: Shape, notices: list[str]) -> pd.DataFrame:
    if shape.format == "match":
        added = _rest_of_match(pairings(games), players, shape.rounds, notices)
    elif shape.all_play_all:
        added = _rest_of_round_robin(pairings(games), players, shape, notices)
    else:
        added = []
    if not added:
        return games
    rest = pd.DataFrame(added, columns=["round", "white", "black", "colours_known"]).astype({"round": "Int64"})
    return pd.concat([games, rest.assign(result=PENDING, status="pending")], ignore_index=True)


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
    cycles, had = shape.cycles(len(players)), Counter(zip(games["white"], games["black"], strict=True))
    added: list[Pairing] = []
    for a, b in combinations(players, 2):
        for left in range(cycles - had[a, b] - had[b, a], 0, -1):
            white, black = (a, b) if had[a, b] <= had[b, a] else (b, a)
            added.append((None, white, black, left > 1 or had[a, b] != had[b, a]))
            had[white, black] += 1
    if added:
        notices.append(f"Added the {plural(len(added), 'game')} that a {shape.format} still needs.")
    return added
