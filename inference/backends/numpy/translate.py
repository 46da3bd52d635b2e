"""Write a PyTensor graph out as NumPy source.

PyTensor's own back ends take twenty seconds to compile a small model, which then samples in one. The
source written here is ready at once, and is quick for two reasons. Whatever doesn't depend on the
parameters is worked out once, when the data is bound. And every array gets a last axis that counts
parameter values, so one call evaluates many draws.

An operation that has no rule in `operations.py` raises `Untranslatable`, and the caller then uses PyTensor.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from pytensor.graph.basic import Constant, Variable
from pytensor.graph.traversal import toposort

from halfpoint.inference.backends.numpy.operations import code_for, packed_graph
from halfpoint.inference.backends.numpy.routine import NumpyRoutine
from halfpoint.inference.backends.numpy.source import Source, Untranslatable
from halfpoint.inference.backends.pytensor import Graph, Graphs, never_raising, rewritten
from halfpoint.inference.density import Program, Routine
from halfpoint.models.priors.by_pymc import quietly


def translated(graphs: Graphs) -> Program:
    """Write out each of a model's routines. One that can't be is left to PyTensor."""
    routines, declined, apart = dict[str, Routine](), dict[str, str](), None
    with quietly():
        for name, graph in graphs.with_tally().items():
            try:
                routines[name] = _as_routine(graph)
            except Untranslatable as what:
                routines[name] = getattr(graphs.by_pytensor, name)
                declined[name] = f"there is no quick form of {what}"
        with suppress(Untranslatable):
            apart = _as_routine(graphs.log_chances_apart(), indices_vary=True)
    why = declined.get("gradient") or declined.get("log_chances", "")
    return Program(**routines, declined=why, log_chances_apart=apart)


def _as_routine(graph: Graph, indices_vary: bool = False) -> NumpyRoutine:
    outputs = rewritten(never_raising(graph.outputs), "canonicalize", "stabilize", "specialize")
    code = translate(list(graph.data.values()), graph.parameters, outputs, indices_vary)
    return NumpyRoutine(tuple(graph.data), code)


def translate(
    data: Sequence[Variable], parameters: Sequence[Variable], outputs: Sequence[Variable], indices_vary: bool = False
) -> str:
    """The source of `bind(order, *data, *parameters)`, which returns `run(*parameters) -> outputs`."""
    source = Source(len(data), len(parameters), indices_vary)
    inputs = dict(zip([*data, *parameters], source.inputs, strict=True))
    return source.text(_write_graph(source, inputs, outputs))


def _write_graph(source: Source, inputs: Mapping[Variable, str], outputs: Sequence[Variable]) -> list[str]:
    """Write each operation after those that it depends on, and return the names of the outputs."""
    names = dict(inputs)

    def name_of(variable: Variable) -> str:
        if variable in names:
            return names[variable]
        if isinstance(variable, Constant):
            return source.constant(variable.data)
        raise Untranslatable(f"the variable {variable}")

    for node in toposort(outputs, blockers=list(inputs)):
        arguments = [name_of(variable) for variable in node.inputs]
        if packed := packed_graph(node):
            results = _write_graph(source, dict(zip(packed.inputs, arguments, strict=True)), packed.outputs)
        else:
            results = code_for(source, node, arguments)
        names.update(zip(node.outputs, results, strict=True))
    return [name_of(output) for output in outputs]
