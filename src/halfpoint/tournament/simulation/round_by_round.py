"""Play listed games a round at a time, for odds that read the standings before each game.

All are first rolled under the standings as they are now, which is right for the next round. Each later one is then
rolled again, under the standings of its own tournament. A later result that is assumed can't be, so its tournament is
weighted instead, by how much likelier those standings make it.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import colours_swapped, outcomes
from halfpoint.data.ledger import numbered
from halfpoint.data.so_far.columns import with_standings
from halfpoint.data.so_far.names import ASSUMED, SO_FAR, reads_standings
from halfpoint.data.so_far.order import in_order
from halfpoint.data.so_far.standing import Standing, State
from halfpoint.tournament.board_odds import how_priced
from halfpoint.tournament.odds import Odds
from halfpoint.tournament.simulation.fast_chess import FastChess
from halfpoint.tournament.simulation.loops import NUMPY_LOOPS, Loops
from halfpoint.tournament.simulation.pending import Pending, rolled, with_armageddons, with_either_colour

type Visit = Callable[[np.ndarray, Standing], None]  # is given a step's positions in the ledger, before they are played

PILOT_GAMES, FEWEST_PILOTS, MOST_PILOTS = 2_000_000, 200, 20_000  # of the tournaments that give later games' chances


def pending_of(games: pd.DataFrame, fast_chess: FastChess, next_games: np.ndarray | None = None) -> Pending:
    """The waiting rows of an event's ledger, ready to be played under these odds."""
    if not reads_standings(columns := fast_chess.odds.columns_read):
        return Pending.of_games(games, fast_chess, next_games)
    everything = with_standings(fast_chess.event, columns).games
    games = games.assign(**{name: everything[name] for name in SO_FAR.values()}).reindex(games.index)
    now = Pending.of_games(games, fast_chess, next_games)
    return RoundByRound(now, everything, fast_chess) if len(games) else now


