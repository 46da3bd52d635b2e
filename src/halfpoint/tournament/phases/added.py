"""Phases between the same players, whose points add up. A tie on the total goes to the whole event's play-off."""

from dataclasses import replace

import numpy as np

from halfpoint.data.event import Event, without_playoff
from halfpoint.data.formats import table as data_formats
from halfpoint.data.games import PHASE
from halfpoint.data.ledger import ledger
from halfpoint.system.errors import InputError
from halfpoint.tournament.formats.format import Format, on_points
from halfpoint.tournament.formats.table import FORMATS, format_of
from halfpoint.tournament.odds import Odds
from halfpoint.tournament.phases.odds import in_phase
from halfpoint.tournament.phases.parts import JoinedPending, Played, members_of, thinned_for_all
from halfpoint.tournament.ranking.certainty import Race
from halfpoint.tournament.ranking.field import Field
from halfpoint.tournament.simulation.fast_chess import FastChess
from halfpoint.tournament.simulation.loops import Loops
from halfpoint.tournament.simulation.plan import Plan
from halfpoint.tournament.simulation.tally import Finish


def _check(event: Event) -> None:
    for phase in event.phases:
        format_of(table := phase.groups[0]).check(table)
        if format_of(table).stages:
            raise InputError(
                f"{phase.name} is a knockout, whose points can't add up. Give the phase before it qualify."
            )


def _for_points(table: Event) -> tuple[Event, Format]:
    """Only its points matter, so it breaks no ties, and a match goes on after it is won."""
    plain = without_playoff(table.under(replace(table.rules, tiebreaks=())))
    is_paired = data_formats.format_of(table.shape).paired_by_results
    return plain, format_of(table) if is_paired else FORMATS["round-robin"]


def _plan(event: Event, odds: Odds) -> Plan:
    odds, phases, last = thinned_for_all(odds, event), event.phases, event.phases[-1]
    tables = [_for_points(phase.groups[0]) for phase in phases]
    plans = [own.plan(table, in_phase(odds, phase)) for phase, (table, own) in zip(phases, tables, strict=True)]
    members, worths = (
        [members_of(table, event) for table, _ in tables],
        [phase.worth(event.rules.scoring) for phase in phases],
    )
    pending = JoinedPending(plans, [phase.rounds_before for phase in phases])
    for_the_playoff = last.groups[0].under(replace(last.groups[0].rules, playoff=event.rules.playoff))
    fast_chess, field = FastChess.of(for_the_playoff, in_phase(odds, last)), Field.of(event)

    def play(draws: np.ndarray, rng: np.random.Generator, loops: Loops) -> Finish:
        points, played = np.zeros((len(event.players), len(draws)), np.int32), []
        for phase, plan, own, worth in zip(phases, plans, members, worths, strict=True):
            played.append(Played(finish := plan.play(draws, rng, loops), own, phase.rounds_before))
            points[own[:, 0]] += worth * finish.points.astype(np.int32)
        place = loops.arithmetic.refine(np.zeros(points.shape, np.int32), points)
        if (lower := fast_chess.with_lower_playoffs(field, draws, rng).lower_playoffs) is not None:
            place = loops.arithmetic.refine(place, np.broadcast_to(lower, place.shape).copy())
        leaders, needs_playoff = place == 0, np.zeros(len(draws), bool)
        if decide := fast_chess.decider(draws, rng):
            needs_playoff, present = leaders.sum(axis=0) > 1, members[-1][:, 0]
            leaders[present] = decide(leaders[present])
            place = loops.arithmetic.refine(place, leaders)
        next_round = pending.next_round_in(played)
        return Finish(
            points, place, needs_playoff, next_round, games=lambda: [one for each in played for one in each.games()]
        )

    return Plan(
        pending,
        players=len(event.players),
        draws=odds.size,
        most_points=sum(worth * plan.most_points for worth, plan in zip(worths, plans, strict=True)),
        width=sum(plan.width for plan in plans),
        play=play,
        fixed_pairings=all(plan.fixed_pairings for plan in plans),
    )


def _race(event: Event) -> Race:
    """Exact in the last phase. Until then anyone may win or lose all their games of the others."""
    last, unknown = event.phases[-1], np.zeros(len(event.players), int)
    for phase in event.phases:
        table, own = _for_points(phase.groups[0])
        assert own.race, "a knockout's points were refused"
        race = own.race(table)
        to_gain = race.unpaired if phase is last else race.bounds()[1] - race.points
        unknown[members_of(table, event)[:, 0]] += phase.worth(event.rules.scoring) * to_gain
    games = ledger(event, with_due=True)
    games = games[~games["waiting"] | (event.games[PHASE][games.index] == last.name)]
    race = Race(games, event.players, last.groups[0].rules.scoring, unknown)
    race.scores = race.scores * last.worth(event.rules.scoring)
    return race


def awaits_deciders(event: Event) -> bool:
    return any(format_of(table).awaits_deciders(table) for table in event.tables)


ADDED = on_points(
    _plan,
    _race,
    check=_check,
    awaits_deciders=awaits_deciders,
    pairing_note="Rounds not yet paired are paired in each simulation.",
)
