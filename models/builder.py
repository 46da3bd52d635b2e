"""The one place where a declaration becomes a `pymc.Model`."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pytensor.graph.basic import Constant
from pytensor.graph.traversal import toposort

from halfpoint.data.event import Event
from halfpoint.data.games import outcomes, played
from halfpoint.models.design import Design, axis_of, made_up
from halfpoint.models.parameters import AXES, Declared, distinct_axes, source_file, with_repeats
from halfpoint.models.priors import Prior
from halfpoint.system.errors import InputError, with_line_of

type Argument = Callable[[str, np.ndarray], Any]  # what stands for a prior's argument, given its name and value


class _Games:
    """What a declaration receives as `games`. It remembers which columns were asked for."""

    def __init__(self, column: Callable[[str], Any]) -> None:
        self._column, self.columns_read = column, dict[str, Any]()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self.columns_read:
            self.columns_read[name] = self._column(name)
        return self.columns_read[name]

    __getitem__ = __getattr__


def log_weights(model: Declared, games: Any, parameters: Mapping[str, Any], count: Any) -> Any:
    """Call the declaration, and give what it returns the shape (games, 3)."""
    try:
        weights = model.log_weights(games, **parameters)
        if isinstance(weights, tuple | list):
            weights = pt.stack([pt.zeros(count) + weight for weight in weights], axis=1)
        weights = pt.as_tensor(weights).astype("float64")
        if weights.ndim not in (1, 2) or weights.type.shape[-1] not in (3, None):
            raise InputError("a model must return three log-weights: White wins, draw, Black wins.")
        return weights if weights.type.broadcastable == (False, False) else pt.zeros((count, 1)) + weights
    except Exception as error:
        if not (file := source_file(model)):
            raise
        raise InputError(with_line_of(error, file)) from error


def placeholders(model: Declared) -> dict[str, Any]:
    """A free symbolic variable for each parameter."""
    return {
        name: pt.tensor(name, shape=[len(AXES[axis]) if axis in AXES else None for axis in prior.dims])
        for name, prior in model.priors.items()
    }


def symbolic(model: Declared, parameters: Mapping[str, Any], count: Any) -> tuple[Any, dict[str, Any]]:
    """The log-weights as a graph, and the free variable that stands for each column read."""
    games = _Games(lambda name: pt.vector(f"games.{name}", dtype="int64" if axis_of(model, name) else "float64"))
    return log_weights(model, games, parameters, count), games.columns_read


def columns_read(model: Declared) -> tuple[str, ...]:
    return tuple(symbolic(model, placeholders(model), pt.lscalar())[1])


def graph_text(model: Declared) -> str:
    """The graph of the log-weights, written out in full."""
    weights, _ = symbolic(model, placeholders(model), pt.lscalar("game"))
    numbers: dict[Any, int] = {}

    def name(variable: Any) -> str:
        if isinstance(variable, Constant):
            return f"{variable.type}{np.asarray(variable.data).tolist()}"
        return f"{variable.name}#{numbers.setdefault(variable, len(numbers))}"

    def operation(op: Any) -> str:
        inner = lines(op.inner_outputs) if hasattr(op, "inner_outputs") else ""
        return f"{type(op).__name__}{op}{[str(getattr(op, key)) for key in getattr(op, '__props__', ())]}{inner}"

    def lines(outputs: list[Any]) -> list[str]:
        return [f"{[*map(name, n.outputs)]}={operation(n.op)}{[*map(name, n.inputs)]}" for n in toposort(outputs)]

    return str(lines([weights]))


def template(model: Declared) -> pm.Model:
    """The model on stand-in games. The priors' arguments are data too, so its graphs serve any games and widths."""
    return _build(model, *made_up(model, columns_read(model)), argument=pm.Data)


def build_for(model: Declared, event: Event) -> pm.Model:
    """The model of an event's played games, as one would write it by hand."""
    games, design = played(event.games), Design.of(model, event)
    columns = design.arrays(model, columns_read(model), games)
    return _build(model, design, columns, outcomes(games), argument=lambda name, value: value)


def _build(
    model: Declared, design: Design, columns: Mapping[str, np.ndarray], observed: np.ndarray, argument: Argument
) -> pm.Model:
    """The priors, and a categorical likelihood with a term for each game."""
    with pm.Model(coords={**with_repeats(model, design.labels), "game": range(len(observed))}, model=None) as built:
        parameters = {name: _variable(name, prior, argument) for name, prior in model.priors.items()}
        games = _Games(lambda name: pm.Data(f"games.{name}", columns[name], dims="game"))
        weights = log_weights(model, games, parameters, built.dim_lengths["game"])
        pm.Categorical("observed", logit_p=weights, observed=observed, dims="game")
    return built


def _variable(name: str, prior: Prior, argument: Argument) -> Any:
    dims = distinct_axes(prior.dims) or None
    arguments = {
        key: _variable(f"{name}_{key}", value, argument)
        if isinstance(value, Prior)
        else argument(f"{name}.{key}", value)
        for key, value in prior.values.items()
    }
    if prior.family == "Fixed":
        shape = [pm.modelcontext(None).dim_lengths[axis] for axis in dims or ()]
        return pm.Deterministic(name, pt.zeros(shape) + arguments["value"], dims=dims)
    if prior.family == "Dirichlet":
        arguments["a"] = arguments["a"] * np.ones(len(AXES[prior.dims[-1]]))
    if prior.learnt_scale:
        # Non-centred, which spares the sampler the funnel between a scale and the effects under it.
        offset = pm.Normal(f"{name}_offset", dims=dims)
        return pm.Deterministic(name, arguments["mu"] + arguments["sigma"] * offset, dims=dims)
    return getattr(pm, prior.family)(name, **arguments, dims=dims)
