"""The graphs of a model's routines, taken from PyMC, and PyTensor's own evaluation of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from pymc.logprob.basic import conditional_logp
from pymc.logprob.utils import local_check_parameter_to_ninf_switch
from pymc.pytensorf import rewrite_pregrad
from pytensor.compile import Mode
from pytensor.compile.sharedvalue import SharedVariable
from pytensor.graph import clone_replace, graph_inputs, rewrite_graph
from pytensor.graph.basic import Constant, Variable
from pytensor.graph.rewriting.basic import in2out

from halfpoint.inference.density import Order, Program, Routine, Run
from halfpoint.models.building.bound_model import BoundModel
from halfpoint.models.building.graph import coordinates
from halfpoint.models.building.graph.inspection import prior_density
from halfpoint.models.priors.by_pymc import ONE_AT_A_TIME, quietly
from halfpoint.system.errors import InputError


@dataclass(frozen=True)
class Graph:
    data: Mapping[str, Variable]
    parameters: Sequence[Variable]
    outputs: Sequence[Variable]


class PyTensorRoutine:
    """It is compiled when it is first called, since few fits use every routine."""

    is_source = False

    def __init__(self, graph: Graph, mode: Mode | None) -> None:
        self.data, self._graph, self._mode = tuple(graph.data), graph, mode

    def bind(self, data: Mapping[str, Any], example: Sequence[np.ndarray], order: Order = "C") -> Run:
        values = [np.asarray(data[name]) for name in self.data]

        def one_at_a_time(*parameters: np.ndarray) -> list[np.ndarray]:
            count = max((parameter.shape[-1] for parameter in parameters), default=1)
            with ONE_AT_A_TIME:
                rows = [self._function(*values, *(p[..., i].copy() for p in parameters)) for i in range(count)]
            return [np.stack(column, axis=-1) for column in zip(*rows, strict=True)]

        return one_at_a_time

    @cached_property
    def _function(self) -> Callable[..., list[np.ndarray]]:
        inputs = [*self._graph.data.values(), *self._graph.parameters]
        with quietly():
            outputs = never_raising(self._graph.outputs)
            return pytensor.function(inputs, outputs, self._mode, on_unused_input="ignore", allow_input_downcast=True)


class Graphs:
    """`jacobian=False` gives the density of the parameters as declared, whose mode is the MAP."""

    def __init__(self, bound: BoundModel, jacobian: bool) -> None:
        self._model, self._structure = bound.model, bound.structure
        with quietly():
            self._template = template = bound.template
            self._built = built = template.pymc
            coordinates.rescale_funnels(built, leave=template.constrained)
            values = built.replace_rvs_by_values([built[name] for name in self._structure.variables])
            self._values = dict(zip(self._structure.variables, values, strict=True))
            self._given = {name: built[name].type(name) for name in self._structure.given}
            (weights,) = self._in_terms_of(self._structure.inputs, [template.weights])
            self._log_chances = pt.special.log_softmax(weights, axis=1)
            self._share_of_prior = pt.dscalar("prior_share") * prior_density(bound.model, template, jacobian)

    def with_tally(self) -> dict[str, Graph]:
        """Each routine's graph, with the likelihood as a product with indicators, which NumPy works out far quicker."""
        given = {self._given[name]: self._values[name] for name in self._structure.inputs}
        swaps = {own: pt.specify_shape(value, own.type.shape) for own, value in given.items()}
        terms = pt.dmatrix("tally") * clone_replace(self._log_chances, swaps, rebuild_strict=False)
        (logp,) = rewritten([terms.sum() + self._share_of_prior], "canonicalize", "stabilize")
        return self._graphs(logp, logp)

    def log_chances_apart(self) -> Graph:
        inputs = [self._given[name] for name in self._structure.inputs]
        columns = [self._template.columns[name] for name in self._structure.needs]
        return self._graph([*inputs, *columns], [self._log_chances])

    @cached_property
    def by_pytensor(self) -> Program:
        """Compiled as PyMC would compile it."""
        with quietly():
            program = self._program(self._graphs(self._logp, rewrite_pregrad(self._logp)), mode=None)
        # The seconds that compiling takes are repaid only by a routine that is called many thousands of times.
        return replace(program, start=self.as_written.start, log_prior=self.as_written.log_prior)

    @cached_property
    def as_written(self) -> Program:
        """Evaluated by PyTensor one operation at a time, with no rewriting: slow to run, but ready at once."""
        with quietly():
            return self._program(self._graphs(self._logp, self._logp), Mode("py", None))

    @cached_property
    def returned(self) -> Routine:
        """What the body returns (game, outcome), from the sampler's coordinates."""
        with quietly():
            graph = self._graph(self._built.value_vars, self._built.replace_rvs_by_values([self._template.returned]))
            return PyTensorRoutine(graph, Mode("py", None))

    @cached_property
    def _logp(self) -> Variable:
        (terms,) = self._built.replace_rvs_by_values([pm.logp(self._built["observed"], pt.lvector("observed"))])
        return terms.sum() + self._share_of_prior

    def _program(self, graphs: Mapping[str, Graph], mode: Mode | None) -> Program:
        routines = {name: PyTensorRoutine(graph, mode) for name, graph in graphs.items()}
        return Program(**routines, declined="")

    def _graphs(self, logp: Variable, to_differentiate: Variable) -> dict[str, Graph]:
        free = self._built.value_vars
        return {
            "logp": self._graph(free, [logp]),
            "gradient": self._graph(free, [to_differentiate, *self._slopes(to_differentiate)]),
            **self._shared_graphs,
        }

    @cached_property
    def _shared_graphs(self) -> dict[str, Graph]:
        """Those that are the same however the likelihood is written."""
        centres, widths = coordinates.start(self._built, self._template.constrained)
        return {
            "start": self._graph([], [*centres, *widths]),
            "constrain": self._graph(self._built.value_vars, list(self._values.values())),
            "log_prior": self._graph(list(self._given.values()), self._log_priors()),
            "log_chances": self._graph([self._given[name] for name in self._structure.inputs], [self._log_chances]),
        }

    def _in_terms_of(self, names: Sequence[str], graphs: Sequence[Variable]) -> list[Variable]:
        return clone_replace(list(graphs), {self._built[name]: self._given[name] for name in names})

    def _slopes(self, logp: Variable) -> list[Variable]:
        free = self._built.value_vars
        try:
            return pt.grad(logp, free, disconnected_inputs="ignore") if free else []
        except (NotImplementedError, pytensor.gradient.NullTypeGradError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise InputError(
                f"PyTensor can't differentiate {self._model.name}, as every method needs: {reason}"
            ) from error

    def _log_priors(self) -> list[Variable]:
        """Each parameter's density is its own, even where it is built from offsets, or from parts."""
        built, parts = self._built, self._template.variables
        values = {rv: self._given[rv.name] for rv in built.free_RVs}
        values |= {rv: built.rvs_to_values[rv] for rv in built.observed_RVs if rv.name != "observed"}
        by_value = conditional_logp(values, warn_rvs=False) if values else {}
        terms = {rv.name: by_value[value] for rv, value in values.items()}
        terms |= {name: parts.log_density(name) for name in parts.centred}
        terms |= {potential.name: potential for potential in built.potentials}

        def total(name: str) -> Variable:
            return sum((terms[part].sum() for part in parts.assembled.get(name, [name]) if part in terms), pt.zeros(()))

        return self._in_terms_of(self._structure.given, [total(name) for name in self._structure.densities])

    def _graph(self, parameters: Sequence[Variable], outputs: Sequence[Variable]) -> Graph:
        """Columns, the priors' arguments and the axes' lengths become inputs. The body's own data is constant."""
        roots = [root for root in graph_inputs(outputs) if not isinstance(root, Constant) and root not in parameters]
        inputs = [root for root in roots if not isinstance(root, SharedVariable) or self._template.is_setting(root)]
        data = {root.name: pt.tensor(dtype=root.dtype, shape=root.type.shape) for root in inputs}
        swaps = {root: data[root.name] for root in inputs}
        swaps |= {r: pt.constant(r.get_value()) for r in roots if r not in swaps and isinstance(r, pt.TensorVariable)}
        return Graph(data, parameters, clone_replace(list(outputs), swaps) if outputs else [])


def rewritten(outputs: Sequence[Variable], *passes: str) -> list[Variable]:
    if not outputs:
        return []
    return rewrite_graph(list(outputs), include=passes, exclude=("fusion", "cxx_only", "BlasOpt"), clone=True)


def never_raising(outputs: Sequence[Variable]) -> list[Variable]:
    """A distribution's invalid parameters give a log density of minus infinity, as in all that PyMC compiles."""
    to_switches = in2out(local_check_parameter_to_ninf_switch)
    return rewrite_graph(list(outputs), include=(), custom_rewrite=to_switches, clone=True) if outputs else []
