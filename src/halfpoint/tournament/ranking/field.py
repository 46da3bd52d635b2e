"""What every tie-break needs: the event's `Field`, and the score of each opponent."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats.playoff import half_points_in, playoff_games, verdict_on
from halfpoint.data.games import played
from halfpoint.data.ledger import ledger
from halfpoint.data.results import PENDING
from halfpoint.data.rules import Rules
from halfpoint.tournament.ranking.cards import Cards, totals
from halfpoint.tournament.ranking.playoff import merit_in_playoff


@dataclass(frozen=True)
class Field:
    """What the tie-breaks need to know of the event, besides the cards."""

    rules: Rules
    ratings: np.ndarray | None = None  # None if anyone is unrated, which drops the tie-breaks that need them
    swiss: bool = False  # whether FIDE's rules for a Swiss's unplayed games apply
    meetings: int = 1  # the games of each pairing in a Swiss
    has_colours: bool = True  # or else the tie-breaks that count games with Black are dropped
    holder: int = -1  # the place in the roster of whoever holds the title
    # Of the play-offs for places below first: how well each player did, as (player, 1) or (player, lane).
    lower_playoffs: np.ndarray | None = None
    open_playoffs: tuple[Mapping[str, int], ...] = ()  # the players of each that is under way, with their numbers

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
            *_lower_playoffs(event),
        )

    @property
    def win(self) -> int:
        return self.rules.scoring.units(self.rules.scoring.win)[0]


def playoffs_by_score(event: Event) -> dict[int, list[str]]:
    """The players of the listed play-offs, by the score on which they are level."""
    if not (games := playoff_games(event.games)):
        return {}
    points = dict(zip(event.players, totals(ledger(event), event.players).tolist(), strict=True))
    level = {name for game in games if points.get(game.white) == points.get(game.black) for name in game.players}
    scores = sorted({points[name] for name in level & points.keys()}, reverse=True)
    return {score: [name for name in event.players if name in level and points[name] == score] for score in scores}


def _lower_playoffs(event: Event) -> tuple[np.ndarray | None, tuple[Mapping[str, int], ...]]:
    """Those in one rank above any others who are level with them. Until it is over, they all rank alike."""
    if not (ties := playoffs_by_score(event)):
        return None, ()
    ties.pop(totals(ledger(event), event.players).max(), None)
    games, merit, under_way = playoff_games(event.games), pd.Series(0, event.players), []
    scored = half_points_in(games)
    for tied in ties.values():
        verdict = verdict_on(tied, event.rules.playoff, games)
        losers_play_on = any(game.result == PENDING and game.players <= {*tied} - {verdict.winner} for game in games)
        if verdict.stages or (verdict.winner and losers_play_on):
            merit[tied] = 1
            under_way.append({name: event.players.index(name) for name in tied})
        else:
            merit[tied] = merit_in_playoff(np.isin(tied, verdict.left), np.array([scored[name] for name in tied]))
    return merit.to_numpy(np.int32)[:, None] if ties else None, tuple(under_way)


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
