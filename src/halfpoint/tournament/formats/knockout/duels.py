"""Play a knockout's mini-matches, a stage at a time, in arrays (match, lane). Games played count as they fell.

A match is between an `upper` and a `lower` player of the bracket. Leads and outcomes are from the upper one's side.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from halfpoint.data.event import Event
from halfpoint.data.formats.knockout.mini_matches import MiniMatch
from halfpoint.data.rules import Stage
from halfpoint.data.so_far.columns import last_results
from halfpoint.data.so_far.standing import State, as_state
from halfpoint.tournament.odds import Odds
from halfpoint.tournament.ranking.cards import endings
from halfpoint.tournament.ranking.playoff import Playoff
from halfpoint.tournament.simulation.games import NOT_PLAYED, Games
from halfpoint.tournament.simulation.pair_odds import PairOdds
from halfpoint.tournament.simulation.pending import MOST_NEXT
from halfpoint.tournament.simulation.round_by_round import pending_of

BYE = -1
_PRESENT, _WITHDRAWN, _EMPTY_PLACE = range(3)
_UNCATCHABLE = 1000  # a lead, in half-points


@dataclass(frozen=True, eq=False)
class Tournaments:
    """Those that are being played at once, a lane each."""

    draws: np.ndarray  # (lane,): the posterior draw of each
    ways: np.ndarray  # (game, lane): how each listed game ends
    points: np.ndarray  # (player, lane), which each stage adds to
    rng: np.random.Generator
    last: np.ndarray | None  # (player, lane): the last game's score less ½, if the odds read the standings
    games: list[Callable[[], Games]] = field(default_factory=list)  # for each step so far, a way to get its games


@dataclass(frozen=True, eq=False)
class Played:
    winners: np.ndarray
    losers: np.ndarray
    needed_playoff: np.ndarray


class Duels:
    def __init__(self, event: Event, matches: Sequence[MiniMatch], odds: Odds, stages: range) -> None:
        self.rules, self.shape = event.rules, event.shape
        self.outcome_of_way, self.scores = endings(event.rules.scoring)
        self.number = {name: at for at, name in enumerate(event.players)} | {"": BYE}
        self.withdrawn = [self.number[name] for name in event.as_read.withdrawals.named]
        self.match_of_pair = {frozenset(map(self.number.get, match.players)): match for match in matches}

        # The strongest pairs come first, since only so many games' stakes are kept.
        ratings, undecided = event.ratings.fillna(0), [match for match in matches if not match.winner]
        undecided.sort(key=lambda match: -ratings[list(match.players)].sum())
        waiting = event.games.loc[[row for match in undecided for row in match.pending_rows]]
        self.games_to_come = {match.players: waiting.index.get_indexer(match.pending_rows) for match in undecided}
        self.white = waiting["white"].map(self.number).to_numpy()

        semi_finals = (event.rounds or 0) - 1  # whose losers may still play for third place
        out = {match.loser for match in matches if match.round < semi_finals}
        still_in = [self.number[name] for name in event.players if name not in out]
        self.pair_odds = PairOdds(event, odds, still_in, len(waiting), stages)
        next_games = [games[0] for games in self.games_to_come.values() if len(games)]
        self.pending = pending_of(waiting, self.pair_odds.fast_chess, np.array(next_games[:MOST_NEXT], int))
        self._last = last_results(event) if self.pair_odds.reads_standings else None

    def last_results(self, lanes: int) -> np.ndarray | None:
        return None if self._last is None else self._last.repeat(lanes, axis=1)

    def play(self, stage: int, bracket: np.ndarray, tournaments: Tournaments) -> Played:
        """Neighbours in the bracket (place, lane) meet."""
        upper, lower = bracket[::2], bracket[1::2]
        # A match that is listed has the same players in every lane.
        pairs = zip(upper[:, 0].tolist(), lower[:, 0].tolist(), strict=True)
        listed = [self.match_of_pair.get(frozenset(pair)) for pair in pairs]

        lead, games_left, outcomes, upper_has_white = self._before_play(upper, lower, listed, stage, tournaments)
        lead = self._with_walkovers(lead, upper, lower, listed)
        is_a_match = (upper[:, 0] != BYE) & (lower[:, 0] != BYE)
        for game, outcome in enumerate(outcomes):
            goes_on = (game < games_left) & (abs(lead) <= 2 * (games_left - game))  # while the lead can be caught
            step = upper, lower, outcome, upper_has_white[game], goes_on
            tournaments.games.append(partial(_as_games, stage, is_a_match & (game < games_left[:, 0]), *step))
            lead += 2 * goes_on * (1 - outcome)
            lanes = np.nonzero(goes_on)[1]
            for players, score in zip((upper, lower), self.scores, strict=True):
                tournaments.points[players[goes_on], lanes] += score[outcome[goes_on]]
            if tournaments.last is not None:
                margin = (1 - outcome[goes_on]) / 2
                tournaments.last[upper[goes_on], lanes], tournaments.last[lower[goes_on], lanes] = margin, -margin

        level = lead == 0
        upper_wins = (lead > 0) | self._upper_wins_playoff(upper, lower, listed, level, tournaments)
        return Played(np.where(upper_wins, upper, lower), np.where(upper_wins, lower, upper), level)

    def _before_play(
        self,
        upper: np.ndarray,
        lower: np.ndarray,
        listed: list[MiniMatch | None],
        stage: int,
        tournaments: Tournaments,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The lead so far, and how many games are left. Then for each (game, match, lane), how it will go if it is
        played, and whether the upper player has White."""
        length = self.shape.games_in(stage)
        lead, games_left = np.zeros(upper.shape, int), np.full((len(upper), 1), length)
        outcomes, colours = np.ones((length, *upper.shape), np.int8), np.ones((length, *upper.shape), bool)
        new = np.array([match is None for match in listed]) & (upper[:, 0] != BYE) & (lower[:, 0] != BYE)
        if new.any():
            outcomes[:, new], colours[:, new] = self._new_games(upper[new], lower[new], stage, tournaments)
        for at, match in enumerate(listed):
            if match is None:
                continue
            if match.winner:
                upper_has_won = self.number[match.winner] == upper[at, 0]
                lead[at] = _UNCATCHABLE if upper_has_won else -_UNCATCHABLE
                games_left[at] = 0
                continue
            upper_is_first = self.number[match.players[0]] == upper[at, 0]
            lead[at] = match.lead(match.classical) * (1 if upper_is_first else -1)
            games = self.games_to_come[match.players]
            games_left[at] = len(games)
            upper_has_white = (self.white[games] == upper[at, 0])[:, None]
            for_white = self.pending.outcome[tournaments.ways[games]]
            outcomes[: len(games), at] = np.where(upper_has_white, for_white, 2 - for_white)
            colours[: len(games), at] = upper_has_white
        return lead, games_left, outcomes, colours

    def _new_games(
        self, upper: np.ndarray, lower: np.ndarray, stage: int, tournaments: Tournaments
    ) -> tuple[np.ndarray, np.ndarray]:
        """The first colours are drawn by lot, and then alternate."""
        outcomes = np.empty((self.shape.games_in(stage), *upper.shape), np.int8)
        colours = (tournaments.rng.random(upper.shape) < 0.5) ^ (np.arange(len(outcomes)) % 2 == 1)[:, None, None]
        for game, upper_has_white in enumerate(colours):
            white, black = np.where(upper_has_white, upper, lower), np.where(upper_has_white, lower, upper)
            state = self._before(game, outcomes, np.array([upper, lower]), upper_has_white, tournaments.last)
            ways = self.pair_odds.roll(white, black, tournaments.draws, stage, tournaments.rng, state)
            for_white = self.outcome_of_way[ways]
            outcomes[game] = np.where(upper_has_white, for_white, 2 - for_white)
        return outcomes, colours

    def _before(
        self, game: int, outcomes: np.ndarray, pairs: np.ndarray, upper_has_white: np.ndarray, last: np.ndarray | None
    ) -> State | None:
        """The standings within each match, before this game of it."""
        if last is None:
            return None
        points = self.scores.take(outcomes[:game], axis=1).sum(axis=1) / self.rules.scoring.per_point
        if game:
            margins = np.multiply.outer([1, -1], (1 - outcomes[game - 1]) / 2)
        else:
            margins = last[pairs, np.arange(last.shape[1])]
        points, margins = (np.where(upper_has_white, each, each[::-1]) for each in (points, margins))
        return as_state(points, points.max(axis=0), margins, len(outcomes) - 1 - game)

    def _with_walkovers(
        self, lead: np.ndarray, upper: np.ndarray, lower: np.ndarray, listed: list[MiniMatch | None]
    ) -> np.ndarray:
        """A bye loses to anyone, and a player who has withdrawn to anyone else. Of two such, the upper goes on."""

        def absence(players: np.ndarray) -> np.ndarray:
            return np.select([players == BYE, np.isin(players, self.withdrawn)], [_EMPTY_PLACE, _WITHDRAWN], _PRESENT)

        above, below = absence(upper), absence(lower)
        undecided = np.array([match is None or not match.winner for match in listed])[:, None]
        walkover = undecided & ((above != _PRESENT) | (below != _PRESENT))
        return np.where(walkover, np.where(above > below, -_UNCATCHABLE, _UNCATCHABLE), lead)

    def _upper_wins_playoff(
        self,
        upper: np.ndarray,
        lower: np.ndarray,
        listed: list[MiniMatch | None],
        level: np.ndarray,
        tournaments: Tournaments,
    ) -> np.ndarray:
        draws, dice = tournaments.draws, np.random.default_rng(tournaments.rng.integers(2**63))
        upper_wins, not_begun = np.zeros(level.shape, bool), level.copy()
        for at, match in enumerate(listed):
            if match and match.playoff and not match.winner:
                pair = np.array([np.full(len(draws), self.number[name]) for name in match.players])
                upper_wins[at] = level[at] & (self._playoff_winners(pair, draws, dice, match) == upper[at])
                not_begun[at] = False
        pairs, lanes = np.stack([upper[not_begun], lower[not_begun]]), np.nonzero(not_begun)[1]
        upper_wins[not_begun] = self._playoff_winners(pairs, draws[lanes], dice) == pairs[0]
        return upper_wins

    def _playoff_winners(
        self, pairs: np.ndarray, draws: np.ndarray, dice: np.random.Generator, begun: MiniMatch | None = None
    ) -> np.ndarray:
        """Of each pair (seat, tie). Two whom every stage leaves level draw lots."""

        def chances(
            stage: Stage, seat: np.ndarray, other_seat: np.ndarray, tie: np.ndarray
        ) -> tuple[np.ndarray, np.ndarray]:
            return self.pair_odds.fast_chess.chances(stage, pairs[seat, tie], pairs[other_seat, tie], draws[tie])

        games, names = (begun.playoff, begun.players) if begun else ((), ())
        playoff = Playoff(self.rules.playoff, chances, dice, games, names, self.pair_odds.fast_chess.in_play)
        first_is_left, second_is_left = playoff.decide(np.ones(pairs.shape, bool))
        lot_favours_first = dice.random(len(draws)) < 0.5
        return np.where(first_is_left & (~second_is_left | lot_favours_first), *pairs)


def _as_games(stage: int, matches: np.ndarray, *step: np.ndarray) -> Games:
    """One game of each of these matches, from White's side."""
    upper, lower, outcome, upper_has_white, is_played = (each[matches] for each in step)
    white, black = np.where(upper_has_white, [upper, lower], [lower, upper])
    for_white = np.where(upper_has_white, outcome, 2 - outcome)
    return Games.of_round(stage, white, black, np.where(is_played, for_white, NOT_PLAYED))
