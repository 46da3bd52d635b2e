"""A knockout: mini-matches up a fixed bracket. Players are ranked by how far they get."""

import numpy as np

from halfpoint.data.event import Event
from halfpoint.data.formats.bracket import rounds_of
from halfpoint.system.errors import InputError
from halfpoint.tournament.formats.knockout.duels import Duels
from halfpoint.tournament.odds import Odds
from halfpoint.tournament.ranking.cards import ledger, totals
from halfpoint.tournament.ranking.certainty import CLINCHED, ELIMINATED, OPEN
from halfpoint.tournament.ranking.places import by_points
from halfpoint.tournament.simulation.pair_odds import Roll, check_field
from halfpoint.tournament.simulation.plan import Finish, Format, Plan, Prospects


def _check(event: Event) -> None:
    check_field(event)
    if event._seeding.unsettled:
        raise InputError(f"{event.name}: {event._seeding.unsettled}")
    left = set(event.players) - {match.loser for match in event._mini_matches}
    if len(left) > 1 and left <= set(event._withdrawals.named):
        raise InputError(f"Everyone left in {event.name} is named with --withdrawn, so nobody can win it.")


def knockout(event: Event, odds: Odds) -> Plan:
    duels, matches = Duels(event, odds), event._mini_matches
    bracket, now = np.array([duels.number[name] for name in event._seeding.bracket]), ledger(event, with_due=True)
    final, points_now = event.rounds or 0, totals(now, event.players)
    stages = rounds_of(event._seeding.bracket, final)
    third_place = len(event.players) > 3 and (event.rules.third_place or any(match.for_third for match in matches))

    def play(draws: np.ndarray, rng: np.random.Generator, roll: Roll) -> Finish:
        ways, lanes = duels.pending.play(draws, rng), np.arange(len(draws))
        points = np.repeat(points_now[:, None], len(draws), axis=1)
        alive = losers = np.repeat(bracket[:, None], len(draws), axis=1)
        merit = np.zeros_like(points)  # two for each stage survived, and one for third place
        for stage in stages:
            if stage == final and third_place:
                merit[duels.play(stage, losers, draws, ways, points, rng, roll)[0], lanes] += 1
            alive, losers, playoff = duels.play(stage, alive, draws, ways, points, rng, roll)
            merit[alive, lanes] += 2
        return Finish(points, by_points(merit), playoff[0], duels.pending.next_round(ways))

    return Plan(
        duels.pending,
        duels.pairs.speed.odds.size,
        int(points_now.max()) + sum(map(event._shape.games_in, stages)) * int(duels.scores.max()),
        (4 + event._shape.games_in(stages[0])) * len(bracket),
        duels.pairs.playing(play),
        kernels=False,
        on_points=False,
    )


def _prospects(event: Event) -> Prospects:
    out = {match.loser for match in event._mini_matches if match.loser}
    if len(out) < len(event.players) - 1:
        out |= {*event._withdrawals.named}
    still_in = OPEN if len(out) < len(event.players) - 1 else CLINCHED
    return [ELIMINATED if name in out else still_in for name in event.players], {}


KNOCKOUT = Format(knockout, _prospects, _check)
