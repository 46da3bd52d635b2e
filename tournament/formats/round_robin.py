"""A round-robin: every remaining pairing is known, though its colours may not be."""

from dataclasses import replace

import numpy as np

from halfpoint.data.event import Event
from halfpoint.data.shape import SCORING
from halfpoint.tournament.cards import deal
from halfpoint.tournament.formats.plan import Finish, Plan
from halfpoint.tournament.odds import Odds, thinned
from halfpoint.tournament.pending import Pending
from halfpoint.tournament.ranking import by_points


def round_robin(event: Event, odds: Odds) -> Plan:
    games = event.games[event.games["status"].isin(SCORING)]
    now, seats = deal(games, event.players)
    waiting = (games["status"] == "pending").to_numpy()
    odds = thinned(odds, int(waiting.sum()))
    pending, seats = Pending(games[waiting], odds), seats[waiting]

    def play(draws: np.ndarray, rng: np.random.Generator) -> Finish:
        ways = pending.play(draws, rng)
        score = np.repeat(now.score, len(draws), axis=2)
        for side in (0, 1):
            score.reshape(-1, len(draws))[seats[:, side]] = pending.score[side].take(ways)
        points = replace(now, score=score).points
        return Finish(points, by_points(points))

    return Plan(pending, odds.size, 2 * now.score.shape[1], now.score.size, play)
