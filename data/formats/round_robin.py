"""A round-robin: all play all, once or in several cycles."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import pandas as pd

from halfpoint.data.as_read import EventAsRead
from halfpoint.data.basis import ask
from halfpoint.data.cleaning.names import probable_doubles
from halfpoint.data.cleaning.statuses import examples
from halfpoint.data.formats.berger import Game, whole_schedule
from halfpoint.data.formats.format import (
    Completed,
    Evidence,
    Format,
    check_length,
    report_overdue,
    tidy_rounds,
)
from halfpoint.data.formats.withdrawals import after_withdrawals, who_has_left
from halfpoint.data.games import half_points, last_round, pairings, with_pending
from halfpoint.data.rules import Shape, cycle_length
from halfpoint.system.errors import InputError, plural
from halfpoint.system.notices import collecting, notify, remark

LARGEST_DOUBLE, LARGEST_FAST_DOUBLE = 12, 24  # players, for a second cycle to be an ordinary thing
LARGEST_QUADRUPLE = 4
_ASK_ABOUT_RETURN_GAMES = (
    "A few games follow the first cycle. If they begin the second, give --format double-round-robin. If they are a "
    "play-off, write that as their round, and give --format round-robin."
)

type Pairing = tuple[int | None, str, str, bool]  # round, White, Black, and whether those colours are known


def _recognise(evidence: Evidence, rounds: int | None) -> Shape | None:
    players, meetings, last = evidence.players, evidence.meetings.to_numpy(), evidence.last_round
    if players <= 2:
        return None
    length, most = cycle_length(players), int(meetings.max(initial=0))
    share_met = len(meetings) / (players * (players - 1) / 2)
    if rounds and rounds % length == 0 and most <= rounds // length:
        return Shape("double-round-robin" if rounds == 2 * length else "round-robin", rounds)
    if most == 1 and (share_met == 1 or (share_met >= 0.7 and last == length)):
        _after_whole_cycles(1, evidence)
        return Shape("round-robin", rounds)
    if most == 2 and share_met >= 0.7 and (length < last <= 2 * length or (not last and share_met == 1)):
        if (meetings == 2).sum() < players // 2 or (last == length + 1 and _last_round_is_level(evidence)):
            ask(("format", "rounds"), _ASK_ABOUT_RETURN_GAMES)
        elif players <= LARGEST_QUADRUPLE and share_met == 1 and meetings.min() == 2:
            _after_whole_cycles(2, evidence)
        return Shape("double-round-robin", rounds)
    if most > 2 and share_met == 1 and meetings.min() == most and last in (0, most * length):
        _after_whole_cycles(most, evidence)
        return Shape("round-robin", rounds or most * length)
    return None


def _last_round_is_level(evidence: Evidence) -> bool:
    """Whether each of its games is between players who were level before it, though not everyone was."""
    games = pairings(evidence.games)
    is_last = games["round"].eq(evidence.last_round).fillna(False).astype(bool)
    points, last = half_points(games[~is_last]), games[is_last]
    is_over = not (games["status"][~is_last] == "pending").any()
    return is_over and points.nunique() > 1 and bool((last["white"].map(points) == last["black"].map(points)).all())


def _after_whole_cycles(cycles: int, evidence: Evidence) -> None:
    """Games that end with a cycle may be all of the event, or as far as it has come."""
    length = cycle_length(evidence.players)
    if evidence.lists_games_to_come or (evidence.games["status"] == "playoff").any():
        return
    if cycles > 1:
        question = (
            f"All have met {cycles} times. If that ends the event, give --rounds {cycles * length}. "
            f"If another cycle follows, give --rounds {(cycles + 1) * length}."
        )
    elif evidence.players <= (LARGEST_FAST_DOUBLE if evidence.is_fast else LARGEST_DOUBLE):
        question = (
            f"These {plural(length, 'round')} may be a whole round-robin, or the first half of a double one. "
            "Say which with --format round-robin or --format double-round-robin."
        )
    else:
        notify(
            "format", "Read as a single round-robin, since so large a field seldom plays two. If not, give --format."
        )
        return
    ask(("format", "rounds"), question)


def _settle(shape: Shape, evidence: Evidence, only_cycles: int | None = None) -> Shape:
    players, meetings, length = evidence.players, evidence.meetings, cycle_length(evidence.players)
    rounds = shape.rounds or length * (only_cycles or 1)
    cycles, spare_rounds = divmod(rounds, length)
    if spare_rounds or cycles != (only_cycles or cycles):
        raise InputError(
            f"A {shape.format} of {plural(players, shape.side)} can't have {rounds} rounds: each cycle takes {length}."
        )
    settled = Shape(shape.format, rounds)
    check_length(settled, evidence)
    if len(meetings) and meetings.max() > cycles:
        first, second = meetings.idxmax()
        raise InputError(
            f"{first} and {second} meet {plural(meetings.max(), 'time')}, too often for a {shape.format}. "
            f"Check the games, or give another --format, or a length such as --rounds {meetings.max() * length}."
        )
    return settled


def _complete(as_read: EventAsRead, games: pd.DataFrame) -> Completed:
    roster, shape = as_read.roster, as_read.shape
    to_come = _rest_of_round_robin(pairings(games), roster, shape)
    if len(roster) % 2:
        games = _with_byes_due(games, roster, shape)
    players, games = after_withdrawals(as_read, with_pending(games, to_come), who_has_left(as_read))
    if not report_overdue(games) and games["round"].hasnans:
        _report_unplaced(games, shape)
    return players, games


def _rest_of_round_robin(games: pd.DataFrame, players: Sequence[str], shape: Shape) -> list[Pairing]:
    cycles = shape.cycles(len(players))
    if len(games) == cycles * len(players) * (len(players) - 1) // 2:
        return []
    listed = list(zip(*(games[name].tolist() for name in ("round", "white", "black")), strict=True))
    numbered = games["round"].notna().all()
    if numbered and games["colours_known"].all() and (schedule := whole_schedule(listed, players, cycles)):
        already = set(listed)
        added: list[Pairing] = [(*game, True) for game in schedule if game not in already]
        how = "Colours and rounds come from the Berger table, which fits so far; organisers may reorder rounds."
    else:
        added = _unmet_pairs(listed, players, cycles)
        if not games["colours_known"].all():
            added = [(number, white, black, False) for number, white, black, _ in added]
        added = _into_gaps(added, listed) if numbered else added
        drawn = not all(settled for *_, settled in added)
        how = "No Berger table fits the pairings so far, so colours are drawn in each simulation." if drawn else ""
    remark(
        "schedule", f"Added the {plural(len(added), shape.encounter)} that a {shape.format} still needs. {how}".strip()
    )
    return added


def _unmet_pairs(listed: Sequence[Game], players: Sequence[str], cycles: int) -> list[Pairing]:
    had, added = Counter((white, black) for _, white, black in listed), list[Pairing]()
    for a, b in combinations(players, 2):
        for left in range(cycles - had[a, b] - had[b, a], 0, -1):
            white, black = (a, b) if had[a, b] <= had[b, a] else (b, a)
            added.append((None, white, black, left > 1 or had[a, b] != had[b, a]))
            had[white, black] += 1
    return added


def _into_gaps(added: list[Pairing], listed: Sequence[Game]) -> list[Pairing]:
    """Give a game the round in which its players, and hardly anyone else, have none."""
    busy = defaultdict[int, set[str]](set)
    for number, *pair in listed:
        busy[number].update(pair)
    field = {name for _, white, black, _ in added for name in (white, black)}
    idle = {number: free for number, names in busy.items() if 2 <= len(free := field - names) <= 3}
    placed: list[Pairing] = []
    for _, white, black, settled in added:
        gap = next((number for number, free in idle.items() if {white, black} <= free), None)
        idle.pop(gap or 0, None)
        placed.append((gap, white, black, settled))
    return placed


def _with_byes_due(games: pd.DataFrame, players: Sequence[str], shape: Shape) -> pd.DataFrame:
    """In an odd field everyone rests equally often. If rests have scored so far, those to come must too."""
    byes = games[(games["black"] == "") & (games["result"] != "0-0")]
    had = Counter(byes["white"])
    owed = [name for name in players for _ in range(shape.cycles(len(players)) - had[name])]
    if byes.empty or not owed:
        return games
    remark("byes", f"A round of rest scores here, so forecasts credit the {plural(len(owed), 'bye')} still to come.")
    due = pd.DataFrame({"white": owed, "black": "", "result": byes["result"].mode()[0], "status": "due"})
    return pd.concat([games, due.assign(colours_known=True)], ignore_index=True)


def _after_round(cut: EventAsRead, whole: EventAsRead, number: int) -> EventAsRead:
    """Whoever is missing by then, and has surely left by the end, had left."""
    with collecting() as questions:
        gone = who_has_left(whole)
    in_the_end = {**cut.withdrawals.in_the_end, **dict.fromkeys(() if questions else gone, True)}
    return replace(cut, withdrawals=replace(cut.withdrawals, in_the_end=in_the_end))


def _report_unplaced(games: pd.DataFrame, shape: Shape) -> None:
    if last_round(games[games["status"] == "played"]) != shape.rounds:
        return
    if len(unplaced := games[(games["status"] == "pending") & games["round"].isna()]):
        notify(
            "schedule",
            f"Missing although the last round has begun, and treated as still to be played: {examples(unplaced)}.",
        )


ROUND_ROBIN = Format(
    tidy=partial(tidy_rounds, cycles=1),
    recognise=_recognise,
    settle=_settle,
    complete=_complete,
    after_round=_after_round,
    doubles=lambda as_read: probable_doubles(as_read.games, 0.6),
    opponents_in_a_group=2,
    all_play_all=True,
)
DOUBLE_ROUND_ROBIN = replace(ROUND_ROBIN, tidy=partial(tidy_rounds, cycles=2), settle=partial(_settle, only_cycles=2))
