"""A goal's odds split more finely than a tally keeps them: by posterior draw, and by a whole round's results."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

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


class OddsByResults(NamedTuple):
    """A row for each combination of outcomes in some games, as digits in base 3 with the first game highest."""

    chance: np.ndarray
    variance: np.ndarray  # of that chance, as simulated
    joint: np.ndarray  # (combination, player): the chance of the combination together with the player's goal


def odds_by_results(plan: Plan, goal: Goal, games: Sequence[int], sims: int, seed: int) -> OddsByResults:
    """Simulate every combination of outcomes in some games of the next round.

    The games are played with even chances and each tournament is then weighted by the true ones, so the
    rarest combination gets as many tournaments as the commonest. That changes `plan` for good.
    """
    chances, count = 3 * plan.pending.make_even(plan.pending.next[list(games)]), 3 ** len(games)
    odds = OddsByResults(np.zeros(count), np.zeros(count), np.zeros((count, plan.players)))
    for draws, finish in _played(plan, goal, sims, seed):
        outcomes = finish.next_round[list(games)].astype(int)
        weight = chances[np.arange(len(games))[:, None], outcomes, draws].prod(axis=0) / sims
        weight *= 1 if finish.weights is None else finish.weights
        combination = 3 ** np.arange(len(games))[::-1] @ outcomes
        who, lane, share = who_reached(goal, finish)
        np.add.at(odds.chance, combination, weight)
        np.add.at(odds.variance, combination, weight**2)
        np.add.at(odds.joint, (combination[lane], who), weight[lane] * share)
    return odds


def _played(plan: Plan, goal: Goal, sims: int, seed: int) -> Iterator[tuple[np.ndarray, Finish]]:
    """Chunks of tournaments, each with its lanes' posterior draws."""
    plan = plan.keeping_games() if goal.reads_games else plan
    rng, lanes = np.random.Generator(np.random.SFC64(seed)), plan.lanes
    for first in range(0, sims, lanes):
        draws = np.arange(first, min(first + lanes, sims)) * plan.draws // sims
        yield draws, plan.play(draws, rng, NUMPY_LOOPS)
