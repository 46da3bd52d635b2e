"""How the priors of classical chess move with an event's year, and with its kind in the catalogue.

    an event's numbers = the year's + whole + known + the kind's + its own

The years are a random walk. `whole` is for events of which the archive has every game: those are more decisive than
the parts of events that came with players' careers, and a forecast is always of a whole one. `known` is common to the
catalogue's events, so each kind is shrunk towards the others. Every term is normal, and each event's log likelihood is
taken to be quadratic, so the posterior is one linear system. score_shifts.py validates it.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from archive import events_in
from marginal import Events, quadratics

from halfpoint.data.careers.estimates import SHARED, SHIFTED, Estimates, Shifts
from halfpoint.data.speeds import CLASSICAL

# The terms' standard deviations beforehand, for slope, white_edge, draws, level, mismatch and style_carry.
FREE = np.array([1, 100, 1, 0.3, 1, 0])
STEP = np.array([0.02, 0.7, 0.02, 0.005, 0.03, 0])  # from one year to the next
GROUP = np.array([0.07, 7, 0.07, 0.02, 0.07, 0])  # of `whole` and `known`
KIND = np.array([0.3, 30, 0.3, 0.09, 0.3, 0.6])  # the forward gain levels off from here

NUDGE = np.array([0.025, 2.5, 0.05, 0.01, 0.05, 0.1])
DECIMALS = (3, 1, 3, 3, 3, 2)


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each event's log likelihood, as slopes · shift - shift · information · shift / 2."""

    events: pd.DataFrame
    slopes: np.ndarray
    information: np.ndarray

    def only(self, wanted: pd.Series) -> "Evidence":
        return Evidence(self.events[wanted], self.slopes[wanted], self.information[wanted])

    def widened(self, widths: np.ndarray) -> "Evidence":
        """With a normal shift of each event's own integrated out."""
        damping = np.linalg.inv(np.eye(len(SHIFTED)) + self.information * widths[..., None, :] ** 2)
        return Evidence(self.events, np.einsum("eij,ej->ei", damping, self.slopes), damping @ self.information)

    def log_likelihoods(self, shifts: np.ndarray, widths: np.ndarray) -> np.ndarray:
        """Of each event, under normal priors with a row of these for each, over that with no shift and no width."""
        pull = np.einsum("eij,ej->ei", self.information, shifts)
        at_centre = (shifts * (self.slopes - pull / 2)).sum(axis=1)
        slopes = (self.slopes - pull) * widths
        precision = np.eye(len(SHIFTED)) + self.information * widths[:, :, None] * widths[:, None, :]
        learnt = (slopes * np.linalg.solve(precision, slopes[..., None])[..., 0]).sum(axis=1)
        return at_centre + (learnt - np.linalg.slogdet(precision)[1]) / 2


def evidence_of(games: pd.DataFrame, model: str, estimates: Estimates) -> Evidence:
    """Around the model's classical priors, whose widths say how much events differ."""
    defaults, careers = estimates.defaults[model][CLASSICAL], estimates.careers
    numbers = {**vars(defaults), **vars(defaults.curve), "youth": careers.youth, "ageing": careers.ageing, "drift": 0}
    slopes, information = quadratics(Events(games, model), numbers, dict(zip(SHIFTED, NUDGE, strict=True)))
    widths = np.array([defaults.shared[name][1] if name in SHARED else 0 for name in SHIFTED])
    return Evidence(events_in(games), slopes / NUDGE, information / np.outer(NUDGE, NUDGE)).widened(widths)


def posterior(evidence: Evidence, applies: np.ndarray, spreads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The terms' means, by term and number, and their covariance.

    `applies` has each term's weight in each event, and `spreads` each term's standard deviations beforehand.
    """
    slopes = (applies.T @ evidence.slopes * spreads).ravel()
    information = np.einsum("es,eij,et->sitj", applies, evidence.information, applies, optimize=True)
    scale = np.outer(spreads, spreads)
    covariance = np.linalg.inv(np.eye(spreads.size) + information.reshape(scale.shape) * scale)
    return (covariance @ slopes).reshape(spreads.shape) * spreads, (covariance * scale).reshape(2 * spreads.shape)


def shifts_from(evidence: Evidence, whole: bool = True) -> Shifts:
    """For whole events; or else for those that the archive has in part."""
    events = evidence.events
    years, kinds = range(events["year"].min(), events["year"].max() + 1), sorted(set(events["kind"]) - {""})
    spreads = np.array([FREE, *[STEP] * (len(years) - 1), GROUP, GROUP, *[KIND] * len(kinds)])

    def terms(year: int, is_whole: bool, kind: str) -> np.ndarray:
        return np.array([*(year >= own for own in years), is_whole, bool(kind), *(kind == own for own in kinds)], float)

    applies = np.array([terms(*row) for row in events[["year", "is_whole", "kind"]].itertuples(index=False)])
    means, covariance = posterior(evidence, applies, spreads)

    def of_kind(kind: str) -> dict[str, list[float]]:
        own = terms(years[0], whole, kind) - terms(years[0], whole, "")
        errors = np.sqrt(np.einsum("s,siti,t->i", own, covariance, own))
        return {name: pair for name, *pair in zip(SHIFTED, _rounded(own @ means), _rounded(errors), strict=True)}

    by_year = {year: _rounded(terms(year, whole, "") @ means)[: len(SHARED)] for year in years}
    return Shifts(by_year, {kind: of_kind(kind) for kind in kinds})


def _rounded(numbers: np.ndarray) -> list[float]:
    return [round(float(number), decimals) + 0.0 for number, decimals in zip(numbers, DECIMALS, strict=True)]
