"""A Swiss: a round has its real pairings if they are known, and is otherwise paired within each tournament."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from halfpoint.data import limits
from halfpoint.data.event import Event
from halfpoint.data.formats.absences import last_paired
from halfpoint.data.formats.playoff import Verdict
from halfpoint.data.formats.swiss import check_rounds
from halfpoint.data.games import seats as seats_of
from halfpoint.data.ledger import ledger, numbered
from halfpoint.data.so_far.standing import State, as_state
from halfpoint.system.errors import InputError
from halfpoint.tournament.formats.format import listed_race, on_points
from halfpoint.tournament.odds import Odds
from halfpoint.tournament.ranking.cards import Cards, deal, endings, totals
from halfpoint.tournament.ranking.certainty import Race
from halfpoint.tournament.ranking.field import Field
from halfpoint.tournament.ranking.order import rank
from halfpoint.tournament.ranking.table import has_tie_rules, playoff_for_first, with_ties_broken
from halfpoint.tournament.simulation.games import Games
from halfpoint.tournament.simulation.loops import Loops
from halfpoint.tournament.simulation.pair_odds import PairOdds, check_field
from halfpoint.tournament.simulation.plan import Plan
from halfpoint.tournament.simulation.round_by_round import pending_of
from halfpoint.tournament.simulation.tally import Finish

LONGEST_SWISS = 60  # rounds

type PairedRound = tuple[int, np.ndarray, np.ndarray]  # its number, the players (side, game, lane), and the ways


def _check(event: Event) -> None:
    check_field(event)
    check_rounds(games := event.games, event.shape, event.name)
    if event.rounds is None:
        raise InputError(f"The games don't say how long the Swiss {event.name} is. Give its length with --rounds.")
    if event.rounds * event.shape.games_a_round > LONGEST_SWISS:
        raise InputError(
            f"A Swiss can be forecast with up to {LONGEST_SWISS} rounds of one game, not {event.rounds:,}."
        )
    absent = games["round"][(games["status"] == "absent") & (games["round"] < last_paired(games))].value_counts()
    for number, count in absent[absent > len(event.players) / 2].sort_index().head(1).items():
        raise InputError(
            f"Round {number} of {event.name} has no game for {count:,} of its {len(event.players):,} "
            f"{event.shape.side}s, so their scores are not known. Add its games, or their byes."
        )


class _RoundsToPair:
    """Pairs and plays the rounds for which some players have no game yet. A pairing may be of several games."""

    def __init__(self, event: Event, games: pd.DataFrame, so_far: Cards, waiting_seats: np.ndarray, odds: Odds) -> None:
        scoring, self.meetings, self.each = event.rules.scoring, event.shape.games_a_pairing, event.shape.games_a_round
        self.seeds, self.settled = starting_list(event), settled_slots(so_far, waiting_seats)
        self.first_colour, self.byes_a_pairing = event.as_read.seeding.white_first, _byes_a_pairing(event, games)
        (self.win, self.bye), (self.outcome, self.scores) = (
            scoring.units(scoring.win, scoring.allocated_bye),
            endings(scoring),
        )
        self.per_point = scoring.per_point

        self.unpaired = ~so_far.counted.reshape(len(event.players), -1, self.meetings).any(axis=2)  # (player, pairing)
        slots = np.flatnonzero(self.unpaired.any(axis=0).repeat(self.meetings))
        members, rounds = np.flatnonzero(self.unpaired.any(axis=1)), np.unique(slots // self.each + 1)
        self.pair_odds = PairOdds(event, odds, members.tolist(), len(waiting_seats), rounds.tolist())

    def play(self, cards: Cards, draws: np.ndarray, rng: np.random.Generator) -> list[PairedRound]:
        """Write the games and their results on the cards."""
        from halfpoint.tournament.formats.swiss.history import history_before  # numba is slow to load
        from halfpoint.tournament.formats.swiss.pairing import pair_players

        white_first = rng.random(len(draws)) < (0.5 if self.first_colour is None else self.first_colour)
        rounds: list[PairedRound] = []
        for pairing in np.flatnonzero(self.unpaired.any(axis=0)).tolist():
            listed, first = self.seeds[self.unpaired[self.seeds, pairing]], pairing * self.meetings
            pairs = pair_players(history_before(first, cards, self.seeds, self.settled), listed, white_first, self.win)
            cards.score[listed, first : first + self.byes_a_pairing] = self.bye  # which stays for whoever gets no game
            if pairs.size:
                rounds += self._play_games(cards, pairs, first, draws, rng)
        return rounds

    def _play_games(
        self, cards: Cards, pairs: np.ndarray, first: int, draws: np.ndarray, rng: np.random.Generator
    ) -> Iterator[PairedRound]:
        for slot in range(first, first + self.meetings):
            if slot > first:  # the return games, again in the order of White
                pairs = np.take_along_axis(pairs[::-1], pairs[1:].argsort(axis=1), axis=1)
            state = self._before(slot, cards, pairs) if self.pair_odds.reads_standings else None
            ways = self.pair_odds.roll(pairs[0], pairs[1], draws, slot // self.each + 1, rng, state)
            cards.write_games(slot, pairs, self.scores.take(ways, axis=1))
            yield slot // self.each + 1, pairs, ways

    def _before(self, slot: int, cards: Cards, pairs: np.ndarray) -> State:
        """The standings before the games of this slot."""
        units = cards.score[:, :slot].sum(axis=1) + (0 if cards.extra is None else cards.extra)
        points, last = units / self.per_point, np.zeros(units.shape)
        for score, played in zip(cards.score.swapaxes(0, 1)[:slot], cards.played.swapaxes(0, 1), strict=False):
            np.copyto(last, (score == self.win) / 2 - (score == self.scores[0, -1]) / 2, where=played)
        own = pairs, np.arange(units.shape[1])
        return as_state(points[own], points.max(axis=0), last[own], (cards.score.shape[1] - 1 - slot) // self.each)


def _plan(event: Event, odds: Odds) -> Plan:
    field, games = Field.of(event, swiss=True), top_boards_first(event)
    so_far, seats = deal(games, event.players, finished=True, rounds=event.rounds, each=event.shape.games_a_round)
    waiting, seats = games[games["waiting"]], seats[games["waiting"].to_numpy()]
    to_pair = _RoundsToPair(event, games, so_far, seats, odds)
    fast_chess = to_pair.pair_odds.fast_chess
    pending = pending_of(waiting, fast_chess)

    def play(draws: np.ndarray, rng: np.random.Generator, loops: Loops) -> Finish:
        cards, ways = so_far.in_lanes(len(draws)), pending.play(draws, rng, loops)
        cards.score.reshape(-1, len(draws))[seats.T] = pending.score.take(ways, axis=1)
        paired = to_pair.play(cards, draws, rng)
        cards = replace(cards, counted=np.ones_like(so_far.counted))
        place, playoff = rank(cards, fast_chess.with_lower_playoffs(field, draws, rng), fast_chess.decider(draws, rng))

        def simulated() -> list[Games]:
            later = (
                Games.of_round(number, pairs[0], pairs[1], to_pair.outcome.take(own)) for number, pairs, own in paired
            )
            return [Games.listed(pending.games, event.players, pending.outcome.take(ways)), *later]

        return Finish(cards.points, place, playoff, pending.next_round(ways), pending.weights(ways, draws), simulated)

    return Plan(
        pending,
        players=len(event.players),
        draws=fast_chess.odds.size,
        most_points=so_far.most_points(max(field.win, to_pair.bye)),
        width=4 * so_far.score.size,
        play=play,
        fixed_pairings=False,
    )


def settled_slots(so_far: Cards, waiting_seats: np.ndarray) -> int:
    """How many slots come before the first that has a game still to be paired or played."""
    is_open = ~so_far.counted[..., 0].all(axis=0)
    is_open[waiting_seats % len(is_open)] = True
    return int(np.append(is_open, True).argmax())


def _byes_a_pairing(event: Event, games: pd.DataFrame) -> int:
    """In a round of two games a bye scores twice, unless those so far have been listed once."""
    byes = games[(games["black"] == "") & ~games["white_away"]]
    listed_once = event.shape.games_a_round > 1 and len(byes) and not byes.duplicated(["round", "white"]).any()
    return 1 if listed_once else event.shape.games_a_pairing


def starting_list(event: Event) -> np.ndarray:
    """The players by their starting numbers, or else by rating, as FIDE numbers them."""
    if event.as_read.seeding.numbered:
        return np.arange(len(event.players))
    ratings = event.ratings.sort_index().sort_values(ascending=False, kind="stable")
    return pd.Index(event.players).get_indexer(ratings.index)


def top_boards_first(event: Event) -> pd.DataFrame:
    games = ledger(event, with_due=True)
    points = np.append(totals(games, event.players), 0)[numbered(games, event.players)]
    return games.iloc[np.lexsort((-points.sum(axis=1), -points.max(axis=1, initial=0)))]


def _race(event: Event) -> Race:
    """Exact once the last round is paired. Until then anyone may win or lose all their games, or return to them.

    A past round that lists nothing for a player may have been worth as much as a win.
    """
    games, scoring = _seated(event), event.rules.scoring
    unscored = games["white"][games["unscored"].eq(True)] if "unscored" in games else games["white"].head(0)
    unknown = _rounds_left(event, games) + unscored.value_counts().reindex(list(event.players), fill_value=0).to_numpy()
    if not unknown.any():
        return listed_race(event)
    most = max(scoring.units(scoring.win, scoring.allocated_bye))
    return Race(games, event.players, scoring, unknown * event.shape.games_a_round * most)


def _seated(event: Event) -> pd.DataFrame:
    """The ledger up to the last round that is paired, without that round's absences: the game may just be unlisted."""
    games, paired = ledger(event, with_due=True), last_paired(event.games)
    absent = event.games["status"][games.index] == "absent"
    return games[(games["round"] < paired) | ((games["round"] == paired) & ~absent)]


