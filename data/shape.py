"""An event's format and length: as the user states them, or as the games settle them."""

from dataclasses import dataclass

from halfpoint.data import limits
from halfpoint.system.errors import whole_number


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

    def cycles(self, players: int) -> int:
        """How often each pair of a round-robin meets."""
        return max(1, (self.rounds or 0) // cycle_length(players))


def cycle_length(players: int) -> int:
    """The rounds that all need to play all. With an odd number, one player rests in each."""
    return max(players - 1 + players % 2, 1)
