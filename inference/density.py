"""The log posterior of a model on some games, as a function of one unconstrained vector."""

from collections.abc import Mapping
from functools import cached_property
from itertools import accumulate, pairwise
from math import prod
from typing import Any

import numpy as np

from halfpoint.inference.compiler.program import Program, Routine, Run
from halfpoint.models.declaration import Model
from halfpoint.models.design import Design
from halfpoint.models.parameters import free_parameters, parameters, settings, unconstrained_shapes
from halfpoint.models.priors import FAMILIES

BLOCK = 32_768  # games in one call: enough to repay its overhead, and to let another thread run meanwhile
TOGETHER = 8192  # games times parameter values, so that the arrays stay in the processor's cache


class Density:
    """Points are columns: each method takes an array of shape (size, points)."""

    def __init__(
        self,
        model: Model,
        program: Program,
        design: Design,
        columns: Mapping[str, np.ndarray],
        observed: np.ndarray,
    ) -> None:
        self.model, self.program, self.games = model, program, len(observed)
        self._design, self.columns, self.observed = design, columns, observed
        self._settings = settings(model, design.labels)
        self._shapes = unconstrained_shapes(model, design.labels)
        ends = list(accumulate(map(prod, self._shapes), initial=0))
        self._parts = [slice(*pair) for pair in pairwise(ends)]
        self.size = ends[-1]
        self._together = max(1, TOGETHER // max(self.games, self.size, 1))

    def logp(self, points: np.ndarray) -> np.ndarray:
        total = np.zeros(points.shape[1])
        with np.errstate(all="ignore"):
            for start in range(0, len(total), self._together):
                some = slice(start, start + self._together)
                values = self.split(points[:, some])
                for run in self._logp:
                    total[some] += run(*values)[0]
        return np.where(np.isnan(total), -np.inf, total)

    def gradient(self, points: np.ndarray) -> np.ndarray:
        total = np.zeros(points.shape)
        with np.errstate(all="ignore"):
            for start in range(0, points.shape[1], self._together):
                some = slice(start, start + self._together)
                values = self.split(points[:, some])
                for run in self.bound_gradient:
                    for part, slope in zip(self._parts, run(*values)[1:], strict=True):
                        total[part, some] += slope.reshape(part.stop - part.start, slope.shape[-1])
        return total

    def at(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        """The log density and its gradient at one point: a sampler's inner loop."""
        values = self.split(point[:, None])
        logp, *slopes = self.bound_gradient[0](*values)
        total, gradient = logp.item(), np.concatenate(slopes or [point], axis=None)
        for run in self.bound_gradient[1:]:
            logp, *slopes = run(*values)
            total, gradient = total + logp.item(), gradient + np.concatenate(slopes or [point], axis=None)
        return total, gradient

    def at_each(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As `logp` and `gradient`, but by way of `at`."""
        with np.errstate(all="ignore"):
            values, gradients = zip(*map(self.at, points.T), strict=True)
        return np.where(np.isnan(values), -np.inf, values), np.stack(gradients, axis=1)

    def constrain(self, points: np.ndarray) -> dict[str, np.ndarray]:
        """Each parameter at each point, which the last axis counts."""
        values = self.split(points)
        with np.errstate(all="ignore"):
            constrained = self.program.constrain.bind(self._settings, values)(*values)
        return {
            name: np.broadcast_to(value, (*value.shape[:-1], points.shape[1]))
            for name, value in zip(parameters(self.model), constrained, strict=True)
        }

    @cached_property
    def guess(self) -> tuple[np.ndarray, np.ndarray]:
        """The prior's rough centre and width along each coordinate."""
        centre, width = np.zeros(self.size), np.ones(self.size)
        priors = free_parameters(self.model).values()
        for prior, part, shape in zip(priors, self._parts, self._shapes, strict=True):
            if prior.family in ("Normal", "StudentT", "LogNormal") and not prior.learnt_scale:
                centre[part] = np.broadcast_to(prior.values["mu"], shape).ravel()
                width[part] = np.broadcast_to(prior.values["sigma"], shape).ravel()
            elif FAMILIES[prior.family].support == "positive":
                typical = FAMILIES[prior.family].draw(np.random.default_rng(0), (99, *shape), *prior.values.values())
                centre[part] = np.log(np.quantile(typical, 0.25, axis=0).clip(1e-6)).ravel()
        return centre, width

    def under(self, program: Program) -> "Density":
        """The same density, worked out by another program."""
        return Density(self.model, program, self._design, self.columns, self.observed)

    def thinned(self, step: int) -> "Density":
        """The same model on every `step`th game."""
        columns = {name: column[::step] for name, column in self.columns.items()}
        return Density(self.model, self.program, self._design, columns, self.observed[::step])

    def split(self, points: np.ndarray) -> list[np.ndarray]:
        count = points.shape[1]
        return [points[part].reshape(*shape, count) for part, shape in zip(self._parts, self._shapes, strict=True)]

    @cached_property
    def _logp(self) -> list[Run]:
        return self._bind(self.program.logp)

    @cached_property
    def bound_gradient(self) -> list[Run]:
        return self._bind(self.program.gradient)

    def _bind(self, routine: Routine) -> list[Run]:
        """One function for each block of games. Each carries an equal share of the prior."""
        starts, example = range(0, max(self.games, 1), BLOCK), self.split(self.guess[0][:, None])
        runs = []
        for start in starts:
            observed = self.observed[start : start + BLOCK]
            data: dict[str, Any] = {f"games.{k}": v[start : start + BLOCK] for k, v in self.columns.items()}
            tally = np.asfortranarray(np.eye(3)[observed])
            data |= {"game": len(observed), "observed": observed, "tally": tally, "prior_share": 1 / len(starts)}
            runs.append(routine.bind(self._settings | data, example, "F" if self.games > 128 else "C"))
        return runs
