"""The likelihood of a model's shared numbers over many events, with each event's own integrated out.

An event has a draw level, and each of its players a form and a style: standard normal scores, times their scales.
Given the shared numbers these are found by Newton's method, and integrated out by Laplace's (Tierney and Kadane,
1986). That leaves a dozen numbers to search over, where a sampler would face fifty thousand.
"""

from collections.abc import Callable, Mapping
from functools import cache
from itertools import combinations_with_replacement
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
import pytensor
import pytensor.tensor as pt
from scipy import sparse
from scipy.optimize import minimize
from scipy.sparse.linalg import splu

import halfpoint as hp
from halfpoint.data.careers.estimates import SHARED
from halfpoint.data.games import SIDES, outcomes

type Numbers = Mapping[str, float]


@cache
def derivatives_of(name: str) -> Callable[..., list[np.ndarray]]:
    """From the model's own function: each game's log likelihood, with its slopes and curvatures in two sums.

    One is White's form less Black's, and the other the event's level with both styles.
    """
    shared, observed = {key: pt.dscalar(key) for key in SHARED}, pt.dmatrix("observed")
    white_elo, black_elo, form, habits = pt.dvectors("white_elo", "black_elo", "form", "habits")
    games = SimpleNamespace(
        white=0, black=1, white_elo=white_elo, black_elo=black_elo, white_unrated=0, black_unrated=0
    )
    weights = hp.models(name).log_weights(
        games, **shared, event=habits, form=[form, 0], style=[0, 0], unrated=[0, 0], unrated_draws=0
    )
    each = (observed * pt.special.log_softmax(pt.stack(weights, axis=1), axis=1)).sum(axis=1)
    by_form, by_habits = pt.grad(each.sum(), [form, habits])
    curvatures = [*pt.grad(by_form.sum(), [form, habits]), pt.grad(by_habits.sum(), habits)]
    inputs = [*shared.values(), white_elo, black_elo, observed, form, habits]
    return pytensor.function(inputs, [each, by_form, by_habits, *curvatures])


