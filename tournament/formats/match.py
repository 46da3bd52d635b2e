"""A match of two players, which stops once the one behind can no longer draw level."""

import numpy as np

from halfpoint.data.errors import InputError
from halfpoint.data.event import Event
from halfpoint.data.shape import SCORING
from halfpoint.tournament.cards import deal
from halfpoint.tournament.formats.plan import Finish, Plan
from halfpoint.tournament.odds import Odds, thinned
from halfpoint.tournament.pending import Pending
from halfpoint.tournament.ranking import by_points


def match(event: Event, odds: Odds) -> Plan:
    games = event.games[event.games["status"].isin(SCORING)]
    waiting = games[games["status"] == "pending"]
    if event.rounds is None and waiting.empty:
        raise InputError(f"The games don't say how long the match {event.name} is. Give its length with --rounds.")
    now = deal(games, event.players)[0].points
    if abs(now[0, 0] - now[1, 0]) > 2 * len(waiting):
        waiting = waiting.head(0)
    odds = thinned(odds, len(waiting))
    pending = Pending(waiting, odds)
    side_of_first = (waiting["white"] != event.players[0]).to_numpy(int)[:, None]
    still_to_win = 2 * np.arange(len(waiting), 0, -1)[:, None]

    def play(draws: np.ndarray, rng: np.random.Generator) -> Finish:
        ways = pending.play(draws, rng)
        score = np.stack([pending.score[side_of_first, ways], pending.score[1 - side_of_first, ways]])
        gain = score[0] - score[1]
        lead_before = now[0] - now[1] + np.cumsum(gain, axis=0, dtype=np.int32) - gain
        # A lead that can't be caught stays so whatever follows, so this is true up to the deciding game.
        undecided = abs(lead_before) <= still_to_win
        points = now + (score * undecided).sum(axis=1, dtype=np.int32)
        return Finish(points, by_points(points))

    return Plan(pending, odds.size, int(now.max()) + 2 * len(waiting), 8 * len(waiting) + 8, play)
