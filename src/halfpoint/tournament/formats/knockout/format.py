"""A knockout's plan, and who is still in it. Players are ranked by how far they get."""

from collections.abc import Collection

import numpy as np

from halfpoint.data.event import Event
from halfpoint.data.formats.knockout.bracket import rounds_of
from halfpoint.data.formats.playoff import Verdict
from halfpoint.data.ledger import ledger
from halfpoint.system.errors import InputError
from halfpoint.tournament.formats.format import Format, Prospects, prospects_by_stages
from halfpoint.tournament.formats.knockout.duels import Duels, Tournaments
from halfpoint.tournament.formats.knockout.stages import matches_of, playoff_scores, ranked_by_exit, stages_of
from halfpoint.tournament.odds import Odds
from halfpoint.tournament.ranking.cards import totals
from halfpoint.tournament.ranking.places import by_points
from halfpoint.tournament.simulation.games import Games
from halfpoint.tournament.simulation.loops import Loops
from halfpoint.tournament.simulation.pair_odds import check_field
from halfpoint.tournament.simulation.plan import Plan
from halfpoint.tournament.simulation.tally import Finish


def _check(event: Event) -> None:
    check_field(event)
    if why := event.as_read.seeding.unsettled:
        raise InputError(f"{event.name}: {why}")
    unbeaten = set(event.players) - {match.loser for match in matches_of(event)}
    if len(unbeaten) > 1 and unbeaten <= set(event.as_read.withdrawals.named):
        raise InputError(f"Everyone left in {event.name} is named with --withdrawn, so nobody can win it.")


def _plan(event: Event, odds: Odds) -> Plan:
    matches, names = matches_of(event), event.as_read.seeding.bracket
    stages = rounds_of(names, event.rounds or 0)
    duels = Duels(event, matches, odds, stages)
    bracket = np.array([duels.number[name] for name in names])
    points_now = totals(ledger(event, with_due=True), event.players)
    third_place = len(event.players) > 3 and (event.rules.third_place or any(match.for_third for match in matches))

    def play(draws: np.ndarray, rng: np.random.Generator, loops: Loops) -> Finish:
        lanes, ways = np.arange(len(draws)), duels.pending.play(draws, rng, loops)
        points = np.repeat(points_now[:, None], len(draws), axis=1)
        tournaments = Tournaments(draws, ways, points, rng, duels.last_results(len(draws)))
        still_in = just_beaten = np.repeat(bracket[:, None], len(draws), axis=1)
        merit = np.zeros_like(points)  # two for each stage survived, and one for third place
        for stage in stages:
            if stage == stages[-1] and third_place:
                merit[duels.play(stage, just_beaten, tournaments).winners, lanes] += 1
            played = duels.play(stage, still_in, tournaments)
            still_in, just_beaten = played.winners, played.losers
            merit[still_in, lanes] += 2
        next_round, weights = duels.pending.next_round(ways), duels.pending.weights(ways, draws)

        def simulated() -> list[Games]:
            return [games for step in tournaments.games if (games := step()).outcome.size]

        return Finish(points, by_points(merit), played.needed_playoff[0], next_round, weights, simulated)

    games_to_the_title = sum(map(event.shape.games_in, stages))
    return Plan(
        duels.pending,
        players=len(event.players),
        draws=duels.pair_odds.fast_chess.odds.size,
        most_points=int(points_now.max()) + games_to_the_title * int(duels.scores.max()),
        width=(4 + event.shape.games_in(stages[0])) * len(bracket),
        play=play,
        fixed_pairings=False,
        on_points=False,
    )


def _prospects(event: Event, top: int, passed_over: Collection[str]) -> Prospects:
    return prospects_by_stages(stages_of(event), event, top, passed_over)


def _playoff(event: Event, pair: set[str]) -> Verdict | None:
    for match in matches_of(event):
        is_level = not match.lead(match.classical) and not match.pending_rows
        if set(match.players) == pair and is_level:
            return match.verdict(event.rules)
    return None


def _awaits_playoffs(event: Event) -> bool:
    return any(not (match.winner or match.pending_rows) for match in matches_of(event))


KNOCKOUT = Format(
    _plan,
    _prospects,
    check=_check,
    rank=ranked_by_exit,
    stages=stages_of,
    playoff_scores=playoff_scores,
    playoff=_playoff,
    awaits_deciders=_awaits_playoffs,
)
