"""`halfpoint.elicit`: priors from statements about chess, by matching the prior predictive."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from halfpoint.data.load import Loadable
from halfpoint.inference import runner
from halfpoint.inference.diagnostics import FitWarning
from halfpoint.inference.record import provenance_of
from halfpoint.inference.settings import SEED
from halfpoint.models import Model
from halfpoint.models.building.bound_model import structure_on
from halfpoint.models.building.event_defaults import with_event_defaults
from halfpoint.models.building.model import priors_as_text
from halfpoint.studies.elicit.adjustments import Adjustments, adjustments_of
from halfpoint.studies.elicit.matching import Shifts, matched
from halfpoint.studies.elicit.result import Elicitation
from halfpoint.studies.elicit.statements import Statement, read_statements
from halfpoint.studies.shared.arguments import Priors, event_for, models_with, several
from halfpoint.studies.shared.expectations import BEST_AGAINST_WORST, Expectations
from halfpoint.studies.shared.refitting import for_a_study
from halfpoint.system.errors import InputError, listing
from halfpoint.system.notices import Notice
from halfpoint.system.progress import announce

DRAWS_BY_NUMPY, DRAWS_BY_PYMC = 1500, 500  # in the search; its last steps take four times as many
UNSTATED, GIVEN_UP = 0.12, 0.3  # weights, beside 1 for a statement
ENDS = ["achieved_lower", "achieved_upper", "before_lower", "before_upper"]
LAST_LOOK = 10  # times as many, with fresh dice


def elicit(
    model: Model | str,
    games: Loadable,
    statements: str | Sequence[str],
    *,
    priors: Priors = None,
    seed: int = SEED,
) -> Elicitation:
    """Find priors under which the model expects what the statements say of these games. Their results play no part.

    Parameters
    ----------
    statements : each a 90% interval for an underlying rate, such as `"draws between 45% and 70%"`,
        `"White scores 52% to 58%"` or `"the best player scores 55% to 70% against the worst"`.
    priors : those to start from, in place of the model's own.
    """
    asked, (start,) = read_statements(several(statements)), models_with([model], priors)
    event = event_for([start], games)
    by_career = sorted(with_event_defaults(start, event).by_label.keys() - start.by_label.keys())
    start = for_a_study(start, event)
    structure, expectations = structure_on(start, event), Expectations(start, event)
    if not expectations.has_a_field and any(each.quantity == BEST_AGAINST_WORST for each in asked):
        raise InputError("A statement about the best player needs one event's games, and a model that can forecast.")
    adjustable, count = adjustments_of(start, structure), DRAWS_BY_PYMC if structure.in_body else DRAWS_BY_NUMPY
    adjustable = {
        name: own for name, own in adjustable.items() if name not in by_career
    }  # a new prior would replace the careers

    def adjusted(shifts: Shifts) -> Model:
        return start.with_priors({name: adjustable[name].prior_at(shift) for name, shift in shifts.items()})

    quantities = [each.quantity for each in asked]
    quantities += [name for name in expectations.quantities if name not in quantities]

    def intervals(shifts: Shifts, draws: int, dice: int = seed) -> np.ndarray:
        rates = expectations.under(runner.from_prior(adjusted(shifts), event, draws, dice), quantities)
        return rates.quantile([0.05, 0.95]).to_numpy().T

    announce(f"Matching the priors of {start.name}; this can take a minute or more.")
    shifts = _searched(adjustable, asked, intervals, count)
    before, achieved = (intervals(each, LAST_LOOK * count, seed + 1) for each in ({}, shifts))
    table = _table(asked, before[: len(asked)], achieved[: len(asked)])
    unstated = pd.DataFrame(np.hstack([achieved, before]), pd.Index(quantities, name="statistic"), ENDS)
    unstated = unstated[len(asked) :].reset_index()
    final = priors_as_text(adjusted(shifts))
    own = priors_as_text(for_a_study(models_with([model], None)[0], event))
    unmet = tuple(_unmet(start.name, row) for row in table.itertuples() if not row.met)
    for complaint in unmet:
        warnings.warn(complaint, FitWarning, stacklevel=2)
    provenance = provenance_of([start], [event], ["prior"], seed=seed, statements=[each.text for each in asked])
    changed = {name: text for name, text in final.items() if own.get(name) != text}
    notices = [*event.notices]
    if by_career:
        notices.append(
            Notice(
                "careers",
                f"Careers set the priors of {listing(by_career)}. To let those change too, give --careers none.",
            )
        )
    return Elicitation(start.name, changed, table, unstated, unmet, tuple(notices), provenance)


def _searched(
    adjustable: Mapping[str, Adjustments],
    asked: Sequence[Statement],
    intervals: Callable[[Shifts, int], np.ndarray],
    count: int,
) -> Shifts:
    """What was not spoken of is held lightly where it was. A statement that can't be met gives way to the others."""
    as_it_was = intervals({}, 4 * count)[len(asked) :].clip(1e-6, 1 - 1e-6)
    wanted = [*asked, *(Statement("", "", *ends) for ends in as_it_was)]
    weights, given_up = np.where(np.arange(len(wanted)) < len(asked), 1, UNSTATED), np.zeros(len(wanted), bool)

    def misses(shifts: Shifts, draws: int = count) -> np.ndarray:
        missed = _misses(wanted, intervals(shifts, draws))
        return np.where(given_up[:, None], GIVEN_UP * np.arcsinh(missed / 10), weights[:, None] * missed).ravel()

    while True:
        shifts = matched(adjustable, misses, partial(misses, draws=4 * count))
        worst = (abs(misses(shifts, 4 * count)).reshape(-1, 2).max(axis=1) * ~given_up)[: len(asked)]
        if worst.max() <= 1:
            return shifts
        given_up[worst.argmax()] = True


def _misses(wanted: Sequence[Statement], intervals: np.ndarray) -> np.ndarray:
    """Of each end, in units of its tolerance. In log odds, even a prior that is far too wide has a slope."""
    asked, tolerances = np.array([(s.lower, s.upper) for s in wanted]), np.array([[s.tolerance] for s in wanted])
    achieved = intervals.clip(1e-15, 1 - 1e-15)
    in_log_odds = np.log(achieved / (1 - achieved)) - np.log(asked / (1 - asked))
    return in_log_odds * asked * (1 - asked) / tolerances


def _table(asked: Sequence[Statement], before: np.ndarray, achieved: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame(
        [(each.text, each.quantity, each.lower, each.upper) for each in asked],
        columns=["statement", "statistic", "asked_lower", "asked_upper"],
    )
    table[ENDS] = np.hstack([achieved, before])
    # These draws are fresh, so they have an error of their own.
    return table.assign(met=abs(_misses(asked, achieved)).max(axis=1) <= 1.5)


def _unmet(model: str, row: pd.Series) -> str:
    return (
        f"No priors that were found for {model} meet '{row.statement}'. "
        f"These give {row.achieved_lower:.1%} to {row.achieved_upper:.1%}."
    )
