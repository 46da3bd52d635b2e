"""Carry out a plan many times, each under one draw from the posterior."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from halfpoint.system.progress import progress
from halfpoint.system.threads import threads
from halfpoint.tournament.simulation.loops import NUMPY_LOOPS, Loops
from halfpoint.tournament.simulation.plan import BATCHES, Plan
from halfpoint.tournament.simulation.tally import Finish, Tally, TallyShape

if TYPE_CHECKING:
    from halfpoint.tournament.goals.goal import Goal

# Is shown each chunk of tournaments, with its batch and the number of its first. It may be called on several threads.
type Watch = Callable[[Finish, int, int], None]

WORTH_NUMBA = 10**8  # numbers in a whole run; under that NumPy is done before the kernels have loaded
KERNEL_PLAYERS, KERNEL_POINTS = 16, 600  # at most, so that a place and a tie-break fit in one 32-bit number


def loops_for(plan: Plan, sims: int) -> Loops:
    fits = plan.fixed_pairings and plan.players <= KERNEL_PLAYERS and plan.most_points <= KERNEL_POINTS
    if not fits or sims * plan.width < WORTH_NUMBA:
        return NUMPY_LOOPS
    from halfpoint.tournament.simulation.numba_loops import NUMBA_LOOPS

    return NUMBA_LOOPS


def run_plan(
    plan: Plan, goals: Sequence["Goal"], sims: int, seed: int, batches: int = BATCHES, watch: Watch | None = None
) -> tuple[Tally, pd.DataFrame]:
    """The counts, and the Monte Carlo error of their means.

    Tournaments take the posterior draws in order, and are tallied in batches. A batch has its own run of
    draws and its own dice, so the spread between batches measures the sampler's error and the dice's together.
    """
    plan = plan.keeping_games() if any(goal.reads_games for goal in goals) else plan
    batches, loops = min(batches, plan.batches, sims), loops_for(plan, sims)
    shape = TallyShape(plan.players, plan.most_points + 1, len(plan.pending.next), plan.on_points, goals)
    done, stopped = [0] * batches, threading.Event()

    def run_batch(batch: int) -> Tally:
        rng, scorer = np.random.Generator(np.random.SFC64([seed, batch])), loops.scorer(shape)
        start, end = batch * sims // batches, (batch + 1) * sims // batches
        for first in range(start, end, plan.lanes):
            if stopped.is_set():
                break
            stop = min(first + plan.lanes, end)
            scorer.add(finish := plan.play(_draws(first, stop, plan.draws, sims), rng, loops).counting_alike(rng))
            if watch:
                watch(finish, batch, first)
            done[batch] = stop - start
            advance(sum(done))
        return scorer.tally()

    short_calls = loops is NUMPY_LOOPS and plan.width <= 1000  # on threads they would only queue for the interpreter
    workers = 1 if short_calls else threads()
    total, means = Tally.empty(shape), []
    with progress("Simulating", sims) as advance, ThreadPoolExecutor(workers) as pool:
        try:
            # Batches are added in order, so the counts are the same on any number of threads.
            for tally in (pool.map if workers > 1 else map)(run_batch, range(batches)):
                total += tally
                means.append(tally.means(goals))
        finally:
            stopped.set()
    spread = {name: np.std([mean[name] for mean in means], axis=0) for name in means[0]}
    return total, pd.DataFrame(spread) / np.sqrt(max(batches - 1, 1))


def _draws(first: int, stop: int, draws: int, sims: int) -> np.ndarray:
    """Tournament t takes draw t * draws // sims. This finds those without a division for each."""
    used = range(first * draws // sims, (stop - 1) * draws // sims + 1)
    starts = [first, *(-(-draw * sims // draws) for draw in used[1:]), stop]
    return np.repeat(used, [end - start for start, end in pairwise(starts)])
