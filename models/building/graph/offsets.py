"""Find a hierarchy that was non-centred by hand: effects that reach the games only multiplied by a learnt scale."""

from collections import defaultdict
from typing import Any

import pymc as pm
import pytensor.scalar as ps
from pytensor.graph.traversal import ancestors, toposort
from pytensor.tensor.blockwise import Blockwise
from pytensor.tensor.elemwise import Elemwise
from pytensor.tensor.math import Dot
from pytensor.tensor.shape import Shape, Shape_i

from halfpoint.models.priors.by_pymc import Tensor

_POSITIVE = ("log", "logodds", "log_exp_m1", "simplex", "cholesky-cov-packed")  # the transforms of such variables


def hand_written_offsets(model: pm.Model, weights: Tensor) -> list[Tensor]:
    users = defaultdict[Tensor, list[Any]](list)
    for node in toposort([weights], blockers=model.free_RVs):
        for each in node.inputs:
            users[each] += [] if isinstance(node.op, Shape | Shape_i) else [node]

    def parameters_in(variable: Tensor) -> set[Tensor]:
        return set(ancestors([variable], model.free_RVs)).intersection(model.free_RVs)

    def is_a_scale(variable: Tensor) -> bool:
        above = list(ancestors([variable], model.free_RVs))
        has_exp = any(isinstance(_operation(each.owner), ps.Exp | ps.Softplus) for each in above if each.owner)
        return bool(own := parameters_in(variable)) and (has_exp or all(_is_positive(model, each) for each in own))

    def is_always_scaled(offset: Tensor) -> bool:
        waiting, seen = [offset], set[Any]()
        while waiting:
            if (variable := waiting.pop()) is weights:
                return False
            for node in set(users[variable]) - seen:
                seen.add(node)
                others = [each for each in node.inputs if offset not in parameters_in(each)]
                if isinstance(_operation(node), ps.Mul | ps.TrueDiv | Dot) and any(map(is_a_scale, others)):
                    continue
                if isinstance(_operation(node), ps.Add | ps.Sub) and others:
                    return False
                waiting += node.outputs
        return bool(users[offset])

    effects = (each for each in model.free_RVs if each.ndim and not _is_positive(model, each))
    return list(filter(is_always_scaled, effects))


def _operation(node: Any) -> Any:
    op = node.op
    return op.scalar_op if isinstance(op, Elemwise) else op.core_op if isinstance(op, Blockwise) else op


def _is_positive(model: pm.Model, variable: Tensor) -> bool:
    """One between bounds is taken to be, as a scale with a uniform prior is."""
    return getattr(model.rvs_to_transforms.get(variable), "name", "") in (*_POSITIVE, "interval")
