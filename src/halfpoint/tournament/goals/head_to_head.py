"""Each player's chance against each other one, should they meet in a knockout, from simulated tournaments.

Those in which two players meet favour the posterior draws that brought both so far. So these chances, carried up the
bracket, allow for what each win says of a player's form.
"""

from collections.abc import Sequence

import numpy as np

from halfpoint.tournament.goals.goal import Goal
from halfpoint.tournament.simulation.plan import FEW_BATCHES, Plan
from halfpoint.tournament.simulation.run import run_plan
from halfpoint.tournament.simulation.tally import Finish

WORTH_OF_STRENGTHS = 100  # in meetings. A pair that seldom meets leans on how each does against the others
_STEPS = 200


def head_to_head(plan: Plan, title: Goal, bracket: Sequence[int], sims: int, seed: int) -> np.ndarray:
    """An array (player, opponent). `bracket` has positions in the roster, from top to bottom, with -1 for a bye."""
    wins: dict[int, np.ndarray] = {}

    def watch(finish: Finish, batch: int, first: int) -> None:
        wins[batch] = wins.get(batch, 0) + _wins_in(finish.place, bracket)

    run_plan(plan, [title], sims, seed, FEW_BATCHES, watch)
    won = np.sum(list(wins.values()), axis=0)
    met = won + won.T
    by_strength = _bradley_terry(np.where(met < sims, won, 0))  # a match that is listed may be half played
    worth = np.where(met < sims, WORTH_OF_STRENGTHS, 0)
    return (won + worth * by_strength) / (met + worth)


def _wins_in(place: np.ndarray, bracket: Sequence[int]) -> np.ndarray:
    """Of two who meet, the winner ends in the better place."""
    players, lanes = len(place), np.arange(place.shape[1])
    place = np.vstack([place, np.full_like(place[:1], players)])  # a bye's
    wins = np.zeros((players + 1, players + 1), np.int32)

    def play(entrants: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        upper, lower = entrants[::2], entrants[1::2]
        lead = place[lower, lanes].astype(int) - place[upper, lanes]
        winners, losers = np.where(lead >= 0, [upper, lower], [lower, upper])
        is_played = (lead != 0) & (losers >= 0)
        np.add.at(wins, (winners[is_played], losers[is_played]), 1)
        return winners, losers

    still_in = np.array(bracket)[:, None].repeat(len(lanes), axis=1)
    while len(still_in) > 1:
        still_in, beaten = play(still_in)
        if len(beaten) == 2:
            play(beaten)  # for third place. Where there is no such match, they end level
    return wins[:-1, :-1]


def _bradley_terry(won: np.ndarray) -> np.ndarray:
    """By Zermelo's iteration. Each player is also given a win and a loss against an average one."""
    met, strength = won + won.T, np.ones(len(won))
    for _ in range(_STEPS):
        strength = (won.sum(axis=1) + 1) / ((met / np.add.outer(strength, strength)).sum(axis=1) + 2 / (strength + 1))
    return strength[:, None] / np.add.outer(strength, strength)
