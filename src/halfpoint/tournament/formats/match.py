"""A match of two players, which stops once the one behind can no longer draw level."""

from dataclasses import replace

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.ledger import ledger
from halfpoint.system.errors import InputError
from halfpoint.tournament.formats.format import listed_race, on_points
from halfpoint.tournament.odds import Odds, thinned
from halfpoint.tournament.ranking.cards import Cards, deal, endings, totals
from halfpoint.tournament.ranking.field import Field
from halfpoint.tournament.ranking.order import rank
from halfpoint.tournament.simulation.fast_chess import FastChess
from halfpoint.tournament.simulation.games import NOT_PLAYED, Games
from halfpoint.tournament.simulation.loops import Loops
from halfpoint.tournament.simulation.plan import Plan
from halfpoint.tournament.simulation.round_by_round import pending_of
from halfpoint.tournament.simulation.tally import Finish


def _check(event: Event) -> None:
    if event.rounds is None:
        raise InputError(f"The games don't say how long the match {event.name} is. Give its length with --rounds.")


def _plan(event: Event, odds: Odds) -> Plan:
    games, field = ledger(event), Field.of(event)
    done, waiting = games[~games["waiting"]], games[games["waiting"]]
    points = totals(done, event.players)
    lead, catchable = points[0] - points[1], _most_to_be_gained(event, waiting)
    if len(waiting) and abs(lead) > catchable[0, 0]:
        waiting, catchable = waiting.head(0), catchable[:0]
    fast_chess = FastChess.of(event, thinned(odds, len(waiting)))
    pending, past = pending_of(waiting, fast_chess), _past_cards(event, done, points)
    first_has_black = (waiting["white"] != event.players[0]).to_numpy()[:, None]
    has_black = np.stack([first_has_black, ~first_has_black])  # (player, game, 1), as listed
    opponent = np.broadcast_to([[[1]], [[0]]], (2, len(waiting), 1))

    def play(draws: np.ndarray, rng: np.random.Generator, loops: Loops) -> Finish:
        ways = pending.play(draws, rng, loops)
        score = pending.score[has_black.astype(int), ways]
        gain = score[0] - score[1]
        lead_before = lead + np.cumsum(gain, axis=0, dtype=np.int32) - gain
        # A lead that can't be caught stays so whatever follows, so this is true up to the deciding game.
        played = np.broadcast_to(abs(lead_before) <= catchable, score.shape)
        cards = Cards(
            opponent=_followed_by(past.opponent, opponent),
            score=_followed_by(past.score, score * played),
            black=_followed_by(past.black, has_black ^ pending.swapped[ways]),
            played=_followed_by(past.played, played),
            counted=_followed_by(past.counted, played),
            arithmetic=loops.arithmetic,
            extra=past.extra,
        )
        place, playoff = rank(cards, field, fast_chess.decider(draws, rng))

        def simulated() -> list[Games]:
            outcome = np.where(played[0], pending.outcome.take(ways), NOT_PLAYED)
            return [Games.listed(pending.games, event.players, outcome)]

        return Finish(cards.points, place, playoff, pending.next_round(ways), pending.weights(ways, draws), simulated)

    most_points = int(points.max()) + field.win * len(waiting)
    return Plan(pending, 2, fast_chess.odds.size, most_points, 8 * (len(waiting) + past.score.shape[1]), play)


def _most_to_be_gained(event: Event, waiting: pd.DataFrame) -> np.ndarray:
    """On the opponent, from each game and those after it: (game, 1). A drawn game has only its armageddon left."""
    _, (white, black) = endings(event.rules.scoring)
    by_a_win, by_an_armageddon = (white - black)[:2]
    each = np.where(waiting["status"] == "pending", by_a_win, by_an_armageddon)
    return each[::-1].cumsum()[::-1, None]


def _past_cards(event: Event, done: pd.DataFrame, points: np.ndarray) -> Cards:
    """Only tie-breaks look at single games. Without them a long match's past is one entry on each card."""
    if event.rules.tiebreaks:
        return deal(done, event.players)[0]
    return replace(deal(done.head(0), event.players)[0], score=points[:, None, None])


def _followed_by(past: np.ndarray, simulated: np.ndarray) -> np.ndarray:
    return np.concatenate([np.repeat(past, simulated.shape[2], axis=2), simulated], axis=1)


MATCH = on_points(_plan, listed_race, check=_check, can_be_replayed=True)
