"""A Swiss: a round has its real pairings if they are known, and is otherwise paired within each tournament."""

from dataclasses import replace

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats.swiss import check_rounds, last_paired
from halfpoint.system.errors import InputError
from halfpoint.tournament.odds import Odds
from halfpoint.tournament.ranking.cards import Cards, deal, ledger, numbered, totals
from halfpoint.tournament.ranking.certainty import CLINCHED, ELIMINATED, OPEN, Race
from halfpoint.tournament.ranking.order import rank
from halfpoint.tournament.ranking.tiebreaks import Field
from halfpoint.tournament.simulation.pair_odds import PairOdds, Roll, check_field
from halfpoint.tournament.simulation.pending import Pending, endings
from halfpoint.tournament.simulation.plan import Finish, Format, Plan, Prospects, exact_prospects

MOST_ROUNDS = 60


def _check(event: Event) -> None:
    check_field(event)
    check_rounds(games := event.games, event.name)
    if event.rounds is None:
        raise InputError(f"The games don't say how long the Swiss {event.name} is. Give its length with --rounds.")
    if event.rounds > MOST_ROUNDS:
        raise InputError(f"A Swiss can be forecast with up to {MOST_ROUNDS} rounds, not {event.rounds:,}.")
    absent = games["round"][(games["status"] == "absent") & (games["round"] < last_paired(games))].value_counts()
    for number, count in absent[absent > len(event.players) / 2].sort_index().head(1).items():
        raise InputError(
            f"Round {number} of {event.name} has no game for {count:,} of its {len(event.players):,} players, "
            "so their scores are not known. Add its games, or their byes."
        )


def swiss(event: Event, odds: Odds) -> Plan:
    from halfpoint.tournament.formats.swiss.pairing import pair_round  # numba is slow to load

    scoring, field, games = event.rules.scoring, Field.of(event), _top_boards_first(event)
    known, seats = deal(games, event.players, finished=True, rounds=event.rounds)
    unpaired, waiting = ~known.counted[..., 0], games["waiting"].to_numpy()
    pairs = PairOdds(event, odds, np.flatnonzero(unpaired.any(axis=1)).tolist(), int(waiting.sum()))
    pending, seats, seeds = Pending(games[waiting], pairs.speed), seats[waiting], starting_list(event)
    scores, bye = endings(scoring)[1], scoring.units(scoring.allocated_bye)[0]

    def play(draws: np.ndarray, rng: np.random.Generator, roll: Roll) -> Finish:
        own = (np.repeat(part, len(draws), axis=2) for part in _per_lane(known))
        cards = replace(known, **dict(zip(("opponent", "score", "black", "played"), own, strict=True)))
        ways, drawn = pending.play(draws, rng), event._seeding.white_first
        cards.score.reshape(-1, len(draws))[seats.T] = pending.score[:, ways]
        white_first = rng.random(len(draws)) < (0.5 if drawn is None else drawn)
        for slot in np.flatnonzero(unpaired.any(axis=0)).tolist():
            free = unpaired[:, slot]
            opponent, black = pair_round(cards, slot, seeds, free, white_first, field.win)
            white, lane = np.nonzero((opponent >= 0) & ~black)
            score, other = np.full(opponent.shape, bye, np.int16), opponent[white, lane]
            if len(lane):
                score[white, lane], score[other, lane] = scores[:, roll(white, other, lane)]
            for card, values in zip(_per_lane(cards), (opponent, score, black, opponent >= 0), strict=True):
                card[free, slot] = values[free]
        cards = replace(cards, counted=np.ones_like(known.counted))
        return Finish(cards.points, *rank(cards, field, pairs.speed.decider(draws, rng)), pending.next_round(ways))

    return Plan(
        pending,
        pairs.speed.odds.size,
        max(field.win, bye) * known.score.shape[1],
        4 * known.score.size,
        pairs.playing(play),
        kernels=False,
    )


def starting_list(event: Event) -> np.ndarray:
    """The players by their starting numbers, or else by rating, as FIDE numbers them."""
    if event._seeding.numbered:
        return np.arange(len(event.players))
    ratings = event.ratings.sort_index().sort_values(ascending=False, kind="stable")
    return pd.Index(event.players).get_indexer(ratings.index)


def _per_lane(cards: Cards) -> tuple[np.ndarray, ...]:
    return cards.opponent, cards.score, cards.black, cards.played


def _top_boards_first(event: Event) -> pd.DataFrame:
    games = ledger(event, with_due=True)
    points = np.append(totals(games, event.players), 0)[numbered(games, event.players)]
    return games.iloc[np.lexsort((-points.sum(axis=1), -points.max(axis=1, initial=0)))]


def _bounded_prospects(event: Event) -> Prospects:
    """Exact once the last round is paired. Until then anyone may win or lose all their games, or return to them."""
    games, scoring = ledger(event, with_due=True), event.rules.scoring
    paired, absent = last_paired(event.games), event.games["status"][games.index] == "absent"
    games = games[(games["round"] < paired) | ((games["round"] == paired) & ~absent)]  # the game may just be unlisted
    seated = np.bincount(numbered(games, event.players).ravel() + 1, minlength=len(event.players) + 1)[1:]
    to_pair = (event.rounds or 0) - seated
    if not to_pair.any():
        return exact_prospects(event)
    race = Race(games, event.players, scoring)
    floor, ceiling = race.bounds()
    ceiling = ceiling + to_pair * max(scoring.units(scoring.win, scoring.allocated_bye))
    # When two players meet, one of them gains something however it ends.
    higher = (race.points[race.who.T][..., None] + race.scores[:, None]).max(axis=0).min(axis=1)
    reached, second = max(floor.max(), higher.max(initial=0)), np.sort(ceiling)[-2]
    return np.select([floor > second, ceiling < reached], [CLINCHED, ELIMINATED], OPEN).tolist(), {}


SWISS = Format(swiss, _bounded_prospects, _check)
