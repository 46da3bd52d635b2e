"""Which games and players are in an event: `--keep`, `--group`, and the list of entrants."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.basis import ask
from halfpoint.data.cleaning.names import probable_doubles
from halfpoint.data.cleaning.spelling import find_player
from halfpoint.data.games import SIDES, end_to_end, pairings, text_in
from halfpoint.data.reading.cells import parse_result
from halfpoint.data.reading.description import Description
from halfpoint.data.reading.headers import EXTRA_GAMES, standard_name
from halfpoint.system.errors import InputError, for_the_shell, listing, plural, unknown
from halfpoint.system.notices import remark

EVERY_GROUP = "*"
CHOOSE_A_GROUP = "Choose one by"  # where the advice in a question about groups begins
type Opponents = dict[str, set[str]]


def only_wanted(games: pd.DataFrame, wanted: Mapping[str, Any]) -> pd.DataFrame:
    """Keep the rows that have one of the wanted values in every column named. A value that no row has is an error."""
    chosen = pd.Series(True, games.index)
    for header, given in wanted.items():
        column = header if header in games else standard_name(header)
        if column not in games or column.startswith("_"):
            raise unknown("column", header, [name for name in games if not name.startswith("_")])
        present = {value: _comparable(value, column) for value in games[column].dropna().unique()}
        values = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        asked = [_comparable(value, column) for value in values]
        if (whole := _comparable(",".join(map(str, values)), column)) in present.values():
            asked = [whole]  # one name with a comma in it
        for value in asked:
            if value not in present.values():
                raise InputError(f"No game has {header}={value}. That column holds: {listing(present.values())}.")
        chosen &= games[column].isin([value for value, text in present.items() if text in asked])
    if not chosen.any():
        raise InputError(f"No game meets all the conditions on {listing(wanted)} at once.")
    remark("games", f"--keep left out {(~chosen).sum():,} of {len(games):,} games, as if they had never been played.")
    return games[chosen].reset_index(drop=True)


def _comparable(value: Any, column: str) -> str:
    text = str(value).strip().casefold().replace(", ", ",")
    if column == "result":
        return (parse_result(text) or (text,))[0]
    return text.removesuffix(".0")


def ask_which_group(games: pd.DataFrame, least_opponents: int, side: str = "player") -> bool:
    """Ask which group to take, if the games fall into several. Returns whether they do.

    Until each player has met a few opponents, a single field may fall apart by chance, unless all have met all.
    """
    opponents = _opponents(games, SIDES)

    def is_no_accident(group: set[str]) -> bool:
        met = sum(len(opponents[name]) for name in group) / len(group)
        return met >= min(least_opponents, max(len(group) - 1, 2))

    groups = list(filter(is_no_accident, _groups(opponents)))
    if len(groups) > 1:
        ask_to_choose(groups, f"The {side}s fall into groups that have never met", side)
    return len(groups) > 1


def ask_to_choose(groups: Sequence[Collection[str]], why: str, side: str = "player") -> None:
    named = listing((f"{len(group)} with {min(group)}" for group in groups), 4)
    ask(
        ("groups", "format", "rounds"),
        f"{why}: {named}. {CHOOSE_A_GROUP} any of its {side}s, as in --group {for_the_shell(min(groups[0]))}. "
        f"If they are one field, give --group '{EVERY_GROUP}'.",
    )


def listed_groups(described: Description, games: pd.DataFrame) -> list[list[str]]:
    """Those of an entry list's column, in the order of their labels. None if it has one, or a game joins two."""
    label_of = {one.name: one.group for one in described.entrants}
    labels = sorted({*label_of.values()}, key=lambda label: (len(label), label))
    if len(labels) < 2 or any(label_of.get(one) != label_of.get(other) for one, other in _meetings(games, SIDES)):
        return []
    return [[name for name, own in label_of.items() if own == label] for label in labels]


