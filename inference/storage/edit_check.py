"""Whether a declaration is still the one that a saved fit was made with.

A file holds no code, and the text of a graph changes with PyTensor's version. So a fit keeps what its model made of
some of the draws. A model that makes the same of them has the same posterior.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NoReturn

import numpy as np

from halfpoint.inference.backends.agreement import evenly_spaced
from halfpoint.inference.fit import Fit
from halfpoint.models.building.bound_model import bind_to_labels
from halfpoint.models.building.model import Model, declared_prior, in_zoo
from halfpoint.models.building.speeds import copy_of, faster_speeds, with_copies_as_in
from halfpoint.models.building.structure import Structure
from halfpoint.system.errors import InputError, listing
from halfpoint.system.notices import Notice

SUMMED_DRAWS = 32
LONGEST_EVENT = 30  # rounds


@dataclass(frozen=True)
class Checksums:
    """A fit of format 1 or 2 has only the first."""

    first_draw: Sequence[float]
    declared: Mapping[str, str] | None  # the named priors that the user had not replaced, before any event set them
    many_draws: Sequence[float] | None


@dataclass(frozen=True, eq=False)
class AbsentCode:
    """Stands for the declaration of a user's model, in a fit that was opened without it."""

    model: str
    checksums: Checksums

    def __call__(self, *arguments: object, **named: object) -> NoReturn:
        raise InputError(f"This is a fit of your own model {self.model}. To predict, add --model FILE.py:NAME.")


def checksums_of(fit: Fit) -> Checksums:
    model = fit.model
    if isinstance(model.log_weights, AbsentCode):
        return model.log_weights.checksums
    declared = {name: repr(declared_prior(model, name)) for name in _own_priors(model) if name not in model.chosen}
    many_draws = None if in_zoo(model) else list(_of_many_draws(fit))
    return Checksums(_sums(fit.take(np.array([0]))), declared, many_draws)


def _own_priors(model: Model) -> list[str]:
    """Without the copies for faster speeds, which an event adds."""
    copies = tuple(copy_of("", speed) for speed in faster_speeds(model) if model.follows)
    return [name for name in model.priors if not name.startswith(copies)]


def with_code(saved: Fit, model: Model, path: str | os.PathLike[str]) -> Fit:
    """With the model's declaration, if it is still the one that was fitted."""
    if model.name != saved.model.name:
        raise InputError(f"{path} is a fit of the model {saved.model.name}, not {model.name}.")
    changed = InputError(f"The model {model.name} has changed since {path} was saved. Fit it again.")
    _check_same_axes(saved, model := with_copies_as_in(saved.model, model), changed)
    return with_same_body(_with_priors_accounted_for(saved, model, checksums_of(saved), path), model, changed)


def _check_same_axes(saved: Fit, model: Model, changed: InputError) -> None:
    axes_now, axes_then = ({name: prior.dims for name, prior in each.priors.items()} for each in (model, saved.model))
    if axes_now != axes_then or model.coords != saved.model.coords:
        raise changed


def with_same_body(saved: Fit, model: Model, changed: InputError) -> Fit:
    """Under the fit's own priors. It raises `changed` if the body makes something else of the draws."""
    _check_same_axes(saved, model, changed)
    then = checksums_of(saved)
    code = {name: getattr(model, name) for name in ("log_weights", "players", "follows", "known_ahead", "sketches")}
    bound = bind_to_labels(replace(saved.model, **code, traced=None), saved.design, saved.structure.axes)
    if bound is None or _outline(bound.structure) != _outline(saved.structure):
        raise changed
    if _supports(bound.structure) != _supports(saved.structure):
        raise changed
    fit = replace(saved, bound=bound)
    try:
        now = checksums_of(fit)
    except InputError:
        raise
    except (IndexError, TypeError, ValueError) as error:
        raise changed from error
    if not (_agree(now.first_draw, then.first_draw) and _agree(now.many_draws, then.many_draws)):
        raise changed
    return fit


