"""The runs of a calibration. Each draws true values from the prior, simulates the games under them, and fits those."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypedDict

import numpy as np

from halfpoint.data.event import Event
from halfpoint.inference import runner
from halfpoint.inference.fit import Fit
from halfpoint.inference.settings import FitSettings
from halfpoint.models import Model
from halfpoint.studies.shared.replays import replays, with_results

# A method that ignores the games returns the prior, in which every parameter ranks uniformly. This doesn't
# (Modrák and others, 2023).
LIKELIHOOD = "log-likelihood"
MOST_RANKED = 1000  # draws


class Runs(TypedDict):
    names: list[str]
    ranks: list[list[float]]  # (run, name): the share of the draws that are below the true value
    warned: int  # fits


def some_runs(model: Model, event: Event, fitting: FitSettings, first: int, count: int) -> Runs:
    rng = np.random.default_rng([fitting.seed, first])
    truths = runner.from_prior(model, event, max(count, 2), int(rng.integers(2**32)))
    outcomes = np.concatenate([own for _, own in replays(event, truths, rng)])
    names, true_values = truths.flat(free_only=True)
    runs = Runs(names=[*names, LIKELIHOOD], ranks=[], warned=0)
    for run in range(count):
        simulated = with_results(event, outcomes[:, run])
        fit = runner.run(model, simulated, replace(fitting, seed=int(rng.integers(2**32))))
        runs["warned"] += bool(fit.diagnostics["warnings"])
        fit = fit.take(np.arange(size := min(fit.size, MOST_RANKED)) * fit.size // size)
        truth = replace(fit, draws=truths.take(np.array([run])).draws)
        of_fit, of_truth = (_log_likelihood(each, outcomes[:, run]) for each in (fit, truth))
        drawn = np.column_stack([*_columns(fit, names), of_fit])
        runs["ranks"].append(_ranks(drawn, np.append(true_values[0, run], of_truth), rng).tolist())
    return runs


def _columns(fit: Fit, names: list[str]) -> Iterator[np.ndarray]:
    """By name, since a chain that is stuck has values that seem fixed."""
    own, draws = fit.flat()
    place = {name: at for at, name in enumerate(own)}
    return (draws[0, :, place[name]] for name in names)


def _log_likelihood(fit: Fit, outcomes: np.ndarray) -> np.ndarray:
    total = np.zeros(fit.size)
    for games, draws, block in fit.log_chances(fit.games):
        total[draws] += block[np.arange(len(block)), outcomes[games]].sum(axis=0)
    return total


def _ranks(drawn: np.ndarray, truth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Spread at random between whole ranks, so that a right method's are exactly uniform from 0 to 1."""
    below, level = (drawn < truth).sum(axis=0), (drawn == truth).sum(axis=0)
    return (below + rng.random(len(truth)) * (level + 1)) / (len(drawn) + 1)
