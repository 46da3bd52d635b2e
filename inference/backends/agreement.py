"""Hold our translation of a model to PyTensor's own evaluation of it, and machine code to that translation.

Each check returns what differed, or "" if nothing did. An error that PyTensor itself raises is the model's.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from halfpoint.inference.backends.whitened import LogDensity
from halfpoint.inference.density import Density, Program, Routine, blaming, games_data
from halfpoint.models.building.bound_model import BoundModel
from halfpoint.system.errors import InputError

type Columns = Mapping[str, np.ndarray]

RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-6, 1e-9  # a graph may hold float32, which keeps seven digits
MOST_ALONE = 24  # games that are each predicted by themselves
FEW_DRAWS = 3


@dataclass(frozen=True, eq=False)
class Case:
    """Some games, and a few values of the variables that predictions read, which the last axis of each counts."""

    settings: Mapping[str, Any]
    columns: Columns
    games: int
    values: Sequence[np.ndarray]

    def log_chances(self, routine: Routine) -> np.ndarray:
        """An array (game, outcome, draw)."""
        data, values = {**self.settings, **games_data(self.columns, self.games)}, self.values
        with np.errstate(all="ignore"):
            (log_chances,) = routine.bind(data, values)(*values)
        return np.broadcast_to(log_chances, (*log_chances.shape[:2], values[0].shape[-1] if values else 1))


def near_the_prior(density: Density) -> np.ndarray:
    """Draws from about the prior. Wide priors make most games all but certain, so some are pulled inwards."""
    centre, width = density.guess
    spreads = np.array([1, 1, 0.3, 0.03])
    return centre[:, None] + width[:, None] * spreads * np.random.default_rng(0).normal(size=(density.size, 4))


def evenly_spaced(count: int, most: int) -> np.ndarray:
    """Which of so many draws or games to check: the first, the last, and some between."""
    return np.unique(np.linspace(0, count - 1, most).astype(int))


def few_draws(values: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Of each array, whose last axis counts them."""
    chosen = evenly_spaced(values[0].shape[-1], FEW_DRAWS)
    return [value[..., chosen] for value in values]


def on_made_up_games(bound: BoundModel, program: Program, as_written: Program) -> str:
    design = bound.design.padded()
    density = Density(replace(bound, design=design), program, *design.made_up_games(bound.structure.needs))
    return on_fitted_games(density, as_written, near_the_prior(density), from_prior=True)


def on_fitted_games(density: Density, as_written: Program, points: np.ndarray, from_prior: bool) -> str:
    """Compare the parameters, the chances, the log density and its gradient at some points (coordinate, point)."""
    bound, reference = density.bound, density.under(as_written)
    with blaming(bound.model.name):
        parameters = reference.constrain(points)
        values = [parameters[name] for name in bound.structure.inputs]
        case = Case(bound.settings, density.columns, density.games, values)
        log_chances = case.log_chances(as_written.log_chances)
        logp, gradient = reference.at_each(points)
    check_games_stand_alone(bound.model.name, as_written.log_chances, case, log_chances)

    # A chance that comes from a subtraction has lost digits, the more the smaller it is, and no two routes lose the
    # same ones. Far out in a prior, PyTensor may also overflow where PyMC's rewrites, and so ours, would not.
    observed = log_chances[np.arange(density.games), density.observed]
    with np.errstate(all="ignore"):
        tolerance = RELATIVE_TOLERANCE + 1e-14 / np.exp(observed.min(axis=0, initial=0))
    comparable = tolerance < 1e-2 if from_prior else np.ones(points.shape[1], bool)
    tolerance = np.fmin(tolerance, 1e-2)

    def same_logp(ours: np.ndarray) -> bool:
        return bool((np.isclose(ours, logp, tolerance, tolerance) | ~comparable).all())

    def same_gradient(ours: np.ndarray) -> bool:
        noise = tolerance * (1 + 1e-3 * abs(gradient).max(axis=0, initial=0))  # sums whose terms cancel
        return bool((np.isclose(ours, gradient, tolerance, noise) | ~np.isfinite(gradient + logp) | ~comparable).all())

    def same_parameters() -> bool:
        return all(_close(value, parameters[name]) for name, value in density.constrain(points).items())

    def same_at_each() -> bool:
        one_at_a_time = density.at_each(points)
        return same_logp(one_at_a_time[0]) and same_gradient(one_at_a_time[1])

    def same_chances() -> bool:
        ours = case.log_chances(density.program.log_chances)
        return _close(np.exp(ours[..., comparable]), np.exp(log_chances[..., comparable]))

    program = density.program
    checks = {
        "parameters": (program.constrain, same_parameters),
        "chances": (program.log_chances, same_chances),
        "log density": (program.logp, lambda: same_logp(density.logp(points))),
        "gradient": (program.gradient, lambda: same_gradient(density.gradient(points)) and same_at_each()),
    }
    return _first_difference({what: check for what, (routine, check) in checks.items() if routine.is_source})