def groups_in(games: pd.DataFrame, surely: bool) -> list[set[str]]:
    """The groups of players who have met. With `surely`, none unless each is of three or more who have all met."""
    opponents = _opponents(games, SIDES)
    groups = list(_groups(opponents))
    is_sure = all(len(opponents[name]) >= min(max(len(group) - 1, 2), 4) for group in groups for name in group)
    return groups if is_sure or not surely else []


def group_of(games: pd.DataFrame, member: str, sides: Sequence[str]) -> pd.DataFrame:
    """The games of the group that has this player, or this team if the `sides` are the columns of teams."""
    opponents = _opponents(games, sides)
    name = find_player(member, sorted(opponents), "player" if sides == SIDES else "team")
    group = next(group for group in _groups(opponents) if name in group)
    is_theirs = games[sides[0]].isin(group) & (games[sides[1]].isin(group) | (games["black"] == ""))
    remark("event", f"Took the group of {name}, and left out {plural(int((~is_theirs).sum()), 'game')} of others.")
    return games[is_theirs].reset_index(drop=True)


def _opponents(games: pd.DataFrame, sides: Sequence[str]) -> Opponents:
    opponents = defaultdict[str, set[str]](set)
    for one, other in _meetings(games, sides):
        opponents[one].add(other)
        opponents[other].add(one)
    return dict(opponents)


def _meetings(games: pd.DataFrame, sides: Sequence[str]) -> Iterator[tuple[str, str]]:
    games = pairings(games[~text_in(games, "_label").str.contains(EXTRA_GAMES, case=False)])  # a final joins groups
    pairs = games[list(sides)].dropna()
    return zip(pairs[sides[0]].tolist(), pairs[sides[1]].tolist(), strict=True)


def _groups(opponents: Opponents) -> Iterator[set[str]]:
    unplaced = set(opponents)
    while unplaced:
        group, newest = set[str](), {min(unplaced)}
        while newest:
            group |= newest
            newest = set().union(*(opponents[name] for name in newest)) - group
        unplaced -= group
        yield group


def roster_of(games: pd.DataFrame, described: Description) -> tuple[str, ...]:
    """The listed players; and then any others who have a game, in order of appearance, or a place in the bracket."""
    in_order = np.argsort(np.tile(games.index.to_numpy(), 2), kind="stable")
    playing = tuple(name for name in end_to_end(games, *SIDES).take(in_order).unique().tolist() if name)
    entered = tuple(entrant.name for entrant in described.entrants)
    if not entered:
        return (*playing, *dict.fromkeys(name for name in described.bracket if name and not _among(name, playing)))
    missing = set(playing) - set(entered)
    if unlisted := [name for name in playing if name in missing]:
        _refuse_misspelt(games, described, unlisted, sorted(set(entered) - set(playing)))
    return (*entered, *unlisted)


def report_unlisted(players: Sequence[str], described: Description) -> None:
    if described.entrants and (unlisted := players[len(described.entrants) :]):
        remark("names", f"Besides the listed players, the games have {listing(unlisted, 6)}.")


def _refuse_misspelt(games: pd.DataFrame, described: Description, unlisted: list[str], idle: list[str]) -> None:
    """A list may leave players out. But one who is listed and has no game, or lacks some, may be one of those."""
    doubles = probable_doubles(games, 0.6) if len(unlisted) < len(described.entrants) else []
    if not (described.numbered or idle or any(name in unlisted for pair in doubles for name in pair)):
        return
    no_games = f" It lists {listing(idle, 6)}, who have no game." if idle else ""
    raise InputError(
        f"The games have players that the {'TRF' if described.numbered else 'event'} file lacks: "
        f"{listing(sorted(unlisted))}.{no_games} Add them to its players, or give their spellings as aliases."
    )


def _among(text: str, players: Sequence[str]) -> bool:
    try:
        return bool(find_player(text, players))
    except InputError:
        return False
