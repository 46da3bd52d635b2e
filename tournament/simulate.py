"""Play the rest of an event many times, each under one draw from the posterior."""

import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise, takewhile

import numpy as np
import pandas as pd

from halfpoint.data import limits
from halfpoint.data.event import Event
from halfpoint.system.errors import InputError, whole_number
from halfpoint.system.progress import progress
from halfpoint.system.threads import threads
from halfpoint.tournament.forecast import Forecast
from halfpoint.tournament.formats.knockout.format import KNOCKOUT
from halfpoint.tournament.formats.match import MATCH
from halfpoint.tournament.formats.round_robin import ROUND_ROBIN
from halfpoint.tournament.formats.swiss.format import SWISS
from halfpoint.tournament.odds import Odds
from halfpoint.tournament.simulation import loops as engine
from halfpoint.tournament.simulation.plan import BATCHES, Format, Plan
from halfpoint.tournament.simulation.tally import Tally
from halfpoint.tournament.summary import means_table, summarise

SIMS = 100_000
_HELD = 2**20  # numbers in one chunk of tournaments

FORMATS: Mapping[str, Format] = {
    "round-robin": ROUND_ROBIN,
    "double-round-robin": ROUND_ROBIN,
    "match": MATCH,
    "swiss": SWISS,
    "knockout": KNOCKOUT,
}


def format_of(event: Event) -> Format:
    return FORMATS[str(event.format)]


def check_playable(event: Event, sims: int) -> None:
    """Refuse what can't be simulated, before any time goes into fitting."""
    whole_number("sims", sims, 1, 10**10)
    if event._shape.teams:
        raise InputError(f"{event.name} is a team event. halfpoint forecasts only events between individuals.")
    if event.format is None:
        raise InputError(
            f"The games of {event.name} ({len(event.players):,} players) don't settle what kind of event it is. "
            f"Say which with --format ({', '.join(FORMATS)}), or with --rules that set one."
        )
    for first, second in event._doubles[:1]:
        raise InputError(
            f"'{first}' and '{second}' look like one player spelt two ways: they never met or played in the same "
            f"round. If so, add --alias '{second}={first}'. If not, give their FIDE ids or list their game."
        )
    if (pending := event.counts["pending"]) > limits.MOST_PENDING:
        raise InputError(
            f"{event.name} has {pending:,} games to come, past a forecast's limit of {limits.MOST_PENDING:,}."
        )
    format_of(event).check(event)


def simulate(event: Event, odds: Odds, sims: int = SIMS, seed: int = 0) -> Forecast:
    check_playable(event, sims)
    plan = format_of(event).plan(event, odds)
    total, errors = run_plan(plan, len(event.players), sims, whole_number("seed", seed, 0, 2**63 - 1))
    return summarise(event, plan, format_of(event).prospects(event), total, errors, odds)


def headline(event: Event, odds: Odds, sims: int, seed: int) -> pd.DataFrame:
    """Just the expected points and the chances of first place, as `simulate` would give them."""
    if event.rules.playoff_first and any(stage.decisive for stage in event.rules.playoff):
        event = event._under(replace(event.rules, tiebreaks=()))  # they could only order the lower places
    table = means_table(event, *run_plan(format_of(event).plan(event, odds), len(event.players), sims, seed))
    return table.sort_values("p_win", ascending=False, kind="stable")


def lanes_for(plan: Plan) -> int:
    """How many tournaments to play at once."""
    return max(_HELD // plan.width, 16)


def run_plan(plan: Plan, players: int, sims: int, seed: int, batches: int = BATCHES) -> tuple[Tally, pd.DataFrame]:
    """The counts, and the Monte Carlo error of their means.

    Tournaments take the posterior draws in order, and are tallied in batches. A batch has its own run of
    draws and its own dice, so the spread between batches measures the sampler's error and the dice's together.
    """
    batches, lanes, done = min(batches, sims), lanes_for(plan), [0] * batches
    compiled = (
        plan.kernels
        and players <= engine.MOST_PLAYERS
        and plan.most_points <= engine.MOST_POINTS
        and sims * plan.width >= engine.WORTHWHILE
    )
    stopped = threading.Event()

    def run_batch(batch: int) -> Tally:
        rng = np.random.Generator(np.random.SFC64([seed, batch]))
        start, stop = batch * sims // batches, (batch + 1) * sims // batches
        with engine.using_kernels(compiled):
            tally = Tally(players, plan)
            for first in takewhile(lambda _: not stopped.is_set(), range(start, stop, lanes)):
                tally.add(plan.play(_draws(first, min(first + lanes, stop), plan.draws, sims), rng))
                done[batch] = tally.sims
                advance(sum(done))
            tally.close()
        return tally

    total, means = Tally(players, plan), []
    workers = (
        threads() if compiled or plan.width > 1000 else 1
    )  # short NumPy calls would only queue for the interpreter
    with progress("Simulating", sims) as advance, ThreadPoolExecutor(workers) as pool:
        try:
            # Batches are merged in order, so the counts are the same on any number of threads.
            for tally in (pool.map if workers > 1 else map)(run_batch, range(batches)):
                total.merge(tally)
                means.append(tally.means())
        finally:
            stopped.set()
    spread = {name: np.std([mean[name] for mean in means], axis=0) for name in means[0]}
    return total, pd.DataFrame(spread) / np.sqrt(max(batches - 1, 1))


def _draws(first: int, stop: int, draws: int, sims: int) -> np.ndarray:
    """Tournament t takes draw t * draws // sims. This finds those without a division for each."""
    used = range(first * draws // sims, (stop - 1) * draws // sims + 1)
    starts = [first, *(-(-draw * sims // draws) for draw in used[1:]), stop]
    return np.repeat(used, [end - start for start, end in pairwise(starts)])
