"""A match of two players, which stops once the one behind can no longer draw level."""

from dataclasses import replace

import numpy as np

from halfpoint.data.event import Event
from halfpoint.system.errors import InputError
from halfpoint.tournament.odds import Odds, thinned
from halfpoint.tournament.ranking.cards import Cards, deal, ledger, totals
from halfpoint.tournament.ranking.order import rank
from halfpoint.tournament.ranking.tiebreaks import Field
from halfpoint.tournament.simulation.fast_chess import Speed
from halfpoint.tournament.simulation.pending import Pending, endings
from halfpoint.tournament.simulation.plan import Finish, Format, Plan, exact_prospects


def _check(event: Event) -> None:
    if event.rounds is None and not event.counts["pending"]:
        raise InputError(f"The games don't say how long the match {event.name} is. Give its length with --rounds.")


def match(event: Event, odds: Odds) -> Plan:
    games, field = ledger(event), Field.of(event)
    _, scores = endings(event.rules.scoring)
    swings = scores[0] - scores[1]
    done, waiting = games[~games["waiting"]], games[games["waiting"]]
    now = totals(done, event.players)[:, None]
    still_to_win = np.where(waiting["status"] == "pending", swings[0], swings[1])[::-1].cumsum()[::-1, None]
    if len(waiting) and abs(now[0, 0] - now[1, 0]) > still_to_win[0, 0]:
        waiting, still_to_win = waiting.head(0), still_to_win[:0]
    speed = Speed(event, thinned(odds, len(waiting)))
    pending = Pending(waiting, speed)
    first_is_black = (waiting["white"] != event.players[0]).to_numpy()[:, None]
    sides = np.stack([first_is_black, ~first_is_black])
    # Only tie-breaks look at single games. Without them a long match's past is one entry on the card.
    past = deal(done if event.rules.tiebreaks else done.head(0), event.players)[0]
    past = past if event.rules.tiebreaks else replace(past, score=now[:, None])

    def play(draws: np.ndarray, rng: np.random.Generator) -> Finish:
        ways = pending.play(draws, rng)
        score = pending.score[sides.astype(int), ways]
        gain = score[0] - score[1]
        lead_before = now[0] - now[1] + np.cumsum(gain, axis=0, dtype=np.int32) - gain
        # A lead that can't be caught stays so whatever follows, so this is true up to the deciding game.
        played = np.broadcast_to(abs(lead_before) <= still_to_win, score.shape)
        opponent = np.broadcast_to([[[1]], [[0]]], (2, len(waiting), 1))
        new = (opponent, score * played, sides ^ pending.swapped[ways], played, played)
        old = (past.opponent, past.score, past.black, past.played, past.counted)
        cards = Cards(
            *(np.concatenate([np.repeat(a, b.shape[2], axis=2), b], axis=1) for a, b in zip(old, new, strict=True))
        )
        return Finish(cards.points, *rank(cards, field, speed.decider(draws, rng)), pending.next_round(ways))

    most, width = int(now.max()) + field.win * len(waiting), 8 * (len(waiting) + past.score.shape[1])
    return Plan(pending, speed.odds.size, most, width, play)


MATCH = Format(match, exact_prospects, _check)
