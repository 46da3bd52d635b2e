"""Sections of a tournament that are listed together, and never meet."""

from collections.abc import Iterator, Sequence

import pandas as pd

from halfpoint.data.basis import Question
from halfpoint.data.cleaning.spelling import find_player
from halfpoint.data.games import SIDES, pairings, text_in
from halfpoint.data.reading.headers import EXTRA_GAMES
from halfpoint.system.errors import for_the_shell, listing, plural

EVERY_GROUP = "*"

type Opponents = dict[str, set[str]]


def ask_which_group(games: pd.DataFrame, least_opponents: int, side: str = "player") -> Iterator[Question]:
    """Until each player has met a few opponents, a single field may fall apart by chance, unless all have met all."""
    opponents = _opponents(games, SIDES)

    def is_no_accident(group: set[str]) -> bool:
        met = sum(len(opponents[name]) for name in group) / len(group)
        return met >= min(least_opponents, max(len(group) - 1, 2))

    groups = list(filter(is_no_accident, _groups(opponents)))
    if len(groups) > 1:
        named = listing((f"{len(group)} with {min(group)}" for group in groups), 4)
        yield Question(
            ("groups", "format", "rounds"),
            f"The {side}s fall into groups that have never met: {named}. "
            f"Choose one by any of its {side}s, as in --group {for_the_shell(min(groups[0]))}. "
            f"If they are one field, give --group '{EVERY_GROUP}'.",
        )


def group_of(games: pd.DataFrame, member: str, sides: Sequence[str], notices: list[str]) -> pd.DataFrame:
    """The games of the group that has this player, or this team if the `sides` are the columns of teams."""
    opponents = _opponents(games, sides)
    name = find_player(member, sorted(opponents), "player" if sides == SIDES else "team")
    group = next(group for group in _groups(opponents) if name in group)
    is_theirs = games[sides[0]].isin(group) & (games[sides[1]].isin(group) | (games["black"] == ""))
    notices.append(f"Took the group of {name}, and left out {plural(int((~is_theirs).sum()), 'game')} of others.")
    return games[is_theirs].reset_index(drop=True)


def _opponents(games: pd.DataFrame, sides: Sequence[str]) -> Opponents:
    opponents: Opponents = {}
    games = pairings(games[~text_in(games, "_label").str.contains(EXTRA_GAMES, case=False)])  # a final joins groups
    for one, other in games[list(sides)].dropna().drop_duplicates().itertuples(index=False):
        opponents.setdefault(one, set()).add(other)
        opponents.setdefault(other, set()).add(one)
    return opponents


def _groups(opponents: Opponents) -> Iterator[set[str]]:
    unplaced = set(opponents)
    while unplaced:
        group, newest = set[str](), {min(unplaced)}
        while newest:
            group |= newest
            newest = set().union(*(opponents[name] for name in newest)) - group
        unplaced -= group
        yield group
