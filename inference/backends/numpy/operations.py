"""The NumPy code for each of PyTensor's operations. This is the only file that looks inside them.

Every value has the type that PyTensor gives it, never the one that NumPy would choose. NumPy adds two booleans
as an "or", for one, even where they are terms of a sum of floats.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from pytensor import scalar
from pytensor.compile.builders import OpFromGraph
from pytensor.compile.ops import DeepCopyOp
from pytensor.graph.basic import Apply, Variable
from pytensor.graph.fg import FunctionGraph
from pytensor.raise_op import CheckAndRaise
from pytensor.scalar.math import Log1mexp, Sigmoid, Softplus
from pytensor.tensor import basic, elemwise, extra_ops, math, subtensor
from pytensor.tensor.shape import Reshape, Shape, Shape_i, SpecifyShape

from halfpoint.inference.backends.numpy.source import Source, Untranslatable

type Rule = Callable[..., str | list[str]]  # (source, node, the name of each input) -> the code of its outputs

_FORMULAS = {
    scalar.Cast: "{0}",
    scalar.Clip: "np.where(np.less({0}, {1}), {1}, np.where(np.greater({0}, {2}), {2}, {0}))",
    scalar.Identity: "{0}",
    scalar.RoundHalfToEven: "np.rint({0})",
    scalar.Second: "np.broadcast_arrays({0}, {1})[1]",
    scalar.Switch: "np.where({0}, {1}, {2})",
    Log1mexp: "np.log(-np.expm1({0}))",
    Sigmoid: "np.exp(-np.logaddexp(0, -{0}))",
    Softplus: "np.logaddexp(0, {0})",
}
_ON_BOOLEANS = {
    scalar.AND: "np.logical_and",
    scalar.OR: "np.logical_or",
    scalar.XOR: "np.not_equal",
    scalar.Invert: "np.logical_not",
}
_TESTS = (scalar.LogicalComparison, scalar.FixedLogicalComparison)  # they keep their inputs' types
_ANY_NUMBER_OF_TERMS = (scalar.Add, scalar.Mul)


def packed_graph(node: Apply) -> FunctionGraph | None:
    """The graph inside an operation that merely stands for one."""
    op = getattr(node.op, "scalar_op", None) if isinstance(node.op, elemwise.Elemwise) else node.op
    return op.fgraph if isinstance(op, OpFromGraph | scalar.Composite) else None


def code_for(source: Source, node: Apply, inputs: Sequence[str]) -> list[str]:
    """Write one operation, and return the names of its outputs."""
    rule = next((_RULES[kind] for kind in type(node.op).__mro__ if kind in _RULES), None)
    if rule is None:
        raise Untranslatable(f"the operation {node.op}")
    codes = rule(source, node, *inputs)
    return [source.let(code) for code in ([codes] if isinstance(codes, str) else codes)]


def _as_type(source: Source, name: str, variable: Variable, dtype: str) -> str:
    return name if variable.dtype == dtype else source.let(f"cast({name}, '{dtype}')")


def _as_output_type(source: Source, node: Apply, names: Sequence[str]) -> list[str]:
    dtype = node.outputs[0].dtype
    return [_as_type(source, name, variable, dtype) for name, variable in zip(names, node.inputs, strict=True)]


def _narrowed(code: str, node: Apply) -> str:
    """Machine code works in float64 throughout, and has to be told where a result wraps or is rounded."""
    dtype = node.outputs[0].dtype
    return code if dtype == "float64" else f"cast({code}, '{dtype}')"


def _function(source: Source, op: scalar.ScalarOp, dtype: str) -> str:
    if dtype == "bool" and type(op) in _ON_BOOLEANS:
        return _ON_BOOLEANS[type(op)]
    name = (getattr(op, "nfunc_spec", None) or [""])[0]
    if name.startswith("scipy.special."):
        return source.let(f"special('{name.rpartition('.')[2]}')")
    if isinstance(getattr(np, name, None), np.ufunc):
        return f"np.{name}"
    raise Untranslatable(f"the function {op}")


def _elementwise(source: Source, node: Apply, *inputs: str) -> str:
    op, output = getattr(node.op, "scalar_op", node.op), node.outputs[0]
    terms = list(inputs) if isinstance(op, _TESTS) else _as_output_type(source, node, inputs)
    if isinstance(op, scalar.Switch | scalar.Second):  # the first input gives only a condition, or a shape
        terms[0] = inputs[0]
    if type(op) in _FORMULAS:
        return _FORMULAS[type(op)].format(*terms)

    function = _function(source, op, output.dtype)
    structure = ", order=order" if output.ndim > 1 else ""
    if isinstance(op, _ANY_NUMBER_OF_TERMS):
        terms.sort(key=source.varies)  # constants first, to be combined once
        while len(terms) > 2:
            terms[:2] = [source.let(f"{function}({terms[0]}, {terms[1]}{structure})")]
    code = f"{function}({', '.join(terms)}{structure})"
    return code if isinstance(op, _TESTS) else _narrowed(code, node)


def _reduction(source: Source, node: Apply, x: str) -> str:
    op, (variable,) = node.op, node.inputs
    axes = tuple(range(variable.ndim)) if op.axis is None else tuple(op.axis)
    running_type = getattr(op, "acc_dtype", None) or node.outputs[0].dtype
    function = _function(source, op.scalar_op, running_type)
    return _narrowed(f"{function}.reduce({_as_type(source, x, variable, running_type)}, {axes})", node)


def _running_total(source: Source, node: Apply, x: str) -> str:
    if node.inputs[0].dtype not in ("float64", "int64"):  # on which PyTensor's own back ends disagree
        raise Untranslatable(f"a running total of {node.inputs[0].dtype} values")
    return f"np.{'cumsum' if node.op.mode == 'add' else 'cumprod'}({x}, {node.op.axis})"


def _matrix_product(source: Source, node: Apply, *inputs: str) -> str:
    if any(variable.ndim != 2 for variable in node.inputs):
        raise Untranslatable("a product of other than two matrices")
    left, right = _as_output_type(source, node, inputs)
    return _narrowed(f"np.einsum('ijb,jkb->ikb', {left}, {right})", node)


def _unchanged(source: Source, node: Apply, x: str, *checks: str) -> str:
    return x


def _asserted(source: Source, node: Apply, x: str, *conditions: str) -> str:
    """A condition on the data alone is left to PyTensor, which evaluates the model on the same games."""
    if any(map(source.varies, conditions)):
        raise Untranslatable("an assertion about a parameter")
    return x


def _shuffled_axes(source: Source, node: Apply, x: str) -> str:
    """Such as `v3.transpose([1, 0, 2])[...][None, :, :, ...]`."""
    order, ndim = node.op.new_order, node.inputs[0].ndim
    kept = [axis for axis in order if axis != "x"]
    if kept != list(range(ndim)):
        dropped = [axis for axis in range(ndim) if axis not in kept]
        x = f"{x}.transpose({[*dropped, *kept, ndim]})[{'0, ' * len(dropped)}...]"
    return f"{x}[{''.join('None, ' if axis == 'x' else ':, ' for axis in order)}...]"


def _shape(source: Source, node: Apply, x: str) -> str:
    return source.let(f"np.array({x}.shape[:-1], 'int64')[:, None]", fixed=True)


def _length(source: Source, node: Apply, x: str) -> str:
    return source.let(f"np.array([{x}.shape[{node.op.i}]], 'int64')", fixed=True)


def _filled(source: Source, node: Apply, x: str, *lengths: str) -> str:
    shape = [*map(source.index, lengths), f"{x}.shape[-1]"]
    return f"np.broadcast_to({x}, ({', '.join(shape)},))"


def _blank(source: Source, node: Apply, *lengths: str) -> str:
    return f"np.zeros(({''.join(f'{source.index(length)}, ' for length in lengths)}1,), '{node.op.dtype}')"


def _reshaped(source: Source, node: Apply, x: str, lengths: str) -> str:
    return f"{x}.reshape(*{source.index(lengths)}, {x}.shape[-1])"


def _range(source: Source, node: Apply, *bounds: str) -> str:
    return f"np.arange({', '.join(map(source.index, bounds))}, dtype='{node.op.dtype}')[:, None]"


def _vector(source: Source, node: Apply, *entries: str) -> str:
    if not entries:
        return source.constant(np.empty(0, node.op.dtype))
    rows = [source.let(f"{entry}[None]") for entry in _as_output_type(source, node, entries)]
    return f"join(0, order, {', '.join(rows)})"


def _joined(source: Source, node: Apply, *parts: str) -> str:
    return f"join({node.op.axis}, order, {', '.join(_as_output_type(source, node, parts))})"


def _split(source: Source, node: Apply, x: str, lengths: str) -> list[str]:
    ends = source.let(f"[0, *np.cumsum({source.index(lengths)}).tolist()]")
    parts = [source.let(f"slice({ends}[{at}], {ends}[{at + 1}])") for at in range(node.op.len_splits)]
    return [f"{x}[{':, ' * node.op.axis}{part}]" for part in parts]


def _selected(source: Source, node: Apply, x: str, *indices: str) -> str:
    if source.indices_vary and any(map(source.varies, indices)) and _picks_cells(node.op, node.inputs[1:]):
        return f"pick({x}, {', '.join(indices)})"
    if _picks_rows(node.op, node.inputs[1:]):
        return f"{x}.take({source.index(indices[0])}, 0)"
    return f"{x}[{_subscript(source, node.op, indices)}]"


def _updated(source: Source, node: Apply, x: str, values: str, *indices: str) -> str:
    op, (target, given, *index_variables) = node.op, node.inputs
    if not np.can_cast(given.dtype, target.dtype):
        raise Untranslatable(f"putting {given.dtype} values into an array of {target.dtype}")
    values = _as_type(source, values, given, target.dtype)
    how = "set" if op.set_instead_of_inc else "add" if getattr(op, "ignore_duplicates", True) else "accumulate"
    if how == "accumulate" and target.dtype == "float64" and _picks_rows(op, index_variables):
        # The gradient of `skill[games.white]`, as `v1 + v7(v5[...])`, where v7 sums rows by their index.
        add_up = source.let(f"scatter({source.index(indices[0])}, len({x}))", fixed=True)
        return f"{x} + {add_up}({values}[{'None, ' * (target.ndim - given.ndim)}...])"
    return _narrowed(f"update({x}, {_subscript(source, op, indices)}, {values}, '{how}')", node)


def _picks_rows(op: Any, indices: Sequence[Variable]) -> bool:
    """Whether the subscript is one vector of positions, as in `skill[games.white]`."""
    return tuple(op.idx_list) == (0,) and indices[0].ndim == 1 and indices[0].dtype != "bool"


def _picks_cells(op: Any, indices: Sequence[Variable]) -> bool:
    """Whether the subscript gives positions on the first few axes, as in `strength[games.white, games.year]`."""
    are_positions = all(index.dtype != "bool" for index in indices) and max(index.ndim for index in indices) == 1
    return tuple(op.idx_list) == tuple(range(len(indices))) and are_positions


def _subscript(source: Source, op: Any, indices: Sequence[str]) -> str:
    """Each entry of an operation's `idx_list` is the number of one of its indices, or a slice of such numbers."""

    def entry(at: int | slice | None) -> str:
        if isinstance(at, slice):
            return f"slice({entry(at.start)}, {entry(at.stop)}, {entry(at.step)})"
        return "None" if at is None else source.index(indices[at])

    return source.let(f"({', '.join(map(entry, op.idx_list))},)") if op.idx_list else "()"


_RULES: Mapping[type, Rule] = {
    elemwise.Elemwise: _elementwise,
    scalar.ScalarOp: _elementwise,
    elemwise.CAReduce: _reduction,
    elemwise.DimShuffle: _shuffled_axes,
    CheckAndRaise: _asserted,
    extra_ops.CumOp: _running_total,
    math.Dot: _matrix_product,
    Shape: _shape,
    Shape_i: _length,
    Reshape: _reshaped,
    basic.Alloc: _filled,
    basic.AllocEmpty: _blank,
    basic.ARange: _range,
    basic.MakeVector: _vector,
    basic.Join: _joined,
    basic.Split: _split,
    subtensor.Subtensor: _selected,
    subtensor.AdvancedSubtensor: _selected,
    subtensor.IncSubtensor: _updated,
    subtensor.AdvancedIncSubtensor: _updated,
    **dict.fromkeys((DeepCopyOp, basic.ScalarFromTensor, basic.TensorFromScalar, SpecifyShape), _unchanged),
}
