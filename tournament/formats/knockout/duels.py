"""Play a knockout's mini-matches, a stage at a time, in arrays (match, lane). Games played count as they fell."""

import numpy as np

from halfpoint.data.event import Event
from halfpoint.data.formats.mini_matches import MiniMatch
from halfpoint.data.results import PENDING
from halfpoint.tournament.odds import Odds
from halfpoint.tournament.ranking.playoff import Playoff
from halfpoint.tournament.simulation.pair_odds import PairOdds, Roll
from halfpoint.tournament.simulation.pending import MOST_NEXT, Pending, endings

BYE = -1


class Duels:
    def __init__(self, event: Event, odds: Odds) -> None:
        matches, games, ratings = event._mini_matches, event.games, event.ratings.fillna(0)
        self.rules, self.shape = event.rules, event._shape
        self.outcomes, self.scores = endings(event.rules.scoring)
        self.number = {name: at for at, name in enumerate(event.players)} | {"": BYE}
        self.absent = [BYE, *(self.number[name] for name in event._withdrawals.named)]
        self.listed = {frozenset(map(self.number.get, match.players)): match for match in matches}

        # The strongest pairs come first, since only so many games' stakes are kept.
        undecided = sorted((m for m in matches if not m.winner), key=lambda m: -ratings[list(m.players)].sum())
        rows = {m.players: [row for row, _, result in m.classical if result == PENDING] for m in undecided}
        waiting = games.loc[[row for some in rows.values() for row in some]]
        self.to_come = {pair: waiting.index.get_indexer(some) for pair, some in rows.items()}
        self.white = waiting["white"].map(self.number).to_numpy()
        self.begun = {match.players for match in undecided if match.playoff}
        gone = {m.loser for m in matches if m.round < (event.rounds or 0) - 1}
        self.pairs = PairOdds(
            event, odds, [self.number[name] for name in event.players if name not in gone], len(waiting)
        )
        self.pending = Pending(waiting, self.pairs.speed)
        self.pending.next = np.array([some[0] for some in self.to_come.values() if len(some)][:MOST_NEXT], int)

    def play(
        self,
        stage: int,
        players: np.ndarray,
        draws: np.ndarray,
        ways: np.ndarray,
        points: np.ndarray,
        rng: np.random.Generator,
        roll: Roll,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Neighbours in `players` meet, and add to `points`. Returns winners, losers, and which needed a play-off."""
        a, b, length = players[::2], players[1::2], self.shape.games_in(stage)
        # A match that is listed has the same players in every lane.
        listed = [self.listed.get(frozenset(pair)) for pair in zip(a[:, 0].tolist(), b[:, 0].tolist(), strict=True)]
        unlisted = np.array([match is None for match in listed]) & (a[:, 0] != BYE) & (b[:, 0] != BYE)
        lead, left = np.zeros(a.shape, int), np.full((len(a), 1), length)
        outcome = np.ones((length, *a.shape), np.int8)  # from the side of `a`
        if unlisted.any():
            outcome[:, unlisted] = self._new_games(a[unlisted], b[unlisted], length, rng, roll)
        for at, match in enumerate(listed):
            if match:
                lead[at], rows = self._so_far(match, a[at, 0])
                found, left[at] = self.pending.outcome[ways[rows]], len(rows)
                outcome[: len(rows), at] = np.where((self.white[rows] == a[at, 0])[:, None], found, 2 - found)
        fails = [(side == BYE) * 2 + np.isin(side, self.absent) for side in (a, b)]
        walkover = (fails[0] + fails[1] > 0) & ~np.array([bool(match and match.winner) for match in listed])[:, None]
        lead[walkover] = np.where(fails[0] > fails[1], -1000, 1000)[walkover]
        for game in range(length):
            live = (game < left) & (abs(lead) <= 2 * (left - game))  # it stops once a lead can't be caught
            lead += 2 * live * (1 - outcome[game])
            for side, gains in zip((a, b), self.scores, strict=True):
                points[side[live], np.nonzero(live)[1]] += gains[outcome[game][live]]

        through, tied, dice = lead > 0, lead == 0, np.random.default_rng(rng.integers(2**63))
        fresh = tied.copy()
        for at, match in enumerate(listed):
            if match and match.players in self.begun:
                pair = np.array([np.full(len(draws), self.number[name]) for name in match.players])
                through[at] |= tied[at] & (self._playoff(pair, draws, dice, match) == a[at])
                fresh[at] = False
        through[fresh] = self._playoff(np.stack([a[fresh], b[fresh]]), draws[np.nonzero(fresh)[1]], dice) == a[fresh]
        return np.where(through, a, b), np.where(through, b, a), tied

    def _so_far(self, match: MiniMatch, player: int) -> tuple[int, np.ndarray]:
        """This player's lead in half-points, and the pending games that can still change it."""
        if match.winner:
            return 2 if self.number[match.winner] == player else -2, np.empty(0, int)
        side = 1 if self.number[match.players[0]] == player else -1
        return side * match.lead(match.classical), self.to_come[match.players]

    def _new_games(
        self, a: np.ndarray, b: np.ndarray, length: int, rng: np.random.Generator, roll: Roll
    ) -> list[np.ndarray]:
        """Each game's outcome. The first colours are drawn by lot, and then alternate."""
        white, lane, games = rng.random(a.shape) < 0.5, np.indices(a.shape)[1].ravel(), []
        for _ in range(length):
            found = self.outcomes[roll(np.where(white, a, b).ravel(), np.where(white, b, a).ravel(), lane)].reshape(
                a.shape
            )
            games.append(np.where(white, found, 2 - found))
            white = ~white
        return games

    def _playoff(
        self, pairs: np.ndarray, draws: np.ndarray, rng: np.random.Generator, begun: MiniMatch | None = None
    ) -> np.ndarray:
        """The winner of each pair (seat, tie). Two whom every stage leaves level draw lots."""

        def expect(first: np.ndarray, second: np.ndarray, tie: np.ndarray) -> np.ndarray:
            return self.pairs.speed.expected(pairs[first, tie], pairs[second, tie], draws[tie])

        games, names = (begun.playoff_games, begun.players) if begun else ((), ())
        left = Playoff(self.rules.playoff, expect, rng, games, names).decide(np.ones(pairs.shape, bool))
        return np.where(left[0] & (~left[1] | (rng.random(len(draws)) < 0.5)), *pairs)
