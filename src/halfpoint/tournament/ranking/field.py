"""What every tie-break needs: the event's `Field`, and the score of each opponent."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats.playoff import playoff_games, verdict_on
from halfpoint.data.games import half_points, played
from halfpoint.data.ledger import ledger
from halfpoint.data.rules import Rules
from halfpoint.tournament.ranking.cards import Cards, totals


@dataclass(frozen=True)
class Field:
    """What the tie-breaks need to know of the event, besides the cards."""

    rules: Rules
    ratings: np.ndarray | None = None  # None if anyone is unrated, which drops the tie-breaks that need them
    swiss: bool = False  # whether FIDE's rules for a Swiss's unplayed games apply
    meetings: int = 1  # the games of each pairing in a Swiss
    has_colours: bool = True  # or else the tie-breaks that count games with Black are dropped
    holder: int = -1  # the place in the roster of whoever holds the title
    lower_playoffs: np.ndarray | None = None  # (player, 1): how well each did in a play-off for a place below first

    @classmethod
    def of(cls, event: Event, swiss: bool = False) -> "Field":
        ratings = None if unrated_in(event) else event.ratings.to_numpy().round().astype(np.int32)
        has_colours = bool(played(event.games)["colours_known"].all())
        holder = event.players.index(event.rules.holder) if event.rules.holder in event.players else -1
        return cls(
            event.rules,
            ratings,
            swiss,
            event.shape.games_a_pairing if swiss else 1,
            has_colours,
            holder,
            _lower_playoffs(event),
        )

    @property
    def win(self) -> int:
        return self.rules.scoring.units(self.rules.scoring.win)[0]


def _lower_playoffs(event: Event) -> np.ndarray | None:
    """Those in one rank above any others who are level with them. Until it is won, they all rank alike."""
    if not (games := playoff_games(event.games)):
        return None
    points = pd.Series(totals(ledger(event), event.players), event.players)
    merit, finished = pd.Series(0, event.players), half_points(event.games[event.games["status"] == "playoff"])
    for score in {points.get(game.white) for game in games if points.get(game.white) == points.get(game.black)} - {
        points.max(),
        None,
    }:
        tied = [name for name in points.index[points == score] if name in finished]
        winner = verdict_on(tied, event.rules.playoff, games).winner
        merit[tied] = [1 + (finished[name] + len(games) * 2 * (name == winner) if winner else 0) for name in tied]
    return merit.to_numpy(np.int32)[:, None] if merit.any() else None


def unrated_in(event: Event) -> list[str]:
    """For the tie-breaks, a rating that was taken from a career is none."""
    return [name for name, rating in event.ratings.items() if np.isnan(rating) or name in event.rating_doubts]


def summed(marks: np.ndarray) -> np.ndarray:
    return marks.sum(axis=1, dtype=np.int32)


def least(values: np.ndarray, among: np.ndarray) -> np.ndarray:
    return np.where(among, values, values.max()).min(axis=1) * among.any(axis=1)


def opposition(cards: Cards, field: Field) -> np.ndarray:
    """The score of each slot's opponent. A Swiss has rules of its own for unplayed rounds (article 16)."""
    if not field.swiss:
        return cards.of_opponents(cards.points)
    if field.rules not in cards.opposition:  # several tie-breaks ask for it
        cards.opposition[field.rules] = _opposition_in_a_swiss(cards, field)
    return cards.opposition[field.rules]


def _opposition_in_a_swiss(cards: Cards, field: Field) -> np.ndarray:
    draw = field.rules.scoring.units(field.rules.scoring.draw)[0]
    # To opponents, the byes of a player who never came back count as draws.
    for_good = np.logical_and.accumulate(cards.away[:, ::-1], axis=1)[:, ::-1] & (cards.opponent[..., :1] < 0)
    theirs = cards.of_opponents(cards.points + summed(for_good * (draw - cards.score[..., :1])))
    dummy = cards.points[:, None]
    if (field.rules.unplayed_rules or 2026) >= 2026:
        dummy = np.minimum(dummy, np.where(cards.opponent < 0, np.int32(draw * cards.score.shape[1]), theirs))
    return np.where(cards.played, theirs, dummy * cards.counted)
