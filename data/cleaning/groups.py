"""Sections of a tournament that are listed together, and never meet."""

import pandas as pd

from halfpoint.data.games import PAIR, by_pair, pairings
from halfpoint.system.errors import listing


def report_separate_groups(games: pd.DataFrame, least_opponents: int, notices: list[str]) -> None:
    """Until each player has met a few opponents, a single field may fall apart by chance."""
    opponents: dict[str, set[str]] = {}
    for one, other in by_pair(pairings(games))[PAIR].drop_duplicates().itertuples(index=False):
        opponents.setdefault(one, set()).add(other)
        opponents.setdefault(other, set()).add(one)

    groups, unplaced = [], set(opponents)
    while unplaced:
        group, newest = set[str](), {min(unplaced)}
        while newest:
            group |= newest
            newest = set().union(*(opponents[name] for name in newest)) - group
        unplaced -= group
        if sum(len(opponents[name]) for name in group) >= least_opponents * len(group):
            groups.append(f"{len(group)} with {min(group)}")
    if len(groups) > 1:
        notices.append(
            f"The players fall into groups that have never met ({listing(groups, 4)}), and are read as one field. "
            "If these are separate events, choose one: --event takes the name of a sheet or a file."
        )
