"""Write a PyTensor graph out as NumPy source.

PyTensor's own back ends take twenty seconds to compile a small model, which then samples in one. The
source written here is ready at once, and is quick for two reasons. Whatever doesn't depend on the
parameters is worked out once, when the data is bound. And every array gets a last axis that counts
parameter values, so one call evaluates many draws.

This is the only file that looks inside PyTensor's operations. One that it doesn't know raises
`Untranslatable`, and the caller then uses `pytensor.function`.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from pytensor.compile.builders import OpFromGraph
from pytensor.graph.basic import Constant
from pytensor.graph.traversal import toposort

_ELEMENTWISE = {
    "Clip": "np.clip({0}, {1}, {2})",
    "Identity": "{0}",
    "Log1mexp": "np.log(-np.expm1({0}))",
    "Second": "np.broadcast_arrays({0}, {1})[1]",
    "Sigmoid": "np.exp(-np.logaddexp(0, -{0}))",
    "Softplus": "np.logaddexp(0, {0})",
    "Switch": "np.where({0}, {1}, {2})",
}
_PASS_THROUGH = {"CheckParameterValue", "DeepCopyOp", "ScalarFromTensor", "SpecifyShape", "TensorFromScalar"}
_NAME = re.compile(r"\bv\d+\b")


class Untranslatable(Exception):
    pass


def translate(data: Sequence[Any], parameters: Sequence[Any], outputs: Sequence[Any]) -> str:
    """The source of `bind(order, *data, *parameters)`, which returns `run(*parameters) -> outputs`."""
    writer = _Writer(len(data) + len(parameters))
    names = [f"v{i}" for i in range(len(data) + len(parameters))]
    writer.varying.update(names[len(data) :])
    results = writer.graph(dict(zip([*data, *parameters], names, strict=True)), outputs)

    inner = writer.needed(results, only_varying=True)
    held = {name for line in [*results, *inner.values()] for name in _NAME.findall(line)} - writer.varying
    outer = writer.needed(held, only_varying=False)
    return "\n".join(
        [
            f"def bind(order, {', '.join(names)}):",
            *(f"    {name} = {code}" for name, code in outer.items()),
            f"    def run({', '.join(names[len(data) :])}):",
            *(f"        {name} = {code}" for name, code in inner.items()),
            f"        return [{', '.join(results)}]",
            "    return run",
        ]
    )


class _Writer:
    def __init__(self, inputs: int) -> None:
        self.inputs = inputs
        self.names: dict[str, str] = {}  # code -> its variable, so nothing is computed twice
        self.varying: set[str] = set()

    def let(self, code: str, constant: bool = False) -> str:
        if _NAME.fullmatch(code):
            return code
        name = self.names.setdefault(code, f"v{self.inputs + len(self.names)}")
        if not constant and self.varying.intersection(_NAME.findall(code)):
            self.varying.add(name)
        return name

    def needed(self, results: Any, only_varying: bool) -> dict[str, str]:
        wanted, lines = set(results), {}
        for code, name in reversed(self.names.items()):
            if name in wanted and (name in self.varying or not only_varying):
                lines[name] = code
                wanted.update(_NAME.findall(code))
        return dict(reversed(lines.items()))

    def graph(self, known: dict[Any, str], outputs: Sequence[Any]) -> list[str]:
        def name_of(variable: Any) -> str:
            if variable in known:
                return known[variable]
            if not isinstance(variable, Constant) or variable.data is None:
                return "None" if isinstance(variable, Constant) else self._refuse(variable)
            value = np.asarray(variable.data)[..., None]
            return self.let(f"np.array({value.ravel().tolist()}, '{value.dtype}').reshape({value.shape})")

        for node in toposort(outputs, blockers=list(known)):
            codes = self.node(node, [name_of(variable) for variable in node.inputs])
            known.update(zip(node.outputs, map(self.let, codes), strict=True))
        return [name_of(output) for output in outputs]

    def node(self, node: Any, args: list[str]) -> list[str]:
        op, kind = node.op, type(node.op).__name__
        if kind in _PASS_THROUGH:
            return args[:1]
        if isinstance(op, OpFromGraph):
            return self.graph(dict(zip(op.inner_inputs, args, strict=True)), op.inner_outputs)
        x, ndim = args[0] if args else "", getattr(node.inputs[0], "ndim", 0) if args else 0
        match kind:
            case "Elemwise":
                return [self.elementwise(op.scalar_op, args, node.outputs[0])]
            case "Sum" | "Prod" | "Max" | "Min" | "All" | "Any" | "CAReduce":
                axes = tuple(range(ndim)) if op.axis is None else tuple(op.axis)
                dtype = node.outputs[0].dtype
                return [f"{self.function(op.scalar_op)}.reduce({x}, {axes}, '{dtype}')"]
            case "DimShuffle":
                kept = [axis for axis in op.new_order if axis != "x"]
                if kept != list(range(ndim)):
                    dropped = [axis for axis in range(ndim) if axis not in kept]
                    x = f"{x}.transpose({[*dropped, *kept, ndim]})[{'0, ' * len(dropped)}...]"
                return [f"{x}[{''.join('None, ' if axis == 'x' else ':, ' for axis in op.new_order)}...]"]
            case "Shape":
                return [self.let(f"np.array({x}.shape[:-1], 'int64')[:, None]", constant=True)]
            case "Shape_i":
                return [self.let(f"np.array([{x}.shape[{op.i}]], 'int64')", constant=True)]
            case "Alloc":
                return [f"np.broadcast_to({x}, ({''.join(self.plain(a) + ', ' for a in args[1:])}{x}.shape[-1]))"]
            case "Reshape":
                return [f"{x}.reshape(*{self.plain(args[1])}, {x}.shape[-1])"]
            case "ARange":
                return [f"np.arange({', '.join(map(self.plain, args))}, dtype='{op.dtype}')[:, None]"]
            case "MakeVector" if args:
                return [f"join(0, order, {', '.join(self.let(f'{arg}[None]') for arg in args)})"]
            case "Join":
                return [f"join({op.axis}, order, {', '.join(args)})"]
            case "Split":
                ends = self.let(f"[0, *np.cumsum({self.plain(args[1])}).tolist()]")
                parts = [self.let(f"slice({ends}[{i}], {ends}[{i + 1}])") for i in range(op.len_splits)]
                return [f"{x}[{':, ' * op.axis}{part}]" for part in parts]
            case "CumOp":
                return [f"np.{'cumsum' if op.mode == 'add' else 'cumprod'}({x}, {op.axis})"]
            case "Dot" if ndim == node.inputs[1].ndim == 2:
                return [f"np.einsum('ijb,jkb->ikb', {x}, {args[1]})"]
            case "AdvancedSubtensor" if _one_vector(op, node.inputs[1:]):
                return [f"{x}.take({self.plain(args[1])}, 0)"]
            case "Subtensor" | "AdvancedSubtensor":
                return [f"{x}[{self.index(op, args[1:])}]"]
            case "AdvancedIncSubtensor" if _one_vector(op, node.inputs[2:]) and _how(op) == "accumulate":
                add_up = self.let(f"scatter({self.plain(args[2])}, len({x}))", constant=True)
                return [f"{x} + {add_up}({args[1]}[{'None, ' * (ndim - node.inputs[1].ndim)}...])"]
            case "IncSubtensor" | "AdvancedIncSubtensor":
                return [f"update({x}, {self.index(op, args[2:])}, {args[1]}, '{_how(op)}')"]
        return self._refuse(op)

    def elementwise(self, op: Any, args: list[str], output: Any) -> str:
        kind = type(op).__name__
        if kind == "Cast":
            return f"{args[0]}.astype('{output.dtype}')"
        if kind in _ELEMENTWISE:
            return _ELEMENTWISE[kind].format(*args)
        function, layout = self.function(op), ", order=order" if output.ndim > 1 else ""
        if kind in ("Add", "Mul", "AND", "OR"):
            args = sorted(args, key=lambda name: name in self.varying)  # constants first, to be combined once
            while len(args) > 2:
                args = [self.let(f"{function}({args[0]}, {args[1]}{layout})"), *args[2:]]
        return f"{function}({', '.join(args)}{layout})"

    def function(self, op: Any) -> str:
        name = (getattr(op, "nfunc_spec", None) or [""])[0]
        if name.startswith("scipy.special."):
            return self.let(f"special('{name.rpartition('.')[2]}')")
        return f"np.{name}" if isinstance(getattr(np, name, None), np.ufunc) else self._refuse(op)

    def plain(self, name: str) -> str:
        """A size or an index, without the last axis. It can't depend on the parameters."""
        return self._refuse("an index") if name in self.varying else self.let(f"{name}[..., 0][()]")

    def index(self, op: Any, args: list[str]) -> str:
        entry: Callable[[Any], str] = lambda at: "None" if at is None else self.plain(args[at])  # noqa: E731
        parts = [
            f"slice({entry(at.start)}, {entry(at.stop)}, {entry(at.step)})" if isinstance(at, slice) else entry(at)
            for at in op.idx_list
        ]
        return self.let(f"({', '.join(parts)},)")

    def _refuse(self, what: Any) -> Any:
        raise Untranslatable(str(what))


def _one_vector(op: Any, indices: Sequence[Any]) -> bool:
    return tuple(op.idx_list) == (0,) and indices[0].ndim == 1 and indices[0].dtype != "bool"


def _how(op: Any) -> str:
    if op.set_instead_of_inc:
        return "set"
    return "add" if getattr(op, "ignore_duplicates", True) else "accumulate"