def on_predicted_games(model: str, program: Program, as_written: Program, case: Case) -> str:
    with blaming(model):
        expected = case.log_chances(as_written.log_chances)
    check_games_stand_alone(model, as_written.log_chances, case, expected)
    if not program.log_chances.is_source:
        return ""
    return _first_difference(
        {"chances": lambda: _close(np.exp(case.log_chances(program.log_chances)), np.exp(expected))}
    )


def on_log_prior(program: Program, as_written: Program, settings: Columns, values: Sequence[np.ndarray]) -> str:
    few = few_draws(values)

    def terms(each: Program) -> list[np.ndarray]:
        return each.log_prior.bind(settings, few)(*few)

    return _first_difference({"log prior": lambda: all(map(_close, terms(program), terms(as_written)))})


def on_machine_code(code: LogDensity, by_numpy: LogDensity, points: np.ndarray) -> str:
    """Compare the log density and its gradient at some points (point, coordinate)."""
    for point in points:
        ours, expected = np.append(*code(point)), np.append(*by_numpy(point))
        both_impossible = not np.isfinite(ours).all() and not np.isfinite(expected).all()
        if not (both_impossible or np.allclose(ours, expected, 1e-6, 1e-6)):
            return "its machine code differs from NumPy"
    return ""


def check_games_stand_alone(model: str, routine: Routine, case: Case, together: np.ndarray) -> None:
    """Refuse a model in which a game by itself gets other chances than it has among these games."""
    games, columns = len(together), case.columns
    if together.shape[1] != 3 or any(len(column) != games for column in columns.values()):
        raise InputError(f"{model} must return three log-weights for each game: White wins, draw, Black wins.")
    if games < 2:
        return
    extremes = [int(find(column)) for column in columns.values() for find in (np.argmin, np.argmax)]
    for game in {*extremes, *evenly_spaced(games, MOST_ALONE).tolist()}:
        own = replace(case, columns={name: column[game : game + 1] for name, column in columns.items()}, games=1)
        try:
            alone = _close(np.exp(own.log_chances(routine)), np.exp(together[game : game + 1]))
        except (AssertionError, IndexError, ValueError):
            alone = False
        if not alone:
            raise InputError(
                f"In {model} a game's chances depend on the other games beside it, so its predictions would be "
                "wrong. Scale each column by fixed constants or by hp.standardize, not by its own mean or extremes."
            )


def _close(ours: np.ndarray, expected: np.ndarray) -> bool:
    same_shape = ours.shape[:-1] == expected.shape[:-1]
    return same_shape and np.allclose(ours, expected, RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE, equal_nan=True)


def _first_difference(checks: Mapping[str, Callable[[], bool]]) -> str:
    for what, agrees in checks.items():
        try:
            with np.errstate(all="ignore"):
                same = agrees()
        except Exception:  # however a translation fails, PyTensor has just shown that there is an answer
            same = False
        if not same:
            return f"the quick form of its {what} differs from PyTensor's"
    return ""
