"""An event's rules as values: its format and length, scoring, tie-breaks and play-offs."""

from dataclasses import dataclass, field
from functools import cached_property
from math import isfinite
from pathlib import Path
from typing import Any

import pandas as pd

from halfpoint.data import limits
from halfpoint.system.errors import InputError, whole_number

BY_RATING = ("average-rating", "average-rating-cut-1")
TIEBREAK_NAMES = (
    *("direct-encounter", "wins", "games-won", "sonneborn-berger", "koya", "black-games", "black-wins"),
    *("buchholz", "buchholz-cut-1", *BY_RATING, "title-holder"),
)
TEAM_TIEBREAK_NAMES = (
    *("game-points", "game-sonneborn-berger", "game-sonneborn-berger-cut-1"),
    *("olympiad-sonneborn-berger", "olympiad-buchholz"),
)
PRIZE_SHARING = ("equal", "hort", "tiebreak")


@dataclass(frozen=True)
class Shape:
    format: str | None = None
    rounds: int | None = None
    match_games: int | None = None  # the classical ones in each mini-match of a knockout, or in each round of a Swiss
    final_games: int | None = None
    stage_games: tuple[int, ...] = ()  # where a knockout's stages differ: those of each, with the final last
    rounds_a_pairing: int = 1  # 2 in a Swiss that gives the return game a round of its own
    teams: bool = False  # whether it is a team event. Its format and rounds are then those of its matches
    colours: str = ""  # on each board of a match, for the team that has White on the first
    phases: str = ""  # in an event of several: "listed" if all its pairings are known from the start, or else "paired"
    of_matches: bool = False  # whether the players here are teams, and the games their matches

    def __post_init__(self) -> None:
        if self.rounds is not None:
            whole_number("rounds", self.rounds, 1, limits.MOST_ROUNDS)
        for name in ("match_games", "final_games"):
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name), 1, 100)
        for games in self.stage_games:
            whole_number("each of match_games", games, 1, 100)

    def games_in(self, stage: int) -> int:
        """The classical games of a knockout's mini-match in this round."""
        if stage == self.rounds and self.final_games:
            return self.final_games
        if self.stage_games:
            return self.stage_games[::-1][min(max((self.rounds or stage) - stage, 0), len(self.stage_games) - 1)]
        return self.match_games or 0

    @property
    def side(self) -> str:
        """The word for whoever is ranked."""
        return "team" if self.teams or self.of_matches else "player"

    @property
    def encounter(self) -> str:
        return "match" if self.teams or self.of_matches else "game"

    @property
    def games_a_round(self) -> int:
        """Of each player in a Swiss."""
        return self.match_games or 1

    @property
    def games_a_pairing(self) -> int:
        return self.games_a_round * self.rounds_a_pairing

    def pairing_of(self, rounds: pd.Series) -> pd.Series:
        """Which time of pairing each of these rounds of a Swiss came from, counted from 1."""
        return (rounds - 1) // self.rounds_a_pairing + 1

    def cycles(self, players: int) -> int:
        """How often each pair of a round-robin meets."""
        return max(1, (self.rounds or 0) // cycle_length(players))


def cycle_length(players: int) -> int:
    """The rounds that all need to play all. With an odd number, one player rests in each."""
    return max(players - 1 + players % 2, 1)


@dataclass(frozen=True)
class Scoring:
    """With armageddon, a draw is followed by a game that Black need only draw, and its two scores replace `draw`."""

    win: float = 1
    draw: float = 0.5
    loss: float = 0
    armageddon_win: float | None = None
    armageddon_loss: float | None = None
    bye: float | None = None  # for the odd one out of a Swiss round, if not a win's

    def __post_init__(self) -> None:
        if (self.armageddon_win is None) != (self.armageddon_loss is None):
            raise InputError("armageddon_win and armageddon_loss go together.")
        middle = [self.draw] if not self.armageddon else [self.armageddon_loss, self.armageddon_win]
        ladder: list[Any] = [0, self.loss, *middle, self.win, 100]
        if not all(map(isfinite, [self.draw, *ladder])) or ladder != sorted(ladder) or self.win == self.loss:
            raise InputError("points must rise from a loss to a win, and lie from 0 to 100.")
        if not 0 <= self.allocated_bye <= self.win:
            raise InputError("a bye must score from 0 to a win's points.")
        if not self.per_point:
            raise InputError("points must be multiples of 0.05, or of a third or an eighth.")

    @property
    def armageddon(self) -> bool:
        return self.armageddon_win is not None

    @property
    def allocated_bye(self) -> float:
        return self.win if self.bye is None else self.bye

    @cached_property
    def per_point(self) -> int:
        """Scores are kept as whole numbers, so that ties are exact: this many make a point."""
        values = [self.win, self.draw, self.loss, self.armageddon_win or 0, self.armageddon_loss or 0, self.bye or 0]
        return next((n for n in range(1, 25) if all(abs(n * v - round(n * v)) < 1e-6 for v in values)), 0)

    def units(self, *points: float | None) -> list[int]:
        return [round((value or 0) * self.per_point) for value in points]


@dataclass(frozen=True)
class Stage:
    """A stage of a play-off. Two players have `games`; more play each other `cycles` times."""

    games: int = 2
    cycles: int = 1
    draw_rate: float | None = None  # between equals, in place of the speed's own model
    decisive: str | None = None  # "sudden-death" or "armageddon": a knockout that always finds a winner
    speed: str = "rapid"
    knockout_from: int | None = None  # so many players or more are paired off, and each match is played as between two

    def is_knockout_of(self, players: int) -> bool:
        return self.knockout_from is not None and players >= self.knockout_from


@dataclass(frozen=True)
class TeamRules:
    match_points: Scoring = field(default_factory=lambda: Scoring(2, 1, 0))
    boards: int | None = None  # or else as many as the games show
    colours: str = ""  # the home team's, repeated as far as need be; or else as the games show
    bye_game_points: float | None = None  # if not a win on every board
    bottom: int = 0  # the places that go down
    medal_games: int = 0  # the fewest games for a board medal, if there are any

    def __post_init__(self) -> None:
        whole_number("medal_games", self.medal_games, 0, limits.MOST_ROUNDS)
        if self.boards is not None:
            whole_number("boards", self.boards, 1, limits.MOST_BOARDS)
        whole_number("bottom", self.bottom, 0, limits.MOST_TEAMS)
        if set(self.colours) - set("WB") or len(self.colours) > (self.boards or limits.MOST_BOARDS):
            raise InputError(f"colours must have a W or a B for each board, as in 'WBBW', not '{self.colours}'.")
        halves = 2 * (self.bye_game_points or 0)
        if halves not in range(2 * (self.boards or limits.MOST_BOARDS) + 1):
            raise InputError("bye_game_points must be a multiple of 0.5, from 0 to the number of boards.")


@dataclass(frozen=True)
class NormRules:
    """What FIDE allows in some kinds of event."""

    fewest_games: int = 9
    exempt: str = ""  # from the rules on federations: those of this one, in its championship; or "all", in a zonal

    def __post_init__(self) -> None:
        whole_number("fewest_games", self.fewest_games, 7, 9)


@dataclass(frozen=True)
class Rules:
    name: str = "default"
    shape: Shape = field(default_factory=Shape)
    scoring: Scoring = field(default_factory=Scoring)
    tiebreaks: tuple[str, ...] = ()
    playoff: tuple[Stage, ...] = ()
    playoff_first: bool = True  # or only between those whom the tie-breaks leave level
    playoff_players: int | None = None  # the most who play off, chosen by the tie-breaks
    holder: str = ""  # who keeps the title under the tie-break title-holder
    unplayed_rules: int | None = None  # the year of FIDE's rules for a Swiss's unplayed games, if not the latest
    third_place: bool = False
    top: int | None = None  # the places that qualify
    ineligible: tuple[str, ...] = ()  # over whom those places pass down
    prizes: tuple[float, ...] = ()
    prize_sharing: str = "equal"
    norms: NormRules = field(default_factory=NormRules)
    teams: TeamRules | None = None  # with which the tie-breaks are between teams
    speed: str = ""
    unconfirmed: str = ""
    phases: tuple[Any, ...] = field(default=(), hash=False)  # each as its table in the file
    file: Path | None = field(default=None, compare=False, repr=False)

    @property
    def of_teams(self) -> TeamRules:
        """The rules for teams, or the usual ones if there are none."""
        return self.teams or TeamRules()
