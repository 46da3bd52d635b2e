"""Move and stretch some priors until the misses are small, changing as few of the priors as will do.

It is least squares with a group lasso: each prior is charged for the length of its shifts, which leaves most at zero.
Those that barely moved are then put back, and the rest are set again without the charge.
"""

from collections.abc import Callable, Mapping

import numpy as np

from halfpoint.studies.elicit.adjustments import Adjustments

type Shifts = Mapping[str, np.ndarray]  # for each prior that is changed, how far each of its adjustments goes
type Misses = Callable[[Shifts], np.ndarray]  # in units of their tolerance

CHARGE, LIGHT_CHARGE = 0.3, 0.002  # for a shift of 1, in squared misses
BARELY = 0.25  # a shift so small is put back
LONGEST_STEP = 2  # of any shift at once
MOST_STEPS = 25
NUDGE, ROUGH_NUDGE = 0.03, 0.2  # in the differences that give slopes


def matched(adjustable: Mapping[str, Adjustments], misses: Misses, finer_misses: Misses) -> dict[str, np.ndarray]:
    """`finer_misses` takes more draws, and has the last word."""
    if abs(misses({})).max() < 0.5 or not adjustable:
        return {}
    shifts = _from_zero(adjustable, misses)
    if len(adjustable) > 1:
        # The prior that helps most at first can be a dead end, so the others get their chance without it.
        most_shifted = max(shifts, key=lambda name: np.linalg.norm(shifts[name]))
        other = _from_zero({name: each for name, each in adjustable.items() if name != most_shifted}, misses)
        shifts = min(shifts, other, key=lambda each: _cost(each, misses(each), CHARGE))
    needed = {name: shift for name, shift in shifts.items() if np.linalg.norm(shift) > BARELY}
    needed = needed or dict([max(shifts.items(), key=lambda pair: np.linalg.norm(pair[1]))])
    return _descend(adjustable, needed, finer_misses, LIGHT_CHARGE)


def _from_zero(adjustable: Mapping[str, Adjustments], misses: Misses) -> dict[str, np.ndarray]:
    return _descend(adjustable, {name: np.zeros(each.count) for name, each in adjustable.items()}, misses, CHARGE)


def _cost(shifts: Shifts, missed: np.ndarray, charge: float) -> float:
    return float(missed @ missed + charge * sum(np.linalg.norm(shift) for shift in shifts.values()))


def _descend(
    adjustable: Mapping[str, Adjustments], start: Shifts, misses: Misses, charge: float
) -> dict[str, np.ndarray]:
    """Levenberg and Marquardt's method, with the lasso as a ridge that is weighted afresh at each step."""
    sizes = [adjustable[name].count for name in start]
    nudges = np.repeat([NUDGE if adjustable[name].is_smooth else ROUGH_NUDGE for name in start], sizes)

    def as_shifts(x: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip(start, np.split(x, np.cumsum(sizes)[:-1]), strict=True))

    def lengths(x: np.ndarray) -> np.ndarray:
        return np.array([np.linalg.norm(shift) for shift in as_shifts(x).values()])

    def cost(x: np.ndarray, missed: np.ndarray) -> float:
        return _cost(as_shifts(x), missed, charge)

    x, damping = np.concatenate(list(start.values())), 1.0
    missed = misses(as_shifts(x))
    for iteration in range(MOST_STEPS):
        slopes = np.column_stack([(misses(as_shifts(x + nudge)) - missed) / nudge.sum() for nudge in np.diag(nudges)])
        ridge = np.repeat(charge / 2 / (lengths(x) + 0.5**iteration + 0.02), sizes)
        for _ in range(8):
            step = np.linalg.solve(slopes.T @ slopes + np.diag(ridge + damping), -slopes.T @ missed - ridge * x)
            trial = x + step / max(1, abs(step).max() / LONGEST_STEP)
            trial_missed = misses(as_shifts(trial))
            if (gain := cost(x, missed) - cost(trial, trial_missed)) > 0:
                break
            damping *= 6
        else:
            break
        x, missed, damping = trial, trial_missed, damping / 10
        if gain < 0.02 + 0.003 * cost(x, missed) and damping < 0.1:
            break
    return as_shifts(x)
