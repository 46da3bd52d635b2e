"""The chances of any games under each of a fit's draws."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from halfpoint.data.errors import InputError, listing
from halfpoint.inference import judge
from halfpoint.inference.compiler import program as compiled
from halfpoint.inference.compiler.program import Program
from halfpoint.inference.compiler.store import compiled_for
from halfpoint.inference.prior import widened
from halfpoint.inference.routes import PYTENSOR, announce_slow
from halfpoint.models.declaration import Model
from halfpoint.models.design import Design, in_order
from halfpoint.models.registry import in_zoo

type Draws = Mapping[str, np.ndarray]  # each parameter, as an array (draw, ...)

_BLOCK = 65_536  # games times draws in one call
_DRAWS_AT_ONCE = 512
_JUDGED = 3  # draws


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
        _check_new_labels(model, programs.as_written, design, wider, games, _few(values))
    if not program.log_chances.is_source:
        announce_slow(model, PYTENSOR, program.declined)

    draws_at_once = min(size, _DRAWS_AT_ONCE)
    games_at_once = _BLOCK // draws_at_once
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
    programs, settings = compiled_for(model), compiled.settings(model, design.labels)
    program, values = programs.quick, [_draws_last(draws[name]) for name in compiled.parameters(model)]
    if not in_zoo(model) and (why := judge.on_log_prior(program, programs.as_written, settings, _few(values))):
        program = programs.instead(why)
    with np.errstate(all="ignore"):
        terms = program.log_prior.bind(settings, values)(*values)
    names = compiled.free_parameters(model)
    return {name: np.broadcast_to(term, values[0].shape[-1]) for name, term in zip(names, terms, strict=True)}


def _check_new_labels(
    model: Model, program: Program, fitted: Design, wider: Design, games: pd.DataFrame, values: Sequence[np.ndarray]
) -> None:
    """A new label goes at the end of its axis. That is wrong if it belongs earlier, and the model reads the order."""
    for axis, labels in wider.labels.items():
        known, ordered = fitted.labels[axis], in_order(labels)
        if axis == "player" or labels in (known, ordered) or known != in_order(known):
            continue
        places = [labels.index(label) for label in ordered]
        moved = [
            value[
                np.ix_(*(places if dim == axis else range(n) for dim, n in zip(prior.dims, value.shape, strict=False)))
            ]
            for prior, value in zip(model.priors.values(), values, strict=True)
        ]
        resorted = Design({**wider.labels, axis: ordered}, wider.typical_rating)
        appended, inserted = (
            judge.evaluate_chances(program.log_chances, design.arrays(model, program.needs, games), len(games), each)
            for design, each in ((wider, values), (resorted, moved))
        )
        if not np.allclose(appended, inserted, equal_nan=True):
            raise InputError(
                f"{model.name} reads the order of its axis '{axis}', so the fit has no place for "
                f"{listing(labels[len(known) :])} among {listing(known)}. Fit games that include them."
            )


def _draws_last(value: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(np.moveaxis(value, 0, -1))


def _few(values: Sequence[np.ndarray]) -> list[np.ndarray]:
    chosen = np.unique(np.linspace(0, values[0].shape[-1] - 1, _JUDGED).astype(int))
    return [value[..., chosen] for value in values]
