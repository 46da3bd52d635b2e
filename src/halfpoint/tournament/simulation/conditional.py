"""Title odds split more finely than a tally keeps them: by posterior draw, and by a whole round's results."""

from collections.abc import Iterator, Sequence

import numpy as np

from halfpoint.tournament.ranking.places import among_level
from halfpoint.tournament.simulation.loops import NUMPY_LOOPS
from halfpoint.tournament.simulation.plan import Plan
from halfpoint.tournament.simulation.tally import shares_of


def titles_by_draw(plan: Plan, sims: int, seed: int) -> np.ndarray:
    """Each player's chance of the title under each draw: (draw, player)."""
    titles = np.zeros((plan.draws, plan.players))
    for draws, lane, who, share, _ in _titles(plan, max(sims // plan.draws, 1) * plan.draws, seed, 1):
        np.add.at(titles, (draws[lane], who), share)
    return titles / titles.sum(axis=1, keepdims=True)


def titles_by_results(
    plan: Plan, games: Sequence[int], sims: int, seed: int, top: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """For every combination of outcomes in some games of the next round, as digits in base 3 with the first game
    highest: the chance of it together with each player's place in the `top`, and the variance of the total.

    The games are played with even chances and each tournament is then weighted by the true ones, so the
    rarest combination gets as many tournaments as the commonest. That changes `plan` for good.
    """
    chances = 3 * plan.pending.make_even(plan.pending.next[list(games)])
    joint, variance = np.zeros((3 ** len(games), plan.players)), np.zeros(3 ** len(games))
    for draws, lane, who, share, next_round in _titles(plan, sims, seed, top):
        outcomes = next_round[list(games)].astype(int)
        weight = chances[np.arange(len(games))[:, None], outcomes, draws].prod(axis=0) / sims
        combination = 3 ** np.arange(len(games))[::-1] @ outcomes
        np.add.at(joint, (combination[lane], who), weight[lane] * share)
        np.add.at(variance, combination, weight**2)
    return joint, variance


def _titles(plan: Plan, sims: int, seed: int, top: int) -> Iterator[tuple[np.ndarray, ...]]:
    rng, lanes = np.random.Generator(np.random.SFC64(seed)), plan.lanes
    for first in range(0, sims, lanes):
        draws = np.arange(first, min(first + lanes, sims)) * plan.draws // sims
        finish = plan.play(draws, rng, NUMPY_LOOPS)
        who, lane, share = shares_of(top, finish.place, among_level(finish.place))
        yield draws, lane, who, share, finish.next_round
