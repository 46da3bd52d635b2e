"""The chances of any games under each of a fit's draws."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from halfpoint.inference.backends.programs import compiled_for
from halfpoint.inference.backends.routes import PYTENSOR, announce_slow
from halfpoint.inference.density import Program, games_data
from halfpoint.models.building.bound_model import BoundModel
from halfpoint.models.building.categories import carries_on
from halfpoint.models.building.design import Design, numbers_of_design
from halfpoint.models.building.model import in_zoo
from halfpoint.models.building.new_labels import widened
from halfpoint.system.errors import InputError, listing

if TYPE_CHECKING:
    from halfpoint.inference.backends.agreement import Case

type Draws = Mapping[str, np.ndarray]  # each variable, as an array (draw, ...)

_CHANCES_AT_ONCE = 65_536  # games times draws in one call
_DRAWS_AT_ONCE = 512
_IN_EVERY_SUPPORT = 0.37


@dataclass(frozen=True, eq=False)
class Predictor:
    """All that it takes to predict some games, with a program that has been found right for them."""

    program: Program
    design: Design  # with their labels
    settings: Mapping[str, Any]
    columns: Mapping[str, np.ndarray]
    values: Sequence[np.ndarray]  # of each input, with the draws last


def predictor_for(bound: BoundModel, draws: Draws, seed: int, games: pd.DataFrame, new_players: bool) -> Predictor:
    """Get ready to predict these games. A label that the fit never saw gets draws from its prior."""
    model, wider = bound.model, bound.design.including(games, new_players)
    columns, settings = wider.arrays(model, bound.structure.needs, games), numbers_of_design(model, wider)
    values = [_draws_last(value) for value in widened(bound, wider, draws, seed).values()]
    predictor = Predictor(compiled_for(bound).quick, wider, settings, columns, values)
    if len(games) and (not in_zoo(model) or bound.structure.in_body):
        predictor = replace(predictor, program=_checked_program(bound, predictor, len(games)))
    if not predictor.program.log_chances.is_source:
        announce_slow(model, PYTENSOR, predictor.program.declined)
    return predictor


def _checked_program(bound: BoundModel, predictor: Predictor, games: int) -> Program:
    """Try the model on these games. PyTensor takes over a user's model if the translation differs."""
    from halfpoint.inference.backends import agreement

    model, programs = bound.model, compiled_for(bound)
    case = agreement.Case(predictor.settings, predictor.columns, games, agreement.few_draws(predictor.values))
    _check_new_labels(bound, programs.quick if in_zoo(model) else programs.as_written, predictor.design, case)
    why = not in_zoo(model) and agreement.on_predicted_games(model.name, programs.quick, programs.as_written, case)
    return programs.instead(why) if why else programs.quick


def checked(log_chances: np.ndarray, model: str) -> np.ndarray:
    if np.isnan(log_chances).any():
        raise InputError(f"{model} gives no number for the chances of some of these games.")
    return log_chances


def log_chances(
    bound: BoundModel, draws: Draws, seed: int, games: pd.DataFrame, new_players: bool
) -> Iterator[tuple[slice, slice, np.ndarray]]:
    """Blocks of log chances (game, outcome, draw), with the games and the draws that each covers."""
    predictor, size = predictor_for(bound, draws, seed, games, new_players), len(next(iter(draws.values())))
    program, settings, columns, values = predictor.program, predictor.settings, predictor.columns, predictor.values
    draws_at_once = min(size, _DRAWS_AT_ONCE)
    games_at_once = _CHANCES_AT_ONCE // draws_at_once
    for start in range(0, len(games), games_at_once):
        some = slice(start, min(start + games_at_once, len(games)))
        data = games_data({name: column[some] for name, column in columns.items()}, some.stop - start)
        run = program.log_chances.bind({**settings, **data}, values)
        for first in range(0, size, draws_at_once):
            these = slice(first, min(first + draws_at_once, size))
            with np.errstate(all="ignore"):
                (block,) = run(*(value[..., these] for value in values))
            block = checked(block, bound.model.name)
            yield some, these, np.broadcast_to(block, (*block.shape[:2], these.stop - first))


def log_priors(bound: BoundModel, draws: Draws, games: pd.DataFrame) -> dict[str, np.ndarray]:
    """The log prior of each parameter under each draw, and each potential. `games` are those that were fitted."""
    from halfpoint.inference.backends import agreement

    programs, structure = compiled_for(bound), bound.structure
    data = bound.settings | games_data(bound.columns(games) if structure.prior_reads_games else {}, len(games))
    program, values = programs.quick, [_draws_last(draws[name]) for name in structure.given]
    if not in_zoo(bound.model) and (why := agreement.on_log_prior(program, programs.as_written, data, values)):
        program = programs.instead(why)
    with np.errstate(all="ignore"):
        terms = program.log_prior.bind(data, values)(*values)
    return {name: np.broadcast_to(t, values[0].shape[-1]) for name, t in zip(structure.densities, terms, strict=True)}


def _check_new_labels(fitted: BoundModel, program: Program, wider: Design, case: "Case") -> None:
    """New labels lengthen an axis, which must change no game's chances. So one more is slipped in, to see."""
    model, structure = fitted.model, fitted.structure
    for axis, labels in wider.labels.items():
        fitted_labels = fitted.design.labels[axis]
        if labels == fitted_labels:
            continue
        # Numbers that carry on a count have their right places. Any other label's place is an accident.
        new = labels[len(fitted_labels) :]
        at = len(labels) if axis != "player" and carries_on(fitted_labels, new) else len(fitted_labels)
        shifted = {name: each + (each >= at) * (wider.axis_of(name) == axis) for name, each in case.columns.items()}
        longer = []
        for name, value in zip(structure.inputs, case.values, strict=True):
            for dimension in (number for number, own in enumerate(structure.variables[name].dims) if own == axis):
                value = np.insert(value, at, _IN_EVERY_SUPPORT, dimension)
            longer.append(value)
        lengths = numbers_of_design(
            model, replace(wider, labels={**wider.labels, axis: (*labels[:at], "?", *labels[at:])})
        )
        with_one_more = replace(case, settings=lengths, columns=shifted, values=longer)
        try:
            before, after = case.log_chances(program.log_chances), with_one_more.log_chances(program.log_chances)
            same = np.allclose(before, after, equal_nan=True)
        except (AssertionError, IndexError, TypeError, ValueError):
            same = False
        if not same:
            raise InputError(
                f"{model.name} reads its axis '{axis}' as a whole, by its order or by a sum over it, so the fit has "
                f"no place for {listing(new)}. Fit games that include them."
            )


def _draws_last(value: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(np.moveaxis(value, 0, -1))
