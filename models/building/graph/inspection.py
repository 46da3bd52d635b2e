"""Read a `Structure` off a `pymc.Model`, and refuse what no method could fit."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.printing import str_for_dist
from pytensor.compile.sharedvalue import SharedVariable
from pytensor.graph.basic import Constant
from pytensor.graph.traversal import ancestors, toposort
from pytensor.tensor.exceptions import NotScalarConstantError
from pytensor.tensor.random.type import RandomType

from halfpoint.models.building.design import Design
from halfpoint.models.building.earlier_games import EARLIER_GAMES
from halfpoint.models.building.graph import coordinates
from halfpoint.models.building.graph.builder import Built
from halfpoint.models.building.graph.coordinates import among, family_of, spread_inputs
from halfpoint.models.building.graph.offsets import hand_written_offsets
from halfpoint.models.building.model import Model, parameters, repeated_axes
from halfpoint.models.building.structure import Role, Structure, Support, Variable
from halfpoint.models.priors.axes import ARVIZ_AXES, plain_labels
from halfpoint.models.priors.by_pymc import Tensor
from halfpoint.system.errors import InputError

_SUPPORT_UNDER: dict[str, Support] = {"log": "positive", "logodds": "unit", "simplex": "simplex", "zerosum": "zero-sum"}


def structure_of(model: Model, design: Design, built: Built, key: str, axes: tuple[str, ...]) -> Structure:
    pymc = built.pymc
    _check_supported(model, built)
    potentials = [*pymc.potentials, *(rv for rv in pymc.observed_RVs if rv.name != "observed")]
    spreads = [each for rv in [*pymc.free_RVs, *built.variables.centred.values()] for each in spread_inputs(rv)]
    medians = [rv.owner.inputs[2] for rv in pymc.free_RVs if family_of(rv) == "lognormal"]
    fixed = [pymc[name] for name in model.priors if name in built.variables.fixed]
    prior_reads_games = _reads_games(built, [*pymc.free_RVs, *potentials])
    in_potentials = set(ancestors([each for each in potentials if each.name != EARLIER_GAMES]))
    given_axes = {*design.labels, *repeated_axes(model), "game"}
    own_coords = {axis: labels for axis, labels in pymc.coords.items() if labels and axis not in given_axes}
    return Structure(
        key=key,
        needs=tuple(built.columns),
        variables={each.name: _variable(model, built, each, each in in_potentials) for each in _in_order(pymc)},
        axes=axes,
        coords={axis: plain_labels(labels) for axis, labels in own_coords.items()},
        scales=_names(among(pymc.free_RVs, spreads)),
        widths=_names(each for each in among([*fixed, *pymc.free_RVs], spreads + medians) if each in fixed),
        constrained=tuple(sorted(built.constrained)),
        potentials=_names(potentials),
        generative=not potentials and not built.constrained,
        prior_reads_games=prior_reads_games,
        learns=bool(design.learnt),
        offsets=_names(hand_written_offsets(pymc, built.returned)),
    )


def _in_order(pymc: pm.Model) -> list[Tensor]:
    """The free and the derived variables, as they were declared."""
    wanted = {*pymc.free_RVs, *pymc.deterministics}
    return [variable for variable in pymc.named_vars.values() if variable in wanted]


def _variable(model: Model, built: Built, variable: Tensor, in_potential: bool) -> Variable:
    pymc, name = built.pymc, variable.name
    role, free = _role(model, built, variable), variable in pymc.free_RVs
    if role != "parameter" and not free:
        return Variable(role, _dims(model, pymc, variable))

    # One that is made of parts takes after its default.
    default = pymc[built.variables.assembled[name][0]] if name in built.variables.assembled else variable
    random = built.variables.centred.get(default.name, default)
    declared = built.in_body.get(name, variable if name not in parameters(model) and role == "parameter" else None)
    tied = in_potential or _reads_games(built, [variable])
    plain = not {name, default.name} & built.constrained
    tied_axes = getattr(random.owner.op, "ndim_supp", None) if plain and not tied else None
    return Variable(
        role,
        _dims(model, pymc, variable),
        free,
        support=_support(pymc, default) if plain else "other",
        parents=_names(among(pymc.free_RVs, random.owner.inputs)),
        text="" if declared is None else _text(declared, name),
        tied_axes=variable.ndim if tied_axes is None else tied_axes,
        bounds=_bounds(pymc, default) if plain else (),
        in_potential=in_potential,
        replaceable=name in built.in_body and plain and _is_replaceable(built.in_body[name]),
    )


def _role(model: Model, built: Built, variable: Tensor) -> Role:
    name = variable.name
    if name in built.variables.auxiliary:
        return "auxiliary"
    if name in built.variables.fixed:
        return "fixed"
    if variable in built.pymc.free_RVs or name in parameters(model) or name in built.in_body:
        return "parameter"
    return "auxiliary" if _reads_games(built, [variable], blockers=built.pymc.free_RVs) else "derived"


def _dims(model: Model, pymc: pm.Model, variable: Tensor) -> tuple[str, ...]:
    given, repeats = pymc.named_vars_to_dims.get(variable.name) or [None] * variable.ndim, repeated_axes(model)
    return tuple(repeats.get(axis, axis) or f"{variable.name}_dim_{at}" for at, axis in enumerate(given))


def _support(pymc: pm.Model, variable: Tensor) -> Support:
    if (transform := pymc.rvs_to_transforms.get(variable)) is None:
        return "real"
    return _SUPPORT_UNDER.get(transform.name, "other")


def _bounds(pymc: pm.Model, variable: Tensor) -> tuple[float, ...]:
    transform = pymc.rvs_to_transforms.get(variable)
    if getattr(transform, "name", "") != "interval":
        return ()
    ends = zip(transform.args_fn(*variable.owner.inputs), (-np.inf, np.inf), strict=True)
    try:
        return tuple(
            open_end if end is None else float(pt.get_underlying_scalar_constant_value(end)) for end, open_end in ends
        )
    except NotScalarConstantError:
        return ()


def _is_replaceable(declared: Tensor) -> bool:
    """Whether it has no structure that a `Prior` would lose, as a random walk or a correlation matrix has."""
    return getattr(declared.owner.op, "ndim_supp", None) == 0 or family_of(declared) in ("ZeroSumNormal", "dirichlet")


def _text(declared: Tensor, name: str) -> str:
    try:
        return str(str_for_dist(declared)).rpartition(" ~ ")[2]
    except (AttributeError, TypeError, ValueError):  # PyMC can't print every distribution
        return family_of(declared) or name


def _reads_games(built: Built, graphs: Sequence[Tensor], blockers: Sequence[Tensor] = ()) -> bool:
    return not {*built.columns.values(), built.pymc.dim_lengths["game"]}.isdisjoint(ancestors(graphs, blockers))


def _names(variables: Iterable[Tensor]) -> tuple[str, ...]:
    return tuple(variable.name for variable in variables)


def _check_supported(model: Model, built: Built) -> None:
    pymc = built.pymc
    for variable in _in_order(pymc):
        where, free = f"In {model.name}, the variable '{variable.name}'", variable in pymc.free_RVs
        if variable.name in ARVIZ_AXES or "/" in variable.name:
            raise InputError(f"{where} has a name that ArviZ's results can't hold. Rename it.")
        if not isinstance(variable, pt.TensorVariable):
            raise InputError(f"{where} is from `pymc.dims`. Use `pm`'s own distributions, with `dims=`.")
        if free and not variable.dtype.startswith("float"):
            raise InputError(
                f"{where} is discrete, and every method here follows a gradient. "
                "Sum it out of the model, or give it a continuous distribution."
            )
        if free and "game" in (pymc.named_vars_to_dims.get(variable.name) or ()):
            raise InputError(
                f"{where} has a value for each fitted game, so a game still to come would have none. "
                "Give it the axis of a column of categories instead."
            )
    graphs = [built.weights, *pymc.deterministics, *pymc.potentials]
    if any(isinstance(each.type, RandomType) for each in ancestors(graphs, blockers=pymc.basic_RVs)):
        raise InputError(f"{model.name} uses a random variable that has no name. Write pm.Normal('x'), not .dist().")


def graph_text(model: Model, built: Built) -> str:
    """All that the model computes, written out in full. Its named priors' numbers are not in it."""
    pymc, numbers = built.pymc, dict[Any, int]()
    _check_supported(model, built)

    def name(variable: Any) -> str:
        if isinstance(variable, Constant):
            return f"{variable.type}{np.asarray(variable.data).tolist()}"
        text = f"{variable.name}#{numbers.setdefault(variable, len(numbers))}"
        is_data = isinstance(variable, SharedVariable) and not isinstance(variable.type, RandomType)
        return f"{text}{variable.get_value().tolist()}" if is_data and not built.is_setting(variable) else text

    def operation(op: Any) -> str:
        inner = lines(op.inner_outputs) if hasattr(op, "inner_outputs") else ""
        return f"{type(op).__name__}{op}{[str(getattr(op, key)) for key in getattr(op, '__props__', ())]}{inner}"

    def lines(outputs: list[Any]) -> list[str]:
        return [f"{[*map(name, n.outputs)]}={operation(n.op)}{[*map(name, n.inputs)]}" for n in toposort(outputs)]

    centres, _ = coordinates.start(pymc, built.constrained)
    variables = _in_order(pymc)
    outputs = [built.weights, *variables, prior_density(model, built, jacobian=True), *centres]
    return str([lines(outputs), list(map(name, outputs)), dict(pymc.named_vars_to_dims)])


def prior_density(model: Model, built: Built, jacobian: bool) -> Tensor:
    """The log density of all but the games, in the sampler's coordinates."""
    pymc = built.pymc
    terms = [*pymc.free_RVs, *pymc.potentials, *(rv for rv in pymc.observed_RVs if rv.name != "observed")]
    try:
        return pymc.logp(vars=terms, jacobian=jacobian) if terms else pt.constant(0.0, dtype="float64")
    except (NotImplementedError, RuntimeError, TypeError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"PyMC can't work out the density of {model.name}: {reason}") from error
