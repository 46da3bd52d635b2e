"""A goal's odds under each posterior draw, which is finer than a tally keeps them."""

from collections.abc import Iterator

import numpy as np

from halfpoint.tournament.goals.goal import Goal
from halfpoint.tournament.simulation.loops import NUMPY_LOOPS
from halfpoint.tournament.simulation.plan import Plan
from halfpoint.tournament.simulation.tally import Finish, who_reached


def odds_by_draw(plan: Plan, goal: Goal, sims: int, seed: int) -> np.ndarray:
    """Each player's chance of the goal under each draw: (draw, player)."""
    each = max(sims // plan.draws, 1)
    reached = np.zeros((plan.draws, plan.players))
    for draws, finish in _played(plan, goal, each * plan.draws, seed):
        who, lane, share = who_reached(goal, finish)
        np.add.at(reached, (draws[lane], who), share)
    return reached / each


def _played(plan: Plan, goal: Goal, sims: int, seed: int) -> Iterator[tuple[np.ndarray, Finish]]:
    """Chunks of tournaments, each with its lanes' posterior draws."""
    plan = plan.keeping_games() if goal.reads_games else plan
    rng, lanes = np.random.Generator(np.random.SFC64(seed)), plan.lanes
    for first in range(0, sims, lanes):
        draws = np.arange(first, min(first + lanes, sims)) * plan.draws // sims
        yield draws, plan.play(draws, rng, NUMPY_LOOPS)
