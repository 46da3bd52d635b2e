"""The chances of any games under each of a fit's draws."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from halfpoint.inference import judge
from halfpoint.inference.compiler.program import Program
from halfpoint.inference.prior import widened
from halfpoint.inference.programs import compiled_for
from halfpoint.inference.routes import PYTENSOR, announce_slow
from halfpoint.models.declaration import Model
from halfpoint.models.design import Design, axis_of, counts_on
from halfpoint.models.parameters import free_parameters, parameters, settings
from halfpoint.models.registry import in_zoo
from halfpoint.system.errors import InputError, listing

type Draws = Mapping[str, np.ndarray]  # each parameter, as an array (draw, ...)

_CHANCES_AT_ONCE = 65_536  # games times draws in one call
_DRAWS_AT_ONCE = 512
_JUDGED = 3  # draws
_IN_EVERY_SUPPORT = 0.37


def log_chances(
    model: Model, design: Design, draws: Draws, seed: int, games: pd.DataFrame, new_players: bool
) -> Iterator[tuple[slice, slice, np.ndarray]]:
    """Blocks of log chances (game, outcome, draw), with the games and the draws that each covers."""
    programs, size = compiled_for(model), len(next(iter(draws.values())))
    program, wider = programs.quick, design.including(games, new_players)
    columns = wider.arrays(model, program.needs, games)
    draws = widened(model, design, wider, draws, seed)
    values = [_draws_last(draws[name]) for name in model.priors]
    if len(games) and not in_zoo(model):
        if why := judge.on_predicted_games(model, program, programs.as_written, columns, len(games), _few(values)):
            program = programs.instead(why)
        _check_new_labels(model, programs.as_written, design, wider, columns, len(games), _few(values))
    if not program.log_chances.is_source:
        announce_slow(model, PYTENSOR, program.declined)

    draws_at_once = min(size, _DRAWS_AT_ONCE)
    games_at_once = _CHANCES_AT_ONCE // draws_at_once
    for start in range(0, len(games), games_at_once):
        some = slice(start, min(start + games_at_once, len(games)))
        data = {f"games.{name}": column[some] for name, column in columns.items()}
        run = program.log_chances.bind(data | {"game": some.stop - start}, values)
        for first in range(0, size, draws_at_once):
            these = slice(first, min(first + draws_at_once, size))
            with np.errstate(all="ignore"):
                (block,) = run(*(value[..., these] for value in values))
            if np.isnan(block).any():
                raise InputError(f"{model.name} gives no number for the chances of some of these games.")
            yield some, these, np.broadcast_to(block, (*block.shape[:2], these.stop - first))


def log_priors(model: Model, design: Design, draws: Draws) -> dict[str, np.ndarray]:
    """The log prior of each free parameter under each draw."""
    programs, data = compiled_for(model), settings(model, design.labels)
    program, values = programs.quick, [_draws_last(draws[name]) for name in parameters(model)]
    if not in_zoo(model) and (why := judge.on_log_prior(program, programs.as_written, data, _few(values))):
        program = programs.instead(why)
    with np.errstate(all="ignore"):
        terms = program.log_prior.bind(data, values)(*values)
    names = free_parameters(model)
    return {name: np.broadcast_to(term, values[0].shape[-1]) for name, term in zip(names, terms, strict=True)}


def _check_new_labels(
    model: Model,
    program: Program,
    fitted: Design,
    wider: Design,
    columns: Mapping[str, np.ndarray],
    games: int,
    values: Sequence[np.ndarray],
) -> None:
    """New labels lengthen an axis, which must change no game's chances. So one more is slipped in, to see."""
    for axis, labels in wider.labels.items():
        fitted_labels = fitted.labels[axis]
        if labels == fitted_labels:
            continue
        # Numbers that carry on a count have their right places. Any other label's place is an accident.
        at = len(labels) if axis != "player" and counts_on(labels) and counts_on(fitted_labels) else len(fitted_labels)
        shifted = {name: column + (column >= at) * (axis_of(model, name) == axis) for name, column in columns.items()}
        longer = []
        for prior, value in zip(model.priors.values(), values, strict=True):
            for dimension in (number for number, name in enumerate(prior.dims) if name == axis):
                value = np.insert(value, at, _IN_EVERY_SUPPORT, dimension)
            longer.append(value)
        before = judge.evaluate_chances(program.log_chances, columns, games, values)
        try:
            same = np.allclose(
                before, judge.evaluate_chances(program.log_chances, shifted, games, longer), equal_nan=True
            )
        except (AssertionError, IndexError, ValueError):
            same = False
        if not same:
            raise InputError(
                f"{model.name} reads its axis '{axis}' as a whole, by its order or by a sum over it, so the fit has "
                f"no place for {listing(labels[len(fitted_labels) :])}. Fit games that include them."
            )


def _draws_last(value: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(np.moveaxis(value, 0, -1))


def _few(values: Sequence[np.ndarray]) -> list[np.ndarray]:
    chosen = judge.evenly_spaced(values[0].shape[-1], _JUDGED)
    return [value[..., chosen] for value in values]
