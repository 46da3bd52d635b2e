"""A Swiss or a round-robin between teams. It is ranked and proved by its matches, and played board by board."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats.teams.as_ranked import bye_halves
from halfpoint.data.ledger import ledger
from halfpoint.system.errors import InputError, listing
from halfpoint.tournament.formats.format import Format
from halfpoint.tournament.formats.swiss.format import settled_slots, starting_list, top_boards_first
from halfpoint.tournament.formats.teams.by_board import BoardByBoard
from halfpoint.tournament.formats.teams.listed import Boards, PendingMatches, leads
from halfpoint.tournament.odds import Odds, thinned
from halfpoint.tournament.ranking.cards import Cards, deal, endings
from halfpoint.tournament.ranking.field import Field
from halfpoint.tournament.ranking.order import rank
from halfpoint.tournament.simulation.games import Games
from halfpoint.tournament.simulation.loops import Loops
from halfpoint.tournament.simulation.plan import Plan
from halfpoint.tournament.simulation.tally import Finish


def between_teams(of_matches: Format, is_swiss: bool) -> Format:
    """The format of a team event, from the one that its matches would have as games between players."""

    def check(event: Event) -> None:
        if event.rules.playoff:
            raise InputError(f"The {event.rules.name} rules have a play-off, which can't be forecast between teams.")
        if len(event.as_ranked.players) < 2:
            raise InputError(f"{event.name} needs two teams or more.")
        if without := [team for team, members in event.squads.items() if not members]:
            raise InputError(
                f"No players are known for {listing(without, 4)}, and a forecast needs them. Save the page of board "
                "pairings, which has them, or list the squads in an event file."
            )
        of_matches.check(event.as_ranked)

    return Format(
        plan=lambda event, odds: _plan(event, odds, is_swiss),
        prospects=lambda event, top, passed_over: of_matches.prospects(event.as_ranked, top, passed_over),
        check=check,
        rank=players_on_points,
        playoff=lambda event, pair: None,
        evidence=_evidence,
        pairing_note="Rounds not yet paired are paired in each simulation, by the Olympiad's rules.",
    )


def players_on_points(event: Event, table: pd.DataFrame) -> pd.DataFrame:
    """The tie-breaks are the teams'."""
    return table


def _evidence(event: Event, odds: Odds) -> np.ndarray:
    matches = event.as_ranked.games
    assumed = matches[matches["assumed"]]
    return Boards(event, odds).scores(assumed).log_likelihood if len(assumed) else np.zeros(odds.size)


class _RoundsToPair:
    """Pairs and plays the rounds of a Swiss for which some teams have no match yet."""

    def __init__(self, event: Event, so_far: Cards, waiting_seats: np.ndarray, boards: Boards) -> None:
        scoring, self.boards = event.as_ranked.rules.scoring, boards
        self.seeds, self.settled = starting_list(event.as_ranked), settled_slots(so_far, waiting_seats)
        self.unpaired, (_, self.scores) = ~so_far.counted[..., 0], endings(scoring)  # (team, round)
        self.bye = scoring.units(scoring.allocated_bye)[0], bye_halves(event.rules, len(boards.colours))

    def play(
        self, cards: Cards, white_first: np.ndarray, draws: np.ndarray, rng: np.random.Generator
    ) -> Iterator[Callable[[], Games]]:
        """Write the matches and their results on the cards, and yield a way to get each round's games."""
        assert cards.game_points is not None
        for slot in np.flatnonzero(self.unpaired.any(axis=0)).tolist():
            listed = self.seeds[self.unpaired[self.seeds, slot]]
            pairs = self._pair(cards, slot, listed, white_first)
            cards.score[listed, slot], cards.game_points[listed, slot] = self.bye  # for a team that gets no match
            if pairs.size:
                halves, games = self.boards.roll(pairs, draws, slot + 1, rng)
                cards.write_games(slot, pairs, self.scores.take(1 - np.sign(halves[0] - halves[1]), axis=1), halves)
                yield games

    def _pair(self, cards: Cards, slot: int, listed: np.ndarray, white_first: np.ndarray) -> np.ndarray:
        from halfpoint.tournament.formats.swiss.history import history_before  # numba is slow to load
        from halfpoint.tournament.formats.teams.pairing import pair_teams

        return pair_teams(history_before(slot, cards, self.seeds, self.settled), listed, white_first)


def _plan(event: Event, odds: Odds, is_swiss: bool) -> Plan:
    as_ranked = event.as_ranked
    matches = top_boards_first(as_ranked) if is_swiss else ledger(as_ranked, with_due=True)
    field, waiting = Field.of(as_ranked, swiss=is_swiss), matches["waiting"].to_numpy()
    so_far, seats = deal(matches, as_ranked.players, finished=True, rounds=as_ranked.rounds if is_swiss else None)
    odds = thinned(odds, int(waiting.sum()) * len(leads(len(event.shape.colours))) // 3)
    boards, seats = Boards(event, odds), seats[waiting]
    pending = PendingMatches(matches[waiting], boards, as_ranked)
    to_pair = _RoundsToPair(event, so_far, seats, boards) if is_swiss else None

    by_board = BoardByBoard(pending, boards)

    def play(draws: np.ndarray, rng: np.random.Generator, loops: Loops, keeps_games: bool = False) -> Finish:
        cards, ways = so_far.in_lanes(len(draws)), pending.play(draws, rng, loops)
        ways, listed = by_board.play(ways, draws, rng) if keeps_games else (ways, [])
        assert cards.game_points is not None
        cards.score.reshape(-1, len(draws))[seats.T] = pending.score.take(ways, axis=1)
        cards.game_points.reshape(-1, len(draws))[seats.T] = pending.game_points(ways)
        white_first = rng.random(len(draws)) < 0.5
        paired = list(to_pair.play(cards, white_first, draws, rng)) if to_pair else []
        if to_pair:
            cards = replace(cards, counted=np.ones_like(so_far.counted))
        else:
            cards = replace(cards, opponent=so_far.opponent)
        finish = Finish(cards.points, *rank(cards, field, None), pending.next_round(ways))
        return replace(finish, games=lambda: [*listed, *(games() for games in paired)]) if keeps_games else finish

    return Plan(
        pending,
        players=len(as_ranked.players),
        draws=odds.size,
        most_points=so_far.most_points(field.win),
        width=4 * so_far.score.size,
        play=play,
        fixed_pairings=False,
        play_by_game=partial(play, keeps_games=True),
    )
