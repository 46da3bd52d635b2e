"""Transforms of a column that learn from the fitted games, and then treat any other games in the same way."""

from collections.abc import Callable
from numbers import Integral

import numpy as np

from halfpoint.models.building.declaration import Tensor, math, pm
from halfpoint.system.errors import InputError

DEGREE = 3
MOST_CURVES = 200


def standardize(column: Tensor) -> Tensor:
    """The column less its mean, over its standard deviation. Both are those of the fitted games."""
    column, (mean, sd) = _learnt("standardize", column, lambda values: np.array([values.mean(), values.std()]))
    return (column - mean) / sd


def spline(column: Tensor, df: int = 6) -> Tensor:
    """A cubic B-spline basis of the column, as an array (game, df). Multiply it by `df` weights, with `@`.

    The knots are at quantiles of the fitted games. Any such curve is 0 at their least value, so the model needs an
    intercept. Beyond their range it stays level.
    """
    if not isinstance(df, Integral) or not DEGREE <= df <= MOST_CURVES:
        raise InputError(f"a spline's df must be a whole number from {DEGREE} to {MOST_CURVES}, not {df!r}.")
    quantiles = np.pad(np.linspace(0, 1, df - DEGREE + 2), DEGREE, "edge")
    column, knots = _learnt("spline", column, lambda values: np.quantile(values, quantiles))

    # Cox and de Boor's recursion, from steps to cubics. A step is open on the right, so x stops short of the end.
    x = math.clip(column, knots[0], knots[-1] - 1e-9 * (knots[-1] - knots[0]))[:, None]
    basis = ((knots[:-1] <= x) & (x < knots[1:])).astype("float64")
    for degree in range(1, DEGREE + 1):
        span = knots[degree:] - knots[:-degree]
        rising = (x - knots[:-degree]) / math.where(span > 0, span, 1) * basis
        basis = rising[:, :-1] + (basis - rising)[:, 1:]
    return basis[:, 1:]


def _learnt(name: str, column: Tensor, summary: Callable[[np.ndarray], np.ndarray]) -> tuple[Tensor, Tensor]:
    """The column as numbers, and the summary of its fitted values."""
    learner = getattr(getattr(pm.Model.get_context(error_if_none=False), "root", None), "learner", None)
    if learner is None or getattr(column, "ndim", 0) != 1 or not hasattr(column, "owner"):
        raise InputError(f"hp.{name} is for use in a model's body, on a column such as games.rating_dif.")

    def checked_summary(values: np.ndarray, columns: str) -> np.ndarray:
        if not np.ptp(values) > 1e-12 * abs(values).max():
            raise InputError(
                f"hp.{name} can learn nothing from a constant column, and what it is given of {columns} is "
                f"{values[0]:g} in every game."
            )
        return summary(values)

    return column * np.float64(1), learner.as_data(column, checked_summary)
