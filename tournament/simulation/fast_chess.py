"""How strong each player is at faster chess, which settles play-offs and armageddons."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from halfpoint.data.event import Event
from halfpoint.data.playoff import Game, playoff_games
from halfpoint.tournament.odds import Odds, panel, possible_games
from halfpoint.tournament.ranking.order import Decide
from halfpoint.tournament.ranking.playoff import Playoff

WHITE_PREVAILS = 0.466  # in Norway Chess's armageddons from 2021, where Black need only draw


@dataclass(frozen=True, eq=False)
class FastChess:
    """By rapid ratings where both players have one, and otherwise by their classical strength in each draw."""

    event: Event
    odds: Odds
    rapid: np.ndarray  # each player's rating, in log odds
    playoff_games: Sequence[Game]

    @classmethod
    def of(cls, event: Event, odds: Odds) -> "FastChess":
        rapid = np.array([event.rapid_ratings.get(name, np.nan) for name in event.players]) * np.log(10) / 400
        fast_chess = cls(event, odds, rapid, playoff_games(event.games))
        if event.rules.playoff:
            fast_chess.classical  # noqa: B018 (worked out once, before any thread asks)
        return fast_chess

    @cached_property
    def classical(self) -> np.ndarray:
        """The log odds of each player's expected score against a panel, with both colours: (player, draw)."""
        players, others = list(self.event.players), panel(self.event, 3)
        own, other = np.repeat(players, len(others)), np.tile(others, len(players))
        chances = self.odds.chances(possible_games(self.event, [*own, *other], [*other, *own]))
        as_white, as_black = (chances[:, 0] + chances[:, 1] / 2).reshape(2, len(players), len(others), -1)
        expected = np.clip((as_white + 1 - as_black) / 2, 1e-9, 1 - 1e-9)
        return np.log(expected / (1 - expected)).mean(axis=1)

    def under(self, draws: np.ndarray) -> "FastChess":
        """The same, for only these posterior draws."""
        return replace(self, odds=self.odds.take(draws))

    def expected(self, player: np.ndarray, opponent: np.ndarray, draws: np.ndarray, edge: float = 0) -> np.ndarray:
        by_rapid = self.rapid[player] - self.rapid[opponent]
        by_classical = self.classical[player, draws] - self.classical[opponent, draws]
        lead = np.where(np.isnan(by_rapid), by_classical, by_rapid)
        return 1 / (1 + np.exp(-lead - edge))

    def armageddon(self, white: np.ndarray, black: np.ndarray) -> np.ndarray:
        """White's chance in each armageddon under each draw."""
        edge = np.log(WHITE_PREVAILS / (1 - WHITE_PREVAILS))
        return self.expected(white[:, None], black[:, None], np.arange(self.odds.size), edge)

    def decider(self, draws: np.ndarray, rng: np.random.Generator) -> Decide | None:
        """The play-off for tournaments under these posterior draws, if the event has one."""
        if not (self.event.rules.playoff or self.playoff_games):
            return None

        def expect(player: np.ndarray, opponent: np.ndarray, lanes: np.ndarray) -> np.ndarray:
            return self.expected(player, opponent, draws[lanes])

        # Its own dice, so that a play-off in one tournament leaves the games of later ones as they were.
        dice = np.random.default_rng(rng.integers(2**63))
        return Playoff(self.event.rules.playoff, expect, dice, self.playoff_games, self.event.players).decide