def _rounds_left(event: Event, seated: pd.DataFrame) -> np.ndarray:
    rounds_seated = seats_of(seated, shared=["round"]).groupby("name")["round"].nunique()
    return (event.rounds or 0) - rounds_seated.reindex(list(event.players), fill_value=0).to_numpy()


def _ranked(event: Event, table: pd.DataFrame) -> pd.DataFrame:
    """The tie-breaks need a slot for each round so far, played or not."""
    if not has_tie_rules(event):
        return table
    check_rounds(event.games, event.shape, event.name)
    games, rounds = ledger(event), max(event.reached, 1)
    limits.check_games(rounds * len(table), f"A Swiss of {len(table):,} players and {rounds:,} rounds")
    cards, _ = deal(games[games["round"] <= rounds], event.players, rounds=rounds, each=event.shape.games_a_round)
    is_over = not games["waiting"].any() and event.reached == event.rounds
    return with_ties_broken(event, table, cards, Field.of(event, swiss=True), is_over)


def _playoff(event: Event, pair: set[str]) -> Verdict | None:
    if _rounds_left(event, _seated(event)).any():
        return None
    cards, _ = deal(ledger(event), event.players, rounds=event.rounds, each=event.shape.games_a_round)
    return playoff_for_first(event, pair, cards, Field.of(event, swiss=True))


SWISS = on_points(
    _plan,
    _race,
    check=_check,
    playoff=_playoff,
    rank=_ranked,
    pairing_note="Rounds not yet paired are paired in each simulation, by an approximation of the Dutch system.",
)
