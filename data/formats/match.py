"""A match: two players, with alternating colours."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from halfpoint.data.as_read import EventAsRead
from halfpoint.data.basis import ask
from halfpoint.data.formats.format import Completed, Evidence, Format, check_length
from halfpoint.data.formats.withdrawals import after_withdrawals
from halfpoint.data.games import half_points, pairings, with_pending
from halfpoint.data.rules import Shape
from halfpoint.system.errors import InputError, plural
from halfpoint.system.notices import notify, remark


def _recognise(evidence: Evidence, rounds: int | None) -> Shape | None:
    return Shape("match", rounds) if evidence.players == 2 else None


def _settle(shape: Shape, evidence: Evidence) -> Shape:
    if evidence.players != 2:
        raise InputError(f"A match has two players, but these games have {evidence.players:,}.")
    check_length(shape, evidence)
    if shape.rounds:
        return shape
    listed = len(pairings(evidence.games))
    if listed and (evidence.games["status"] == "playoff").any():  # which shows that the rest is over
        return replace(shape, rounds=listed)
    # Two to come are only the next two if the total is odd, or if a match of that length would be won by now.
    if evidence.rounds_to_come >= 2 + (listed % 2 or _is_won(pairings(evidence.games), listed)):
        notify("format", f"The match is taken to have the {listed:,} games listed. If not, give --rounds.")
        return replace(shape, rounds=listed)
    if_all = f"If the {plural(listed, 'game')} listed are all of it, give --rounds {listed}. If more follow, give"
    mend = f"{if_all if listed > 1 else 'Give'} its length with --rounds N."
    ask("rounds", f"The games don't say how long the match is. {mend}")
    return shape


def _complete(as_read: EventAsRead, games: pd.DataFrame) -> Completed:
    listed = pairings(games)
    length = as_read.shape.rounds or len(listed)
    if len(listed) > length:
        raise InputError(f"The match has {len(listed):,} games, more than the {length:,} rounds given.")
    if len(listed) < length:
        remark(
            "schedule", f"Added the match's {plural(length - len(listed), 'remaining game')}, with alternating colours."
        )
        games = with_pending(games, _remaining(listed, as_read.roster, length))
    return after_withdrawals(as_read, games, as_read.withdrawals.named)


def _remaining(listed: pd.DataFrame, players: Sequence[str], length: int) -> list[tuple[int, str, str, bool]]:
    """Before the first game, nobody knows who will have White in it."""
    colours_known = len(listed) > 0 and bool(listed["colours_known"].iloc[-1])
    white, black = (listed["black"].iloc[-1], listed["white"].iloc[-1]) if len(listed) else players
    remaining = []
    for number in range(len(listed) + 1, length + 1):
        remaining.append((number, white, black, colours_known))
        white, black = black, white
    return remaining


def _is_won(games: pd.DataFrame, length: int) -> bool:
    finished = games[games["status"] != "pending"]
    totals = half_points(finished)
    return len(totals) == 2 and totals.max() - totals.min() > 2 * (length - len(finished))


def _is_decided(as_read: EventAsRead) -> bool:
    listed = pairings(as_read.games)
    return not as_read.rules.scoring.armageddon and _is_won(listed, as_read.shape.rounds or len(listed))


def _length_if_whole(as_read: EventAsRead) -> int | None:
    """A match stops when it is won. So its length is the shortest even one that its last game was needed to win.

    An odd number of games that have not won it is a match still under way.
    """
    listed = pairings(as_read.games)
    if (listed["status"] == "pending").any():
        return None
    lengths = range(len(listed) + len(listed) % 2, 2 * len(listed), 2)
    length = next((n for n in lengths[:200] if not _is_won(listed.iloc[:-1], n)), 0)
    if length > len(listed) and _is_won(listed, length) and not as_read.rules.scoring.armageddon:
        return length
    return None if len(listed) % 2 else len(listed)


MATCH = Format(
    recognise=_recognise, settle=_settle, complete=_complete, is_decided=_is_decided, length_if_whole=_length_if_whole
)
