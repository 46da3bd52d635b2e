"""What is known of a team event besides its games: who plays for whom, and any matches that are listed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

TEAMS = ["white_team", "black_team"]
BOARD = "match_board"  # a game's place in its match, from 1
BOARD_NUMBERS = ("board", BOARD)  # the file's own, and ours
# Columns of a table of matches, all in half-points. A lead is that of the team with White on the first board.
GAME_POINTS = ["white_halves", "black_halves"]
EXTRA_GAME_POINTS = ["white_extra_halves", "black_extra_halves"]
LEAD_RANGE = ["least_lead", "most_lead"]

BY_DEFAULT = {"+-": "1-0", "-+": "0-1", "--": "0-0", "0-0": "0-0"}
_POINTS = r"(\d{1,2}(?:[.,][05]| ?½)?|½)"
SCORE = rf"{_POINTS}\s*[-–:]\s*{_POINTS}"


@dataclass(frozen=True)
class Fixture:
    """A match that is listed as one, or with no `away` team a bye. Its score overrules its games'."""

    round: int
    home: str
    away: str = ""
    halves: tuple[int, int] | None = None  # a bye that has none is the allocated one
    result: str = ""  # of a match won by default, or of a bye that was asked for

    def reversed(self) -> "Fixture":
        if not self.away:
            return self
        halves = self.halves and (self.halves[1], self.halves[0])
        return Fixture(self.round, self.away, self.home, halves, self.result[::-1])


@dataclass(frozen=True)
class Adjustment:
    """An arbiter's penalty or bonus for a team."""

    team: str
    round: int  # 0 if none is named
    match_points: float
    game_points: float


@dataclass(frozen=True)
class Assumed:
    """A what-if: the next match between these teams ends with a lead for the first in this range of half-points."""

    first: str
    second: str
    least: int
    most: int


@dataclass(frozen=True)
class Squads:
    members: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by team, in board order
    fixtures: tuple[Fixture, ...] = ()
    numbered: bool = False  # whether the teams are in the order of their starting numbers
    # The squads that were given whole, and are not just those seen to play.
    listed: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    adjustments: tuple[Adjustment, ...] = ()
    assumed: tuple[Assumed, ...] = ()


def parse_score(text: str) -> tuple[int, int] | None:
    """Each side's half-points, from `2.5-1.5` or `2½:1½`."""
    if not (score := re.fullmatch(SCORE, text.strip())):
        return None
    first, second = (
        round(2 * float(side.replace(",", ".").replace(" ", "").replace("½", ".5"))) for side in score.groups()
    )
    return first, second


def in_points(halves: float) -> str:
    """5 half-points as `2½`."""
    whole, half = divmod(round(halves), 2)
    return f"{whole or ''}½" if half else str(whole)