def _with_priors_accounted_for(saved: Fit, model: Model, then: Checksums, path: str | os.PathLike[str]) -> Fit:
    """Each named prior must be as it was declared, unless the user had replaced it, or it is one of the zoo's."""
    fitted, given = saved.model.priors, {name: declared_prior(model, name) for name in _own_priors(model)}
    differing = [name for name in given if given[name] != fitted[name]]
    if then.declared is None:  # the file doesn't say which were replaced
        chosen = [name for name in differing if name not in model.follows]
        text = f"The fit's own priors stand, which differ from those of {model.name} now: {listing(chosen)}."
        notices = (*saved.notices, *[Notice("priors", text)] * bool(chosen and not in_zoo(model)))
        bound = replace(saved.bound, model=replace(saved.model, chosen=frozenset(chosen)))
        return replace(saved, bound=bound, notices=notices)
    for name in () if in_zoo(model) else differing:
        is_edited = name in then.declared and then.declared[name] != repr(given[name])
        if is_edited or name in model.chosen:
            raise InputError(
                f"The model {model.name} has changed since {path} was saved: the prior of '{name}' was "
                f"{then.declared.get(name, fitted[name])}, and is now {given[name]!r}. Fit it again."
            )
    return saved


def _agree(now: Sequence[float] | None, then: Sequence[float] | None) -> bool:
    return now is None or then is None or (len(now) == len(then) and np.allclose(now, then, rtol=1e-8))


def _outline(structure: Structure) -> dict[str, tuple[str, ...]]:
    return {name: variable.dims for name, variable in structure.variables.items()}


def _supports(structure: Structure) -> tuple[object, ...]:
    own = {
        name: (structure.variables[name].support, tuple(structure.variables[name].bounds)) for name in structure.in_body
    }
    return own, structure.constrained


def _sums(some: Fit) -> list[float]:
    """Two sums over every fitted game's chances, and the log prior if the body has a say in it."""
    chances = some.chances(some.games).mean(axis=2)
    in_body = [*some.structure.in_body, *some.structure.potentials]
    log_priors = some.log_priors() if in_body else {}
    by_games = *chances.sum(axis=0), *(1 + np.cos(np.arange(len(chances)))) @ chances
    return [*map(float, by_games), *(float(log_priors[name].mean()) for name in in_body if name in log_priors)]


def _in_later_rounds(some: Fit) -> list[float]:
    """An edit may touch only the games to come. So a fitted game is tried in each round, as far as the model goes."""
    if "round" not in some.structure.needs or some.games.empty:
        return []
    rounds = some.design.labels.get("round", range(1, LONGEST_EVENT + 1))
    games = some.games.iloc[[0] * len(rounds)].assign(round=list(rounds))
    try:
        return list(map(float, some.chances(games).mean(axis=2)[:, :2].ravel()))
    except (InputError, IndexError):  # it has a table of fewer rounds, and the fitted games' sums must do
        return []


def _of_many_draws(fit: Fit) -> Iterator[float]:
    """Those sums, and where each transform that the body chose puts the draws."""
    some = fit.take(evenly_spaced(fit.size, SUMMED_DRAWS))
    yield from _sums(some)
    yield from _in_later_rounds(some)
    if constrained := [name for name in some.structure.constrained if name in some.structure.free]:
        from halfpoint.models.building.graph import coordinates
        from halfpoint.models.priors import by_pymc

        built, draws = some.bound.to_pymc(some.games), some.by_draw()
        places = dict(zip(some.structure.free, coordinates.unconstrained(built), strict=True))
        free = {name: draws[name] for name in some.structure.free}
        for place in by_pymc.evaluated(built, [places[name] for name in constrained], free, some.size):
            yield float(np.nan_to_num(place, nan=1e6, posinf=1e6, neginf=-1e6).mean())
