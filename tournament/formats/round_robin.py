"""A round-robin: every remaining pairing is known, though its colours may not be."""

from dataclasses import replace

import numpy as np

from halfpoint.data.event import Event
from halfpoint.tournament.odds import Odds, thinned
from halfpoint.tournament.ranking.cards import deal, ledger
from halfpoint.tournament.ranking.order import rank
from halfpoint.tournament.ranking.tiebreaks import Field
from halfpoint.tournament.simulation.fast_chess import Speed
from halfpoint.tournament.simulation.loops import kernels
from halfpoint.tournament.simulation.pending import Pending
from halfpoint.tournament.simulation.plan import Finish, Format, Plan, exact_prospects


def round_robin(event: Event, odds: Odds) -> Plan:
    games, field = ledger(event, with_due=True), Field.of(event)
    known, seats = deal(games, event.players, finished=True)
    waiting = games["waiting"].to_numpy()
    speed = Speed(event, thinned(odds, int(waiting.sum())))
    pending, seats = Pending(games[waiting], speed), seats[waiting]

    def written(card: np.ndarray, by_way: np.ndarray, ways: np.ndarray) -> np.ndarray:
        if kernels():
            return kernels().written(card.ravel(), seats, by_way, ways).reshape(*card.shape[:2], -1)
        card = np.repeat(card, ways.shape[1], axis=2)
        for side in (0, 1):
            card.reshape(-1, ways.shape[1])[seats[:, side]] = by_way[side].take(ways)
        return card

    def play(draws: np.ndarray, rng: np.random.Generator) -> Finish:
        ways = pending.play(draws, rng)
        cards = replace(known, score=written(known.score, pending.score, ways))
        if pending.swapped.any():
            cards = replace(cards, black=written(known.black, np.array([pending.swapped, ~pending.swapped]), ways))
        return Finish(cards.points, *rank(cards, field, speed.decider(draws, rng)), pending.next_round(ways))

    most = field.win * known.score.shape[1]
    return Plan(pending, speed.odds.size, most, known.score.size, play)


ROUND_ROBIN = Format(round_robin, exact_prospects)
