"""A Swiss or a round-robin between teams. It is ranked and proved as its contest, and played board by board."""

from dataclasses import replace

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats.teams.as_ranked import bye_halves
from halfpoint.system.errors import InputError
from halfpoint.tournament.formats.format import Format
from halfpoint.tournament.formats.swiss.format import boards_of, starting_list, top_boards_first
from halfpoint.tournament.formats.teams.line_ups import NOBODY
from halfpoint.tournament.formats.teams.listed import Boards, PendingMatches, leads
from halfpoint.tournament.odds import Odds, thinned
from halfpoint.tournament.ranking.cards import Cards, deal, endings, ledger
from halfpoint.tournament.ranking.field import Field
from halfpoint.tournament.ranking.order import rank
from halfpoint.tournament.simulation.loops import Loops
from halfpoint.tournament.simulation.plan import Plan
from halfpoint.tournament.simulation.tally import Finish


def between_teams(of_matches: Format, is_swiss: bool) -> Format:
    """Given the format that the contest has."""

    def check(event: Event) -> None:
        if event.rules.playoff:
            raise InputError(f"The {event.rules.name} rules have a play-off, which can't be forecast between teams.")
        if len(event.as_ranked.players) < 2:
            raise InputError(f"{event.name} needs two teams or more.")
        of_matches.check(event.as_ranked)

    return Format(
        plan=lambda event, odds: _plan(event, odds, is_swiss),
        prospects=lambda event, top: of_matches.prospects(event.as_ranked, top),
        check=check,
        rank=players_on_points,
        playoff=lambda event, pair: None,
        evidence=_evidence,
        why_no_replay=of_matches.why_no_replay or "this page can't play out a team event by itself",
        pairing_note="Rounds not yet paired are paired in each simulation, by the Olympiad's rules.",
    )


def players_on_points(event: Event, table: pd.DataFrame) -> pd.DataFrame:
    """The tie-breaks are the teams'."""
    return table


def _evidence(event: Event, odds: Odds) -> np.ndarray:
    matches = event.as_ranked.games
    assumed = matches[matches["assumed"]]
    return Boards(event, odds).scores(assumed).log_likelihood if len(assumed) else np.zeros(odds.size)


def _plan(event: Event, odds: Odds, is_swiss: bool) -> Plan:
    as_ranked, count = event.as_ranked, len(event.shape.colours)
    matches = top_boards_first(as_ranked) if is_swiss else ledger(as_ranked, with_due=True)
    field, waiting = Field.of(as_ranked, swiss=is_swiss), matches["waiting"].to_numpy()
    so_far, seats = deal(matches, as_ranked.players, finished=True, rounds=as_ranked.rounds if is_swiss else None)
    odds = thinned(odds, int(waiting.sum()) * len(leads(count)) // 3)
    boards, seats = Boards(event, odds), seats[waiting]
    pending = PendingMatches(matches[waiting], boards, as_ranked)
    unpaired = ~so_far.counted[..., 0] & is_swiss  # (team, round)
    scores, seeds = endings(as_ranked.rules.scoring)[1], starting_list(as_ranked)
    bye = as_ranked.rules.scoring.units(as_ranked.rules.scoring.allocated_bye)[0], bye_halves(event.rules, count)

    def play_round(
        cards: Cards, slot: int, white_first: np.ndarray, draws: np.ndarray, rng: np.random.Generator
    ) -> None:
        """Pair the teams that have no match yet, and write their results on the cards."""
        from halfpoint.tournament.formats.teams.pairing import pair_teams  # numba is slow to load

        assert cards.game_points is not None
        free, lanes = unpaired[:, slot], np.arange(len(draws))
        opponent, has_black = pair_teams(cards, slot, seeds, free, white_first)
        match_points, game_points = (np.full(opponent.shape, points, np.int16) for points in bye)
        white, black = boards_of(opponent, has_black)
        if len(white):
            halves = _played_out(boards, white, black, draws, slot + 1, rng)
            game_points[white, lanes], game_points[black, lanes] = halves
            match_points[white, lanes], match_points[black, lanes] = scores[:, 1 - np.sign(halves[0] - halves[1])]
        written = (opponent, match_points, game_points, has_black, opponent >= 0)
        for card, values in zip(
            (cards.opponent, cards.score, cards.game_points, cards.black, cards.played), written, strict=True
        ):
            card[free, slot] = values[free]

    def play(draws: np.ndarray, rng: np.random.Generator, loops: Loops) -> Finish:
        cards, ways = so_far.in_lanes(len(draws)), pending.play(draws, rng, loops)
        assert cards.game_points is not None
        cards.score.reshape(-1, len(draws))[seats.T] = pending.score[:, ways]
        cards.game_points.reshape(-1, len(draws))[seats.T] = pending.game_points(ways)
        white_first = rng.random(len(draws)) < 0.5
        for slot in np.flatnonzero(unpaired.any(axis=0)).tolist():
            play_round(cards, slot, white_first, draws, rng)
        cards = (
            replace(cards, counted=np.ones_like(so_far.counted))
            if is_swiss
            else replace(cards, opponent=so_far.opponent)
        )
        return Finish(cards.points, *rank(cards, field, None), pending.next_round(ways))

    return Plan(
        pending,
        players=len(as_ranked.players),
        draws=odds.size,
        most_points=so_far.most_points(field.win),
        width=4 * so_far.score.size,
        play=play,
        fixed_pairings=False,
    )


def _played_out(
    boards: Boards, white: np.ndarray, black: np.ndarray, draws: np.ndarray, number: int, rng: np.random.Generator
) -> np.ndarray:
    """The half-points (side, match, lane) of the teams (match, lane) with White and with Black on the first board."""
    first, second = (boards.line_ups.draw(teams, rng).reshape(-1, len(draws)) for teams in (white, black))
    chances = boards.chances(first, second, np.tile(np.arange(len(boards.colours)), len(white)), draws, number)
    dice = rng.random(first.shape)
    lost = (dice >= chances[:, 0]).astype(np.int8) + (dice >= 1 - chances[:, 2])
    halves = np.array([2 - lost, lost]) * ((first != NOBODY) | (second != NOBODY))
    return halves.reshape(2, len(white), -1, len(draws)).sum(axis=2, dtype=np.int16)
