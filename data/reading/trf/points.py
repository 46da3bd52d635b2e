"""What a TRF's result letters are worth, and the record 299 that makes exceptions."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from halfpoint.data.rules import Scoring
from halfpoint.system.errors import InputError

HALVES_OF_LETTER = {**dict.fromkeys("1+WFU", 2), **dict.fromkeys("=DH", 1), **dict.fromkeys("0-LZ ", 0)}
_SAME_RESULT = {"1": "W", "=": "D", "0": "L"}
_POINTS = r"[ \d.+-]{6}"
_RECORD = re.compile(
    rf"299 (?P<letter>[WDLFHZU+ -])(?P<match>{_POINTS})(?P<game>{_POINTS})  (?P<round>[ \d]{{3}})(?P<who>(?: +\d+)*) *",
    re.ASCII,
)

type Extra = Mapping[tuple[int, int], float]  # points beyond the result's, by starting number and round


def worth(letter: str, scoring: Scoring) -> float:
    special = {"U": scoring.allocated_bye, "0": scoring.loss, "L": scoring.loss}
    return special.get(letter, (0, scoring.draw, scoring.win)[HALVES_OF_LETTER.get(letter, 0)])


def extra_points(
    records: Sequence[str], letters: Mapping[int, Mapping[int, str]], scoring: Scoring, label: str
) -> Extra:
    """Read the 299 records of an individual event.

    A record with a letter says what that result is worth. One without adds a penalty or a bonus.

    `letters` has each player's results by round. A record that names no round, or nobody, holds for all.
    """
    extra = defaultdict[tuple[int, int], float](float)
    for record in records:
        kind, match_points, game_points, number, named = parsed_299(record, label)
        points = game_points if game_points or (kind and game_points is not None) else match_points
        for own in named or letters:
            if own not in letters:
                raise InputError(f"{label} adjusts the points of number {own}, who has no line.")
            finished = {n: letter for n, letter in letters[own].items() if letter not in " *?"}
            if kind:
                fitting = (n for n, letter in finished.items() if _SAME_RESULT.get(letter, letter) == kind)
                extra |= {(own, n): points - worth(finished[n], scoring) for n in fitting if number in (0, n)}
            elif so_far := [n for n in finished if n <= number or not number]:
                extra[own, max(so_far)] += points
            else:
                raise InputError(f"{label} adjusts the points of number {own}, who has no result yet. Remove that 299.")
    return {seat: points for seat, points in extra.items() if points}


def parsed_299(record: str, label: str) -> tuple[str, float, float | None, int, list[int]]:
    """The result's letter, the match points, any game points, the round, and the numbers of those it is about."""
    columns = _RECORD.fullmatch(record.upper().ljust(22))
    try:
        if not columns or not (columns["game"] + columns["match"]).strip():
            raise ValueError(record)
        game, match = (float(columns[name].strip() or 0) for name in ("game", "match"))
        number, named = int(columns["round"].strip() or 0), [int(who) for who in columns["who"].split() if int(who)]
    except ValueError:
        raise InputError(
            f"{label}: can't read '{record[:40]}'. A 299 has fixed columns: the result's letter in 5, the points in "
            "14-17, the round in 20-22, and from 24 the players' numbers."
        ) from None
    return columns["letter"].strip(), match, game if columns["game"].strip() else None, number, named