class RoundByRound(Pending):
    """Its `games` are followed by any that are assumed, and both are counted as its listed games."""

    def __init__(self, now: Pending, everything: pd.DataFrame, fast_chess: FastChess) -> None:
        vars(self).update(vars(now))
        self._fast_chess, self._order, waiting = fast_chess, in_order(fast_chess.event), len(now.games)
        assumed = everything[everything[ASSUMED].eq(True)] if ASSUMED in everything else everything.head(0)
        listed = pd.concat([now.games, assumed])
        self._listed_at = listed.index.get_indexer(self._order.games.index)  # for each row of the ledger, or -1
        self._players, self._undrawn = (
            numbered(listed, fast_chess.event.players),
            ~listed["colours_known"].to_numpy(bool),
        )
        self._of_listed = fast_chess.odds.of_listed(
            pd.concat([listed, colours_swapped(listed)]).assign(colours_known=True)
        )

        first = self._order.step[self._is_waiting(np.arange(len(self._listed_at)))].min()
        is_later = self._order.step[self._order.games.index.get_indexer(listed.index)] > first
        priced = how_priced(listed)
        is_unstarted = (listed["status"] == "pending") & ~priced["in_play"] & ~priced["by_hand"]
        self._rolled_again = is_later & is_unstarted.to_numpy()
        self._is_assumed = is_later & (np.arange(len(listed)) >= waiting)
        self._assumed_outcomes = np.append(np.zeros(waiting, int), outcomes(assumed))
        self._assumed_chances = fast_chess.odds.chances(assumed)  # under the standings now, as the draws were weighted

        self._start, self._steps = Standing(self._order), []
        for rows in self._order.steps:
            if self._order.step[rows[0]] < first:
                self._start.add_real(rows)
            else:
                self._steps.append(rows)
        if self._rolled_again.any() or self._is_assumed.any():
            self.by_way = self._piloted()
            self.mean = self.by_way @ np.eye(3)[self.outcome]

    def play(self, draws: np.ndarray, rng: np.random.Generator, loops: Loops) -> np.ndarray:
        ways = super().play(draws, rng, loops)

        def roll_again(rows: np.ndarray, standing: Standing) -> None:
            if len(rows := self._among(rows, self._rolled_again)):
                ways[self._listed_at[rows]] = rolled(self._by_way(rows, standing, draws), rng)

        self._go_through(ways, roll_again)
        return ways

    def weights(self, ways: np.ndarray, draws: np.ndarray) -> np.ndarray | None:
        if not self._is_assumed.any():
            return None
        weights = np.ones(len(draws))

        def weigh(rows: np.ndarray, standing: Standing) -> None:
            if len(assumed := self._among(rows, self._is_assumed)):
                own = self._listed_at[assumed]
                outcome, then = self._assumed_outcomes[own], self._of_listed(own, draws, standing.before(assumed))
                now = self._assumed_chances[own - len(self.games), outcome][:, draws]
                weights[:] *= (then[np.arange(len(own)), outcome] / (now + 1e-300)).prod(axis=0)

        self._go_through(ways, weigh)
        return weights

    def _go_through(self, ways: np.ndarray, visit: Visit) -> None:
        standing, points = self._start.in_lanes(ways.shape[1]), self.score / self._order.per_point
        for rows in self._steps:
            visit(rows, standing)
            is_waiting = self._is_waiting(rows)
            own = ways[self._listed_at[rows[is_waiting]]]
            standing.add_simulated(rows[is_waiting], points.take(own, axis=1), self.outcome.take(own))
            standing.add_real(rows[~is_waiting])

    def _is_waiting(self, rows: np.ndarray) -> np.ndarray:
        return (self._listed_at[rows] >= 0) & (self._listed_at[rows] < len(self.games))

    def _among(self, rows: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        return rows[np.append(wanted, False)[self._listed_at[rows]]]

    def _by_way(self, rows: np.ndarray, standing: Standing, draws: np.ndarray) -> np.ndarray:
        """An array (game, way, lane)."""
        own = self._listed_at[rows]
        chances = self._by_ending(own, standing.before(rows), self._players[own], draws)
        if not self.swapped.any():
            return chances
        undrawn, other = self._undrawn[own], chances[:0]
        if undrawn.any():
            state = _swapped(standing.before(rows[undrawn]))
            other = self._by_ending(own[undrawn] + len(self._players), state, self._players[own[undrawn], ::-1], draws)
        return with_either_colour(chances, undrawn, other)

    def _by_ending(self, listed: np.ndarray, state: State, players: np.ndarray, draws: np.ndarray) -> np.ndarray:
        chances = self._of_listed(listed, draws, state)
        if not self._fast_chess.event.rules.scoring.armageddon:
            return chances
        return with_armageddons(chances, self._fast_chess.armageddon(players[:, :1], players[:, 1:], draws))

    def _piloted(self) -> np.ndarray:
        """Each way's chance (game, way), over the standings that may come before the game."""
        lanes = int(np.clip(PILOT_GAMES // len(self.games), FEWEST_PILOTS, MOST_PILOTS))
        draws, by_way = np.arange(lanes) * self._fast_chess.odds.size // lanes, self.by_way.copy()
        ways = self.play(draws, np.random.default_rng(0), NUMPY_LOOPS)

        def average(rows: np.ndarray, standing: Standing) -> None:
            if len(rows := self._among(rows, self._rolled_again)):
                by_way[self._listed_at[rows]] = self._by_way(rows, standing, draws).mean(axis=2)

        self._go_through(ways, average)
        if (weights := self.weights(ways, draws)) is not None:  # what is assumed says something of the games before it
            excess = (weights / weights.mean() - 1) / lanes
            by_way += np.stack([(ways == way) @ excess for way in range(by_way.shape[1])], axis=1)
        return by_way.clip(min=0) / by_way.clip(min=0).sum(axis=1, keepdims=True)


def _swapped(state: State) -> State:
    other = {"white": "black", "black": "white"}
    return {other.get(name[:5], name[:5]) + name[5:]: values for name, values in state.items()}


def replayed(event: Event, odds: Odds, rng: np.random.Generator) -> np.ndarray:
    """Play an event's played games afresh under each draw, a round at a time. The outcomes are (game, draw).

    Byes and forfeits stay as they were, and a draw has no armageddon.
    """
    games, order, scoring = with_standings(event, odds.columns_read).games, in_order(event), event.rules.scoring
    games = games[games["status"] == "played"]
    listed_at, of_listed = games.index.get_indexer(order.games.index), odds.of_listed(games)
    points = np.array([[scoring.win, scoring.draw, scoring.loss], [scoring.loss, scoring.draw, scoring.win]], float)
    draws, standing = np.arange(odds.size), Standing(order).in_lanes(odds.size)
    outcome = np.empty((len(games), odds.size), np.int8)
    for rows in order.steps:
        if len(own := rows[listed_at[rows] >= 0]):
            outcome[listed_at[own]] = rolls = rolled(of_listed(listed_at[own], draws, standing.before(own)), rng)
            standing.add_simulated(own, points.take(rolls, axis=1), rolls)
        standing.add_real(rows[listed_at[rows] < 0])
    return outcome
