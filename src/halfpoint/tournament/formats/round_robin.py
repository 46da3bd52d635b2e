"""A round-robin: every remaining pairing is known, though its colours may not be."""

from dataclasses import replace

import numpy as np

from halfpoint.data.event import Event
from halfpoint.data.ledger import ledger
from halfpoint.tournament.formats.format import listed_race, on_points
from halfpoint.tournament.odds import Odds, thinned
from halfpoint.tournament.ranking.cards import deal
from halfpoint.tournament.ranking.field import Field
from halfpoint.tournament.ranking.order import rank
from halfpoint.tournament.simulation.fast_chess import FastChess
from halfpoint.tournament.simulation.games import Games
from halfpoint.tournament.simulation.loops import Loops
from halfpoint.tournament.simulation.plan import Plan
from halfpoint.tournament.simulation.round_by_round import pending_of
from halfpoint.tournament.simulation.tally import Finish


def _plan(event: Event, odds: Odds) -> Plan:
    games, field = ledger(event, with_due=True), Field.of(event)
    so_far, seats = deal(games, event.players, finished=True)
    waiting = games["waiting"].to_numpy()
    fast_chess = FastChess.of(event, thinned(odds, int(waiting.sum())))
    pending, seats = pending_of(games[waiting], fast_chess), seats[waiting]
    has_black = np.array([pending.swapped, ~pending.swapped])  # (side, way)

    def play(draws: np.ndarray, rng: np.random.Generator, loops: Loops) -> Finish:
        ways = pending.play(draws, rng, loops)
        score = loops.write(so_far.score, seats, pending.score, ways)
        black = loops.write(so_far.black, seats, has_black, ways) if pending.swapped.any() else so_far.black
        cards = replace(so_far, score=score, black=black, arithmetic=loops.arithmetic)
        place, playoff = rank(cards, fast_chess.with_lower_playoffs(field, draws, rng), fast_chess.decider(draws, rng))

        def simulated() -> list[Games]:
            return [Games.listed(pending.games, event.players, pending.outcome.take(ways))]

        return Finish(cards.points, place, playoff, pending.next_round(ways), pending.weights(ways, draws), simulated)

    most_points = so_far.most_points(field.win)
    return Plan(pending, len(event.players), fast_chess.odds.size, most_points, so_far.score.size, play)


ROUND_ROBIN = on_points(_plan, listed_race, can_be_replayed=True)
