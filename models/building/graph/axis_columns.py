"""A column that is also an axis: positions where the body indexes by it, and its own values everywhere else.

The body gets the positions. Afterwards, each operation that took them as numbers is given the values instead.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import pytensor.scalar as ps
from pytensor.graph.traversal import toposort
from pytensor.tensor import subtensor
from pytensor.tensor.basic import Alloc, Join
from pytensor.tensor.elemwise import DimShuffle
from pytensor.tensor.shape import Reshape, Shape, Shape_i, SpecifyShape

from halfpoint.models.priors.by_pymc import Tensor
from halfpoint.system.errors import InputError

_READS = (subtensor.Subtensor, subtensor.AdvancedSubtensor)
_WRITES = (subtensor.IncSubtensor, subtensor.AdvancedIncSubtensor)
_MOVES = (*_READS, Alloc, DimShuffle, Join, Reshape, SpecifyShape)


def check_indices(outputs: Sequence[Tensor], name: str, column: Tensor, along_its_axis: Sequence[Tensor]) -> None:
    """Refuse `mood[games.round - 1]`, which may mean this round's entry, counted from 0, or the last round's."""
    positions, numbers, along = {column}, set[Tensor](), set(along_its_axis)
    for node, data, indices in _following(positions, outputs):
        if data and data[0] in along and any(each in numbers and each.dtype != "bool" for each in indices):
            raise InputError(
                f"an index is worked out from games.{name}, which could mean a value or a position. Index by "
                f"games.{name} itself; for the entry before, write hp.math.roll(variable, 1)[games.{name}]."
            )
        if not along.isdisjoint(data) and positions.isdisjoint(indices):
            along.update(node.outputs)
        if node.outputs[0] not in positions and not (positions | numbers).isdisjoint(data):
            numbers.update(node.outputs)


def give_own_values(outputs: Sequence[Tensor], columns: Mapping[Tensor, Callable[[], Tensor]]) -> None:
    """Rewrite the graph in place. `columns` has each such column's positions, with a function that makes its values."""
    twins, positions = dict(columns), set(columns)  # a twin stands for a variable wherever it is used as a number
    for node, data, indices in _following(positions, outputs):
        if node.outputs[0] in positions:
            twins[node.outputs[0]] = partial(_rearranged_values, node, twins, positions)
        elif not twins.keys().isdisjoint([*data, *(each for each in indices if each not in positions)]):
            again = _with_values(node, twins, positions)
            if [each.type for each in again.outputs] == [each.type for each in node.outputs]:
                node.inputs[:] = again.inputs
            else:
                twins |= {old: again.outputs[at].copy for at, old in enumerate(node.outputs)}
    for output in twins.keys() & set(outputs):
        raise InputError(f"'{output.name}' is made of a column that is also an axis. Multiply that column by 1.0.")


def _following(positions: set[Tensor], outputs: Sequence[Tensor]) -> Iterator[tuple[Any, list[Tensor], list[Tensor]]]:
    """Walk the operations, each with its data and its indices, and add to `positions` whatever only rearranges them."""
    for node in toposort(list(outputs)):
        if not isinstance(node.op, Shape | Shape_i):
            data, indices = node.inputs[: _first_index(node)], node.inputs[_first_index(node) :]
            if _only_rearranges(node, data, positions):
                positions.update(node.outputs)
            yield node, data, indices


def _with_values(node: Any, twins: Mapping[Tensor, Callable[[], Tensor]], positions: set[Tensor]) -> Any:
    def instead(own: Tensor, is_index: bool) -> Tensor:
        if own not in twins or (is_index and own in positions):
            return own
        return twins[own]().astype(own.dtype) if is_index else twins[own]()

    return node.op.make_node(*(instead(own, at >= _first_index(node)) for at, own in enumerate(node.inputs)))


def _rearranged_values(node: Any, twins: Mapping[Tensor, Callable[[], Tensor]], positions: set[Tensor]) -> Tensor:
    return _with_values(node, twins, positions).outputs[0]


def _first_index(node: Any) -> int:
    """The inputs from this one on are indices."""
    return 1 if isinstance(node.op, _READS) else 2 if isinstance(node.op, _WRITES) else len(node.inputs)


def _only_rearranges(node: Any, data: Sequence[Tensor], positions: set[Tensor]) -> bool:
    operation = getattr(node.op, "scalar_op", node.op)
    if isinstance(operation, ps.Switch):
        return positions.issuperset(data[1:])
    is_whole = getattr(node.outputs[0], "dtype", "").startswith(("int", "uint"))
    return isinstance(operation, (ps.Cast, *_MOVES)) and is_whole and not positions.isdisjoint(data)