class Events:
    """`games` have an `event_id`, and each side's name, `elo`, `career`, `width`, `youth` and `ageing`."""

    def __init__(self, games: pd.DataFrame, model: str) -> None:
        self.games, self.derivatives, self.observed = games, derivatives_of(model), np.eye(3)[outcomes(games)]
        self.event, names = pd.factorize(games["event_id"])
        seat, seated = pd.factorize(pd.concat([games["event_id"].astype(str) + " " + games[side] for side in SIDES]))
        events, players = len(names), len(seated)
        self.seats = seat.reshape(2, -1)
        event_of_player = np.zeros(players, int)
        event_of_player[self.seats] = self.event
        self.event_of_score = np.concatenate([np.arange(events), event_of_player, event_of_player])
        self.first_form, self.first_style = events, events + players
        self.scores = np.zeros(len(self.event_of_score))  # the last mode, from which the next search starts

    def log_likelihoods(self, numbers: Numbers) -> np.ndarray:
        """Of each event."""
        (usual_form, to_form), (usual_habits, to_habits) = self._form(numbers), self._habits(numbers)
        fixed = [*(numbers[key] for key in SHARED), *(self._column(f"{side}_elo") for side in SIDES), self.observed]
        scores = self.scores.copy()
        for _ in range(50):
            each, by_form, by_habits, *curvatures = self.derivatives(
                *fixed, usual_form + to_form @ scores, usual_habits + to_habits @ scores
            )
            form_form, form_habits, habits_habits = (sparse.diags_array(-curvature) for curvature in curvatures)
            precision = sparse.eye_array(len(scores)) + to_form.T @ (form_form @ to_form + form_habits @ to_habits)
            precision += to_habits.T @ (form_habits @ to_form + habits_habits @ to_habits)
            factors = splu(precision.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
            step = factors.solve(to_form.T @ by_form + to_habits.T @ by_habits - scores)
            if abs(step).max() < 1e-5:
                break
            scores += step / max(1, abs(step).max())
        self.scores = scores
        log_pivots = np.log(abs(factors.U.diagonal()))[factors.perm_c]
        return np.bincount(self.event, each) - np.bincount(self.event_of_score, scores**2 + log_pivots) / 2

    def _form(self, numbers: Numbers) -> tuple[np.ndarray, Any]:
        """What is expected of White's less Black's, and the matrix that adds the scores to it."""
        by_age = (
            numbers["youth"] * self._column(f"{side}_youth") + numbers["ageing"] * self._column(f"{side}_ageing")
            for side in SIDES
        )
        width = np.where(self.games["wide"], numbers["wide_form"], numbers["form"])
        usual = numbers["form_carry"] * np.subtract(*by_age)
        return usual, self._matrix(self.first_form + self.seats, np.stack([width, -width]))

    def _habits(self, numbers: Numbers) -> tuple[np.ndarray, Any]:
        carry = numbers["style_carry"]
        usual = carry * sum(self._column(f"{side}_career") for side in SIDES) + numbers["drift"] * self._column(
            "years_on"
        )
        widths = [np.hypot(carry * self._column(f"{side}_width"), numbers["own_style"]) for side in SIDES]
        positions = np.vstack([self.event, self.first_style + self.seats])
        return usual, self._matrix(positions, np.stack([np.full(len(self.games), numbers["event"]), *widths]))

    def _matrix(self, positions: np.ndarray, values: np.ndarray) -> Any:
        rows = np.broadcast_to(np.arange(len(self.games)), positions.shape)
        return sparse.csr_array(
            (values.ravel(), (rows.ravel(), positions.ravel())), (len(self.games), len(self.scores))
        )

    def _column(self, name: str) -> np.ndarray:
        return self.games[name].to_numpy(float)


def most_likely(events: Events, start: Numbers, units: Numbers) -> pd.DataFrame:
    """The `mean` and `sd` of each number that has a unit, which is a change that matters. The others stay fixed.

    The events' own slopes give the curvature (Berndt, Hall, Hall and Hausman, 1974), so the errors allow for
    games of one event being alike.
    """
    names, unit = list(units), np.array(list(units.values()))

    def by_event(point: np.ndarray) -> np.ndarray:
        return events.log_likelihoods({**start, **dict(zip(names, point * unit, strict=True))})

    point = np.array([start[name] for name in names]) / unit
    here = by_event(point)
    for _ in range(40):
        slopes = np.stack([(by_event(point + 0.01 * nudge) - here) / 0.01 for nudge in np.eye(len(names))], axis=1)
        covariance = np.linalg.inv(slopes.T @ slopes + 0.1 * np.eye(len(names)))
        step = covariance @ slopes.sum(axis=0)
        if step @ slopes.sum(axis=0) < 0.05:  # a small fraction of a standard error is left
            break
        tried = [(by_event(point + share * step), share) for share in (0.25, 0.5, 1, 2)]
        best, share = max(tried, key=lambda each: each[0].sum())
        if best.sum() <= here.sum():
            break
        point, here = point + share * step, by_event(point + share * step)
    else:
        raise hp.InputError("The search for the most likely priors did not settle.")
    return pd.DataFrame({"mean": point * unit, "sd": np.sqrt(np.diag(covariance)) * unit}, names)


def quadratics(events: Events, numbers: Numbers, units: Numbers) -> tuple[np.ndarray, np.ndarray]:
    """The slopes and the information of each event's log likelihood, per unit of the numbers that have one."""
    names, unit = list(units), np.array(list(units.values()))
    usual, axes = np.array([numbers[name] for name in names]), np.eye(len(names))

    def at(shift: np.ndarray) -> np.ndarray:
        return events.log_likelihoods({**numbers, **dict(zip(names, usual + shift * unit, strict=True))})

    here, above, below = at(0 * unit), [at(axis) for axis in axes], [at(-axis) for axis in axes]
    slopes = (np.array(above) - below).T / 2
    information = np.empty((len(here), len(names), len(names)))
    for i, j in combinations_with_replacement(range(len(names)), 2):
        bend = above[i] + below[i] - 2 * here if i == j else at(axes[i] + axes[j]) - above[i] - above[j] + here
        information[:, i, j] = information[:, j, i] = -bend
    return slopes, information


def spread_between_events(events: Events, numbers: Numbers, units: Numbers) -> pd.Series:
    """How much each number that has a unit differs from one event to the next, as a standard deviation.

    Each event's log likelihood is taken to be quadratic in them, so normal differences integrate out exactly.
    """
    names, unit, axes = list(units), np.array(list(units.values())), np.eye(len(units))
    slopes, information = quadratics(events, numbers, units)

    def cost(spread: np.ndarray) -> float:
        precision, pull = axes + information * np.outer(spread, spread), (slopes * spread)[..., None]
        return float(np.linalg.slogdet(precision)[1].sum() - (pull * np.linalg.solve(precision, pull)).sum()) / 2

    return pd.Series(abs(minimize(cost, np.ones(len(names))).x) * unit, names)
