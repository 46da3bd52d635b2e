"""How strong each player is at faster chess, which settles play-offs and armageddons."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from halfpoint.data.careers.estimates import PER_ELO, RATING_OF_AN_UNRATED_FIELD, read_estimates
from halfpoint.data.event import Event
from halfpoint.data.formats.playoff import Game, playoff_games
from halfpoint.data.ledger import numbered
from halfpoint.data.rules import Stage
from halfpoint.tournament.board_odds import BoardOdds, how_priced
from halfpoint.tournament.odds import Odds, panel, possible_games
from halfpoint.tournament.ranking.field import Field
from halfpoint.tournament.ranking.order import Decide
from halfpoint.tournament.ranking.playoff import Playoff

WHITE_PREVAILS = 0.466  # in Norway Chess's armageddons from 2021, where Black need only draw


@dataclass(frozen=True, eq=False)
class FastChess:
    """By rapid ratings where both players have one, and otherwise by their strength in the event under each draw.

    A play-off game has `davidson`'s chances at its stage's speed, with every prior at its centre.
    """

    event: Event
    odds: Odds
    rapid: np.ndarray  # each player's rating
    playoff_games: Sequence[Game]

    @classmethod
    def of(cls, event: Event, odds: Odds) -> "FastChess":
        rapid = np.array([event.rapid_ratings.get(name, np.nan) for name in event.players])
        fast_chess = cls(event, odds, rapid, playoff_games(event.games))
        if event.rules.playoff or event.rules.scoring.armageddon:
            fast_chess.classical, fast_chess.habits, fast_chess.in_play  # noqa: B018 (worked out once, before any thread asks)
        return fast_chess

    @cached_property
    def classical(self) -> np.ndarray:
        """The log odds of each player's expected score against a panel, with both colours: (player, draw)."""
        players, others = list(self.event.players), panel(self.event, 3)
        own, other = np.repeat(players, len(others)), np.tile(others, len(players))
        chances = self.odds.chances(possible_games(self.event, [*own, *other], [*other, *own], self.odds.columns_read))
        as_white, as_black = (chances[:, 0] + chances[:, 1] / 2).reshape(2, len(players), len(others), -1)
        expected = np.clip((as_white + 1 - as_black) / 2, 1e-9, 1 - 1e-9)
        return np.log(expected / (1 - expected)).mean(axis=1)

    @cached_property
    def habits(self) -> tuple[np.ndarray, np.ndarray]:
        """What sets each player's draw rate: their rating, or else the field's, and their career's style."""
        ratings = pd.Series(self.rapid, list(self.event.players)).fillna(self.event.ratings)
        styles = self.event.careers["style"].reindex(ratings.index).fillna(0)
        usual = ratings.median() if ratings.count() else RATING_OF_AN_UNRATED_FIELD
        return ratings.fillna(usual).to_numpy(), styles.to_numpy(float)

    @cached_property
    def in_play(self) -> dict[tuple[str, str], np.ndarray]:
        """The three chances in each armageddon or play-off game that is priced by its board, by White and Black."""
        if not isinstance(self.odds, BoardOdds):
            return {}
        games = self.event.games
        games = games[games["status"].isin(("playoff", "armageddon")) & how_priced(games)["in_play"]]
        if games.empty:
            return {}
        white, black = numbered(games, self.event.players).T[..., None]
        win, draw = self.chances((*self.event.rules.playoff, Stage())[0], white, black, np.arange(self.odds.size))
        now = self.odds.on_the_boards(games, np.stack([win, draw, 1 - win - draw], axis=1)).mean(axis=2)
        return dict(zip(zip(games["white"], games["black"], strict=True), now, strict=True))

    def chances(
        self, stage: Stage, player: np.ndarray, opponent: np.ndarray, draws: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The player's, of a win and of a draw."""
        if stage.draw_rate is not None:  # which holds between equals, and falls away as the players grow unequal
            expected = self._expected(player, opponent, draws)
            draw = np.minimum(stage.draw_rate * 4 * expected * (1 - expected), 2 * np.minimum(expected, 1 - expected))
            return expected - draw / 2, draw

        by_speed, (ratings, styles) = read_estimates().defaults["davidson"], self.habits
        gap = self._gap(player, opponent, draws, by_speed[self.event.speed].curve.slope)
        level, fast = (ratings[player] + ratings[opponent]) / 2, by_speed[stage.speed]
        both_styles = fast.style_carry * (styles[player] + styles[opponent])
        white_wins, drawn, black_wins = fast.curve.chances(np.array([gap, -gap]), level, both_styles)  # each colour
        return (white_wins[0] + black_wins[1]) / 2, (drawn[0] + drawn[1]) / 2

    def _gap(self, player: np.ndarray, opponent: np.ndarray, draws: np.ndarray, slope: float = 1) -> np.ndarray:
        """In Elo points, each of which is worth `slope` times its usual log odds in this event."""
        by_rapid = self.rapid[player] - self.rapid[opponent]
        by_classical = (self.classical[player, draws] - self.classical[opponent, draws]) / (slope * PER_ELO)
        return np.where(np.isnan(by_rapid), by_classical, by_rapid)

    def _expected(self, player: np.ndarray, opponent: np.ndarray, draws: np.ndarray, edge: float = 0) -> np.ndarray:
        return 1 / (1 + np.exp(-PER_ELO * self._gap(player, opponent, draws) - edge))

    def armageddon(self, white: np.ndarray, black: np.ndarray, draws: np.ndarray) -> np.ndarray:
        """White's chance."""
        return self._expected(white, black, draws, np.log(WHITE_PREVAILS / (1 - WHITE_PREVAILS)))

    def decider(self, draws: np.ndarray, rng: np.random.Generator) -> Decide | None:
        """The play-off for tournaments under these posterior draws, if the event has one."""
        return self._playoff(draws, rng).decide if self.event.rules.playoff or self.playoff_games else None

    def with_lower_playoffs(self, field: Field, draws: np.ndarray, rng: np.random.Generator) -> Field:
        """The field, once its play-offs for places below first are played out in each of these tournaments."""
        if field.lower_playoffs is None or not field.open_playoffs:
            return field
        merit, playoff = field.lower_playoffs.repeat(len(draws), axis=1), self._playoff(draws, rng)
        for tie in field.open_playoffs:
            tied = np.isin(self.event.players, list(tie))[:, None].repeat(len(draws), axis=1)
            merit[list(tie.values())] = playoff.merits(tied)[[self.event.players.index(name) for name in tie]]
        return replace(field, lower_playoffs=merit)

    def _playoff(self, draws: np.ndarray, rng: np.random.Generator) -> Playoff:
        def chances(
            stage: Stage, player: np.ndarray, opponent: np.ndarray, lanes: np.ndarray
        ) -> tuple[np.ndarray, np.ndarray]:
            return self.chances(stage, player, opponent, draws[lanes])

        # Its own dice, so that a play-off in one tournament leaves the games of later ones as they were.
        dice = np.random.default_rng(rng.integers(2**63))
        stages = self.event.rules.playoff
        return Playoff(stages, chances, dice, self.playoff_games, self.event.players, self.in_play)
