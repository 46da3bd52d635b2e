"""Compile a model: take its graphs from PyMC, translate each, and check the translation against PyTensor."""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from pymc.logprob.utils import ParameterValueError
from pytensor.compile import Mode
from pytensor.graph import clone_replace, graph_inputs, rewrite_graph
from pytensor.graph.basic import Constant

from halfpoint.data.errors import InputError
from halfpoint.inference.compiler import program as compiled
from halfpoint.inference.compiler.program import Program, Routine
from halfpoint.inference.compiler.translate import translate
from halfpoint.models import builder
from halfpoint.models.declaration import AXES, Model
from halfpoint.models.design import Design, axes_of, axis_of
from halfpoint.models.priors import Prior

_GAMES, _LABELS = 7, 4  # the size of the made-up data on which routines are checked


@pytensor.config.change_flags(cxx="")  # or PyTensor spends seconds compiling C for the checks
def compile_model(model: Model, jacobian: bool) -> Program:
    """`jacobian=False` gives the density of the parameters as declared, whose mode is the MAP."""
    rng, needs = np.random.default_rng(0), model.needs
    labels = {axis: AXES.get(axis) or tuple(map(str, range(_LABELS))) for axis in ("player", *axes_of(model))}
    columns = {
        name: rng.integers(_LABELS, size=_GAMES) if axis_of(model, name) else _made_up(name, rng) for name in needs
    }
    observed = np.arange(_GAMES) % 3
    data = compiled.settings(model, labels) | {f"games.{name}": values for name, values in columns.items()}
    data |= {"game": _GAMES, "tally": np.eye(3)[observed], "prior_share": 1.0}
    free = [rng.normal(0, 0.1, (*shape, 2)) for shape in compiled.unconstrained_shapes(model, labels)]

    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        own = builder.placeholders(model)
        weights, _ = builder.symbolic(model, own, pt.lscalar("game"))
        log_chances = pt.special.log_softmax(weights, axis=1)
        built = builder.build(model, Design(labels), columns, observed)

        names = list(compiled.parameters(model))
        values = built.replace_rvs_by_values([built[name] for name in names])
        constrain = _routine(built.value_vars, values, data, free)
        examples = {
            name: np.broadcast_to(value, (*value.shape[:-1], 2))
            for name, value in zip(names, constrain.bind(data, free)(*free), strict=True)
        }
        chances = _routine(list(own.values()), [log_chances], data, [examples[name] for name in own], model)
        _check_games_stand_alone(model, chances, data, [examples[name] for name in own])

        # The likelihood is `pm.Categorical`'s, written as a product with indicators, which is far quicker.
        swaps = {own[name]: pt.specify_shape(values[names.index(name)], own[name].type.shape) for name in own}
        logp = (pt.matrix("tally") * clone_replace(log_chances, swaps, rebuild_strict=False)).sum()
        if built.free_RVs:
            logp += pt.scalar("prior_share") * built.logp(vars=built.free_RVs, jacobian=jacobian)
        logp = _rewritten([logp], "canonicalize", "stabilize")[0]
        slopes = pt.grad(logp, built.value_vars, disconnected_inputs="ignore") if built.free_RVs else []
        given = {name: built[name].type(name) for name in names}
        return Program(
            needs=needs,
            logp=_routine(built.value_vars, [logp], data, free),
            gradient=_routine(built.value_vars, [logp, *slopes], data, free),
            constrain=constrain,
            log_prior=_routine(list(given.values()), _log_priors(model, built, given), data, [*examples.values()]),
            log_chances=chances,
        )


def _made_up(column: str, rng: np.random.Generator) -> np.ndarray:
    return rng.uniform(0.5, 1, _GAMES) * (2500 if column.endswith(("_rating", "_elo")) else 1)


def _log_priors(model: Model, built: pm.Model, given: Mapping[str, Any]) -> list[Any]:
    terms = []
    for name, prior in compiled.free_parameters(model).items():
        nested = isinstance(prior.values.get("sigma"), Prior)
        variable = pm.Normal.dist(built[f"{name}.mu"], given[f"{name}_sigma"]) if nested else built[name]
        terms.append(pm.logp(variable, given[name]).sum())
    return terms


def _rewritten(outputs: Sequence[Any], *passes: str) -> list[Any]:
    return rewrite_graph(list(outputs), include=passes, exclude=("fusion", "cxx_only", "BlasOpt"), clone=True)


def _routine(
    parameters: Sequence[Any],
    outputs: Sequence[Any],
    data: Mapping[str, Any],
    examples: Sequence[np.ndarray],
    blamed: Model | None = None,
) -> Routine:
    roots = [root for root in graph_inputs(outputs) if not isinstance(root, Constant) and root not in parameters]
    held = [root for root in roots if root.name in data]
    inputs = {
        root.name: pt.tensor(dtype=np.asarray(data[root.name]).dtype.name, shape=root.type.shape) for root in held
    }
    outputs = clone_replace(list(outputs), {root: inputs[root.name].astype(root.dtype) for root in held})
    arguments = [*inputs.values(), *parameters]

    def by_pytensor(mode: Any) -> Routine:
        return Routine(tuple(inputs), pytensor.function(arguments, outputs, mode, on_unused_input="ignore"))

    try:
        expected = by_pytensor(Mode("py", None)).bind(data, examples)(*examples)
    except (ValueError, IndexError, AssertionError, ParameterValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"The shapes in the model{f' {blamed.name}' if blamed else ''} don't fit: {reason}") from error
    # Whatever goes wrong in translation, PyTensor's own compiler still gives the right answer.
    with suppress(Exception):
        simplified = _rewritten(outputs, "canonicalize", "stabilize", "specialize") if outputs else []
        routine = Routine(tuple(inputs), translate(list(inputs.values()), parameters, simplified))
        pairs = zip(routine.bind(data, examples)(*examples), expected, strict=True)
        if all(a.shape[:-1] == b.shape[:-1] and np.allclose(a, b, 1e-7, 1e-9, equal_nan=True) for a, b in pairs):
            return routine
    return by_pytensor(None)


def _check_games_stand_alone(model: Model, chances: Routine, data: Mapping[str, Any], values: Sequence[Any]) -> None:
    fewer = {name: value[2:] if name.startswith("games.") else value for name, value in data.items()}
    (whole,) = chances.bind(data, values)(*values)
    (part,) = chances.bind(fewer | {"game": _GAMES - 2}, values)(*values)
    if whole.shape[:2] != (_GAMES, 3):
        raise InputError(f"{model.name} must return three log-weights for each game: White wins, draw, Black wins.")
    if not np.allclose(whole[2:], part, equal_nan=True):
        raise InputError(
            f"In {model.name} a game's chances depend on the other games beside it, so its predictions would "
            "be wrong. Scale each column by fixed constants, not by its mean or spread."
        )
