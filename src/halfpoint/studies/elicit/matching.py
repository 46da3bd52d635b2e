"""Turn some priors' dials until the misses are small, changing as few of the priors as will do.

It is least squares with a group lasso: each prior is charged for the length of its turns, which leaves most at zero.
Those that barely moved are then put back, and the rest are set again without the charge.
"""

from collections.abc import Callable, Mapping

import numpy as np

from halfpoint.studies.elicit.adjustments import Dials

type Turns = Mapping[str, np.ndarray]  # for each prior that is changed, how far each of its dials is turned
type Misses = Callable[[Turns], np.ndarray]  # in units of their tolerance

CHARGE, LIGHT_CHARGE = 0.3, 0.002  # for a whole turn, in squared misses
SECOND_TRY = 0.3  # squared misses
BARELY = 0.25  # of a turn
LONGEST_STEP = 2  # turns, of any dial at once
MOST_STEPS = 25
NUDGE, ROUGH_NUDGE = 0.03, 0.2  # of a turn, in the differences that give slopes


def matched(dials: Mapping[str, Dials], misses: Misses, finer_misses: Misses) -> dict[str, np.ndarray]:
    """`finer_misses` takes more draws, and has the last word."""
    if abs(misses({})).max() < 0.5 or not dials:
        return {}
    turns = _from_zero(dials, misses)
    if len(dials) > 1 and (missed := misses(turns)) @ missed > SECOND_TRY:
        # The prior that helps most at first can be a dead end, so the others get their chance without it.
        most_turned = max(turns, key=lambda name: np.linalg.norm(turns[name]))
        other = _from_zero({name: each for name, each in dials.items() if name != most_turned}, misses)
        turns = min(turns, other, key=lambda each: _cost(each, misses(each), CHARGE))
    needed = {name: turn for name, turn in turns.items() if np.linalg.norm(turn) > BARELY}
    needed = needed or dict([max(turns.items(), key=lambda pair: np.linalg.norm(pair[1]))])
    return _descend(dials, needed, finer_misses, LIGHT_CHARGE)


def _from_zero(dials: Mapping[str, Dials], misses: Misses) -> dict[str, np.ndarray]:
    return _descend(dials, {name: np.zeros(each.count) for name, each in dials.items()}, misses, CHARGE)


def _cost(turns: Turns, missed: np.ndarray, charge: float) -> float:
    return float(missed @ missed + charge * sum(np.linalg.norm(turn) for turn in turns.values()))


def _descend(dials: Mapping[str, Dials], start: Turns, misses: Misses, charge: float) -> dict[str, np.ndarray]:
    """Levenberg and Marquardt's method, with the lasso as a ridge that is weighted afresh at each step."""
    sizes = [dials[name].count for name in start]
    nudges = np.repeat([NUDGE if dials[name].is_smooth else ROUGH_NUDGE for name in start], sizes)

    def as_turns(x: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip(start, np.split(x, np.cumsum(sizes)[:-1]), strict=True))

    def lengths(x: np.ndarray) -> np.ndarray:
        return np.array([np.linalg.norm(turn) for turn in as_turns(x).values()])

    def cost(x: np.ndarray, missed: np.ndarray) -> float:
        return _cost(as_turns(x), missed, charge)

    x, damping = np.concatenate(list(start.values())), 1.0
    missed = misses(as_turns(x))
    for turn in range(MOST_STEPS):
        slopes = np.column_stack([(misses(as_turns(x + nudge)) - missed) / nudge.sum() for nudge in np.diag(nudges)])
        ridge = np.repeat(charge / 2 / (lengths(x) + 0.5**turn + 0.02), sizes)
        for _ in range(8):
            step = np.linalg.solve(slopes.T @ slopes + np.diag(ridge + damping), -slopes.T @ missed - ridge * x)
            trial = x + step / max(1, abs(step).max() / LONGEST_STEP)
            trial_missed = misses(as_turns(trial))
            if (gain := cost(x, missed) - cost(trial, trial_missed)) > 0:
                break
            damping *= 6
        else:
            break
        x, missed, damping = trial, trial_missed, damping / 10
        if gain < 0.02 + 0.003 * cost(x, missed) and damping < 0.1:
            break
    return as_turns(x)
