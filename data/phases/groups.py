"""A phase's groups: by the lists that are given, by their Event tags, or by who has met whom."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from halfpoint.data.assembling import Draft
from halfpoint.data.cleaning.selection import EVERY_GROUP, groups_in, listed_groups
from halfpoint.data.cleaning.spelling import find_player
from halfpoint.data.games import players_in, text_in
from halfpoint.data.reading.description import Entrant, PhaseDescription
from halfpoint.data.reading.headers import EXTRA_GAMES
from halfpoint.system.errors import InputError, listing, plural
from halfpoint.system.notices import notify

OWN_TAG = "_tag"  # the Event tag that a game came with


def in_groups(draft: Draft, phase: PhaseDescription) -> list[Draft]:
    """A phase that sends players on may be in groups though it doesn't say so, if its games show that."""
    games, described = draft.event.games, draft.event.described
    if isinstance(phase.groups, tuple):
        members = _listed(draft, phase.groups)
    elif phase.groups == 1:
        return [replace(draft, given={"group": EVERY_GROUP, **draft.given})]
    elif (phase.groups or phase.qualify) and (members := listed_groups(described, games)):
        if phase.groups not in (0, len(members)):
            raise InputError(f"{draft.name} has groups = {phase.groups}, but its list of players has {len(members)}.")
        notify("groups", "The groups are those of the list of players. If they are one field, give groups = 1.")
    else:
        members = _by_seeding(described.entrants, phase.groups) if games.empty else _found(games, phase)
    if len(members) < 2:
        return [draft]
    entered, drafts = {one.name: one for one in described.entrants}, []
    if strays := sorted({*players_in(games), *entered}.difference(*members)):
        raise InputError(f"No group of {draft.name} has {listing(strays, 6)}.")
    for at, names in enumerate(members):
        own = games[games["white"].isin(names)]
        if outsiders := sorted(players_in(own).difference(names)):
            raise InputError(f"In {draft.name}, {listing(outsiders, 4)} played in a group that is not their own.")
        entrants = tuple(entered.get(name, Entrant(name)) for name in names)
        event = replace(draft.event, games=own.reset_index(drop=True), described=replace(described, entrants=entrants))
        drafts.append(
            replace(
                draft, name=f"{draft.name} {label_of(at)}", event=event, given={**draft.given, "group": EVERY_GROUP}
            )
        )
    return drafts


def label_of(group: int) -> str:
    return chr(ord("A") + group) if group < 26 else str(group + 1)


def dealt(count: int, groups: int) -> list[list[int]]:
    """Seeds go to the groups to and fro, so that those are alike in strength."""
    group_of = [(seed % groups, groups - 1 - seed % groups)[seed // groups % 2] for seed in range(count)]
    return [[seed for seed in range(count) if group_of[seed] == group] for group in range(groups)]


def _by_seeding(entrants: Sequence[Entrant], groups: int) -> list[list[str]]:
    if groups < 2:
        return []
    if len(entrants) < 2 * groups:
        raise InputError(f"{plural(len(entrants), 'player')} can't fill {groups} groups.")
    notify("groups", "The groups are dealt by the order of the list. Once they are drawn, give them in an event file.")
    return [[entrants[seed].name for seed in seeds] for seeds in dealt(len(entrants), groups)]


def _listed(draft: Draft, groups: tuple[tuple[str, ...], ...]) -> list[list[str]]:
    """Once there are games, a name must be one of their players', unless the first round is still being listed."""
    known = sorted({*players_in(draft.event.games), *(one.name for one in draft.event.described.entrants)})
    is_complete = len(known) >= sum(map(len, groups))
    usual = draft.event.described.aliases
    members = [[usual.get(text, text) for text in group] for group in groups]
    members = [[find_player(text, known) if is_complete else text for text in group] for group in members]
    everyone = [name for group in members for name in group]
    if twice := sorted({name for name in everyone if everyone.count(name) > 1}):
        raise InputError(f"The groups of {draft.name} name {listing(twice, 4)} twice.")
    return members


def _found(games: pd.DataFrame, phase: PhaseDescription) -> list[list[str]]:
    if not (phase.groups or phase.qualify):
        return []
    main = games[~text_in(games, "_label").str.contains(EXTRA_GAMES, case=False)]
    by_tag = [players_in(own) for _, own in main.groupby(text_in(main, OWN_TAG))]
    are_apart = sum(map(len, by_tag)) == len(players_in(main))
    found = by_tag if len(by_tag) > 1 and are_apart else groups_in(games, surely=not phase.groups)
    if phase.groups and len(found) != phase.groups:
        raise InputError(
            f"{phase.described.name} has {phase.groups} groups, but its games show {plural(len(found), 'group')}. "
            'List their players in an event file, as in groups = [["Ann", "Bob"], ["Cy", "Di"]].'
        )
    in_order = list(dict.fromkeys(games[["white", "black"]].to_numpy().ravel()))
    members = [[name for name in in_order if name in group] for group in found]
    return members if found is by_tag else sorted(members, key=lambda names: in_order.index(names[0]))
