"""The graphs of a model's routines, taken from PyMC, and three ways to make a `Program` of them."""

import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from pymc.logprob.utils import local_check_parameter_to_ninf_switch
from pymc.pytensorf import rewrite_pregrad
from pytensor.compile import Mode
from pytensor.compile.sharedvalue import SharedVariable
from pytensor.graph import clone_replace, graph_inputs, rewrite_graph
from pytensor.graph.basic import Constant, Variable
from pytensor.graph.rewriting.basic import in2out

from halfpoint.inference.compiler.program import Program, Routine
from halfpoint.inference.compiler.source import Untranslatable
from halfpoint.inference.compiler.translate import translate
from halfpoint.models import builder
from halfpoint.models.declaration import Model
from halfpoint.models.parameters import free_parameters, parameters
from halfpoint.system.errors import InputError

_ONE_AT_A_TIME = threading.RLock()  # PyTensor's settings are global, and a function keeps its inputs in itself


@dataclass(frozen=True)
class Graph:
    data: Mapping[str, Variable]
    parameters: Sequence[Variable]
    outputs: Sequence[Variable]


class Graphs:
    """`jacobian=False` gives the density of the parameters as declared, whose mode is the MAP."""

    def __init__(self, model: Model, jacobian: bool) -> None:
        self._model = model
        with _quietly():
            self._built = built = builder.template(model)
            self._own = builder.placeholders(model)
            weights, columns = builder.symbolic(model, self._own, pt.lscalar("game"))
            self._needs = tuple(columns)
            self._log_chances = pt.special.log_softmax(weights, axis=1)
            names = list(parameters(model))
            self._values = dict(zip(names, built.replace_rvs_by_values([built[name] for name in names]), strict=True))
            prior = built.logp(vars=built.free_RVs, jacobian=jacobian) if built.free_RVs else 0.0
            self._share_of_prior = pt.dscalar("prior_share") * prior

    def translated(self) -> Program:
        """As NumPy source. A routine that can't be is left to PyTensor."""
        with _quietly():
            # The likelihood is `pm.Categorical`'s, written as a product with indicators, which is far quicker.
            swaps = {own: pt.specify_shape(self._values[name], own.type.shape) for name, own in self._own.items()}
            terms = pt.dmatrix("tally") * clone_replace(self._log_chances, swaps, rebuild_strict=False)
            (logp,) = _rewritten([terms.sum() + self._share_of_prior], "canonicalize", "stabilize")
            routines, declined = {}, ""
            for name, graph in self._graphs(logp, logp).items():
                try:
                    routines[name] = _as_source(graph)
                except Untranslatable as what:
                    routines[name], declined = getattr(self.by_pytensor, name), f"there is no quick form of {what}"
        return Program(self._needs, **routines, declined=declined)

    @cached_property
    def by_pytensor(self) -> Program:
        """Compiled as PyMC would compile it."""
        with _quietly():
            return self._program(self._graphs(self._logp, rewrite_pregrad(self._logp)), mode=None)

    @cached_property
    def as_written(self) -> Program:
        """Evaluated by PyTensor one operation at a time, with no rewriting: slow to run, but ready at once."""
        with _quietly():
            return self._program(self._graphs(self._logp, self._logp), Mode("py", None))

    @cached_property
    def _logp(self) -> Variable:
        (terms,) = self._built.replace_rvs_by_values([pm.logp(self._built["observed"], pt.lvector("observed"))])
        return terms.sum() + self._share_of_prior

    def _program(self, graphs: Mapping[str, Graph], mode: Mode | None) -> Program:
        routines = {name: Routine(tuple(graph.data), _as_function(graph, mode)) for name, graph in graphs.items()}
        return Program(self._needs, **routines, declined="")

    def _graphs(self, logp: Variable, to_differentiate: Variable) -> dict[str, Graph]:
        free = self._built.value_vars
        given = {name: self._built[name].type(name) for name in self._values}
        return {
            "logp": self._graph(free, [logp]),
            "gradient": self._graph(free, [to_differentiate, *self._slopes(to_differentiate)]),
            "constrain": self._graph(free, list(self._values.values())),
            "log_prior": self._graph(list(given.values()), self._log_priors(given)),
            "log_chances": self._graph(list(self._own.values()), [self._log_chances]),
        }

    def _slopes(self, logp: Variable) -> list[Variable]:
        free = self._built.value_vars
        try:
            return pt.grad(logp, free, disconnected_inputs="ignore") if free else []
        except (NotImplementedError, pytensor.gradient.NullTypeGradError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise InputError(
                f"PyTensor can't differentiate {self._model.name}, as every method needs: {reason}"
            ) from error

    def _log_priors(self, given: Mapping[str, Variable]) -> list[Variable]:
        terms = []
        for name, prior in free_parameters(self._model).items():
            variable = self._built[name]
            if prior.learnt_scale:
                variable = pm.Normal.dist(self._built[f"{name}.mu"], given[f"{name}_sigma"])
            terms.append(pm.logp(variable, given[name]).sum())
        return terms

    def _graph(self, parameters: Sequence[Variable], outputs: Sequence[Variable]) -> Graph:
        """Columns, the priors' arguments and the axes' lengths become inputs, one for each name."""
        ours = {*self._built.data_vars, *self._built.dim_lengths.values()}
        roots = [root for root in graph_inputs(outputs) if not isinstance(root, Constant) and root not in parameters]
        roots = [root for root in roots if root in ours or not isinstance(root, SharedVariable)]
        data = {root.name: pt.tensor(dtype=root.dtype, shape=root.type.shape) for root in roots}
        return Graph(data, parameters, clone_replace(list(outputs), {root: data[root.name] for root in roots}))


@contextmanager
def _quietly() -> Iterator[None]:
    without_c = pytensor.config.change_flags(cxx="")  # or PyTensor spends seconds compiling C to fold constants
    with _ONE_AT_A_TIME, without_c, warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield


def _rewritten(outputs: Sequence[Variable], *passes: str) -> list[Variable]:
    if not outputs:
        return []
    return rewrite_graph(list(outputs), include=passes, exclude=("fusion", "cxx_only", "BlasOpt"), clone=True)


def _never_raising(outputs: Sequence[Variable]) -> list[Variable]:
    """A distribution's invalid parameters give a log density of minus infinity, as in all that PyMC compiles."""
    to_switches = in2out(local_check_parameter_to_ninf_switch)
    return rewrite_graph(list(outputs), include=(), custom_rewrite=to_switches, clone=True) if outputs else []


def _as_source(graph: Graph) -> Routine:
    outputs = _rewritten(_never_raising(graph.outputs), "canonicalize", "stabilize", "specialize")
    return Routine(tuple(graph.data), translate(list(graph.data.values()), graph.parameters, outputs))


def _as_function(graph: Graph, mode: Mode | None) -> Callable[..., list[np.ndarray]]:
    """It is compiled when it is first called, since few fits use every routine."""
    inputs = [*graph.data.values(), *graph.parameters]

    @cache
    def function() -> Callable[..., list[np.ndarray]]:
        with _quietly():
            outputs = _never_raising(graph.outputs)
            return pytensor.function(inputs, outputs, mode, on_unused_input="ignore", allow_input_downcast=True)

    def call(*values: np.ndarray) -> list[np.ndarray]:
        with _ONE_AT_A_TIME:
            return function()(*values)

    return call
