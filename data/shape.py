"""An event's format and length: as the user states them, or as the games settle them."""

from dataclasses import dataclass

from halfpoint.data import limits
from halfpoint.system.errors import whole_number


@dataclass(frozen=True)
class Shape:
    format: str | None = None
    rounds: int | None = None
    match_games: int | None = None  # the classical ones in each mini-match of a knockout
    final_games: int | None = None
    teams: bool = False  # whether it is a team event, which has no format here

    def __post_init__(self) -> None:
        if self.rounds is not None:
            whole_number("rounds", self.rounds, 1, limits.MOST_ROUNDS)
        for name in ("match_games", "final_games"):
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name), 1, 100)

    def games_in(self, stage: int) -> int:
        """The classical games of a knockout's mini-match in this round."""
        return (stage == self.rounds and self.final_games) or self.match_games or 0

    def cycles(self, players: int) -> int:
        """How often each pair of a round-robin meets."""
        return max(1, (self.rounds or 0) // cycle_length(players))


def cycle_length(players: int) -> int:
    """The rounds that all need to play all. With an odd number, one player rests in each."""
    return max(players - 1 + players % 2, 1)
